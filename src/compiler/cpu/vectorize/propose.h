/* What a driver may try in place of the cost model's choice; see abi/alternative.h. */
#pragma once

#include "compiler/cpu/vectorize/tiles.h"

/* Whether all alternatives would give the same results. Not if the kernel can see in which order work-items ran. */
bool lw_may_have_alternatives(const lw_unit *unit);

/* The regions that probably take most of the time, the heaviest first. */
lw_list lw_heavy_regions(const lw_unit *unit);

/* Names the tactic that the region has got, and proposes its neighbours. */
void lw_propose_tactics(lw_unit *unit, const lw_region *region, const lw_weighing *weighing);
