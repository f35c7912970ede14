/* Copies the code between one cut and the next ones into a function of its own. */
#pragma once

#include "compiler/cpu/passes/crossing.h"

/* Where barriers diverge, `state_offset` is the place in the frame that holds the region a work-item is due in. */
void lw_extract_region(lw_unit *unit, const lw_cuts *cuts, lw_region *region, uint64_t state_offset);
