/* A long launch is run in stretches, so that its kernel proves hot while it runs, and gains by that. In a trial, the
 * two sides get neighbouring stretches of a long launch, and take turns at whole short ones. */
#include "driver/cpu/watch.h"

#include "base/os/clock.h"
#include "driver/cpu/handover.h"
#include "driver/cpu/stack.h"
#include "driver/runtime/contest.h"
#include "driver/runtime/heat.h"
#include "driver/runtime/launch_facts.h"
#include "driver/runtime/notes.h"
#include "driver/runtime/queue.h"

enum {
    SHORT_STRETCH = LW_SECOND / 1000, /* on provisional code, or for both sides of a trial */
    STRETCH_GROWTH = 4,
};

static unsigned threads_of(const lw_launch *launch) {
    return launch->queue->device->facts.compute_units;
}

static lw_cpu_code *best_code_of_variant(const lw_launch *launch) {
    lw_cpu_code *code = lw_variant_code(launch->variant);
    bool is_newer = code && code != launch->code;
    return is_newer && lw_cpu_code_maker.fits(code, launch->queue->device, &launch->range) ? code : launch->code;
}

static void follow_variant(lw_work *work) {
    lw_launch *launch = &work->launch;
    bool is_settled = launch->variant->is_settled;
    lw_cpu_code *best = best_code_of_variant(launch);
    if (best != launch->code)
        lw_change_code(work, best);
    if (is_settled) {
        launch->contest = launch->code == launch->variant->code ? launch->variant->contest : NULL;
        launch->variant = NULL;
    }
}

static void follow_contest(lw_work *work) {
    lw_launch *launch = &work->launch;
    lw_lineup lineup = lw_contest_lineup(launch->contest, work);
    lw_cpu_code *champion = lineup.sides[LW_CHAMPION]->code, *code = champion;
    launch->challenger = lineup.sides[LW_CHALLENGER];
    if (launch->challenger) {
        uint64_t expected = lw_expected_nanoseconds(champion, &launch->range);
        launch->is_one_turn = expected && expected < (uint64_t)SHORT_STRETCH * threads_of(launch);
        lw_cpu_code *challenger = launch->challenger->code;
        /* Without a pace, even a tiny launch would wake the workers. */
        atomic_compare_exchange_strong(&challenger->picoseconds_per_item, &(uint64_t){0},
                                       champion->picoseconds_per_item);
    }
    if (launch->is_one_turn)
        code = lineup.sides[lw_contest_take_turn(launch->contest)]->code;
    if (code != launch->code)
        lw_change_code(work, code);
}

bool lw_update_launch(lw_work *work) {
    if (work->launch.variant)
        follow_variant(work);
    if (work->launch.contest)
        follow_contest(work);
    return work->launch.code;
}

/* Code with large steps may leave threads with nothing to do, which its time for each work-item does not show. */
static lw_side_time with_idle_threads(const lw_task *task, const lw_cpu_code *code, lw_side_time timing) {
    uint64_t units = 1, threads = threads_of(&task->work->launch);
    for (unsigned d = 0; d < 3; d++)
        units *= LW_DIVIDE_UP(lw_task_extent(task)[d], code->layout.step[d]);
    timing.nanoseconds += timing.nanoseconds * (LW_ROUND_UP(units, threads) - units) / units;
    return timing;
}

static void add_time(lw_contest *contest, const lw_work *work, uint64_t nanoseconds) {
    if (lw_contest_add_time(contest, nanoseconds) && lw_can_borrow_stack(LW_NOTE_STACK))
        lw_contest_review(contest, work, lw_nanoseconds_used());
}

/* By the thread's own clock, which stands still while another process has its core. */
void lw_run_turn(lw_task *task, lw_workbench *workbench, uint64_t first_unit, uint64_t end_unit) {
    uint64_t start = lw_thread_nanoseconds();
    lw_task_run_kernel(task, workbench, first_unit, end_unit);
    task->turn_nanoseconds += lw_thread_nanoseconds() - start;
}

static void report_turn(const lw_task *task) {
    const lw_launch *launch = &task->work->launch;
    lw_side_time timings[LW_SIDE_COUNT] = {0}, own = {task->turn_nanoseconds, lw_range_items(&launch->range)};
    unsigned side = launch->code == launch->challenger->code ? LW_CHALLENGER : LW_CHAMPION;
    timings[side] = with_idle_threads(task, launch->code, own);
    lw_contest_add_timings(launch->contest, launch->challenger, timings);
}

void lw_count_whole_launch(const lw_task *task, uint64_t nanoseconds) {
    const lw_launch *launch = &task->work->launch;
    if (launch->is_one_turn)
        report_turn(task);
    add_time(launch->contest, task->work, nanoseconds);
}

/* One thread's way through some units. */
typedef struct {
    const lw_task *task;
    lw_workbench *workbench;
    uint64_t unit, end;
    uint64_t step[3]; /* that suits the task, and all the code of this stretch */
} course;

/* Runs about so many units. */
static lw_side_time advance(course *self, lw_cpu_code *code, uint64_t count) {
    uint64_t first = self->unit;
    self->unit = LW_MIN(lw_align_unit(self->task, first + LW_MIN(count, self->end - first), self->step), self->end);
    return lw_hand_over(self->task, self->workbench, code, self->step, first, self->unit);
}

static void run_both_sides(course *self, lw_contest *contest, const lw_lineup *lineup, uint64_t count) {
    lw_side_time timings[LW_SIDE_COUNT] = {0};
    lw_suit_step(self->step, lineup->sides[LW_CHALLENGER]->code);
    uint64_t half = LW_DIVIDE_UP(LW_MIN(count, self->end - self->unit), LW_SIDE_COUNT);
    unsigned first = lw_contest_take_turn(contest);
    for (unsigned turn = 0; turn < LW_SIDE_COUNT && self->unit < self->end; turn++) {
        lw_cpu_code *code = lineup->sides[first ^ turn]->code;
        timings[first ^ turn] = with_idle_threads(self->task, code, advance(self, code, half));
    }
    lw_contest_add_timings(contest, lineup->sides[LW_CHALLENGER], timings);
}

static void add_heat(lw_variant *variant, uint64_t start, uint64_t end) {
    lw_heat_add(variant, start, end);
    if (lw_can_borrow_stack(LW_NOTE_STACK))
        lw_heat_save(variant);
}

/* Who runs a stretch, and who hears of it. */
typedef struct {
    lw_contest *contest; /* or NULL */
    lw_lineup lineup;
    lw_cpu_code *best;
    uint64_t length; /* that the stretch should have, in nanoseconds */
} cast;

static cast cast_stretch(const lw_work *work) {
    const lw_launch *launch = &work->launch;
    bool is_provisional = launch->variant && !launch->variant->is_settled;
    lw_contest *contest = launch->variant && !is_provisional ? launch->variant->contest : launch->contest;
    if (!contest)
        return (cast){.best = best_code_of_variant(launch), .length = is_provisional ? SHORT_STRETCH : LW_LONG_STRETCH};
    lw_lineup lineup = lw_contest_lineup(contest, work);
    return (cast){contest, lineup, lineup.sides[LW_CHAMPION]->code,
                  lineup.sides[LW_CHALLENGER] ? SHORT_STRETCH : LW_LONG_STRETCH};
}

/* What a stretch has shown, or the launch before. */
typedef struct {
    uint64_t units, nanoseconds;
} pace;

static uint64_t units_for(pace known, uint64_t nanoseconds) {
    unsigned __int128 units = (unsigned __int128)known.units * nanoseconds / (known.nanoseconds + 1);
    return LW_MIN(units + 1, (unsigned __int128)known.units * STRETCH_GROWTH + 1);
}

void lw_run_watched(const lw_task *task, lw_workbench *workbench, uint64_t first_unit, uint64_t end_unit) {
    const lw_launch *launch = &task->work->launch;
    uint64_t expected = lw_expected_nanoseconds(launch->code, &launch->range);
    pace known = {expected ? task->unit_count : 0, expected};
    for (uint64_t unit = first_unit; unit < end_unit;) {
        cast now = cast_stretch(task->work);
        course stretch = {task, workbench, unit, end_unit, {task->step[0], task->step[1], task->step[2]}};
        uint64_t start = lw_nanoseconds(), count = units_for(known, now.length);
        lw_suit_step(stretch.step, now.best);
        if (now.lineup.sides[LW_CHALLENGER])
            run_both_sides(&stretch, now.contest, &now.lineup, count);
        else
            advance(&stretch, now.best, count);
        uint64_t end = lw_nanoseconds();
        known = (pace){stretch.unit - unit, end - start};
        unit = stretch.unit;
        if (now.contest)
            add_time(now.contest, task->work, end - start);
        else
            add_heat(launch->variant, start, end);
    }
}
