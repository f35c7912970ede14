/* The tiles that could run a region, and the cheapest of them. */
#pragma once

#include "compiler/cpu/state/state.h"

static inline unsigned lw_bits_to_cover(uint64_t extent) {
    return extent <= 1 ? 0 : 64 - __builtin_clzll(extent - 1);
}

/* The largest tile worth looking at, with its vector filled from dimension `first` on. */
lw_lanes lw_widest_tile(const lw_unit *unit, const lw_region *region, unsigned first, unsigned width);
/* In a tile, so that a small launch still has work for every core. */
unsigned lw_most_lanes(const lw_unit *unit);
/* All zero if one work-item at a time is cheapest. */
lw_lanes lw_cheapest_tile(lw_unit *unit, const lw_region *region, const lw_cfg *cfg, lw_lanes widest);
const char *lw_describe_tile(const lw_lanes *lanes);
