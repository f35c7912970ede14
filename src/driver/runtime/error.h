/* Errors and their reasons. Call these with no lock held: they run the application's callback. */
#pragma once

#include "base/macros.h"
#include "driver/runtime/opencl.h"

/* Returns `code`, after giving the reason to the context's callback and, under LANEWORK_LOG=errors, to standard error.
 * `context` may be NULL. The reason is a lower-case clause without a full stop. */
cl_int lw_fail(cl_context context, cl_int code, const char *format, ...) LW_PRINTF(3, 4);

/* The same for what happens to a command after its enqueue, where the callback is left to a messenger. */
void lw_fail_late(cl_command_queue queue, cl_int code, const char *format, ...) LW_PRINTF(3, 4);

/* For a handle that failed lw_is. `code` is the CL_INVALID_* that names the kind of object expected. */
cl_int lw_bad_handle(const void *handle, cl_int code);
/* The same, where another argument names a context that can hear of it. */
cl_int lw_bad_argument(cl_context context, const void *handle, cl_int code);

cl_int lw_no_host_memory(cl_context context);

/* Ends an entry point that makes an object: stores `code`, and returns `object` only on success. */
static inline void *lw_result(void *object, cl_int code, cl_int *errcode_ret) {
    if (errcode_ret)
        *errcode_ret = code;
    return code == CL_SUCCESS ? object : NULL;
}

/* A line on standard error under LANEWORK_LOG=info. */
void lw_log_info(const char *format, ...) LW_PRINTF(1, 2);
/* Whole lines, under LANEWORK_LOG=errors too. */
void lw_log_warning(const char *lines);
