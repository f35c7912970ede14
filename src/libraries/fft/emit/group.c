/* A pass for a GPU. A group holds its tile in registers, and local memory only carries it from stage to stage. A stage
 * deals all the tile's butterflies out to the work-items in turns, so the radices need not divide each other. */
#include "libraries/fft/emit/emit.h"
#include "libraries/fft/emit/exchange.h"

#include <stdio.h>

#define BARRIER "barrier(CLK_LOCAL_MEM_FENCE);"

/* Work for a group: `per_line` pieces in each line of the tile. */
typedef struct {
    size_t per_line;
    bool across;
} deal;

static deal deal_of(const lw_fft_pass *pass, int stage) {
    return (deal){pass->length / pass->stages[stage].radix, pass->stages[stage].across};
}

static size_t turns(const lw_fft_pass *pass, deal work) {
    return LW_DIVIDE_UP(pass->lanes * work.per_line, pass->items);
}

/* Opens a block in which `lane` and `j` name this work-item's piece. Where it can, it keeps the turn a constant term,
 * which compilers fold into addresses. */
static void open_turn(const lw_fft_emitter *emitter, deal work, size_t turn) {
    const lw_fft_pass *pass = emitter->pass;
    const char *fast = work.across ? "lane" : "j", *slow = work.across ? "j" : "lane";
    size_t run = work.across ? pass->lanes : work.per_line, total = pass->lanes * work.per_line;
    size_t first = turn * pass->items, left = LW_MIN(total - first, pass->items);
    if (left < pass->items)
        lw_fft_line(emitter, "if (item < %zu) {", left);
    else
        lw_fft_line(emitter, "{");
    if (first % run + left <= run)
        lw_fft_line(emitter, "const int %s = (int)item + %zu, %s = %zu;", fast, first % run, slow, first / run);
    else
        lw_fft_line(emitter, "const int %s = (item + %zu) %% %zu, %s = (int)((item + %zu) / %zu) + %zu;", fast,
                    first % run, run, slow, first % run, run, first / run);
    lw_fft_line(emitter, "fft_line line = @shift(tile, lane);");
}

static void emit_loads(const lw_fft_emitter *emitter) {
    deal work = deal_of(emitter->pass, 0);
    for (size_t turn = 0; turn < turns(emitter->pass, work); turn++) {
        open_turn(emitter, work, turn);
        lw_fft_emit_reads(emitter, "v0", turn * emitter->pass->stages[0].radix);
        lw_fft_line(emitter, "}");
    }
}

static void emit_arithmetic(const lw_fft_emitter *emitter, int index) {
    const lw_fft_stage *stage = &emitter->pass->stages[index];
    deal work = deal_of(emitter->pass, index);
    for (size_t turn = 0; turn < turns(emitter->pass, work); turn++) {
        open_turn(emitter, work, turn);
        if (stage->done == work.per_line)
            lw_fft_line(emitter, "@stage%d(&line, v%d + %zu, j, j);", index, index, turn * stage->radix);
        else
            lw_fft_line(emitter, "@stage%d(&line, v%d + %zu, j, (uint)j %% %zu);", index, index, turn * stage->radix,
                        stage->done);
        lw_fft_line(emitter, "}");
    }
}

/* One trip through local memory: `part` is ".re", ".im" or nothing, and it serves inputs from `first_input` on. */
typedef struct {
    lw_fft_exchange layout;
    int stage;
    const char *part;
    size_t first_input;
} trip;

static void emit_place(const lw_fft_emitter *emitter, const trip *round, const char *point) {
    const char *type = round->layout.splits ? "fft_real" : "fft_complex";
    lw_fft_line(emitter, "local %s *place = (local %s *)shared + (lane * %zu + (int)(%s) * %zu);", type, type,
                round->layout.lane_pitch, point, round->layout.point_pitch);
}

static void emit_sends(const lw_fft_emitter *emitter, const trip *round) {
    const lw_fft_pass *pass = emitter->pass;
    const lw_fft_exchange *layout = &round->layout;
    const lw_fft_stage *stage = &pass->stages[round->stage], *next = stage + 1;
    size_t step = lw_fft_output_step(stage), blocks_per_input = pass->length / next->radix / layout->block;
    deal work = deal_of(pass, round->stage);
    char point[64];
    snprintf(point, sizeof point, "block * %zu + (uint)j %% %zu", layout->block + layout->padding, step);
    for (size_t turn = 0; turn < turns(pass, work); turn++) {
        open_turn(emitter, work, turn);
        lw_fft_line(emitter, "const uint block = (uint)j / %zu - %zu;", step, round->first_input * blocks_per_input);
        if (layout->inputs < next->radix)
            lw_fft_line(emitter, "if (block < %zu) {", layout->inputs * blocks_per_input);
        emit_place(emitter, round, point);
        for (size_t m = 0; m < stage->radix; m++)
            lw_fft_line(emitter, "place[%zu] = %s(v%d[%zu]%s);", m * step * layout->point_pitch,
                        layout->splits ? "" : "fft_join", round->stage, turn * stage->radix + m, round->part);
        if (layout->inputs < next->radix)
            lw_fft_line(emitter, "}");
        lw_fft_line(emitter, "}");
    }
}

static void emit_receives(const lw_fft_emitter *emitter, const trip *round) {
    const lw_fft_exchange *layout = &round->layout;
    size_t radix = emitter->pass->stages[round->stage + 1].radix;
    deal work = deal_of(emitter->pass, round->stage + 1);
    size_t step = work.per_line / layout->block * (layout->block + layout->padding) * layout->point_pitch;
    char point[64];
    snprintf(point, sizeof point, "j + (int)((uint)j / %zu) * %zu", layout->block, layout->padding);
    for (size_t turn = 0; turn < turns(emitter->pass, work); turn++) {
        open_turn(emitter, work, turn);
        emit_place(emitter, round, point);
        for (size_t m = round->first_input; m < LW_MIN(round->first_input + layout->inputs, radix); m++)
            lw_fft_line(emitter, "v%d[%zu]%s = %s(place[%zu]);", round->stage + 1, turn * radix + m, round->part,
                        layout->splits ? "" : "fft_spread", (m - round->first_input) * step);
        lw_fft_line(emitter, "}");
    }
}

static size_t emit_exchange(const lw_fft_emitter *emitter, int stage) {
    trip round = {lw_fft_plan_exchange(emitter->machine, emitter->pass, stage), .stage = stage};
    size_t radix = emitter->pass->stages[stage + 1].radix;
    for (int part = 0; part <= round.layout.splits; part++) {
        round.part = !round.layout.splits ? "" : part ? ".im" : ".re";
        for (round.first_input = 0; round.first_input < radix; round.first_input += round.layout.inputs) {
            if (stage > 0 || part > 0 || round.first_input > 0)
                lw_fft_line(emitter, BARRIER);
            emit_sends(emitter, &round);
            lw_fft_line(emitter, BARRIER);
            emit_receives(emitter, &round);
        }
    }
    return round.layout.bytes;
}

static size_t held_pitch(const lw_fft_pass *pass) {
    return pass->length | 1;
}

static void open_output(const lw_fft_emitter *emitter, deal work, size_t turn) {
    open_turn(emitter, work, turn);
    lw_fft_line(emitter, "line.held = shared + lane * %zu;", held_pitch(emitter->pass));
    lw_fft_line(emitter, lw_fft_has_short_tile(emitter->pass) ? "if (lane < tile.lanes) {" : "{");
}

static void close_output(const lw_fft_emitter *emitter) {
    lw_fft_line(emitter, "}");
    lw_fft_line(emitter, "}");
}

static void emit_stores(const lw_fft_emitter *emitter) {
    int last = emitter->pass->stage_count - 1;
    deal work = deal_of(emitter->pass, last);
    char array[16];
    snprintf(array, sizeof array, "v%d", last);
    for (size_t turn = 0; turn < turns(emitter->pass, work); turn++) {
        open_output(emitter, work, turn);
        lw_fft_emit_writes(emitter, array, turn * emitter->pass->stages[last].radix);
        close_output(emitter);
    }
}

static size_t emit_untangling(const lw_fft_emitter *emitter) {
    const lw_fft_pass *pass = emitter->pass;
    deal work = {lw_fft_live_points(pass, LW_FFT_TARGET) + 1, pass->stages[pass->stage_count - 1].across};
    lw_fft_line(emitter, BARRIER);
    emit_stores(emitter);
    lw_fft_line(emitter, BARRIER);
    for (size_t turn = 0; turn < turns(pass, work); turn++) {
        open_output(emitter, work, turn);
        lw_fft_line(emitter, "@finish(&line, j);");
        close_output(emitter);
    }
    return pass->lanes * held_pitch(pass) * 2 * emitter->machine->real_size;
}

size_t lw_fft_emit_group_pass(const lw_fft_emitter *emitter) {
    const lw_fft_pass *pass = emitter->pass;
    lw_fft_emit_scalar_access(emitter);
    lw_fft_emit_layers(emitter);
    lw_fft_emit_stages(emitter);
    lw_fft_line(emitter, "fft_inline void @run(fft_line base, size_t number, uint item, local fft_value *shared) {");
    lw_fft_line(emitter, "const fft_line tile = @locate(base, number);");
    for (int i = 0; i < pass->stage_count; i++)
        lw_fft_line(emitter, "fft_value v%d[%zu];", i, turns(pass, deal_of(pass, i)) * pass->stages[i].radix);
    emit_loads(emitter);
    size_t bytes = 0;
    for (int i = 0; i < pass->stage_count; i++) {
        emit_arithmetic(emitter, i);
        size_t needed = i + 1 < pass->stage_count ? emit_exchange(emitter, i) : 0;
        bytes = LW_MAX(bytes, needed);
    }
    if (lw_fft_untangles(pass)) {
        size_t needed = emit_untangling(emitter);
        bytes = LW_MAX(bytes, needed);
    } else {
        emit_stores(emitter);
    }
    lw_fft_line(emitter, "}");
    return LW_DIVIDE_UP(bytes, 2 * emitter->machine->real_size);
}

size_t lw_fft_emit_map_pass(const lw_fft_emitter *emitter) {
    const lw_fft_pass *pass = emitter->pass;
    deal work = {pass->items / pass->lanes, !lw_fft_is_rows(pass, LW_FFT_TARGET)};
    size_t blocks = LW_DIVIDE_UP(pass->length, work.per_line);
    lw_fft_emit_scalar_access(emitter);
    lw_fft_emit_layers(emitter);
    lw_fft_line(emitter, "fft_inline void @run(fft_line base, size_t number, uint item, local fft_value *shared) {");
    lw_fft_line(emitter, "const fft_line tile = @locate(base, number / %zu);", blocks);
    open_turn(emitter, work, 0);
    lw_fft_line(emitter, "const fft_index i = (fft_index)(number %% %zu) * %zu + j;", blocks, work.per_line);
    lw_fft_line(emitter, "if (lane < tile.lanes && i < %zu) @write(&line, i, @read(&line, i));", pass->length);
    close_output(emitter);
    return 0;
}
