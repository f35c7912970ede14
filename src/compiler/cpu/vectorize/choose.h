/* The pass that chooses each region's tile: which dimensions get the lanes, how many vectors run together, or no lanes
 * at all. It remarks on why a region stays scalar. */
#pragma once

#include "compiler/ir/unit.h"

void lw_choose_lanes(lw_unit *unit);
