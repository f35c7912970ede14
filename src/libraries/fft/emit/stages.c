/* The parts of a pass that do not depend on how work-items share it: addresses, twiddles and arithmetic. */
#include "libraries/fft/emit/emit.h"

#include <stdint.h>

/* Moves the line's pointers `amount` lines along a loop. */
static void emit_move(const lw_fft_emitter *emitter, int loop, const char *amount) {
    static const char *const pointers[] = {"source", "target", "spectrum"};
    for (int which = 0; which < LW_FFT_SIDES; which++) {
        const lw_fft_side *side = &emitter->pass->sides[which];
        ptrdiff_t stride = which == LW_FFT_SPECTRUM ? side->strides[loop] / 2 : side->strides[loop];
        if (stride)
            lw_fft_line(emitter, "line.%s += (long)%s * %td;", pointers[which], amount, stride);
        if (stride && side->format == LW_FFT_PLANAR)
            lw_fft_line(emitter, "line.%s_imaginary += (long)%s * %td;", pointers[which], amount, stride);
    }
}

static void emit_digit(const lw_fft_emitter *emitter, int loop) {
    const lw_fft_pass *pass = emitter->pass;
    size_t lines = pass->loops[loop].count, lanes = loop == pass->lane_loop ? pass->lanes : 1;
    size_t count = LW_DIVIDE_UP(lines, lanes);
    lw_fft_line(emitter, "digit = (long)(tile %% %zu) * %zu, tile /= %zu;", count, lanes, count);
    if (loop == pass->lane_loop && pass->overlaps)
        lw_fft_line(emitter, "digit = min(digit, %zuL);", lines - lanes);
    if (loop == pass->lane_loop && lw_fft_has_short_tile(pass))
        lw_fft_line(emitter, "line.lanes = (int)min(%zu - digit, %zuL);", lines, lanes);
    if (pass->loops[loop].weight)
        lw_fft_line(emitter, "line.first += (fft_index)digit * %zu;", pass->loops[loop].weight);
    emit_move(emitter, loop, "digit");
}

void lw_fft_emit_addressing(const lw_fft_emitter *emitter) {
    const lw_fft_pass *pass = emitter->pass;
    const lw_fft_side *target = &pass->sides[LW_FFT_TARGET];
    lw_fft_line(emitter, "fft_inline fft_line @locate(fft_line line, %s tile) {",
                lw_fft_tile_count(pass) > UINT32_MAX ? "ulong" : "uint");
    lw_fft_line(emitter, "long digit;");
    lw_fft_line(emitter, "line.lanes = %zu;", pass->lanes);
    if (pass->convolves)
        lw_fft_line(emitter, "line.spectrum += %zu;", pass->sides[LW_FFT_SPECTRUM].offset / 2);
    if (target->start)
        lw_fft_line(emitter, "line.target -= %zu;", target->start * (target->stride / pass->step));
    emit_digit(emitter, pass->lane_loop);
    for (int loop = pass->loop_count - 1; loop >= 0; loop--)
        if (loop != pass->lane_loop)
            emit_digit(emitter, loop);
    lw_fft_line(emitter, "return line;");
    lw_fft_line(emitter, "}");

    lw_fft_line(emitter, "fft_inline fft_line @shift(fft_line line, int lane) {");
    lw_fft_line(emitter, "line.lane = %s;", lw_fft_has_short_tile(pass) ? "min(lane, line.lanes - 1)" : "lane");
    emit_move(emitter, pass->lane_loop, "line.lane");
    lw_fft_line(emitter, "return line;");
    lw_fft_line(emitter, "}");
}

/* Of a large table, a group reads the powers below `loaded` and its multiples, and gets each other by one product. */
static void emit_twiddles(const lw_fft_emitter *emitter, const lw_fft_stage *stage) {
    const lw_fft_machine *machine = emitter->machine;
    size_t loaded = stage->radix;
    if (stage->done * stage->radix * 2 * machine->real_size > machine->twiddle_bytes)
        for (loaded = 2; loaded * loaded < stage->radix;)
            loaded++;
    for (size_t m = 1; m < stage->radix; m++) {
        if (m > loaded && m % loaded)
            lw_fft_line(emitter, "const fft_value w%zu = fft_times(w%zu, w%zu);", m, m - m % loaded, m % loaded);
        else
            lw_fft_line(emitter, "const fft_value w%zu = fft_spread((line->tables + k)[%zu]);", m,
                        stage->twiddles + (m - 1) * stage->done);
        lw_fft_line(emitter, "v[%zu] = fft_times(v[%zu], w%zu);", m, m, m);
    }
}

static void emit_product(const lw_fft_emitter *emitter, const lw_fft_stage *stage) {
    const lw_fft_pass *pass = emitter->pass;
    const lw_fft_side *spectrum = &pass->sides[LW_FFT_SPECTRUM];
    size_t stride = spectrum->stride / 2;
    lw_fft_line(emitter, "fft_constants fft_complex *spectrum = line->spectrum + (long)j * %zu;", stride);
    for (size_t m = 0; m < stage->radix; m++)
        lw_fft_line(emitter, "v[%zu] = fft_swap(fft_times(v[%zu], fft_fetch(line, spectrum + %zu, %zu)));", m, m,
                    m * stage->done * stride, spectrum->strides[pass->lane_loop] / 2);
    lw_fft_line(emitter, "fft_butterfly%zu(v);", stage->radix);
}

void lw_fft_emit_stages(const lw_fft_emitter *emitter) {
    for (int i = 0; i < emitter->pass->stage_count; i++) {
        const lw_fft_stage *stage = &emitter->pass->stages[i];
        lw_fft_line(emitter, "fft_inline void @stage%d(const fft_line *line, fft_value *v, int j, int k) {", i);
        if (stage->done > 1)
            emit_twiddles(emitter, stage);
        lw_fft_line(emitter, "fft_butterfly%zu(v);", stage->radix);
        if (stage->multiplies)
            emit_product(emitter, stage);
        lw_fft_line(emitter, "}");
    }
}

void lw_fft_emit_reads(const lw_fft_emitter *emitter, const char *array, size_t first) {
    const lw_fft_pass *pass = emitter->pass;
    size_t radix = pass->stages[0].radix, step = pass->length / radix;
    for (size_t m = 0; m < radix; m++)
        if (m * step < lw_fft_live_points(pass, LW_FFT_SOURCE))
            lw_fft_line(emitter, "%s[%zu] = @read(&line, j + %zu);", array, first + m, m * step);
        else
            lw_fft_line(emitter, "%s[%zu] = fft_zero();", array, first + m);
}

void lw_fft_emit_writes(const lw_fft_emitter *emitter, const char *array, size_t first) {
    const lw_fft_pass *pass = emitter->pass;
    size_t radix = pass->stages[pass->stage_count - 1].radix, step = pass->length / radix;
    for (size_t m = 0; m < radix && m * step < lw_fft_live_points(pass, LW_FFT_TARGET); m++)
        lw_fft_line(emitter, "@write(&line, j + %zu, %s[%zu]);", m * step, array, first + m);
}
