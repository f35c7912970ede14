/* Kernels as CUDA functions, one for each card and variant. They last as long as their module. Any thread may call. */
#pragma once

#include "abi/cuda.h"
#include "driver/cuda/card.h"
#include "driver/runtime/variants.h"

typedef struct {
    lw_card *card;
    lw_cu_module module;
    lw_cu_function function;
    bool starts_early;      /* see LW_CUDA_FIRST_EARLY_SM */
    size_t max_group_size;  /* that its registers allow */
    size_t own_local_size;  /* the dynamic shared memory that the code takes for itself */
    size_t most_local_size; /* of dynamic shared memory in all */
} lw_cuda_code;

/* Its code is lw_cuda_code, and a key's facts are lw_cuda_fact. */
extern const lw_code_maker lw_cuda_code_maker;

static inline size_t lw_cuda_group_items(const lw_range *range) {
    return range->local[0] * range->local[1] * range->local[2];
}
