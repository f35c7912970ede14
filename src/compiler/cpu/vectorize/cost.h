/* Rough estimates of how long a function takes, in the time of one simple scalar instruction. They need only rank
 * the choices. */
#pragma once

#include "compiler/cpu/vectorize/access.h"

/* Whether lanes leave the loop one by one. Those of a loop that counts up from the id leave within a round. */
bool lw_ends_raggedly(const lw_divergence *analysis, const lw_node *loop);

/* `accesses` are the plans for running it in lanes, which show where neighbouring work-items share cache lines. */
double lw_scalar_cost(const lw_cfg *cfg, const lw_map *accesses, const lw_isa *isa);
/* Of one tile, with only those of the analysis's part bits that are in `part_bits`. */
double lw_tile_cost(const lw_divergence *analysis, const lw_map *accesses, const lw_isa *isa, unsigned part_bits);
