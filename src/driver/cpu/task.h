/* A work as the CPU runs it: a number of units, which any threads may run in any order. */
#pragma once

#include "abi/cpu.h"
#include "driver/cpu/workbench.h"
#include "driver/runtime/work.h"

typedef struct {
    const lw_work *work;
    uint64_t unit_count;               /* at least 1 */
    uint64_t nanoseconds;              /* a guess at what one thread would need for them all */
    size_t stack_size;                 /* that a unit needs beyond the driver's ordinary calls */
    uint64_t grid[3];                  /* a launch's units in each dimension */
    uint64_t step[3];                  /* what one of them covers of its extent */
    bool is_watched;                   /* see watch.h */
    _Atomic uint64_t turn_nanoseconds; /* that threads have spent on a launch that is one turn of a trial */
    lw_cpu_launch launch;
} lw_task;

void lw_task_init(lw_task *task, const lw_work *work);

/* Each thread does this before it runs units, and returns the workbench, which may be NULL, afterwards. False if there
 * is no room. */
bool lw_task_equip(const lw_task *task, lw_workbench **workbench);

/* One thread calls lw_task_begin before any unit runs, and one calls lw_task_end after the last, even after an error.
 * `nanoseconds` is what all threads spent together. */
cl_int lw_task_begin(lw_task *task, cl_context context);
cl_int lw_task_run(lw_task *task, lw_workbench *workbench, uint64_t first_unit, uint64_t end_unit);
void lw_task_end(lw_task *task, uint64_t nanoseconds);

/* The rest are for a launch. Its extent is in what its boxes count. */
const uint64_t *lw_task_extent(const lw_task *task);
/* Takes the largest box that starts at `unit` and ends by `end`, and returns how many units it has. */
uint64_t lw_task_take_box(const lw_task *task, uint64_t unit, uint64_t end, lw_cpu_box *box);
/* Runs those units on the launch's own code. */
void lw_task_run_kernel(const lw_task *task, lw_workbench *workbench, uint64_t unit, uint64_t end);
