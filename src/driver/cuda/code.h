/* Kernels as CUDA functions, one for each card and variant. They last as long as their module. Any thread may call. */
#pragma once

#include "abi/cuda.h"
#include "driver/cuda/module.h"
#include "driver/runtime/variants.h"

/* Its code is lw_cuda_code, and a key's facts are lw_cuda_fact. */
extern const lw_code_maker lw_cuda_code_maker;

static inline size_t lw_cuda_group_items(const lw_range *range) {
    return range->local[0] * range->local[1] * range->local[2];
}
