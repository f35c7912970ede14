/* Each column of the sightings is judged on its own:
 *
 *     pitch   1024 1024 1024 1024 1024 1024    steady
 *     axis       0    1    2    0    1    2    steady: it has few values, and they come back
 *     step       7    8    9   10   11   12    not
 *     size     256  256  256  512  512  512    not yet
 */
#include "driver/runtime/values.h"

#include <string.h>

enum {
    MOST_IN_CYCLE = 4,
    LARGEST_SMALL = 64,
    LEAST_SHARE = 6, /* code is worth making for one sighting in so many */
};

static uint64_t value_of(const lw_work *work, uint64_t number) {
    const lw_launch *launch = &work->launch;
    if (number < LW_VALUE_GLOBAL_OFFSET)
        return launch->range.global[number - LW_VALUE_GLOBAL_SIZE];
    if (number < LW_VALUE_ARGUMENTS)
        return launch->range.offset[number - LW_VALUE_GLOBAL_OFFSET];
    const lw_argument_info *argument = &launch->kernel->arguments[number - LW_VALUE_ARGUMENTS];
    uint64_t bits = 0;
    memcpy(&bits, (const char *)work->payload + argument->offset, LW_MIN(argument->size, sizeof bits));
    return bits;
}

bool lw_alternative_serves(const lw_alternative *alternative, const lw_work *work) {
    for (uint64_t i = 0; i < alternative->fixed_count; i++)
        if (value_of(work, alternative->fixed[i].number) != alternative->fixed[i].bits)
            return false;
    return true;
}

void lw_add_sighting(lw_sightings *sightings, const lw_proposals *proposals, const lw_work *work) {
    uint64_t *row = sightings->bits[sightings->count++ % LW_SIGHTINGS_KEPT];
    for (uint32_t i = 0; i < proposals->value_count; i++)
        row[i] = value_of(work, proposals->values[i]);
}

static unsigned count_kept(const lw_sightings *sightings) {
    return LW_MIN(sightings->count, (uint64_t)LW_SIGHTINGS_KEPT);
}

/* The latest has the age 0. */
static const uint64_t *sighting(const lw_sightings *sightings, unsigned age) {
    return sightings->bits[(sightings->count - 1 - age) % LW_SIGHTINGS_KEPT];
}

static bool is_steady(const lw_sightings *sightings, uint32_t column) {
    unsigned distinct = 1, changes = 0;
    for (unsigned age = 1; age < count_kept(sightings); age++) {
        uint64_t bits = sighting(sightings, age)[column];
        bool is_new = true;
        for (unsigned younger = 0; younger < age; younger++)
            is_new &= sighting(sightings, younger)[column] != bits;
        distinct += is_new;
        changes += sighting(sightings, age - 1)[column] != bits;
    }
    bool comes_back = changes >= distinct;
    return distinct == 1 || (distinct <= MOST_IN_CYCLE && comes_back);
}

/* Negative ones too, of 32 bits or more. */
static bool is_small(uint64_t bits) {
    return (uint32_t)(bits + LARGEST_SMALL) <= 2 * LARGEST_SMALL;
}

bool lw_fix_steady_values(const lw_sightings *sightings, const lw_proposals *proposals, lw_alternative *alternative) {
    const uint64_t *latest = sighting(sightings, 0);
    unsigned kept = count_kept(sightings), agreeing = (1U << kept) - 1; /* a bit for each age */
    for (uint32_t column = 0; column < proposals->value_count; column++) {
        bool would_gain = !(proposals->only_if_small >> column & 1) || is_small(latest[column]);
        if (!would_gain || !is_steady(sightings, column))
            continue;
        alternative->fixed[alternative->fixed_count++] = (lw_fixed_value){proposals->values[column], latest[column]};
        for (unsigned age = 0; age < kept; age++)
            if (sighting(sightings, age)[column] != latest[column])
                agreeing &= ~(1U << age);
    }
    return alternative->fixed_count && (unsigned)__builtin_popcount(agreeing) * LEAST_SHARE >= kept;
}
