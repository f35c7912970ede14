/* Lists of jobs, and the jobs that wait for a thread. The pool's lock guards them. */
#pragma once

#include "driver/cpu/job.h"

/* `end` starts as the address of `first`. */
typedef struct {
    lw_job *first, **end;
} lw_job_list;

void lw_append_job(lw_job_list *list, lw_job *job);
void lw_remove_job(lw_job_list *list, lw_job *job);

/* `ready` lists each queue's earliest ready job, and only that one can be taken. So queues take turns. */
void lw_add_ready_job(lw_job_list *ready, lw_job *job);
void lw_take_ready_job(lw_job_list *ready, lw_job *job);

/* In a child of fork, whose lists start empty. It needs no lock. */
void lw_forget_ready_jobs(cl_command_queue queue);

static inline lw_job *lw_earliest_ready_job(cl_command_queue queue) {
    return queue->state;
}
