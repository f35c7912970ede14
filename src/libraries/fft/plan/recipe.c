/* Small operations on recipes and passes. */
#include "libraries/fft/plan/recipe.h"

#include <assert.h>

void lw_fft_free_recipe(lw_fft_recipe *recipe) {
    lw_text_free(&recipe->passes);
    lw_text_free(&recipe->tables);
}

void lw_fft_add_layer(lw_fft_side *side, lw_fft_layer layer) {
    assert(side->layer_count < LW_FFT_MAX_LAYERS);
    side->layers[side->layer_count++] = layer;
}

void lw_fft_reserve(lw_fft_recipe *recipe, lw_fft_buffer buffer, size_t reals) {
    recipe->scratch[buffer] = LW_MAX(recipe->scratch[buffer], reals);
}

bool lw_fft_is_rows(const lw_fft_pass *pass, int side) {
    for (int i = 0; i < pass->loop_count; i++) {
        size_t stride = pass->sides[side].strides[i];
        if (pass->loops[i].count > 1 && stride != 0 && stride < pass->sides[side].stride)
            return false;
    }
    return true;
}

bool lw_fft_has_plain_columns(const lw_fft_pass *pass) {
    for (int which = LW_FFT_SOURCE; which <= LW_FFT_TARGET; which++) {
        const lw_fft_side *side = &pass->sides[which];
        bool are_neighbours = side->format == LW_FFT_INTERLEAVED && side->strides[pass->lane_loop] == 2;
        if (!are_neighbours || lw_fft_is_limited(side) || lw_fft_moves_points(side))
            return false;
    }
    return !pass->convolves;
}

bool lw_fft_is_looped_radix(size_t radix) {
    enum { LARGEST_STRAIGHT_PRIME = 13 };
    return radix > LW_FFT_MAX_RADIX || (radix > LARGEST_STRAIGHT_PRIME && radix % 2 && radix % 3 && radix % 5);
}

bool lw_fft_moves_points(const lw_fft_side *side) {
    for (int i = 0; i < side->layer_count; i++)
        if (side->layers[i].kind > LW_FFT_TWIDDLE)
            return true;
    return false;
}

bool lw_fft_untangles(const lw_fft_pass *pass) {
    const lw_fft_side *target = &pass->sides[LW_FFT_TARGET];
    for (int i = 0; i < target->layer_count; i++)
        if (target->layers[i].kind == LW_FFT_UNTANGLE)
            return true;
    return false;
}

size_t lw_fft_line_count(const lw_fft_pass *pass, int loops) {
    size_t count = 1;
    for (int i = 0; i < loops; i++)
        count *= pass->loops[i].count;
    return count;
}

size_t lw_fft_tile_count(const lw_fft_pass *pass) {
    size_t in_lanes = pass->loops[pass->lane_loop].count;
    size_t tiles = lw_fft_line_count(pass, pass->loop_count) / in_lanes * LW_DIVIDE_UP(in_lanes, pass->lanes);
    return pass->maps ? tiles * LW_DIVIDE_UP(pass->length, pass->items / pass->lanes) : tiles;
}

size_t lw_fft_worker_count(const lw_fft_machine *machine, size_t lines) {
    /* Many lines are worth dealing out finely; a few long ones are worth the fewest cold slots. */
    return LW_MIN(lines, machine->units * (lines >= 128 * machine->units ? 8 : 1));
}

static void copy_loop(lw_fft_pass *to, int to_index, const lw_fft_pass *from, int from_index) {
    to->loops[to_index] = from->loops[from_index];
    for (int side = 0; side < LW_FFT_SIDES; side++)
        to->sides[side].strides[to_index] = from->sides[side].strides[from_index];
}

static bool continues(const lw_fft_pass *outer, int outer_index, const lw_fft_pass *inner, int inner_index) {
    for (int side = 0; side < LW_FFT_SIDES; side++)
        if (outer->sides[side].strides[outer_index] !=
            inner->sides[side].strides[inner_index] * inner->loops[inner_index].count)
            return false;
    return true;
}

static int slowest_loop(const lw_fft_pass *pass) {
    const size_t *strides = pass->sides[LW_FFT_SOURCE].strides;
    int slowest = -1;
    for (int i = 0; i < pass->loop_count; i++)
        if (pass->loops[i].count > 1 && (slowest < 0 || strides[i] > strides[slowest]))
            slowest = i;
    return slowest;
}

void lw_fft_tidy_loops(lw_fft_pass *pass) {
    lw_fft_pass left = *pass;
    pass->loop_count = 0;
    for (int next; (next = slowest_loop(&left)) >= 0; left.loops[next].count = 1) {
        if (pass->loop_count > 0 && continues(pass, pass->loop_count - 1, &left, next))
            left.loops[next].count *= pass->loops[--pass->loop_count].count;
        copy_loop(pass, pass->loop_count++, &left, next);
    }
}
