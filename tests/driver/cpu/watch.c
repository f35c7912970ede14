/* A launch changes its code, before it starts or as it runs. Two functions stand for the code, and count their visits.
 */
#include "driver/cpu/watch.h"
#include "driver/cpu/code.h"
#include "driver/runtime/queue.h"
#include "support/check.h"

#include <string.h>

enum { WIDTH = 77, HEIGHT = 19, DEPTH = 3, ITEMS = WIDTH * HEIGHT * DEPTH, LOCAL_SIZE = 100, PIECE = 131 };

static lw_cpu_entry run_earlier, run_newer;
static lw_cpu_code earlier = {.entry = run_earlier}, newer = {.entry = run_newer};
static lw_variant variant = {.is_settled = true};
static unsigned char visits[DEPTH][HEIGHT][WIDTH];
static size_t newer_visits;

static size_t visit(const lw_cpu_code *code, const void *arguments, const lw_cpu_launch *launch, const lw_cpu_box *box,
                    char *scratch) {
    uint64_t offset = *(const uint64_t *)arguments;
    CHECK(offset >= code->layout.scratch_size && offset % LW_CPU_SCRATCH_ALIGNMENT == 0);
    REQUIRE(offset + LOCAL_SIZE <= launch->scratch_size);
    memset(scratch, 0, launch->scratch_size);
    size_t count = 1;
    for (unsigned d = 0; d < 3; d++) {
        CHECK(box->begin[d] < box->end[d] && box->begin[d] % code->layout.step[d] == 0);
        CHECK(box->end[d] == launch->global_size[d] || box->end[d] % code->layout.step[d] == 0);
        count *= box->end[d] - box->begin[d];
    }
    for (uint64_t z = box->begin[2]; z < box->end[2]; z++)
        for (uint64_t y = box->begin[1]; y < box->end[1]; y++)
            for (uint64_t x = box->begin[0]; x < box->end[0]; x++)
                visits[z][y][x]++;
    return count;
}

static void run_earlier(const void *arguments, const lw_cpu_launch *launch, const lw_cpu_box *box, void *scratch) {
    visit(&earlier, arguments, launch, box, scratch);
    variant.code = &newer;
}

static void run_newer(const void *arguments, const lw_cpu_launch *launch, const lw_cpu_box *box, void *scratch) {
    newer_visits += visit(&newer, arguments, launch, box, scratch);
}

static lw_work *launch_on(lw_cpu_code *code) {
    static struct _cl_device_id device = {.facts = {.compute_units = 1, .max_allocation = 1 << 20}};
    static struct _cl_command_queue queue = {.device = &device};
    static lw_argument_info argument = {.kind = LW_ARGUMENT_LOCAL};
    static lw_kernel_info kernel = {.arguments = &argument, .argument_count = 1};
    uint64_t offset = code ? code->layout.scratch_size : 0;
    lw_range range = {3, .global = {WIDTH, HEIGHT, DEPTH}, .local = {1, 1, 1}};
    lw_work *work = lw_work_new(LW_LAUNCH, 0, sizeof offset);
    work->launch = (lw_launch){&queue, NULL, &kernel, range, code, &variant, .local_size = offset + LOCAL_SIZE};
    memcpy(work->payload, &offset, sizeof offset);
    return work;
}

/* Returns how many work-items the newer code has run. */
static size_t run_once_each(lw_work *work) {
    lw_task task;
    lw_workbench *workbench;
    lw_task_init(&task, work);
    REQUIRE(lw_task_equip(&task, &workbench));
    memset(visits, 0, sizeof visits);
    newer_visits = 0;
    for (uint64_t unit = 0; unit < task.unit_count; unit += PIECE)
        CHECK_CL(lw_task_run(&task, workbench, unit, LW_MIN(unit + PIECE, task.unit_count)));
    lw_workbench_return(workbench);
    lw_work_free(work);
    size_t wrong = 0;
    for (size_t i = 0; i < ITEMS; i++)
        wrong += ((unsigned char *)visits)[i] != 1;
    CHECK_EQUAL(wrong, 0);
    return newer_visits;
}

static const lw_cpu_layout layouts[] = {{0, {4, 1, 1}}, {128, {16, 1, 1}}, {4096, {8, 4, 1}}, {256, {2, 2, 2}}};

TEST(newer_code_takes_over_in_the_middle_of_a_launch) {
    for (size_t i = 0; i < LW_COUNT(layouts) * LW_COUNT(layouts); i++) {
        earlier.layout = layouts[i / LW_COUNT(layouts)];
        newer.layout = layouts[i % LW_COUNT(layouts)];
        variant.code = &earlier;
        size_t taken_over = run_once_each(launch_on(&earlier));
        CHECK(taken_over < ITEMS && (taken_over > ITEMS / 2 || newer.layout.step[1] > 1));
    }
}

TEST(a_launch_starts_on_the_newest_code_that_fits) {
    earlier.layout = layouts[1];
    newer.layout = layouts[2];
    variant.code = &newer;
    for (int had_code = 0; had_code < 2; had_code++) {
        lw_work *work = launch_on(had_code ? &earlier : NULL);
        CHECK(lw_update_launch(work));
        CHECK_EQUAL(run_once_each(work), ITEMS);
    }
    newer.layout.scratch_size = 2 << 20;
    lw_work *work = launch_on(&earlier);
    CHECK(lw_update_launch(work));
    CHECK_EQUAL(run_once_each(work), 0);
}
