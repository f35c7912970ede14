/* Builds the function that runs a tile of work-items in lanes. */
#pragma once

#include "compiler/cpu/vectorize/access.h"

/* The new function takes the scalar one's parameters, as the tile's first lane has them, and then the end of the
 * range in each dimension; a lane at or past an end in `bounded`, a bit for each dimension, is inactive. It returns
 * false, having had no effect, if a speculation failed. With `streams`, output may bypass the caches. */
LLVMValueRef lw_build_vector_function(const lw_divergence *analysis, const lw_isa *isa, unsigned bounded, bool streams);
