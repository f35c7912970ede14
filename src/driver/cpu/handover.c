/* Other code has other needs of scratch memory, and other steps at which its boxes may begin. */
#include "driver/cpu/handover.h"

#include "base/os/clock.h"
#include "driver/cpu/call.h"
#include "driver/cpu/stack.h"

#include <stdlib.h>
#include <string.h>

/* The `local` arguments lie behind the code's own scratch memory, so they move up if the new code has more. */
void lw_change_code(lw_work *work, lw_cpu_code *code) {
    lw_launch *launch = &work->launch;
    const lw_cpu_code *earlier = launch->code;
    uint64_t own_size = earlier ? earlier->layout.scratch_size : 0;
    uint64_t growth = LW_MAX(code->layout.scratch_size, own_size) - own_size;
    uint64_t shift = LW_ROUND_UP(growth, LW_CPU_SCRATCH_ALIGNMENT);
    for (uint32_t i = 0; shift && i < launch->kernel->argument_count; i++) {
        if (launch->kernel->arguments[i].kind != LW_ARGUMENT_LOCAL)
            continue;
        char *place = (char *)work->payload + launch->kernel->arguments[i].offset;
        uint64_t offset;
        memcpy(&offset, place, sizeof offset);
        offset += shift;
        memcpy(place, &offset, sizeof offset);
    }
    launch->local_size += shift;
    launch->code = code;
}

void lw_suit_step(uint64_t step[3], const lw_cpu_code *code) {
    for (unsigned d = 0; d < 3; d++)
        step[d] = LW_MAX(step[d], code->layout.step[d]);
}

uint64_t lw_align_unit(const lw_task *task, uint64_t unit, const uint64_t step[3]) {
    uint64_t inner = 1, band = 1, line = 1; /* in units, for the outermost dimension that has a longer step */
    for (unsigned d = 0; d < 3; d++) {
        if (step[d] > task->step[d] && task->grid[d] > 1) {
            band = inner * (step[d] / task->step[d]);
            line = inner * task->grid[d];
        }
        inner *= task->grid[d];
    }
    uint64_t within = unit % line;
    return unit - within + LW_MIN(LW_ROUND_UP(within, band), line);
}

/* What one thread needs to run some code. */
typedef struct {
    const lw_work *work;
    lw_cpu_launch launch;
    lw_workbench *workbench;
} runner;

typedef struct {
    const lw_task *task;
    const uint64_t *step;
    runner own, other;
    lw_side_time timing; /* of the other */
} handover;

static void run_box(const runner *self, const lw_cpu_box *box) {
    lw_call_kernel(self->workbench, self->work->launch.code, self->work->payload, &self->launch, box);
}

static void time_box(handover *self, const lw_cpu_box *box) {
    uint64_t start = lw_thread_nanoseconds();
    run_box(&self->other, box);
    self->timing.nanoseconds += lw_thread_nanoseconds() - start;
    bool counts_groups = self->task->work->launch.kernel->flags & LW_KERNEL_OBSERVES_GROUP;
    uint64_t items = 1;
    for (unsigned d = 0; d < 3; d++)
        items *= (box->end[d] - box->begin[d]) * (counts_groups ? self->task->launch.local_size[d] : 1);
    self->timing.work += items;
}

/* Cuts off the margins in the lowest `dimensions`. */
static void share_box(handover *self, lw_cpu_box box, unsigned dimensions) {
    if (!dimensions) {
        time_box(self, &box);
        return;
    }
    unsigned d = dimensions - 1;
    uint64_t step = self->step[d], begin = LW_ROUND_UP(box.begin[d], step);
    uint64_t end = box.end[d] == lw_task_extent(self->task)[d] ? box.end[d] : box.end[d] / step * step;
    if (begin >= end) {
        run_box(&self->own, &box);
        return;
    }
    lw_cpu_box before = box, middle = box, after = box;
    before.end[d] = middle.begin[d] = begin;
    after.begin[d] = middle.end[d] = end;
    if (box.begin[d] < begin)
        run_box(&self->own, &before);
    share_box(self, middle, d);
    if (end < box.end[d])
        run_box(&self->own, &after);
}

/* Other threads are still reading the work. The copy holds nothing, and goes with free. */
static lw_work *copy_with_code(const lw_work *work, lw_cpu_code *code) {
    lw_work *copy = lw_work_new(LW_LAUNCH, 0, work->payload_size);
    if (!copy)
        return NULL;
    copy->launch = work->launch;
    if (work->payload_size)
        memcpy(copy->payload, work->payload, work->payload_size);
    lw_change_code(copy, code);
    return copy;
}

static lw_side_time share_units(handover *self, uint64_t unit, uint64_t end) {
    while (unit < end) {
        lw_cpu_box box;
        unit += lw_task_take_box(self->task, unit, end, &box);
        share_box(self, box, 3);
    }
    return self->timing;
}

lw_side_time lw_hand_over(const lw_task *task, lw_workbench *workbench, lw_cpu_code *code, const uint64_t step[3],
                          uint64_t unit, uint64_t end) {
    runner own = {task->work, task->launch, workbench};
    if (code == task->work->launch.code)
        return share_units(&(handover){task, step, own, .other = own}, unit, end);

    bool has_stack = code->stack_size <= task->stack_size || lw_can_borrow_stack(code->stack_size);
    lw_work *copy = has_stack ? copy_with_code(task->work, code) : NULL;
    runner other = {copy, task->launch, copy ? lw_workbench_take(copy->launch.local_size, code->stack_size) : NULL};
    lw_side_time timing = {0};
    if (other.workbench) {
        other.launch.scratch_size = copy->launch.local_size;
        timing = share_units(&(handover){task, step, own, .other = other}, unit, end);
    } else {
        lw_task_run_kernel(task, workbench, unit, end);
    }
    lw_workbench_return(other.workbench);
    free(copy);
    return timing;
}
