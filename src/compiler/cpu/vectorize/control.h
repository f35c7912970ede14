/* Builds the functions that run a tile of work-items in lanes. */
#pragma once

#include "compiler/cpu/state/processor.h"
#include "compiler/cpu/vectorize/versions.h"

/* The new function takes the scalar one's parameters, as the tile's first lane has them, and then the end of the
 * range in each dimension; a lane at or past an end in `bounded`, a bit for each dimension, is inactive. It returns
 * false, having had no effect, if a speculation failed. With `streams`, output may bypass the caches. */
LLVMValueRef lw_build_vector_function(const lw_lane_plan *plan, const lw_isa *isa, unsigned bounded, bool streams);
/* Gives a version's function its body, once a caller has declared it. */
void lw_build_version(const lw_version *version, const lw_isa *isa);
