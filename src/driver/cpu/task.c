/* Cuts launches into boxes, and copies and fills into pieces of rows. Estimates are in integers, since this runs in
 * the application's floating-point mode and must leave its flags alone. */
#include "driver/cpu/task.h"

#include "driver/cpu/call.h"
#include "driver/cpu/check/check.h"
#include "driver/cpu/code.h"
#include "driver/cpu/handover.h"
#include "driver/cpu/stack.h"
#include "driver/cpu/watch.h"
#include "driver/runtime/contest.h"
#include "driver/runtime/copies.h"
#include "driver/runtime/launch_facts.h"
#include "driver/runtime/written.h"

#include <string.h>

enum {
    PIECE_SIZE = 3 << 14, /* a multiple of every pattern's size */
    BYTES_PER_NANOSECOND = 16,
    NANOSECONDS_PER_ROW = 8,
    PATTERN_RUN = 3 << 12,
    /* What has never run might be long, and is treated so. */
    UNKNOWN_NANOSECONDS = 1000 * 1000,
};

const uint64_t *lw_task_extent(const lw_task *task) {
    return task->work->launch.kernel->flags & LW_KERNEL_OBSERVES_GROUP ? task->launch.group_count
                                                                       : task->launch.global_size;
}

static uint64_t divide_up(uint64_t value, uint64_t step) {
    return step == 1 ? value : (value - 1) / step + 1;
}

/* Where the sides of a trial share the launch, each unit must suit both. */
static void init_launch(lw_task *task) {
    const lw_launch *launch = &task->work->launch;
    const lw_range *range = &launch->range;
    const lw_cpu_code *code = launch->code;
    memcpy(task->step, code->layout.step, sizeof task->step);
    if (launch->challenger && !launch->is_one_turn)
        lw_suit_step(task->step, launch->challenger->code);
    task->stack_size = code->stack_size;
    task->launch.scratch_size = task->work->launch.local_size;
    for (unsigned d = 0; d < 3; d++) {
        task->launch.global_offset[d] = range->offset[d];
        task->launch.global_size[d] = range->global[d];
        task->launch.local_size[d] = range->local[d];
        task->launch.group_count[d] = divide_up(range->global[d], range->local[d]);
        task->grid[d] = divide_up(lw_task_extent(task)[d], task->step[d]);
        task->unit_count *= task->work->launch.program ? 1 : task->grid[d];
    }
    uint64_t expected = lw_expected_nanoseconds(code, range);
    task->nanoseconds = expected ? expected : UNKNOWN_NANOSECONDS;
    atomic_init(&task->turn_nanoseconds, 0);
    task->is_watched = lw_needs_watching(launch, expected);
}

/* A long launch is remembered for a few more, since the data may make the next one long again. */
static void learn_pace(const lw_launch *launch, uint64_t nanoseconds) {
    lw_cpu_code *code = launch->code;
    uint64_t pace = nanoseconds * 1000 / lw_range_items(&launch->range) + 1;
    uint64_t remembered = atomic_load_explicit(&code->picoseconds_per_item, memory_order_relaxed) / 2;
    atomic_store_explicit(&code->picoseconds_per_item, LW_MAX(pace, remembered), memory_order_relaxed);
}

/* Takes the largest box of units that starts at `unit` and ends by `end`, and returns how many it has. */
static uint64_t take_box(const uint64_t grid[3], uint64_t unit, uint64_t end, lw_cpu_box *box) {
    uint64_t rest = unit, taken = 1;
    bool can_grow = true;
    for (unsigned d = 0; d < 3; d++) {
        box->begin[d] = rest < grid[d] ? rest : rest % grid[d];
        rest = rest < grid[d] ? 0 : rest / grid[d];
        uint64_t count = can_grow && grid[d] > 1 ? LW_MIN(grid[d] - box->begin[d], (end - unit) / taken) : 1;
        box->end[d] = box->begin[d] + count;
        taken *= count;
        can_grow &= count == grid[d];
    }
    return taken;
}

uint64_t lw_task_take_box(const lw_task *task, uint64_t unit, uint64_t end, lw_cpu_box *box) {
    const uint64_t *extent = lw_task_extent(task), *step = task->step;
    uint64_t taken = take_box(task->grid, unit, end, box);
    for (unsigned d = 0; d < 3; d++) {
        box->begin[d] *= step[d];
        box->end[d] = box->end[d] == task->grid[d] ? extent[d] : box->end[d] * step[d];
    }
    return taken;
}

void lw_task_run_kernel(const lw_task *task, lw_workbench *workbench, uint64_t unit, uint64_t end) {
    while (unit < end) {
        lw_cpu_box box;
        unit += lw_task_take_box(task, unit, end, &box);
        lw_call_kernel(workbench, task->work->launch.code, task->work->payload, &task->launch, &box);
    }
}

typedef struct {
    const lw_task *task;
    lw_workbench *workbench;
} checked_run;

static void run_checked_box(void *state, const lw_cpu_box *box) {
    const checked_run *run = state;
    const lw_work *work = run->task->work;
    lw_call_kernel(run->workbench, work->launch.code, work->payload, &run->task->launch, box);
}

static cl_int run_checked(const lw_task *task, lw_workbench *workbench) {
    checked_run run = {task, workbench};
    return lw_run_checked(task->work, &task->launch, &(lw_box_runner){run_checked_box, &run, workbench->scratch.data});
}

static void init_transfer(lw_task *task) {
    const size_t *size = task->work->transfer.size;
    size_t rows = size[1] * size[2];
    task->grid[0] = divide_up(size[0], PIECE_SIZE);
    task->grid[1] = rows;
    task->grid[2] = 1;
    task->unit_count = task->grid[0] * rows;
    task->nanoseconds = rows * (size[0] / BYTES_PER_NANOSECOND + NANOSECONDS_PER_ROW);
}

/* The pattern doubles until it is a long run, which stays in the cache while it is copied on. */
static void fill(char *to, size_t size, const char *pattern, size_t pattern_size) {
    if (!memcmp(pattern, pattern + 1, pattern_size - 1)) {
        memset(to, *pattern, size);
        return;
    }
    memcpy(to, pattern, pattern_size);
    for (size_t done = pattern_size, run = pattern_size; done < size; done += run) {
        run = LW_MIN(done <= PATTERN_RUN ? done : run, size - done);
        memcpy(to + done, to, run);
    }
}

static void run_transfer(const lw_task *task, uint64_t unit, uint64_t end) {
    const lw_work *work = task->work;
    const lw_transfer *transfer = &work->transfer;
    while (unit < end) {
        lw_cpu_box box;
        unit += take_box(task->grid, unit, end, &box);
        size_t start = box.begin[0] * PIECE_SIZE, size = LW_MIN(box.end[0] * PIECE_SIZE, transfer->size[0]) - start;
        if (work->kind == LW_COPY)
            lw_copy_rows(transfer, box.begin[1], box.end[1] - box.begin[1], start, size);
        else
            for (size_t row = box.begin[1]; row < box.end[1]; row++)
                fill(lw_row_address(transfer, &transfer->to, row) + start, size, work->payload, work->payload_size);
    }
}

void lw_task_init(lw_task *task, const lw_work *work) {
    task->work = work;
    task->unit_count = 1;
    task->nanoseconds = work->kind == LW_CALL ? UNKNOWN_NANOSECONDS : 0;
    task->stack_size = work->kind == LW_CALL ? LW_MOST_THREAD_STACK : 0; /* nothing is known of a native kernel */
    task->is_watched = false;
    task->launch.printf_buffer = NULL;
    if (work->kind == LW_LAUNCH)
        init_launch(task);
    else if (work->kind == LW_COPY || work->kind == LW_FILL)
        init_transfer(task);
}

bool lw_task_equip(const lw_task *task, lw_workbench **workbench) {
    bool needs_one = task->work->kind == LW_LAUNCH;
    *workbench = needs_one ? lw_workbench_take(task->launch.scratch_size, task->stack_size) : NULL;
    return *workbench || !needs_one;
}

cl_int lw_task_begin(lw_task *task, cl_context context) {
    const lw_work *work = task->work;
    lw_move_error error = lw_work_claim(NULL, work);
    if (error.code)
        return lw_report_move_error(context, error);
    lw_mark_written_by(work);
    if (work->kind == LW_LAUNCH && work->launch.kernel->flags & LW_KERNEL_USES_PRINTF)
        return lw_open_printf(&task->launch) ? CL_SUCCESS : CL_OUT_OF_RESOURCES;
    return CL_SUCCESS;
}

cl_int lw_task_run(lw_task *task, lw_workbench *workbench, uint64_t first_unit, uint64_t end_unit) {
    const lw_work *work = task->work;
    if (work->kind == LW_LAUNCH && work->launch.program)
        return run_checked(task, workbench);
    if (work->kind == LW_LAUNCH && task->is_watched)
        lw_run_watched(task, workbench, first_unit, end_unit);
    else if (work->kind == LW_LAUNCH && work->launch.is_one_turn)
        lw_run_turn(task, workbench, first_unit, end_unit);
    else if (work->kind == LW_LAUNCH)
        lw_task_run_kernel(task, workbench, first_unit, end_unit);
    if (work->kind == LW_COPY || work->kind == LW_FILL)
        run_transfer(task, first_unit, end_unit);
    if (work->kind == LW_CALL)
        work->call(work->payload);
    return CL_SUCCESS;
}

void lw_task_end(lw_task *task, uint64_t nanoseconds) {
    if (task->launch.printf_buffer)
        lw_close_printf(&task->launch, task->work->launch.queue, task->work->launch.kernel->name);
    if (task->work->kind != LW_LAUNCH)
        return;
    learn_pace(&task->work->launch, nanoseconds);
    if (task->work->launch.contest && !task->is_watched)
        lw_count_whole_launch(task, nanoseconds);
}
