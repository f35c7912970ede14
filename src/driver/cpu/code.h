/* The machine code of a module's kernels, one piece for each variant. Any thread may call. */
#pragma once

#include "abi/cpu.h"
#include "driver/runtime/variants.h"

/* Lives as long as its module. */
typedef struct {
    lw_cpu_entry *entry;
    lw_cpu_layout layout;
    size_t stack_size; /* that a call takes at most */
    bool flushes_denormals;
    _Atomic uint64_t picoseconds_per_item; /* as the scheduler has measured it; 0 before the first launch */
} lw_cpu_code;

/* Its keys are lw_cpu_variant, and its code is lw_cpu_code. */
extern const lw_code_maker lw_cpu_code_maker;
