/* Chooses each region's tile: which dimensions get the lanes, how many vectors run together, or no lanes at all. */
#pragma once

#include "compiler/passes/work.h"

/* Sets region->lanes, and remarks on why a region stays scalar. */
void lw_choose_lanes(lw_unit *unit, lw_region *region);
/* The lanes in a vector, where nothing in a region speaks against it. */
unsigned lw_usual_width(const lw_unit *unit);
/* Whether sub-groups, or work-items that talk in step, force the kernel into lanes. */
bool lw_relies_on_lanes(const lw_unit *unit);
lw_divergence *lw_analyze_region(const lw_unit *unit, const lw_region *region, const lw_cfg *cfg, lw_lanes lanes,
                                 bool partial, bool speculate);
size_t lw_instruction_count(LLVMValueRef function);
