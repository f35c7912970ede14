/* A *workbench* is the memory that one thread needs to run a kernel: scratch memory, and a stack if the thread's own
 * is too small. Any thread may call. */
#pragma once

#include "driver/runtime/block.h"

#include <stdatomic.h>

typedef struct lw_workbench {
    _Alignas(128) atomic_bool is_taken;
    lw_block scratch;
    size_t scratch_size;
    char *stack; /* its lowest address, or NULL */
    size_t stack_size;
    struct lw_workbench *next;
} lw_workbench;

/* NULL if there is no room. `stack_size` is what the kernel needs. */
lw_workbench *lw_workbench_take(size_t scratch_size, size_t stack_size);
/* Accepts NULL. */
void lw_workbench_return(lw_workbench *workbench);
