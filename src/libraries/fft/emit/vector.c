/* A pass for a CPU. One work-item takes a tile, with a line in each lane of its vectors, so the arithmetic needs no
 * shuffles and every index and twiddle is a scalar. The stages go back and forth between two halves of local memory. */
#include "libraries/fft/emit/emit.h"

#include <stdio.h>

typedef enum {
    DIRECT, /* whole vectors of neighbouring lines, straight to or from the butterflies */
    ROWS,   /* packed lines, transposed through local memory */
    POINTS, /* anything else, a point at a time through local memory */
} access;

/* The points of a line that pass through local memory. */
typedef struct {
    size_t begin, end;
} range;

static range staged_points(const lw_fft_pass *pass, int which) {
    const lw_fft_side *side = &pass->sides[which];
    if (pass->step > 1)
        return (range){0, lw_fft_live_points(pass, which)};
    return (range){side->start, LW_MIN(side->start + side->length, side->span)};
}

static access access_of(const lw_fft_pass *pass, int which) {
    const lw_fft_side *side = &pass->sides[which];
    size_t element = lw_fft_element_reals(side->format);
    range points = staged_points(pass, which);
    if (side->strides[pass->lane_loop] == element && !lw_fft_has_short_tile(pass) && !lw_fft_is_limited(side))
        return DIRECT;
    bool same_in_all_lanes = pass->step == 1 || !lw_fft_is_limited(side);
    return side->stride == element && same_in_all_lanes && (points.end - points.begin) * element >= pass->lanes
               ? ROWS
               : POINTS;
}

static size_t staged_parts(const lw_fft_side *side) {
    return side->format == LW_FFT_REALS ? 1 : 2;
}

/* @load and @store move lanes [begin, end) of point i from and to memory. */
static void emit_memory_access(const lw_fft_emitter *emitter, int which) {
    static const char *const statements[][3] = {
        [LW_FFT_SOURCE][LW_FFT_INTERLEAVED] = "return fft_load_pairs(line->source + at, stride, begin, end);",
        [LW_FFT_SOURCE][LW_FFT_PLANAR] = "return fft_make(fft_load_reals(line->source + at, stride, begin, end), "
                                         "fft_load_reals(line->source_imaginary + at, stride, begin, end));",
        [LW_FFT_SOURCE][LW_FFT_REALS] = "return fft_make(fft_load_reals(line->source + at, stride, begin, end), 0);",
        [LW_FFT_TARGET][LW_FFT_INTERLEAVED] = "fft_store_pairs(line->target + at, stride, begin, end, v);",
        [LW_FFT_TARGET][LW_FFT_PLANAR] = "fft_store_reals(line->target + at, stride, begin, end, v.re); "
                                         "fft_store_reals(line->target_imaginary + at, stride, begin, end, v.im);",
        [LW_FFT_TARGET][LW_FFT_REALS] = "fft_store_reals(line->target + at, stride, begin, end, v.re);",
    };
    const lw_fft_side *side = &emitter->pass->sides[which];
    if (which == LW_FFT_SOURCE)
        lw_fft_line(emitter, "fft_inline fft_value @load(const fft_line *line, long i, int begin, int end) {");
    else
        lw_fft_line(emitter, "fft_inline void @store(const fft_line *line, long i, int begin, int end, fft_value v) {");
    lw_fft_line(emitter, "const long at = i * %td, stride = %td;", (ptrdiff_t)side->stride,
                (ptrdiff_t)side->strides[emitter->pass->lane_loop]);
    lw_fft_line(emitter, "%s", statements[which][side->format]);
    lw_fft_line(emitter, "}");
}

static void emit_reader(const lw_fft_emitter *emitter) {
    const lw_fft_side *side = &emitter->pass->sides[LW_FFT_SOURCE];
    lw_fft_line(emitter, "fft_inline fft_value @read0(const fft_line *line, fft_index i) {");
    if (lw_fft_is_limited(side))
        lw_fft_line(emitter, "if (i >= %zu) return fft_zero();", staged_points(emitter->pass, LW_FFT_SOURCE).end);
    if (access_of(emitter->pass, LW_FFT_SOURCE) == DIRECT)
        lw_fft_line(emitter, "return @load(line, i, 0, fft_width);");
    else if (staged_parts(side) == 1)
        lw_fft_line(emitter, "return fft_make(line->loaded[i], 0);");
    else
        lw_fft_line(emitter, "return ((local fft_value *)line->loaded)[i];");
    lw_fft_line(emitter, "}");
}

/* Local memory has room for the whole span, so what is unwanted may go there too. */
static void emit_writer(const lw_fft_emitter *emitter) {
    lw_fft_line(emitter, "fft_inline void @write0(const fft_line *line, fft_index i, fft_value v) {");
    if (access_of(emitter->pass, LW_FFT_TARGET) == DIRECT)
        lw_fft_line(emitter, "@store(line, i, 0, fft_width, v);");
    else if (staged_parts(&emitter->pass->sides[LW_FFT_TARGET]) == 1)
        lw_fft_line(emitter, "line->stored[i] = v.re;");
    else
        lw_fft_line(emitter, "((local fft_value *)line->stored)[i] = v;");
    lw_fft_line(emitter, "}");
}

static void emit_rows(const lw_fft_emitter *emitter, int which) {
    const lw_fft_side *side = &emitter->pass->sides[which];
    range points = staged_points(emitter->pass, which);
    size_t element = lw_fft_element_reals(side->format), planes = side->format == LW_FFT_PLANAR ? 2 : 1;
    for (size_t plane = 0; plane < planes; plane++)
        lw_fft_line(emitter, "%s + %zu, %zu, line.%s%s + %zu, %td, %zu, line.lanes);",
                    which == LW_FFT_SOURCE ? "fft_load_rows(line.loaded" : "fft_store_rows(line.stored",
                    points.begin * staged_parts(side) + plane, planes, which == LW_FFT_SOURCE ? "source" : "target",
                    plane ? "_imaginary" : "", points.begin * element,
                    (ptrdiff_t)side->strides[emitter->pass->lane_loop], (points.end - points.begin) * element);
}

static void open_loop(const lw_fft_emitter *emitter, const char *variable, size_t begin, size_t end) {
    lw_fft_line(emitter, "_Pragma(\"nounroll\") for (int %s = %zu; %s < %zu; %s++) {", variable, begin, variable, end,
                variable);
}

static void emit_points(const lw_fft_emitter *emitter, int which) {
    const lw_fft_pass *pass = emitter->pass;
    const lw_fft_side *side = &pass->sides[which];
    range points = staged_points(pass, which);
    size_t weight = pass->loops[pass->lane_loop].weight;
    open_loop(emitter, "i", points.begin, points.end);
    if (pass->step > 1 && lw_fft_is_limited(side)) {
        lw_fft_line(emitter, "const fft_index index = line.first + (fft_index)i * %zu;", pass->step);
        lw_fft_line(emitter, "const int begin = fft_lanes_before(%zu, index, %zu, line.lanes);", side->start, weight);
        lw_fft_line(emitter, "const int end = fft_lanes_before(%zu, index, %zu, line.lanes);",
                    side->start + side->length, weight);
    } else {
        lw_fft_line(emitter, "const int begin = 0, end = line.lanes;");
    }
    bool is_real = staged_parts(side) == 1;
    if (which == LW_FFT_SOURCE)
        lw_fft_line(emitter, is_real ? "line.loaded[i] = @load(&line, i, begin, end).re;"
                                     : "((local fft_value *)line.loaded)[i] = @load(&line, i, begin, end);");
    else
        lw_fft_line(emitter, "@store(&line, i, begin, end, %s);",
                    is_real ? "fft_make(line.stored[i], 0)" : "((local fft_value *)line.stored)[i]");
    lw_fft_line(emitter, "}");
}

static void emit_staging(const lw_fft_emitter *emitter, int which) {
    access kind = access_of(emitter->pass, which);
    if (kind != DIRECT)
        (kind == ROWS ? emit_rows : emit_points)(emitter, which);
}

/* The arithmetic would leave memory idle, so each butterfly asks for its share of a region that is needed soon. */
static void emit_prefetches(const lw_fft_emitter *emitter, int stage, const char *region, size_t reals) {
    const lw_fft_pass *pass = emitter->pass;
    size_t cache_lines = LW_DIVIDE_UP(reals * emitter->machine->real_size / 64, pass->stage_count);
    size_t each = LW_DIVIDE_UP(cache_lines, pass->length / pass->stages[stage].radix);
    for (size_t i = 0; i < each; i++)
        lw_fft_line(emitter, "fft_prefetch(%s, j * %zu + %zu);", region, each, stage * cache_lines + i);
}

/* The reals that a tile's rows cover, if they follow each other closely enough to fetch as one region; or else 0. */
static size_t packed_tile(const lw_fft_pass *pass, int which) {
    const lw_fft_side *side = &pass->sides[which];
    size_t pitch = side->strides[pass->lane_loop];
    return !pass->slot && access_of(pass, which) == ROWS && pitch <= 2 * pass->length + 32 ? pitch * pass->lanes : 0;
}

static void emit_lookahead(const lw_fft_emitter *emitter, int stage) {
    const lw_fft_pass *pass = emitter->pass;
    char next_tile[48];
    snprintf(next_tile, sizeof next_tile, "line.source + %zu", packed_tile(pass, LW_FFT_SOURCE));
    emit_prefetches(emitter, stage, next_tile, packed_tile(pass, LW_FFT_SOURCE));
    emit_prefetches(emitter, stage, "line.target", packed_tile(pass, LW_FFT_TARGET));
    emit_prefetches(emitter, stage, "line.ahead", emitter->ahead);
}

/* Stage s reads half s % 2, and writes the other. */
static void emit_stage(const lw_fft_emitter *emitter, int index) {
    const lw_fft_pass *pass = emitter->pass;
    const lw_fft_stage *stage = &pass->stages[index];
    size_t butterflies = pass->length / stage->radix, step = lw_fft_output_step(stage);
    open_loop(emitter, "block", 0, butterflies / stage->done);
    open_loop(emitter, "k", 0, stage->done);
    lw_fft_line(emitter, "const int j = block * %zu + k;", stage->done);
    lw_fft_line(emitter, "fft_value v[%zu];", stage->radix);
    if (index == 0)
        lw_fft_emit_reads(emitter, "v", 0);
    for (size_t m = 0; m < stage->radix && index > 0; m++)
        lw_fft_line(emitter, "v[%zu] = (half%d + j)[%zu];", m, index % 2, m * butterflies);
    emit_lookahead(emitter, index);
    lw_fft_line(emitter, "@stage%d(&line, v, j, k);", index);
    if (index == pass->stage_count - 1) {
        lw_fft_emit_writes(emitter, "v", 0);
    } else {
        lw_fft_line(emitter, "local fft_value *to = half%d + %s * %zu%s;", !(index % 2),
                    stage->multiplies ? "j" : "block", step * stage->radix, stage->multiplies ? "" : " + k");
        for (size_t m = 0; m < stage->radix; m++)
            lw_fft_line(emitter, "to[%zu] = v[%zu];", m * step, m);
    }
    lw_fft_line(emitter, "}");
    lw_fft_line(emitter, "}");
}

size_t lw_fft_emit_vector_pass(const lw_fft_emitter *emitter) {
    const lw_fft_pass *pass = emitter->pass;
    size_t half = (pass->length + 1) | 1; /* a real spectrum has a point more; odd, to keep the halves' sets apart */
    int result = pass->stage_count % 2;
    bool untangles = lw_fft_untangles(pass);
    emit_memory_access(emitter, LW_FFT_SOURCE);
    emit_memory_access(emitter, LW_FFT_TARGET);
    emit_reader(emitter);
    emit_writer(emitter);
    lw_fft_emit_layers(emitter);
    lw_fft_emit_stages(emitter);
    lw_fft_line(emitter, "fft_inline void @run(fft_line base, size_t number, uint item, local fft_value *shared) {");
    lw_fft_line(emitter, "local fft_value *const half0 = shared, *const half1 = shared + %zu;", half);
    lw_fft_line(emitter, "fft_line line = @locate(base, number);");
    lw_fft_line(emitter, "line.loaded = (local fft_lanes *)half0;");
    lw_fft_line(emitter, "line.held = half%d;", result);
    lw_fft_line(emitter, "line.stored = (local fft_lanes *)half%d;", untangles ? !result : result);
    emit_staging(emitter, LW_FFT_SOURCE);
    for (int i = 0; i < pass->stage_count; i++)
        emit_stage(emitter, i);
    if (untangles) {
        open_loop(emitter, "i", 0, lw_fft_live_points(pass, LW_FFT_TARGET) + 1);
        lw_fft_line(emitter, "@finish(&line, i);");
        lw_fft_line(emitter, "}");
    }
    emit_staging(emitter, LW_FFT_TARGET);
    lw_fft_line(emitter, "}");
    return 2 * half;
}
