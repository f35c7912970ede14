/* Launches whose code may change after their enqueue: it was provisional or not made yet, or its variant has a contest.
 * Any thread may call. */
#pragma once

#include "driver/cpu/task.h"
#include "driver/runtime/contest.h"
#include "driver/runtime/queue.h"

/* In nanoseconds, where there is only time to count. */
enum { LW_LONG_STRETCH = 16 * (LW_SECOND / 1000) };

static inline bool lw_code_may_change(const lw_launch *launch) {
    return launch->variant || (launch->contest && lw_is_contested(launch->contest));
}

/* For one that is about to start: gives it the best code that its variant has by now, or a challenger's if it is that
 * one's turn. False if there is none that it can run. */
bool lw_update_launch(lw_work *work);

/* Whether the launch is to be *watched*: run in short stretches, between which its code may change. `nanoseconds` is
 * what it is expected to take, or 0 if that is not known. */
static inline bool lw_needs_watching(const lw_launch *launch, uint64_t nanoseconds) {
    if (!launch->contest || launch->is_one_turn)
        return launch->variant;
    uint64_t threads = launch->queue->device->facts.compute_units;
    return launch->challenger || !nanoseconds || nanoseconds >= LW_LONG_STRETCH * threads;
}

/* Runs those units of such a launch, and adds their time to the variant's heat or to its contest. */
void lw_run_watched(const lw_task *task, lw_workbench *workbench, uint64_t first_unit, uint64_t end_unit);

/* Runs and times those units of a launch that is one turn of a trial. */
void lw_run_turn(lw_task *task, lw_workbench *workbench, uint64_t first_unit, uint64_t end_unit);

/* At the end of a launch that has a contest, and was not watched. */
void lw_count_whole_launch(const lw_task *task, uint64_t nanoseconds);
