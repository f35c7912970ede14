/* Lets a lane whose work-item has finished take a new one, while the others are still in a loop. */
#pragma once

#include "compiler/cpu/state/state.h"

/* Whether the region has a loop of uneven length, and its work-items may run in any lane. */
bool lw_can_refill(const lw_unit *unit, const lw_region *region);
/* Acts only where the tactic asks for it. */
void lw_refill_lanes(lw_unit *unit);
