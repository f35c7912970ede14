/* The caller works too, so the jobs get done even where no thread can start. */
#include "libraries/fft/jobs.h"

#include "base/os/limits.h"
#include "base/os/thread.h"
#include "libraries/fft/problem/error.h"

#include <stdatomic.h>
#include <stdio.h>

enum { MOST_HELPERS = 7 };

typedef struct {
    lw_fft_job *job;
    void *context;
    atomic_long left;
    _Atomic cl_int status;
    char reason[LW_FFT_REASON_SIZE];
} job_list;

static void *work(void *pointer) {
    job_list *list = pointer;
    for (long number; list->status == CL_SUCCESS && (number = --list->left) >= 0;) {
        cl_int status = list->job(list->context, number);
        if (status != CL_SUCCESS && atomic_compare_exchange_strong(&list->status, &(cl_int){CL_SUCCESS}, status))
            snprintf(list->reason, sizeof list->reason, "%s", lw_fft_error());
    }
    return NULL;
}

static size_t start_helpers(job_list *list, lw_thread *helpers, size_t wanted) {
    size_t started = 0;
    while (started < wanted && lw_start_joinable_thread(work, list, &helpers[started]))
        started++;
    return started;
}

cl_int lw_fft_run_jobs(lw_fft_job *job, void *context, size_t count) {
    job_list list = {job, context, .left = (long)count};
    lw_thread helpers[MOST_HELPERS];
    size_t threads = LW_MIN(count, lw_allowed_cores());
    size_t started = threads > 1 ? start_helpers(&list, helpers, LW_MIN(threads - 1, MOST_HELPERS)) : 0;
    work(&list);
    while (started)
        lw_join_thread(helpers[--started]);
    return list.status == CL_SUCCESS ? CL_SUCCESS : lw_fft_fail(list.status, "%s", list.reason);
}
