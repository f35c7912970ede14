/* A pass for a CPU. One work-item takes a tile, with a line in each lane of its vectors, so the arithmetic needs no
 * shuffles and every index and twiddle is a scalar. The first stage scatters its results in the order
 * of their reversed digits, into one half of local memory, and the later stages work in place there. */
#include "libraries/fft/emit/access.h"

#include <stddef.h>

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
        lw_fft_line(emitter, "if (i >= %zu) return fft_zero();",
                    lw_fft_staged_points(emitter->pass, LW_FFT_SOURCE).end);
    if (lw_fft_access_of(emitter->pass, LW_FFT_SOURCE) == LW_FFT_DIRECT)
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
    if (lw_fft_access_of(emitter->pass, LW_FFT_TARGET) == LW_FFT_DIRECT)
        lw_fft_line(emitter, "@store(line, i, 0, fft_width, v);");
    else if (staged_parts(&emitter->pass->sides[LW_FFT_TARGET]) == 1)
        lw_fft_line(emitter, "line->stored[i] = v.re;");
    else
        lw_fft_line(emitter, "((local fft_value *)line->stored)[i] = v;");
    lw_fft_line(emitter, "}");
}

static void emit_rows(const lw_fft_emitter *emitter, int which) {
    const lw_fft_side *side = &emitter->pass->sides[which];
    lw_fft_range points = lw_fft_staged_points(emitter->pass, which);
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
    lw_fft_range points = lw_fft_staged_points(pass, which);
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
    lw_fft_access kind = lw_fft_access_of(emitter->pass, which);
    if (kind != LW_FFT_DIRECT)
        (kind == LW_FFT_ROWS ? emit_rows : emit_points)(emitter, which);
}

/* The half of local memory that a stage writes. The source is staged in half 0, and a convolution returns there. */
static int half_after(const lw_fft_pass *pass, int stage) {
    for (int i = 0; i <= stage; i++)
        if (pass->stages[i].multiplies && i < pass->stage_count - 1)
            return 0;
    return 1;
}

/* Where the results of butterfly j go, if this stage starts a transform: j's digits, in the later radices, reversed. */
static void emit_scattering(const lw_fft_emitter *emitter, int index) {
    const lw_fft_pass *pass = emitter->pass;
    size_t weight = pass->length / pass->stages[index].radix, place = pass->stages[index].radix;
    lw_fft_line(emitter, "local fft_value *const to = half%d", half_after(pass, index));
    for (int later = index + 1; weight > 1; later++) {
        size_t radix = pass->stages[later].radix;
        weight /= radix;
        lw_fft_line(emitter, "    + (uint)j / %zu %% %zu * %zu", weight, radix, place);
        place *= radix;
    }
    lw_fft_line(emitter, ";");
}

static void emit_inputs(const lw_fft_emitter *emitter, int index) {
    const lw_fft_pass *pass = emitter->pass;
    const lw_fft_stage *stage = &pass->stages[index];
    if (index == 0) {
        size_t step = pass->length / stage->radix;
        lw_fft_line(emitter, "#define fft_input(m) (m * %zu < %zu ? @read(&line, j + m * %zu) : fft_zero())", step,
                    lw_fft_live_points(pass, LW_FFT_SOURCE), step);
        return;
    }
    lw_fft_line(emitter, "local fft_value *const at = half%d + block * %zu + k;", half_after(pass, index - 1),
                stage->done * stage->radix);
    lw_fft_line(emitter, "global const fft_complex *const twiddles = line.tables + %zu + k * %zu;", stage->twiddles,
                stage->radix - 1);
    lw_fft_line(emitter, "#define fft_input(m) (m ? fft_times(at[m * %zu], fft_fetch_one(twiddles + m - 1)) : *at)",
                stage->done);
}

static void emit_outputs(const lw_fft_emitter *emitter, int index) {
    const lw_fft_pass *pass = emitter->pass;
    const lw_fft_stage *stage = &pass->stages[index];
    size_t step = pass->length / stage->radix;
    if (index == pass->stage_count - 1) {
        lw_fft_line(emitter, "#define fft_output(m, v) if (m * %zu < %zu) @write(&line, j + m * %zu, v)", step,
                    lw_fft_live_points(pass, LW_FFT_TARGET), step);
    } else if (index == 0 || stage->multiplies) {
        emit_scattering(emitter, index);
        lw_fft_line(emitter, "#define fft_output(m, v) to[m] = v");
    } else {
        lw_fft_line(emitter, "#define fft_output(m, v) at[m * %zu] = v", stage->done);
    }
}

/* The first butterfly of a convolution's middle. The second one reads its results times the spectrum. */
static void emit_product(const lw_fft_emitter *emitter, const lw_fft_stage *stage) {
    const lw_fft_side *spectrum = &emitter->pass->sides[LW_FFT_SPECTRUM];
    size_t stride = spectrum->stride / 2;
    lw_fft_line(emitter, "fft_value middle[%zu];", stage->radix);
    lw_fft_line(emitter, "#define fft_output(m, v) middle[m] = v");
    lw_fft_emit_flowing_butterfly(emitter, stage->radix);
    lw_fft_line(emitter,
                "#define fft_input(m) fft_swap(fft_times(middle[m], "
                "fft_fetch(&line, line.spectrum + (j + m * %zuL) * %zu, %zu)))",
                stage->done, stride, spectrum->strides[emitter->pass->lane_loop] / 2);
}

static void emit_stage(const lw_fft_emitter *emitter, int index) {
    const lw_fft_stage *stage = &emitter->pass->stages[index];
    open_loop(emitter, "block", 0, emitter->pass->length / stage->radix / stage->done);
    open_loop(emitter, "k", 0, stage->done);
    lw_fft_line(emitter, "const int j = block * %zu + k;", stage->done);
    lw_fft_emit_lookahead(emitter, index);
    emit_inputs(emitter, index);
    if (stage->multiplies)
        emit_product(emitter, stage);
    emit_outputs(emitter, index);
    if (lw_fft_is_looped_radix(stage->radix))
        lw_fft_emit_looped_butterfly(emitter, stage);
    else
        lw_fft_emit_flowing_butterfly(emitter, stage->radix);
    lw_fft_line(emitter, "}");
    lw_fft_line(emitter, "}");
}

static void emit_tile(const lw_fft_emitter *emitter) {
    const lw_fft_pass *pass = emitter->pass;
    const lw_fft_side *target = &pass->sides[LW_FFT_TARGET];
    int result = half_after(pass, pass->stage_count - 1);
    bool untangles = lw_fft_untangles(pass);
    bool keeps_places = !lw_fft_moves_points(target) && staged_parts(target) == 2;
    bool is_unused = pass->stage_count == 1 && !untangles;
    lw_fft_line(emitter, "line.loaded = (local fft_lanes *)half0;");
    lw_fft_line(emitter, "line.held = half%d;", result);
    lw_fft_line(emitter, "line.stored = (local fft_lanes *)half%d;", keeps_places || is_unused ? result : !result);
    emit_staging(emitter, LW_FFT_SOURCE);
    for (int i = 0; i < pass->stage_count; i++)
        emit_stage(emitter, i);
    if (untangles) {
        open_loop(emitter, "i", 0, lw_fft_live_points(pass, LW_FFT_TARGET) / 2 + 1);
        lw_fft_line(emitter, "@finish(&line, i);");
        lw_fft_line(emitter, "}");
    }
    emit_staging(emitter, LW_FFT_TARGET);
}

/* In place, the last tile's source is overwritten by the tile that it overlaps. So one work-item takes both: it saves
 * that source before the first, and puts it back before the second. */
static void open_overlapping_tiles(const lw_fft_emitter *emitter) {
    const lw_fft_pass *pass = emitter->pass;
    size_t tiles = LW_DIVIDE_UP(pass->loops[pass->lane_loop].count, pass->lanes);
    lw_fft_line(emitter, "if (number %% %zu == %zu) return;", tiles, tiles - 1);
    lw_fft_line(emitter, "const int turns = number %% %zu == %zu ? 2 : 1;", tiles, tiles - 2);
    lw_fft_line(emitter, "_Pragma(\"nounroll\") for (int turn = 0; turn < turns; turn++) {");
    lw_fft_line(emitter, "if (turns == 2) fft_keep_columns(half0, @locate(base, number + 1).target, %td, %zu, turn);",
                (ptrdiff_t)pass->sides[LW_FFT_TARGET].stride, pass->length);
    lw_fft_line(emitter, "fft_line line = @locate(base, number + turn);");
}

size_t lw_fft_emit_vector_pass(const lw_fft_emitter *emitter) {
    const lw_fft_pass *pass = emitter->pass;
    size_t half = (pass->length + 1) | 1; /* a real spectrum has a point more; odd, to keep the halves' sets apart */
    bool needs_both = !lw_fft_has_plain_columns(pass) || pass->saves_overlap || lw_fft_has_short_tile(pass);
    emit_memory_access(emitter, LW_FFT_SOURCE);
    emit_memory_access(emitter, LW_FFT_TARGET);
    emit_reader(emitter);
    emit_writer(emitter);
    lw_fft_emit_layers(emitter);
    lw_fft_line(emitter, "fft_inline void @run(fft_line base, size_t number, uint item, local fft_value *shared) {");
    lw_fft_line(emitter, "local fft_value *const half0 = shared, *const half1 = shared + %zu;", needs_both ? half : 0);
    if (pass->saves_overlap)
        open_overlapping_tiles(emitter);
    else
        lw_fft_line(emitter, "fft_line line = @locate(base, number);");
    emit_tile(emitter);
    if (pass->saves_overlap)
        lw_fft_line(emitter, "}");
    lw_fft_line(emitter, "}");
    return needs_both ? 2 * half : half;
}

size_t lw_fft_emit_mirror_pass(const lw_fft_emitter *emitter) {
    const lw_fft_pass *pass = emitter->pass;
    bool untangles = lw_fft_untangles(pass);
    const lw_fft_roots *roots = &pass->sides[untangles ? LW_FFT_TARGET : LW_FFT_SOURCE].layers[0].roots;
    lw_text_add(emitter->text, lw_fft_mirror_source);
    lw_fft_line(emitter, "fft_inline void @run(fft_line base, size_t number, uint item, local fft_value *shared) {");
    lw_fft_line(emitter, "const fft_line line = @locate(base, number);");
    lw_fft_line(emitter, "fft_mirror(&line, %zu, %zu, %zu, %zu, %d, %d);", pass->length,
                pass->loops[pass->lane_loop].weight, roots->low, roots->high, roots->low_bits, untangles);
    lw_fft_line(emitter, "}");
    return 0;
}
