/* A long launch is run in short stretches, so that its kernel proves hot while it runs, and gains by that. */
#include "driver/cpu/provisional.h"

#include "base/os/clock.h"
#include "driver/cpu/call.h"
#include "driver/cpu/code.h"
#include "driver/cpu/stack.h"
#include "driver/runtime/heat.h"
#include "driver/runtime/queue.h"

#include <stdlib.h>
#include <string.h>

enum { STRETCH_NS = 1000 * 1000, STRETCH_GROWTH = 4 };

/* The `local` arguments lie behind the code's own scratch memory, so they move up if the new code has more. */
static void change_code(lw_work *work, lw_cpu_code *code) {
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

/* NULL if there is none. */
static lw_cpu_code *find_newer_code(const lw_launch *launch) {
    lw_cpu_code *code = lw_variant_code(launch->variant);
    bool is_newer = code && code != launch->code;
    return is_newer && lw_cpu_code_maker.fits(code, launch->queue->device, &launch->range) ? code : NULL;
}

bool lw_update_launch(lw_work *work) {
    bool is_settled = work->launch.variant->is_settled;
    lw_cpu_code *newer = find_newer_code(&work->launch);
    if (newer)
        change_code(work, newer);
    if (is_settled)
        work->launch.variant = NULL;
    return work->launch.code;
}

/* What one thread needs to run some code. */
typedef struct {
    const lw_work *work;
    lw_cpu_launch launch;
    lw_workbench *workbench;
} runner;

static void run_box(const runner *self, const lw_cpu_box *box) {
    lw_call_kernel(self->workbench, self->work->launch.code, self->work->payload, &self->launch, box);
}

/* Boxes are cut for the earlier code, which keeps the margins that do not suit the newer one's steps. This cuts those
 * off in the lowest `dimensions`. */
static void share_box(const lw_task *task, const runner *earlier, const runner *newer, lw_cpu_box box,
                      unsigned dimensions) {
    if (!dimensions) {
        run_box(newer, &box);
        return;
    }
    unsigned d = dimensions - 1;
    const lw_cpu_code *earlier_code = earlier->work->launch.code, *newer_code = newer->work->launch.code;
    uint64_t step = LW_MAX(earlier_code->layout.step[d], newer_code->layout.step[d]);
    uint64_t begin = LW_ROUND_UP(box.begin[d], step);
    uint64_t end = box.end[d] == lw_task_extent(task)[d] ? box.end[d] : box.end[d] / step * step;
    if (begin >= end) {
        run_box(earlier, &box);
        return;
    }
    lw_cpu_box before = box, middle = box, after = box;
    before.end[d] = middle.begin[d] = begin;
    after.begin[d] = middle.end[d] = end;
    if (box.begin[d] < begin)
        run_box(earlier, &before);
    share_box(task, earlier, newer, middle, d);
    if (end < box.end[d])
        run_box(earlier, &after);
}

/* Other threads are still reading the work. The copy holds nothing, and goes with free. */
static lw_work *copy_with_code(const lw_work *work, lw_cpu_code *code) {
    lw_work *copy = lw_work_new(LW_LAUNCH, 0, work->payload_size);
    if (!copy)
        return NULL;
    copy->launch = work->launch;
    if (work->payload_size)
        memcpy(copy->payload, work->payload, work->payload_size);
    change_code(copy, code);
    return copy;
}

/* False, with nothing done, if there is no newer code or this thread has no room for it. */
static bool run_on_newer_code(const lw_task *task, lw_workbench *workbench, uint64_t unit, uint64_t end) {
    lw_cpu_code *code = find_newer_code(&task->work->launch);
    bool has_stack = code && (code->stack_size <= task->stack_size || lw_can_borrow_stack(code->stack_size));
    lw_work *copy = has_stack ? copy_with_code(task->work, code) : NULL;
    if (!copy)
        return false;
    runner earlier = {task->work, task->launch, workbench};
    runner newer = {copy, task->launch, lw_workbench_take(copy->launch.local_size, code->stack_size)};
    newer.launch.scratch_size = copy->launch.local_size;
    while (newer.workbench && unit < end) {
        lw_cpu_box box;
        unit += lw_task_take_box(task, unit, end, &box);
        share_box(task, &earlier, &newer, box, 3);
    }
    lw_workbench_return(newer.workbench);
    free(copy);
    return unit == end;
}

static uint64_t first_stretch(const lw_task *task) {
    const lw_cpu_code *code = task->work->launch.code;
    if (!atomic_load_explicit(&code->picoseconds_per_item, memory_order_relaxed))
        return 1;
    uint64_t stretches = task->nanoseconds / STRETCH_NS + 1;
    return LW_DIVIDE_UP(task->unit_count, stretches);
}

static void add_heat(lw_variant *variant, uint64_t start, uint64_t end) {
    lw_heat_add(variant, start, end);
    if (lw_can_borrow_stack(LW_HEAT_SAVE_STACK))
        lw_heat_save(variant);
}

void lw_run_provisionally(const lw_task *task, lw_workbench *workbench, uint64_t first_unit, uint64_t end_unit) {
    lw_variant *variant = task->work->launch.variant;
    for (uint64_t unit = first_unit, stretch = first_stretch(task); unit < end_unit;) {
        uint64_t start = lw_nanoseconds(), count = LW_MIN(stretch, end_unit - unit);
        if (run_on_newer_code(task, workbench, unit, end_unit))
            count = end_unit - unit;
        else
            lw_task_run_kernel(task, workbench, unit, unit + count);
        uint64_t end = lw_nanoseconds();
        add_heat(variant, start, end);
        unit += count;
        if (end - start < STRETCH_NS)
            stretch = count * STRETCH_GROWTH;
    }
}
