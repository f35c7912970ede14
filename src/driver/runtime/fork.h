/* What a child of fork inherits of the graph. Any thread may call. */
#pragma once

#include "driver/runtime/event.h"

void lw_context_fail_inherited(cl_context context);

/* Comes before each use of a context's commands. A child that never touches them runs none of their callbacks. */
static inline void lw_context_check_fork(cl_context context) {
    if (atomic_load_explicit(&context->fork_count, memory_order_acquire) != lw_fork_count)
        lw_context_fail_inherited(context);
}
