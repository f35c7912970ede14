/* Kernels as CUDA functions, one for each card and variant. They last as long as their module. Any thread may call. */
#pragma once

#include "abi/cuda.h"
#include "base/text.h"
#include "driver/cuda/card.h"
#include "driver/runtime/module.h"

typedef struct {
    lw_cu_function function;
    bool starts_early;      /* see LW_CUDA_FIRST_EARLY_SM */
    size_t max_group_size;  /* that its registers allow */
    size_t own_local_size;  /* the dynamic shared memory that the code takes for itself */
    size_t most_local_size; /* of dynamic shared memory in all */
} lw_cuda_code;

/* NULL where there is none yet, and then `count` is the number of variants that the kernel has on the card. */
lw_cuda_code *lw_cuda_find_code(lw_card *card, lw_module *module, const lw_kernel_info *kernel,
                                const lw_cuda_variant *variant, unsigned *count);
/* Compiles it if need be. NULL on failure, with the reason in `log`. */
lw_cuda_code *lw_cuda_get_code(lw_card *card, lw_module *module, const lw_kernel_info *kernel,
                               const lw_cuda_variant *variant, lw_text *log);
