/* The reason behind a status, kept for each thread. */
#pragma once

#include "base/macros.h"
#include "lanework/fft.h"

enum { LW_FFT_REASON_SIZE = 2048 };

/* Records the reason and returns `status`. */
cl_int lw_fft_fail(cl_int status, const char *format, ...) LW_PRINTF(2, 3);

/* Passes an OpenCL call's status on, and records what was being done if it is a failure. */
cl_int lw_fft_check(cl_int status, const char *action);

cl_int lw_fft_out_of_memory(void);
