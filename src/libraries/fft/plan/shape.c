/* Gives a pass its shape: which lines share a tile, the stages, the work-items, and the twiddles that follow. */
#include "libraries/fft/plan/cost.h"
#include "libraries/fft/plan/recipe.h"
#include "libraries/fft/plan/tables.h"

#include <math.h>

enum { WARP = 32, MAP_ITEMS = 256, WHOLE_TWIDDLE_TABLE = 8192, MIRRORED_RUN = 2048 };

static double lane_cost(const lw_fft_machine *machine, const lw_fft_pass *pass, int loop) {
    double cost = 1, count = (double)pass->loops[loop].count;
    double wanted = machine->width > 1 ? (double)machine->width : fmax(1, 1024 / (double)pass->length);
    for (int which = LW_FFT_SOURCE; which <= LW_FFT_TARGET; which++) {
        const lw_fft_side *side = &pass->sides[which];
        if (lw_fft_is_rows(pass, which))
            continue;
        cost += fmin(log2((double)side->strides[loop] / 2 + 1) - 1, 3);
        wanted = fmax(wanted, 4);
    }
    if (machine->width > 1 && pass->sides[LW_FFT_SPECTRUM].strides[loop] > 2)
        cost += 1;
    return (cost + 1) * fmax(1, wanted / count);
}

void lw_fft_choose_lanes(const lw_fft_recipe *recipe, lw_fft_pass *pass) {
    if (pass->loop_count == 0) {
        pass->loops[pass->loop_count++] = (lw_fft_loop){.count = 1};
        for (int side = 0; side < LW_FFT_SIDES; side++)
            pass->sides[side].strides[0] = 0;
    }
    pass->lane_loop = pass->loop_count - 1;
    for (int i = pass->loop_count - 2; i >= pass->shared_loops; i--)
        if (lane_cost(&recipe->machine, pass, i) < lane_cost(&recipe->machine, pass, pass->lane_loop))
            pass->lane_loop = i;
}

static void add_stage(lw_fft_pass *pass, size_t radix, size_t done) {
    pass->stages[pass->stage_count++] = (lw_fft_stage){.radix = radix, .done = done};
}

/* A convolution comes back through the same radices in reverse, so that its middle needs no exchange. */
static void add_stages(lw_fft_pass *pass, lw_fft_factors radices) {
    size_t done = 1;
    for (int i = 0; i < radices.count; done *= radices.factors[i++])
        add_stage(pass, radices.factors[i], done);
    if (!pass->convolves)
        return;
    pass->stages[pass->stage_count - 1].multiplies = true;
    done = radices.factors[radices.count - 1];
    for (int i = radices.count - 2; i >= 0; done *= radices.factors[i--])
        add_stage(pass, radices.factors[i], done);
}

/* Where a stage's neighbouring work-items would not fill a sector of memory, a stage of radix 1 only moves the data. */
static void add_group_stages(const lw_fft_recipe *recipe, lw_fft_pass *pass, lw_fft_factors radices) {
    bool reads_rows = lw_fft_is_rows(pass, LW_FFT_SOURCE), writes_rows = lw_fft_is_rows(pass, LW_FFT_TARGET);
    size_t sector =
        recipe->fixed_items || pass->length == 1 ? 0 : LW_FFT_SECTOR_BYTES / (2 * recipe->machine.real_size);
    if (reads_rows && pass->length / radices.factors[0] < sector)
        add_stage(pass, 1, 1);
    add_stages(pass, radices);
    bool scatters = pass->length / pass->stages[pass->stage_count - 1].radix < sector;
    bool turns = pass->stage_count == 1 && reads_rows != writes_rows && pass->length > 1;
    if (!lw_fft_untangles(pass) && ((writes_rows && scatters) || turns))
        add_stage(pass, 1, pass->length);
    for (int i = 0; i < pass->stage_count; i++)
        pass->stages[i].across = i == pass->stage_count - 1 ? !writes_rows : !reads_rows;
}

/* Enough work-items that none holds more than `points`, or than one butterfly. */
static size_t items_for(const lw_fft_pass *pass, size_t lanes, size_t points) {
    size_t items = 1;
    for (int i = 0; i < pass->stage_count; i++) {
        size_t radix = pass->stages[i].radix;
        items = LW_MAX(items, LW_DIVIDE_UP(lanes * pass->length / radix, LW_MAX(points / radix, 1)));
    }
    return LW_ROUND_UP(items, WARP);
}

static size_t group_size(const lw_fft_machine *machine, const lw_fft_pass *pass, size_t lanes) {
    size_t points = LW_MIN(machine->item_points, pass->largest_radix);
    for (int i = 0; i < pass->stage_count; i++)
        points = LW_MAX(points, pass->stages[i].radix);
    while (items_for(pass, lanes, points) > LW_MAX(machine->max_items, WARP))
        points++;
    return LW_MIN(items_for(pass, lanes, points), machine->max_items);
}

/* Work-items for each line that does exist, with a penalty for groups far from the ideal size. */
static double tile_cost(const lw_fft_machine *machine, const lw_fft_pass *pass, size_t lanes) {
    size_t tiles = LW_DIVIDE_UP(pass->loops[pass->lane_loop].count, lanes);
    double items = (double)group_size(machine, pass, lanes);
    double misfit = fabs(log2(items / (double)machine->group_items));
    return items * (double)tiles * (1 + 0.08 * misfit);
}

static void size_group(const lw_fft_machine *machine, lw_fft_pass *pass) {
    bool columns = !lw_fft_is_rows(pass, LW_FFT_SOURCE) || !lw_fft_is_rows(pass, LW_FFT_TARGET);
    size_t lines = pass->loops[pass->lane_loop].count, point = 2 * machine->real_size;
    size_t step = LW_MIN(columns ? lw_fft_column_lanes(machine, pass->length) : 1, lines);
    size_t room = LW_MIN(lw_fft_exchange_room(machine) / point, lw_fft_tile_capacity(machine));
    pass->lanes = step;
    for (size_t lanes = 2 * step; lanes <= lines && lanes * (pass->length + 1) <= room; lanes += step)
        if (tile_cost(machine, pass, lanes) < tile_cost(machine, pass, pass->lanes))
            pass->lanes = lanes;
    pass->items = group_size(machine, pass, pass->lanes);
}

/* A group of a map takes a block of lines by points, as wide as it can along whichever is packed. */
static void size_map(const lw_fft_machine *machine, lw_fft_pass *pass) {
    bool rows = lw_fft_is_rows(pass, LW_FFT_TARGET);
    size_t packed = rows ? pass->length : pass->loops[pass->lane_loop].count, run = 1;
    pass->items = 1;
    while (2 * pass->items <= LW_MIN(MAP_ITEMS, machine->max_items))
        pass->items *= 2;
    while (run < LW_MIN(packed, pass->items))
        run *= 2;
    pass->lanes = rows ? pass->items / run : run;
}

/* A group's work-items read a twiddle table side by side, and a vector's one work-item from end to end. */
static void add_stage_twiddles(lw_fft_recipe *recipe, lw_fft_stage *stage) {
    size_t period = stage->done * stage->radix;
    if (recipe->machine.width > 1 && lw_fft_is_looped_radix(stage->radix)) {
        size_t pairs = stage->radix / 2;
        stage->roots = lw_fft_add_grid(recipe, 1, pairs, 1, LW_ROUND_UP(pairs, LW_FFT_RESULTS_TOGETHER), stage->radix);
    }
    if (stage->done == 1)
        return;
    stage->twiddles = recipe->machine.width > 1 ? lw_fft_add_grid(recipe, 0, stage->done, 1, stage->radix - 1, period)
                                                : lw_fft_add_grid(recipe, 1, stage->radix - 1, 0, stage->done, period);
}

/* The twiddle of point i in a column is the root for the tile's first column times that for the lane. `n` becomes the
 * width of the lanes' table, which for a short line holds all the columns. */
static void add_column_twiddles(lw_fft_recipe *recipe, const lw_fft_pass *pass, lw_fft_layer *layer) {
    size_t period = pass->length * pass->step;
    layer->n = pass->loops[pass->lane_loop].weight ? pass->lanes : 1;
    if (layer->n > 1 && period <= WHOLE_TWIDDLE_TABLE)
        layer->n = LW_ROUND_UP(pass->step, pass->lanes);
    if (layer->n > 1)
        layer->table = lw_fft_add_grid(recipe, 0, pass->length, 0, layer->n, period);
    size_t step = pass->overlaps ? 1 : layer->n, count = pass->length * LW_DIVIDE_UP(pass->step, step);
    if (layer->n < pass->step)
        layer->roots = lw_fft_add_roots(recipe, (lw_fft_progression){count, .period = period, .step = step});
}

static bool sides_coincide(const lw_fft_pass *pass) {
    const lw_fft_side *source = &pass->sides[LW_FFT_SOURCE], *target = &pass->sides[LW_FFT_TARGET];
    return source->offset == target->offset && source->stride == target->stride &&
           !memcmp(source->strides, target->strides, pass->loop_count * sizeof *source->strides);
}

static void size_vector(const lw_fft_recipe *recipe, lw_fft_pass *pass) {
    lw_fft_buffer source = pass->sides[LW_FFT_SOURCE].buffer, target = pass->sides[LW_FFT_TARGET].buffer;
    bool in_place = source == target || (recipe->in_place && source == LW_FFT_INPUT && target == LW_FFT_OUTPUT);
    size_t lines = pass->loops[pass->lane_loop].count;
    pass->lanes = recipe->machine.width;
    pass->items = 1;
    bool is_ragged = lines > pass->lanes && lines % pass->lanes;
    pass->saves_overlap = is_ragged && in_place && lw_fft_has_plain_columns(pass) && sides_coincide(pass);
    pass->overlaps = (is_ragged && !in_place) || pass->saves_overlap;
}

void lw_fft_add_pass(lw_fft_recipe *recipe, lw_fft_pass pass) {
    const lw_fft_machine *machine = &recipe->machine;
    lw_fft_choose_lanes(recipe, &pass);
    if (pass.maps) {
        size_map(machine, &pass);
    } else if (machine->width > 1) {
        add_stages(&pass, lw_fft_choose_radices(machine, pass.length, pass.largest_radix));
        size_vector(recipe, &pass);
    } else {
        add_group_stages(recipe, &pass, lw_fft_choose_radices(machine, pass.length, pass.largest_radix));
        size_group(machine, &pass);
        pass.items = recipe->fixed_items ? recipe->fixed_items : pass.items;
    }
    for (int i = 0; i < pass.stage_count; i++)
        add_stage_twiddles(recipe, &pass.stages[i]);
    for (int side = LW_FFT_SOURCE; side <= LW_FFT_TARGET; side++)
        for (int i = 0; i < pass.sides[side].layer_count; i++)
            if (pass.sides[side].layers[i].kind == LW_FFT_TWIDDLE)
                add_column_twiddles(recipe, &pass, &pass.sides[side].layers[i]);
    lw_text_append(&recipe->passes, &pass, sizeof pass);
}

/* A tile is a run of points in the first half of one line, with their mirror images. */
void lw_fft_add_mirror_pass(lw_fft_recipe *recipe, lw_fft_pass pass) {
    pass.lane_loop = pass.loop_count++;
    pass.loops[pass.lane_loop] = (lw_fft_loop){LW_DIVIDE_UP(pass.length / 2 + 1, MIRRORED_RUN), MIRRORED_RUN};
    for (int side = 0; side < LW_FFT_SIDES; side++)
        pass.sides[side].strides[pass.lane_loop] = 0;
    pass.lanes = pass.items = 1;
    lw_text_append(&recipe->passes, &pass, sizeof pass);
}
