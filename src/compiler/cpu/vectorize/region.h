/* What the passes ask about a region's lanes, before and after those are chosen. */
#pragma once

#include "compiler/cpu/state/state.h"

/* With `partial`, some lanes may be inactive from the start. */
lw_divergence *lw_analyze_region(const lw_unit *unit, const lw_region *region, const lw_cfg *cfg, lw_lanes lanes,
                                 bool partial, bool speculate);
/* The whole root, before it is cut, in one vector along x. */
lw_divergence *lw_analyze_in_usual_vector(const lw_unit *unit, const lw_cfg *cfg);
/* How many work-items of a function, or region, pass values to each other at the marks of lw_keep_in_step; or 0. */
unsigned lw_items_talking(const lw_unit *unit, LLVMValueRef function);
/* Whether sub-groups, or work-items that talk in step, force the kernel into lanes. */
bool lw_relies_on_lanes(const lw_unit *unit);
/* The 32-bit lanes of a register, as far as the settings allow. */
unsigned lw_native_width(const lw_unit *unit);
/* The lanes in a vector, where nothing in a region speaks against it. */
unsigned lw_usual_width(const lw_unit *unit);
