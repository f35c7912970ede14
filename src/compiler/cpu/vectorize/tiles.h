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
/* As much of it as the region's extents have room for. */
lw_lanes lw_tile_of_tactic(const lw_unit *unit, const lw_region *region, lw_tactic tactic);
/* Whether the analysed work-items may take turns instruction by instruction, without lanes. */
bool lw_allows_scalar_parts(const lw_divergence *analysis);

typedef struct {
    lw_lanes lanes; /* all zero for one work-item at a time */
    double cost;    /* for each work-item */
} lw_weighed_tile;

/* What the cost model makes of a region. */
typedef struct {
    lw_list tiles; /* of lw_weighed_tile; at least one */
    bool gathers;  /* in some of them */
} lw_weighing;

lw_weighing *lw_weigh_tiles(lw_unit *unit, const lw_region *region, const lw_cfg *cfg, lw_lanes widest);
/* `but` may be NULL. NULL if there is no other. */
const lw_weighed_tile *lw_cheapest_tile(const lw_weighing *weighing, const lw_weighed_tile *but);
/* 0 for a tile that was not weighed. */
double lw_weighed_cost(const lw_weighing *weighing, const lw_lanes *lanes);

bool lw_is_same_tile(const lw_lanes *one, const lw_lanes *other);
const char *lw_describe_tile(const lw_lanes *lanes);
