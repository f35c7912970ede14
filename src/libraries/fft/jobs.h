/* Runs independent jobs side by side, as a driver's compiler uses one core for each call. */
#pragma once

#include "lanework/fft.h"

typedef cl_int lw_fft_job(void *context, size_t number);

/* Calls `job` with each number below `count`, starting with the highest, and returns when all have ended. A job that
 * fails records its reason as usual, and the first such reason becomes the caller's. */
cl_int lw_fft_run_jobs(lw_fft_job *job, void *context, size_t count);
