/* The reason for the latest failure. */
#include "libraries/fft/problem/error.h"

#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local char reason[LW_FFT_REASON_SIZE];

cl_int lw_fft_fail(cl_int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    return status;
}

cl_int lw_fft_check(cl_int status, const char *action) {
    return status == CL_SUCCESS ? status : lw_fft_fail(status, "%s failed with %s", action, lw_status_name(status));
}

cl_int lw_fft_out_of_memory(void) {
    return lw_fft_fail(CL_OUT_OF_HOST_MEMORY, "the host is out of memory");
}

const char *lw_fft_error(void) {
    return reason;
}
