/* A launch's values (abi/alternative.h), and which of them stay the same from launch to launch. */
#pragma once

#include "abi/alternative.h"
#include "driver/runtime/work.h"

/* Whether the launch has every value that the alternative fixes. */
bool lw_alternative_serves(const lw_alternative *alternative, const lw_work *work);

enum { LW_SIGHTINGS_KEPT = 16 };

/* The values of some recent launches, in the order of the proposals. Start from {0}. */
typedef struct {
    uint64_t count; /* the latest of which are kept, in a ring */
    uint64_t bits[LW_SIGHTINGS_KEPT][LW_MOST_VALUES];
} lw_sightings;

void lw_add_sighting(lw_sightings *sightings, const lw_proposals *proposals, const lw_work *work);

/* Fixes those of the latest sighting's values that have stayed the same, or keep coming back. False if there are none,
 * or if too few launches have all of them. */
bool lw_fix_steady_values(const lw_sightings *sightings, const lw_proposals *proposals, lw_alternative *alternative);
