/* A task that threads share. Each thread has a slice of the units as its home, so that a kernel which is launched
 * again finds its data in the same core's cache; a thread that has finished its slice goes on to the others. */
#pragma once

#include "driver/cpu/task.h"
#include "driver/runtime/event.h"

typedef struct {
    _Atomic uint64_t next;
    uint64_t end;
    char padding[112]; /* keeps slices out of each other's pairs of cache lines */
} lw_job_slice;

typedef struct lw_job {
    cl_event command;
    size_t step; /* of a replay */
    lw_task task;
    unsigned seats;      /* how many threads it can use */
    uint64_t grain;      /* the fewest units that are worth claiming */
    atomic_int status;   /* the first error */
    atomic_bool is_full; /* a thread found no room for its workbench, so the rest is left to those that have one */

    unsigned slice_count;
    uint64_t nanoseconds; /* for all units on one thread, as its first member reckons */

    /* The pool's lock guards these. */
    struct lw_job *next, **link; /* in a list of the pool's */
    struct lw_job *left, *right; /* among the ready jobs of its queue; see ready.c */
    bool is_shared;              /* other threads are welcome */
    uint64_t start;

    atomic_uint members; /* threads that are at work on it, and passes not yet taken; once 0, it stays so */
    char padding[128];
    lw_job_slice slices[];
} lw_job;

/* NULL if memory ran out; the caller frees it. */
lw_job *lw_job_new(cl_event command, size_t step);

/* For another thread. */
bool lw_job_has_units(const lw_job *job);

/* Claims and runs one piece, and returns its number of units; 0 once none is left. `*slice` starts as the thread's
 * number, and follows it from slice to slice. */
uint64_t lw_job_run_piece(lw_job *job, lw_workbench *workbench, unsigned *slice);
