/* Launches whose code was provisional, or not made yet, when they were enqueued. Any thread may call. */
#pragma once

#include "driver/cpu/task.h"

/* For one that is about to start: gives it the best code that its variant has by now. False if there is none that it
 * can run. */
bool lw_update_launch(lw_work *work);

/* Runs those units, and adds their time to the variant's heat. If better code comes meanwhile, that runs the rest. */
void lw_run_provisionally(const lw_task *task, lw_workbench *workbench, uint64_t first_unit, uint64_t end_unit);
