/* The machine code of a module's kernels, one piece for each variant. Any thread may call. */
#pragma once

#include "abi/cpu.h"
#include "driver/runtime/module.h"

/* Lives as long as its module. */
typedef struct {
    lw_cpu_entry *entry;
    lw_cpu_layout layout;
    size_t stack_size; /* that a call takes at most */
    bool flushes_denormals;
    _Atomic uint64_t picoseconds_per_item; /* as the scheduler has measured it; 0 before the first launch */
} lw_cpu_code;

/* Takes the code from memory (without a lock), from the disk cache or from the compiler. `kernel` is one of the
 * module's. On failure it returns NULL and adds the reason to `log`. */
lw_cpu_code *lw_cpu_get_code(lw_module *module, const lw_kernel_info *kernel, const lw_cpu_variant *wanted,
                             lw_text *log);

/* Only if it is in memory already. */
lw_cpu_code *lw_cpu_find_code(lw_module *module, const lw_kernel_info *kernel, const lw_cpu_variant *wanted);

/* How many variants of the kernel are in memory, so that the caller can stop specializing. */
unsigned lw_cpu_variant_count(lw_module *module, const lw_kernel_info *kernel);
