/* What every device works out about a launch, in order to choose its groups and its code. */
#pragma once

#include "abi/known_argument.h"
#include "driver/runtime/kernel.h"

static inline size_t lw_range_items(const lw_range *range) {
    return range->global[0] * range->global[1] * range->global[2];
}

/* All its groups have the same size. */
static inline bool lw_range_is_uniform(const lw_range *range) {
    for (unsigned d = 0; d < range->dimensions; d++)
        if (range->global[d] % range->local[d])
            return false;
    return true;
}

/* The largest divisor up to `limit`; a multiple of `lanes`, if there is any. */
size_t lw_best_divisor(size_t extent, size_t limit, size_t lanes);

/* The size of what a pointer argument points into; 0 for any other. */
static inline size_t lw_argument_reach(const lw_argument *argument) {
    return argument->memory ? argument->memory->size : argument->reach;
}

/* No two arguments reach the same bytes, unless neither can write them, and the kernel reaches nothing else. */
bool lw_kernel_buffers_are_distinct(cl_kernel kernel, const lw_kernel_info *info);

/* Stores the formats of its images and the bits of its samplers, and returns their number. */
uint32_t lw_kernel_known_arguments(cl_kernel kernel, const lw_kernel_info *info,
                                   lw_known_argument known[LW_MAX_KNOWN_ARGUMENTS]);
