/* Breaks complex lines of any length into passes that fit the chip.
 *
 * A length with a large prime factor becomes a convolution with a chirp (Bluestein). A long line is a matrix: one pass
 * transforms its columns and applies twiddles, and the next transforms its rows and stores them transposed (four-step,
 * with more passes for more factors). A convolution needs no transposing: it goes down to the rows and back up. */
#include "libraries/fft/plan/cost.h"
#include "libraries/fft/plan/mirror.h"
#include "libraries/fft/plan/recipe.h"
#include "libraries/fft/plan/tables.h"
#include "libraries/fft/problem/error.h"

enum { SHORT_LINE = 16384, LONGEST_CHIRPED_ROW = 32768, MOST_CHIRPED_ROWS = 512 };

static lw_fft_situation situation_of(const lw_fft_recipe *recipe, lw_fft_pass pass) {
    lw_fft_choose_lanes(recipe, &pass);
    return (lw_fft_situation){
        .lanes = pass.loops[pass.lane_loop].count,
        .columns = !lw_fft_is_rows(&pass, LW_FFT_SOURCE) || !lw_fft_is_rows(&pass, LW_FFT_TARGET),
        .plain_columns =
            lw_fft_has_plain_columns(&pass) && pass.loops[pass.lane_loop].count % recipe->machine.width == 0,
        .convolves = pass.convolves,
        .largest_radix = pass.largest_radix,
        .maps = lw_fft_moves_points(&pass.sides[LW_FFT_SOURCE]) + lw_fft_moves_points(&pass.sides[LW_FFT_TARGET]),
        .whole_tile = lw_fft_untangles(&pass),
        .single_pass = recipe->fixed_items != 0,
    };
}

/* Room for all the lines at `points` each. The loops keep the source's order, so that both are walked alike. */
static lw_fft_side scratch_side(const lw_fft_pass *pass, lw_fft_buffer buffer, size_t points, size_t *reals) {
    const lw_fft_side *source = &pass->sides[LW_FFT_SOURCE];
    lw_fft_side side = {.buffer = buffer, .span = pass->length, .length = pass->length, .live = pass->length};
    int i = pass->loop_count - 1;
    for (*reals = 2; i >= 0 && source->strides[i] < source->stride; *reals *= pass->loops[i--].count)
        side.strides[i] = *reals;
    side.stride = *reals;
    for (*reals *= points; i >= 0; *reals *= pass->loops[i--].count)
        side.strides[i] = *reals;
    return side;
}

static void add_loop(lw_fft_pass *pass, lw_fft_loop loop, size_t source, size_t target, size_t spectrum) {
    int index = pass->loop_count++;
    pass->loops[index] = loop;
    pass->sides[LW_FFT_SOURCE].strides[index] = source;
    pass->sides[LW_FFT_TARGET].strides[index] = target;
    pass->sides[LW_FFT_SPECTRUM].strides[index] = spectrum;
}

/* A line as an array with one digit of its index for each pass. */
typedef struct {
    lw_fft_pass whole;
    lw_fft_factors split;
    lw_fft_side scratch;
    bool in_target;                     /* the scratch is the target, with the digits in reverse order */
    size_t after[LW_FFT_MAX_FACTORS];   /* the product of the later factors */
    size_t strides[LW_FFT_MAX_FACTORS]; /* in the scratch */
} matrix;

static lw_fft_pass column_pass(const matrix *line, int digit) {
    lw_fft_pass pass = line->whole;
    lw_fft_side *source = &pass.sides[LW_FFT_SOURCE], *target = &pass.sides[LW_FFT_TARGET];
    pass.length = line->split.factors[digit];
    pass.step = line->after[digit];
    pass.convolves = false;
    pass.sides[LW_FFT_SPECTRUM] = (lw_fft_side){0};
    *target = line->scratch;
    if (digit > 0)
        *source = line->scratch;
    for (int earlier = 0; earlier < digit; earlier++)
        add_loop(&pass, (lw_fft_loop){line->split.factors[earlier], 0}, line->strides[earlier], line->strides[earlier],
                 0);
    if (!line->in_target)
        add_loop(&pass, (lw_fft_loop){pass.step, .weight = 1}, source->stride, target->stride, 0);
    for (int later = digit + 1; later < line->split.count && line->in_target; later++) {
        size_t from = digit > 0 ? line->strides[later] : source->stride * line->after[later];
        add_loop(&pass, (lw_fft_loop){line->split.factors[later], line->after[later]}, from, line->strides[later], 0);
    }
    source->stride = digit > 0 ? line->strides[digit] : source->stride * pass.step;
    target->stride = line->strides[digit];
    lw_fft_add_layer(target, (lw_fft_layer){.kind = LW_FFT_TWIDDLE});
    return pass;
}

/* The transpose of a column pass, which a convolution takes on its way back. */
static lw_fft_pass return_pass(matrix line, int digit) {
    line.whole.sides[LW_FFT_SOURCE] = line.whole.sides[LW_FFT_TARGET];
    lw_fft_pass pass = column_pass(&line, digit);
    lw_fft_side target = pass.sides[LW_FFT_SOURCE];
    pass.sides[LW_FFT_SOURCE] = pass.sides[LW_FFT_TARGET];
    pass.sides[LW_FFT_TARGET] = target;
    return pass;
}

static lw_fft_pass row_pass(const lw_fft_machine *machine, const matrix *line) {
    lw_fft_pass pass = line->whole;
    lw_fft_side *target = &pass.sides[LW_FFT_TARGET], *spectrum = &pass.sides[LW_FFT_SPECTRUM];
    /* A group reads a spectrum best along its rows, and vector lanes across them, which is its natural order. */
    bool transposes = !(pass.convolves || pass.makes_spectrum) || machine->width > 1;
    int last = line->split.count - 1;
    pass.length = line->split.factors[last];
    pass.sides[LW_FFT_SOURCE] = line->scratch;
    pass.sides[LW_FFT_SOURCE].stride = line->strides[last];
    if (pass.convolves)
        *target = line->scratch;
    for (int digit = 0; digit < last; pass.step *= line->split.factors[digit++]) {
        size_t place = transposes ? pass.step : line->after[digit];
        add_loop(&pass, (lw_fft_loop){line->split.factors[digit], pass.step}, line->strides[digit],
                 pass.convolves ? line->strides[digit] : place * target->stride, place * spectrum->stride);
    }
    if (transposes)
        (pass.convolves ? spectrum : target)->stride *= pass.step;
    return pass;
}

static bool keeps_lines_together(const lw_fft_machine *machine, const lw_fft_pass *pass) {
    size_t lines = lw_fft_line_count(pass, pass->loop_count);
    return machine->width > 1 && lw_fft_is_rows(pass, LW_FFT_SOURCE) && lw_fft_is_rows(pass, LW_FFT_TARGET) &&
           (pass->length <= SHORT_LINE || lines % machine->units == 0 || lines >= 8 * machine->units);
}

/* Rows start on cache lines. On a CPU they are an odd number of tiles apart, and so fall into all sets of the cache. */
static size_t row_pitch(const lw_fft_machine *machine, size_t length) {
    if (machine->width == 1)
        return LW_ROUND_UP(length, 16);
    size_t tile = LW_MAX(machine->width, 32 / machine->real_size);
    return (LW_DIVIDE_UP(length, tile) | 1) * tile;
}

/* Scratch for a very long line would crowd a CPU's cache. Its first pass can transpose it into the target instead,
 * where the others then work in place. */
static bool can_stay_in_target(const lw_fft_recipe *recipe, const lw_fft_pass *pass, lw_fft_factors split) {
    const lw_fft_machine *machine = &recipe->machine;
    const lw_fft_side *target = &pass->sides[LW_FFT_TARGET];
    bool is_long = pass->length * 2 * machine->real_size >= machine->long_line_bytes;
    bool is_apart = !recipe->in_place && pass->sides[LW_FFT_SOURCE].buffer != target->buffer;
    bool fills_lanes = split.factors[0] >= machine->width && split.factors[split.count - 1] >= machine->width;
    return machine->width > 1 && is_long && is_apart && fills_lanes && !pass->convolves && !pass->makes_spectrum &&
           lw_fft_is_packed_and_whole(target) && !lw_fft_is_limited(&pass->sides[LW_FFT_SOURCE]) &&
           !keeps_lines_together(machine, pass);
}

static matrix lay_out(lw_fft_recipe *recipe, const lw_fft_pass *pass, lw_fft_factors split) {
    matrix line = {.whole = *pass, .split = split};
    for (size_t digit = 0, after = pass->length; digit < (size_t)split.count; digit++)
        line.after[digit] = after /= split.factors[digit];
    if ((line.in_target = can_stay_in_target(recipe, pass, split))) {
        line.scratch = lw_fft_waiting_in_target(pass);
        for (int digit = 0; digit < split.count; digit++)
            line.strides[digit] = digit == 0 ? 2 : line.strides[digit - 1] * split.factors[digit - 1];
        return line;
    }
    size_t pitch = row_pitch(&recipe->machine, line.after[0]), reals;
    line.scratch = scratch_side(pass, LW_FFT_BETWEEN_PASSES, split.factors[0] * pitch, &reals);
    for (int digit = 0; digit < split.count; digit++)
        line.strides[digit] = (digit == 0 ? pitch : line.after[digit]) * line.scratch.stride;
    if (keeps_lines_together(&recipe->machine, pass)) {
        line.whole.shared_loops = pass->loop_count;
        line.whole.slot = split.factors[0] * line.strides[0];
        memset(line.scratch.strides, 0, sizeof line.scratch.strides);
        reals = line.whole.slot * lw_fft_worker_count(&recipe->machine, lw_fft_line_count(pass, pass->loop_count));
    }
    lw_fft_reserve(recipe, LW_FFT_BETWEEN_PASSES, reals);
    return line;
}

static void add_mirror(lw_fft_recipe *recipe, matrix *line, lw_fft_pass mirror) {
    mirror.shared_loops = line->whole.shared_loops;
    mirror.slot = line->whole.slot;
    mirror.joins_previous = line->whole.joins_previous;
    lw_fft_add_mirror_pass(recipe, mirror);
    line->whole.joins_previous = line->whole.slot != 0;
}

/* `mirrors` is NULL, or has for each side a pass that goes there if it mirrors. */
static void add_split(lw_fft_recipe *recipe, const lw_fft_pass *pass, lw_fft_factors split,
                      const lw_fft_pass *mirrors) {
    matrix line = lay_out(recipe, pass, split);
    if (mirrors && mirrors[LW_FFT_SOURCE].mirrors)
        add_mirror(recipe, &line, mirrors[LW_FFT_SOURCE]);
    for (int digit = 0; digit < split.count - 1; digit++) {
        lw_fft_add_pass(recipe, column_pass(&line, digit));
        line.whole.joins_previous = line.whole.slot != 0;
    }
    lw_fft_add_pass(recipe, row_pass(&recipe->machine, &line));
    for (int digit = split.count - 2; digit >= 0 && pass->convolves; digit--)
        lw_fft_add_pass(recipe, return_pass(line, digit));
    if (mirrors && mirrors[LW_FFT_TARGET].mirrors)
        add_mirror(recipe, &line, mirrors[LW_FFT_TARGET]);
}

/* Moves the layers that need whole lines to a pass of their own, which it returns. */
static lw_fft_pass detach_layers(lw_fft_recipe *recipe, lw_fft_pass *pass, int which) {
    size_t reals;
    lw_fft_side mapped = scratch_side(pass, LW_FFT_MAPPED, pass->length, &reals);
    lw_fft_reserve(recipe, LW_FFT_MAPPED, reals);
    lw_fft_pass map = *pass;
    map.maps = true;
    map.sides[!which] = pass->sides[which] = mapped;
    lw_fft_side *side = &map.sides[which];
    int kept = side->layer_count;
    while (side->layers[kept - 1].kind <= LW_FFT_TWIDDLE)
        kept--;
    for (int i = kept; i < side->layer_count; i++)
        lw_fft_add_layer(&pass->sides[which], side->layers[i]);
    side->layer_count = kept;
    if (lw_fft_untangles(&map) && which == LW_FFT_TARGET) {
        lw_fft_add_layer(&map.sides[LW_FFT_SOURCE], side->layers[--side->layer_count]);
        map.length++;
    }
    return map;
}

/* Transforms a chirp's filter where it lies in the tables, when the plan is made. */
static size_t add_long_chirp_spectrum(lw_fft_recipe *recipe, size_t filter, size_t length, lw_fft_factors split) {
    lw_fft_side side = {LW_FFT_TABLES,  .offset = 2 * filter, .stride = 2,
                        .span = length, .length = length,     .live = length};
    lw_fft_pass pass = {
        length,      .step = 1, .largest_radix = LW_FFT_THRIFTY_RADIX, .sides = {side, side}, .makes_spectrum = true,
        .once = true};
    add_split(recipe, &pass, split, NULL);
    return filter;
}

static void wrap_in_chirps(lw_fft_recipe *recipe, lw_fft_pass *pass, size_t padded, lw_fft_factors split) {
    size_t n = pass->length, chirp = lw_fft_add_chirp(recipe, n);
    for (int which = LW_FFT_SOURCE; which <= LW_FFT_TARGET; which++) {
        lw_fft_side *side = &pass->sides[which];
        if (lw_fft_moves_points(side))
            lw_fft_add_layer(side, (lw_fft_layer){.kind = LW_FFT_LIMIT, .n = n});
        else
            side->span = padded;
        lw_fft_add_layer(side, (lw_fft_layer){.kind = LW_FFT_CHIRP, .n = n, .table = chirp});
    }
    lw_fft_add_layer(&pass->sides[LW_FFT_TARGET], (lw_fft_layer){.kind = LW_FFT_SWAP});
    size_t spectrum =
        split.count == 1
            ? lw_fft_add_chirp_spectrum(recipe, n, padded)
            : add_long_chirp_spectrum(recipe, lw_fft_add_chirp_filter(recipe, chirp, n, padded), padded, split);
    pass->sides[LW_FFT_SPECTRUM] = (lw_fft_side){LW_FFT_TABLES, .offset = 2 * spectrum, .stride = 2};
    pass->length = padded;
    pass->convolves = true;
}

static void prepare(lw_fft_pass *pass) {
    lw_fft_tidy_loops(pass);
    for (int which = LW_FFT_SOURCE; which <= LW_FFT_TARGET; which++) {
        lw_fft_side *side = &pass->sides[which];
        side->live = lw_fft_moves_points(side) ? pass->length : LW_MIN(side->start + side->length, pass->length);
    }
}

static void add_lines(lw_fft_recipe *recipe, const lw_fft_pass *pass, lw_fft_factors split,
                      const lw_fft_pass *mirrors) {
    if (split.count == 1)
        lw_fft_add_pass(recipe, *pass);
    else
        add_split(recipe, pass, split, mirrors);
}

static bool passes_fit(lw_fft_recipe *recipe, size_t asked, lw_fft_factors split) {
    if (recipe->status == CL_SUCCESS && split.count == 0)
        recipe->status = lw_fft_fail(CL_INVALID_VALUE, "a transform of %zu points does not fit %s", asked,
                                     recipe->fixed_items ? "in one work-group" : "the device's local memory");
    return recipe->status == CL_SUCCESS;
}

static bool chirps_fit(lw_fft_recipe *recipe, size_t asked, size_t length, size_t padded) {
    size_t bytes = (length + padded) * 2 * recipe->machine.real_size;
    if (bytes > recipe->machine.max_buffer)
        recipe->status = lw_fft_fail(CL_INVALID_BUFFER_SIZE,
                                     "a transform of %zu points needs at least %zu bytes of tables, and the device's "
                                     "largest buffer has %zu",
                                     asked, bytes, recipe->machine.max_buffer);
    return recipe->status == CL_SUCCESS;
}

/* The length of Bluestein's convolution, or 0 if there is none. The search takes seconds for a huge length, so the
 * least that it could find is checked first. */
static size_t pad_for_chirps(lw_fft_recipe *recipe, size_t asked, size_t length, lw_fft_situation situation) {
    size_t least = 2 * length - 2; /* the chirp is even, so its two ends may share a point */
    if (!chirps_fit(recipe, asked, length, least))
        return 0;
    size_t padded = lw_fft_choose_padding(&recipe->machine, least, situation);
    return chirps_fit(recipe, asked, length, padded) ? padded : 0;
}

static lw_fft_situation with_chirps(lw_fft_situation situation) {
    situation.convolves = true;
    situation.plain_columns = false;
    situation.largest_radix = LW_FFT_CROWDED_RADIX;
    return situation;
}

static bool needs_chirps(const lw_fft_machine *machine, size_t length, lw_fft_situation situation) {
    if (lw_fft_is_smooth(length))
        return false;
    if (!lw_fft_has_butterflies(machine, length))
        return true;
    double direct = lw_fft_choose_split(machine, length, situation).cost * (double)length;
    size_t padded = lw_fft_choose_padding(machine, 2 * length - 2, with_chirps(situation));
    return padded && lw_fft_choose_split(machine, padded, with_chirps(situation)).cost * (double)padded < direct;
}

static void add_wanted_roots(lw_fft_recipe *recipe, lw_fft_side *side) {
    for (lw_fft_layer *layer = side->layers; layer < side->layers + side->layer_count; layer++)
        if (layer->wanted.count)
            layer->roots = lw_fft_add_roots(recipe, layer->wanted);
}

/* How many rows a long line should be cut into, so that only those need chirps, and stay in a CPU's cache; or 0. */
static size_t rows_for_chirps(const lw_fft_machine *machine, const lw_fft_pass *pass, lw_fft_situation situation) {
    if (machine->width == 1 || !situation.convolves || situation.columns || pass->length <= LONGEST_CHIRPED_ROW)
        return 0;
    size_t most = LW_MIN(MOST_CHIRPED_ROWS, machine->local_bytes / (4 * machine->width * machine->real_size) - 2);
    for (size_t rows = most; rows >= 2 * machine->units && rows * LONGEST_CHIRPED_ROW >= pass->length; rows--)
        if (pass->length % rows == 0 && lw_fft_has_butterflies(machine, rows))
            return rows;
    return 0;
}

/* The four steps one by one: the columns with their twiddles, the rows as lines of their own, and the transpose. */
static void add_chirped_rows(lw_fft_recipe *recipe, const lw_fft_pass *pass, size_t rows, size_t asked) {
    size_t length = pass->length / rows, pitch = row_pitch(&recipe->machine, length), reals;
    matrix line = {.whole = *pass, .split = {2, .factors = {rows, length}}, .after = {length, 1}};
    line.scratch = scratch_side(pass, LW_FFT_MAPPED, rows * pitch, &reals);
    line.strides[0] = pitch * line.scratch.stride;
    line.strides[1] = line.scratch.stride;
    lw_fft_reserve(recipe, LW_FFT_MAPPED, reals);
    lw_fft_add_pass(recipe, column_pass(&line, 0));

    lw_fft_pass transpose = row_pass(&recipe->machine, &line), inner = transpose;
    lw_fft_side *side = &inner.sides[LW_FFT_SOURCE];
    side->span = side->length = length;
    inner.sides[LW_FFT_TARGET] = *side;
    inner.step = 1;
    inner.loops[inner.loop_count - 1].weight = 0;
    lw_fft_plan_lines(recipe, inner, asked);
    transpose.maps = true;
    lw_fft_add_pass(recipe, transpose);
}

/* Returns false, having added nothing, where that does not suit the line. */
static bool try_chirped_rows(lw_fft_recipe *recipe, lw_fft_pass pass, lw_fft_situation situation, size_t asked) {
    size_t rows = rows_for_chirps(&recipe->machine, &pass, situation);
    lw_fft_pass mirrors[2] = {0};
    lw_fft_detach_mirrors(&recipe->machine, &pass, mirrors);
    if (!rows || lw_fft_moves_points(&pass.sides[LW_FFT_SOURCE]) || lw_fft_moves_points(&pass.sides[LW_FFT_TARGET]))
        return false;
    for (int which = LW_FFT_SOURCE; which <= LW_FFT_TARGET; which++)
        add_wanted_roots(recipe, &mirrors[which].sides[which]);
    if (mirrors[LW_FFT_SOURCE].mirrors)
        lw_fft_add_mirror_pass(recipe, mirrors[LW_FFT_SOURCE]);
    add_chirped_rows(recipe, &pass, rows, asked);
    if (mirrors[LW_FFT_TARGET].mirrors)
        lw_fft_add_mirror_pass(recipe, mirrors[LW_FFT_TARGET]);
    return true;
}

void lw_fft_plan_lines(lw_fft_recipe *recipe, lw_fft_pass pass, size_t asked) {
    prepare(&pass);
    lw_fft_situation situation = situation_of(recipe, pass);
    if (needs_chirps(&recipe->machine, pass.length, situation))
        situation = with_chirps(situation);
    if (recipe->status == CL_SUCCESS && try_chirped_rows(recipe, pass, situation, asked))
        return;
    pass.largest_radix = situation.largest_radix;
    size_t padded = situation.convolves ? pad_for_chirps(recipe, asked, pass.length, situation) : pass.length;
    lw_fft_factors split = padded ? lw_fft_choose_split(&recipe->machine, padded, situation) : (lw_fft_factors){0};
    if (!passes_fit(recipe, asked, split))
        return;
    add_wanted_roots(recipe, &pass.sides[LW_FFT_SOURCE]);
    add_wanted_roots(recipe, &pass.sides[LW_FFT_TARGET]);
    lw_fft_pass mirrors[2] = {0};
    if (split.count > 1)
        lw_fft_detach_mirrors(&recipe->machine, &pass, mirrors);
    if (split.count > 1 && lw_fft_moves_points(&pass.sides[LW_FFT_SOURCE]))
        lw_fft_add_pass(recipe, detach_layers(recipe, &pass, LW_FFT_SOURCE));
    lw_fft_pass closing = {0};
    if (split.count > 1 && lw_fft_moves_points(&pass.sides[LW_FFT_TARGET]))
        closing = detach_layers(recipe, &pass, LW_FFT_TARGET);
    if (padded != pass.length)
        wrap_in_chirps(recipe, &pass, padded, split);
    add_lines(recipe, &pass, split, mirrors);
    if (closing.maps)
        lw_fft_add_pass(recipe, closing);
}

void lw_fft_plan_convolution(lw_fft_recipe *recipe, lw_fft_pass signal, lw_fft_pass filter, double scale) {
    for (int which = LW_FFT_SOURCE; which <= LW_FFT_TARGET; which++)
        signal.sides[which].span = filter.sides[which].span = signal.length;
    lw_fft_add_layer(&filter.sides[LW_FFT_TARGET], (lw_fft_layer){.kind = LW_FFT_SCALE, .factor = scale});
    lw_fft_add_layer(&signal.sides[LW_FFT_TARGET], (lw_fft_layer){.kind = LW_FFT_SWAP});
    signal.convolves = filter.makes_spectrum = true;
    signal.largest_radix = LW_FFT_CROWDED_RADIX;
    prepare(&signal);
    prepare(&filter);
    lw_fft_factors split = lw_fft_choose_split(&recipe->machine, signal.length, situation_of(recipe, signal));
    if (!passes_fit(recipe, signal.length, split))
        return;
    add_lines(recipe, &filter, split, NULL);
    add_lines(recipe, &signal, split, NULL);
}
