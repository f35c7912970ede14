/* Where the root is cut into regions: at its barriers, and at a few more places that the whole group passes. */
#pragma once

#include "compiler/cpu/state/state.h"

/* The instructions at which a region starts. It also finds whether the barriers diverge. */
lw_list lw_find_cut_points(lw_unit *unit);
