/* Launches whose code may change after their enqueue: it was provisional or not made yet, or its variant has a contest.
 * Any thread may call. */
#pragma once

#include "driver/cpu/task.h"

static inline bool lw_code_may_change(const lw_launch *launch) {
    return launch->variant || launch->contest;
}

/* For one that is about to start: gives it the best code that its variant has by now, or a challenger's if it is that
 * one's turn. False if there is none that it can run. */
bool lw_update_launch(lw_work *work);

/* Whether the launch is to be *watched*: run in short stretches, between which its code may change. `nanoseconds` is
 * what it is expected to take, or 0 if that is not known. */
bool lw_needs_watching(const lw_launch *launch, uint64_t nanoseconds);

/* Runs those units of such a launch, and adds their time to the variant's heat or to its contest. */
void lw_run_watched(const lw_task *task, lw_workbench *workbench, uint64_t first_unit, uint64_t end_unit);

/* At the end of any other launch that has a contest. */
void lw_count_whole_launch(const lw_task *task, uint64_t nanoseconds);
