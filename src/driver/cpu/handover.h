/* Hands a launch, or a part of it, to other code than it was enqueued with. Any thread may call. */
#pragma once

#include "driver/cpu/code.h"
#include "driver/cpu/task.h"
#include "driver/runtime/score.h"

/* For a launch that has not started. */
void lw_change_code(lw_work *work, lw_cpu_code *code);

/* Lengthens the step so that it suits that code too. */
void lw_suit_step(uint64_t step[3], const lw_cpu_code *code);

/* The first unit from `unit` on at which a box of whole steps can begin. The step is a multiple of the task's. */
uint64_t lw_align_unit(const lw_task *task, uint64_t unit, const uint64_t step[3]);

/* Runs those units on `code`, but for the margins that are no whole steps, which stay with the launch's own code. So
 * does all of it if this thread has no room for `code`. Returns the work-items of the rest, and the CPU time that they
 * took. */
lw_side_time lw_hand_over(const lw_task *task, lw_workbench *workbench, lw_cpu_code *code, const uint64_t step[3],
                          uint64_t unit, uint64_t end);
