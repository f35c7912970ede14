/* The caller works too, so the jobs get done even where no thread can start. */
#include "libraries/fft/jobs.h"

#include "libraries/fft/error.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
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

static size_t usable_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : MOST_HELPERS + 1;
}

/* The program's signals are not for our threads. */
static size_t start_helpers(job_list *list, pthread_t *helpers, size_t wanted) {
    sigset_t all, earlier;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &earlier);
    size_t started = 0;
    while (started < wanted && pthread_create(&helpers[started], NULL, work, list) == 0)
        started++;
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    return started;
}

cl_int lw_fft_run_jobs(lw_fft_job *job, void *context, size_t count) {
    job_list list = {job, context, .left = (long)count};
    pthread_t helpers[MOST_HELPERS];
    size_t threads = LW_MIN(count, usable_cores());
    size_t started = threads > 1 ? start_helpers(&list, helpers, LW_MIN(threads - 1, MOST_HELPERS)) : 0;
    work(&list);
    while (started)
        pthread_join(helpers[--started], NULL);
    return list.status == CL_SUCCESS ? CL_SUCCESS : lw_fft_fail(list.status, "%s", list.reason);
}
