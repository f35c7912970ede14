/* Picks radices, splits and padded lengths by a model instead of by trial, so that planning takes no time. The
 * constants are fitted to an H200, a Zen 3 and a Zen 4. */
#include "libraries/fft/plan/cost.h"

#include <math.h>
#include <stdint.h>

enum { LEVEL_1_CACHE = 32 * 1024, LEVEL_2_CACHE = 512 * 1024, PADDINGS_TRIED = 40 };
enum { REMEMBERED_LENGTHS = 509 };

static const lw_fft_factors no_way = {.cost = INFINITY};

static size_t without_factors_to(size_t length, size_t largest) {
    for (size_t factor = 2; factor <= largest; factor++)
        while (length % factor == 0)
            length /= factor;
    return length;
}

bool lw_fft_is_smooth(size_t length) {
    return without_factors_to(length, LW_FFT_MAX_RADIX) == 1;
}

bool lw_fft_has_butterflies(const lw_fft_machine *machine, size_t length) {
    return machine->width > 1 ? without_factors_to(length, LW_FFT_MAX_LOOPED_RADIX) == 1 : lw_fft_is_smooth(length);
}

static lw_fft_factors with_first(size_t factor, double cost, lw_fft_factors rest) {
    if (rest.count == LW_FFT_MAX_FACTORS)
        return no_way;
    memmove(rest.factors + 1, rest.factors, rest.count * sizeof *rest.factors);
    rest.factors[0] = factor;
    rest.count++;
    rest.cost += cost;
    return rest;
}

static double stage_cost(const lw_fft_machine *machine, size_t radix) {
    if (machine->width > 1 && lw_fft_is_looped_radix(radix))
        return 20 + 1.2 * (double)radix;
    double cost = machine->width > 1 ? 9 : 12;
    for (size_t prime = 2, rest = radix; rest > 1; prime++)
        for (; rest % prime == 0; rest /= prime)
            cost += prime == 2 ? 2.25 : (double)prime + 1.4;
    /* The first term evens the radices out, and the second stands for spills or lost occupancy. */
    double load = (double)radix / (double)machine->easy_radix;
    return cost + 0.5 * load * load + (load > 1 ? 3 * (load - 1) : 0);
}

static lw_fft_factors radices_up_to(const lw_fft_machine *machine, size_t length, size_t previous, size_t largest) {
    if (length == 1)
        return (lw_fft_factors){0};
    lw_fft_factors best = no_way;
    /* Where threes may merge into nines, a radix below 4 can lead only the last two or three. */
    size_t least = length <= 27 || largest < 9 ? 2 : 4;
    for (size_t radix = LW_MIN(previous, length); radix >= least; radix--) {
        if (length % radix || (radix > largest && without_factors_to(radix, 5) != radix))
            continue;
        lw_fft_factors way =
            with_first(radix, stage_cost(machine, radix), radices_up_to(machine, length / radix, radix, largest));
        if (way.cost < best.cost)
            best = way;
    }
    return best;
}

lw_fft_factors lw_fft_choose_radices(const lw_fft_machine *machine, size_t length, size_t largest) {
    if (length == 1)
        return (lw_fft_factors){.count = 1, .factors = {1}};
    size_t rough = machine->width > 1 ? without_factors_to(length, LW_FFT_MAX_RADIX) : 1;
    for (size_t prime = LW_FFT_MAX_RADIX + 1; prime <= LW_MIN(rough, LW_FFT_MAX_LOOPED_RADIX); prime++) {
        if (rough % prime)
            continue;
        lw_fft_factors rest = {0};
        if (length > prime)
            rest = lw_fft_choose_radices(machine, length / prime, largest);
        return with_first(prime, stage_cost(machine, prime), rest);
    }
    if (machine->width > 1)
        largest = LW_MIN(largest, 2 * machine->easy_radix - 1); /* larger ones only take longer to compile */
    return radices_up_to(machine, length, LW_FFT_MAX_RADIX, largest);
}

size_t lw_fft_tile_capacity(const lw_fft_machine *machine) {
    return LW_MIN(LW_FFT_LONGEST_PASS, 32 * machine->max_items) * sizeof(cl_float) / machine->real_size;
}

size_t lw_fft_column_lanes(const lw_fft_machine *machine, size_t length) {
    size_t point = 2 * machine->real_size, lanes = machine->column_bytes / point;
    size_t capacity = LW_MIN(machine->column_tile / point, lw_fft_tile_capacity(machine));
    while (lanes > 1 &&
           lanes * length > (lanes * point > LW_FFT_SECTOR_BYTES ? capacity : lw_fft_tile_capacity(machine)))
        lanes /= 2;
    return lanes;
}

size_t lw_fft_exchange_room(const lw_fft_machine *machine) {
    return machine->local_bytes / 12 * 11;
}

static double group_pass_cost(const lw_fft_machine *machine, size_t length, lw_fft_situation situation, double work) {
    size_t point = 2 * machine->real_size;
    size_t lanes = situation.columns ? lw_fft_column_lanes(machine, length) : 1, tile = lanes * length * point;
    if (length > lw_fft_tile_capacity(machine) || (situation.whole_tile && tile > lw_fft_exchange_room(machine)))
        return INFINITY;
    /* Narrow columns waste part of each memory transaction, and few large groups leave the memory idle. */
    double narrowness = situation.columns && lanes < situation.lanes ? fmax(128 / (double)(lanes * point) - 1, 0) : 0;
    double crowding = tile > 64 * 1024 ? 0.2 : tile > 32 * 1024 ? 0.1 : 0;
    double waste = narrowness * (situation.reads_rows ? 4 : 30) * (lanes * point < LW_FFT_SECTOR_BYTES ? 3 : 1);
    return (100 + waste + 0.5 * work) * (1 + crowding);
}

static double vector_pass_cost(const lw_fft_machine *machine, size_t length, lw_fft_situation situation, double work) {
    size_t point = machine->width * 2 * machine->real_size, halves = situation.plain_columns ? 1 : 2;
    size_t tile = halves * (length + 2) * point;
    if (tile > machine->local_bytes)
        return INFINITY;
    size_t whole_vectors = LW_ROUND_UP(situation.lanes, machine->width);
    double waste = (double)whole_vectors / (double)situation.lanes;
    size_t touched = situation.columns ? length * point : tile;
    double misses = touched > LEVEL_2_CACHE / 2   ? 1.5
                    : touched > LEVEL_1_CACHE     ? 1.25
                    : touched > LEVEL_1_CACHE / 2 ? 1.12
                                                  : 1;
    if (length * point % LEVEL_1_CACHE == 0)
        misses *= 1.25; /* a butterfly's points all fall into one set of the cache */
    if (situation.is_split && situation.lanes % machine->width)
        misses *= 1.15; /* vectors straddle cache lines */
    return (work + (situation.columns ? 12 : 20)) * waste * misses;
}

typedef struct {
    const lw_fft_machine *machine;
    lw_fft_situation situation;
    size_t length;
    /* A search meets the same few hundred lengths of passes over and over. */
    struct {
        size_t length;
        double cost;
    } radices[REMEMBERED_LENGTHS];
} split_search;

static double cost_of_radices(split_search *search, size_t length) {
    size_t slot = length % REMEMBERED_LENGTHS;
    if (search->radices[slot].length != length) {
        search->radices[slot].length = length;
        search->radices[slot].cost =
            lw_fft_choose_radices(search->machine, length, search->situation.largest_radix).cost;
    }
    return search->radices[slot].cost;
}

static double pass_cost(split_search *search, size_t length, lw_fft_situation situation) {
    if (length > LW_FFT_LONGEST_PASS)
        return INFINITY;
    double work = cost_of_radices(search, length) * (situation.convolves ? 2 : 1);
    return (search->machine->width > 1 ? vector_pass_cost : group_pass_cost)(search->machine, length, situation, work);
}

/* The last pass has the first one's digit in its lanes, and transposes unless it is the middle of a convolution. */
static double last_pass_cost(split_search *search, size_t length, size_t first) {
    lw_fft_situation pass = {.lanes = first, .is_split = true, .convolves = search->situation.convolves};
    pass.reads_rows = !search->situation.columns;
    if (search->situation.columns)
        pass.lanes = LW_MAX(first, search->situation.lanes);
    pass.columns = search->situation.columns || (search->machine->width == 1 && !pass.convolves);
    return pass_cost(search, length, pass);
}

static double column_pass_cost(split_search *search, size_t length, size_t columns) {
    lw_fft_situation pass = {.lanes = columns, .columns = true, .is_split = true};
    if (search->situation.columns)
        pass.lanes = LW_MAX(columns, search->situation.lanes);
    bool leaves_cache = search->length > 1 << 20 || search->situation.columns;
    double twiddle = 6, trip = search->machine->width > 1 && leaves_cache ? 40 : 0;
    return (pass_cost(search, length, pass) + twiddle + trip) * (search->situation.convolves ? 2 : 1);
}

static lw_fft_factors split_into(split_search *search, size_t length, int passes, size_t first) {
    if (passes == 1)
        return with_first(length, last_pass_cost(search, length, first), (lw_fft_factors){0});
    lw_fft_factors best = no_way;
    double even = pow((double)length, 1.0 / passes), spread = passes == 2 ? 32 : passes == 3 ? 6 : 3;
    size_t most = (size_t)fmin(fmin(even * spread, 4096), (double)length / 2);
    for (size_t factor = (size_t)fmax(even / spread, 2); factor <= most; factor++) {
        if (length % factor)
            continue;
        lw_fft_factors rest = split_into(search, length / factor, passes - 1, first ? first : factor);
        if (rest.cost >= best.cost)
            continue;
        lw_fft_factors way = with_first(factor, column_pass_cost(search, factor, length / factor), rest);
        if (way.cost < best.cost)
            best = way;
    }
    return best;
}

static lw_fft_factors best_split(split_search *search, size_t length) {
    lw_fft_situation situation = search->situation;
    search->length = length;
    lw_fft_factors best = with_first(length, pass_cost(search, length, situation), (lw_fft_factors){0});
    for (int passes = 2; passes <= LW_FFT_MAX_FACTORS && !situation.single_pass; passes++) {
        lw_fft_factors way = split_into(search, length, passes, 0);
        way.cost += situation.maps * (search->machine->width > 1 ? 60 : 100);
        if (way.cost < best.cost)
            best = way;
        else if (best.cost < INFINITY)
            break;
    }
    return best.cost < INFINITY ? best : no_way;
}

lw_fft_factors lw_fft_choose_split(const lw_fft_machine *machine, size_t length, lw_fft_situation situation) {
    return best_split(&(split_search){machine, .situation = situation}, length);
}

/* The least product of 2, 3, 5 and 7 from `least` on. */
static size_t next_candidate(size_t least) {
    size_t best = SIZE_MAX;
    for (size_t sevens = 1; sevens < 7 * least && sevens <= 49; sevens *= 7)
        for (size_t fives = sevens; fives < 5 * least; fives *= 5)
            for (size_t odd = fives; odd < 3 * least && odd <= 4096; odd *= 3) {
                size_t length = odd;
                while (length < least)
                    length *= 2;
                best = LW_MIN(best, length);
            }
    return best;
}

size_t lw_fft_choose_padding(const lw_fft_machine *machine, size_t least, lw_fft_situation situation) {
    split_search search = {machine, .situation = situation};
    size_t best = 0, length = least - 1;
    double best_cost = INFINITY;
    for (int tried = 0; tried < PADDINGS_TRIED; tried++) {
        length = next_candidate(length + 1);
        double cost = best_split(&search, length).cost * (double)length;
        bool power_of_two = (length & (length - 1)) == 0;
        cost *= power_of_two ? 0.85 : 1; /* whole warps, aligned rows, and shifts for divisions */
        if (cost < best_cost) {
            best = length;
            best_cost = cost;
        }
        if (power_of_two)
            break;
    }
    return best;
}
