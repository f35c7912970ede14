/* The commands that can use a shared allocation. Any thread may call. */
#pragma once

#include "driver/runtime/context.h"

/* Waits for those that have been enqueued so far. It reports its own errors. */
cl_int lw_await_users(cl_context context, const lw_allocation *allocation);
