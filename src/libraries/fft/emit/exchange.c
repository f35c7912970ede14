/* Finds the padding of local memory by counting bank conflicts for each candidate. */
#include "libraries/fft/emit/exchange.h"

#include "libraries/fft/emit/emit.h"
#include "libraries/fft/plan/cost.h"

#include <stdint.h>

enum { BANK_ROW_BYTES = 128, SAMPLED_BUTTERFLIES = 128 };

/* The first point that each sampled butterfly touches. Its other points are at the same distances for all. */
typedef struct {
    size_t count;
    struct {
        unsigned lane, point, block;
    } at[SAMPLED_BUTTERFLIES];
} accesses;

static accesses sample(const lw_fft_pass *pass, const lw_fft_stage *stage, bool writes, size_t block) {
    size_t butterflies = pass->length / stage->radix, step = lw_fft_output_step(stage);
    accesses sampled = {.count = LW_MIN(butterflies * pass->lanes, SAMPLED_BUTTERFLIES)};
    for (size_t i = 0; i < sampled.count; i++) {
        size_t j = stage->across ? i / pass->lanes : i % butterflies;
        sampled.at[i].lane = stage->across ? i % pass->lanes : i / butterflies;
        sampled.at[i].point = writes ? j / step * block + j % step : j;
        sampled.at[i].block = sampled.at[i].point / block;
    }
    return sampled;
}

static size_t count_cycles(const accesses *sampled, const lw_fft_exchange *layout, size_t banks) {
    size_t cycles = 0;
    for (size_t first = 0; first < sampled->count; first += banks) {
        uint8_t hits[BANK_ROW_BYTES] = {0}, most = 0;
        for (size_t i = first; i < LW_MIN(first + banks, sampled->count); i++) {
            size_t point = sampled->at[i].point + sampled->at[i].block * layout->padding;
            size_t bank = (sampled->at[i].lane * layout->lane_pitch + point * layout->point_pitch) & (banks - 1);
            hits[bank]++;
            most = LW_MAX(most, hits[bank]);
        }
        cycles += most;
    }
    return cycles;
}

static lw_fft_exchange choose_rounds(const lw_fft_machine *machine, const lw_fft_pass *pass, int stage) {
    size_t radix = pass->stages[stage + 1].radix, room = lw_fft_exchange_room(machine);
    size_t part_bytes = pass->lanes * pass->length * machine->real_size;
    lw_fft_exchange layout = {.splits = 2 * part_bytes > LW_MIN(room, machine->exchange_bytes), .inputs = radix};
    layout.block = lw_fft_output_step(&pass->stages[stage]) * pass->stages[stage].radix;
    for (size_t rounds = 2; layout.inputs > 1 && part_bytes / radix * layout.inputs > room; rounds++)
        layout.inputs = LW_DIVIDE_UP(radix, rounds);
    return layout;
}

lw_fft_exchange lw_fft_plan_exchange(const lw_fft_machine *machine, const lw_fft_pass *pass, int stage) {
    lw_fft_exchange layout = choose_rounds(machine, pass, stage), best = layout;
    accesses writes = sample(pass, &pass->stages[stage], true, layout.block);
    accesses reads = sample(pass, &pass->stages[stage + 1], false, layout.block);
    size_t element = machine->real_size * (layout.splits ? 1 : 2), banks = BANK_ROW_BYTES / element;
    size_t points = pass->length / pass->stages[stage + 1].radix * layout.inputs, best_cost = SIZE_MAX;
    for (layout.padding = 0; layout.padding < banks; layout.padding++) {
        size_t padded = points + points / layout.block * layout.padding;
        /* Each line together with a gap after it, or each point's lanes together with or without one. */
        for (size_t gap = 0; gap < (pass->lanes > 1 ? banks + 2 : 1); gap++) {
            layout.lane_pitch = gap < banks ? padded + gap : 1;
            layout.point_pitch = gap < banks ? 1 : pass->lanes + gap - banks;
            layout.bytes = element * (gap < banks ? layout.lane_pitch * pass->lanes : layout.point_pitch * padded);
            size_t cycles = count_cycles(&writes, &layout, banks) + count_cycles(&reads, &layout, banks);
            size_t cost = cycles * (layout.bytes + 4 * points * pass->lanes * element);
            if (best_cost == SIZE_MAX || (cost < best_cost && layout.bytes <= machine->local_bytes - 64)) {
                best = layout;
                best_cost = cost;
            }
        }
    }
    return best;
}
