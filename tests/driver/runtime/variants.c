/* Which variants are made, with a made-up kind of device whose code is a copy of its key. */
#include "driver/runtime/variants.h"
#include "base/os/clock.h"
#include "base/os/thread.h"
#include "driver/runtime/queue.h"
#include "support/check.h"

#include <stdlib.h>

enum { LARGEST_GENERAL_GROUP = 100, SLOW_GROUP = 7 };

typedef struct {
    size_t group_size, format;
} key;

static atomic_int made_count;
static atomic_bool is_held_up, fails;

static void *make(cl_device_id device, const lw_launch *launch, const void *wanted, lw_text *log) {
    (void)device, (void)launch, (void)log;
    if (fails)
        return NULL;
    key *code = malloc(sizeof *code);
    *code = *(const key *)wanted;
    made_count++;
    while (is_held_up && code->group_size == SLOW_GROUP)
        lw_yield_thread();
    return code;
}

static void forget_group_size(void *wanted, const lw_kernel_info *kernel) {
    (void)kernel;
    ((key *)wanted)->group_size = 0;
}

static void forget_format(void *wanted) {
    ((key *)wanted)->format = 0;
}

static bool fits_group(const void *code, const lw_launch *launch) {
    return ((const key *)code)->group_size || launch->range.local[0] <= LARGEST_GENERAL_GROUP;
}

static const lw_code_maker maker = {"code", sizeof(key), make, free, forget_group_size, forget_format, fits_group};

static struct _cl_device_id devices[2] = {{.state = &devices[0]}, {.state = &devices[1]}};
static struct _cl_command_queue queues[2] = {{.device = &devices[0]}, {.device = &devices[1]}};
static lw_kernel_info kernel = {.name = "k"};
static struct lw_variant *_Atomic variants;
static lw_module module = {.binary = {.kernels = &kernel, .kernel_count = 1}, .variants = &variants};

static void begin(void) {
    lw_variants_free(atomic_exchange(&variants, NULL));
    made_count = 0;
}

static key *code_for(unsigned device, size_t group_size, size_t format) {
    lw_launch launch = {&queues[device], &module, &kernel, .range.local = {group_size}};
    cl_int status = lw_launch_choose_code(&launch, &maker, &(key){group_size, format});
    CHECK_STATUS(status, launch.code ? CL_SUCCESS : CL_OUT_OF_RESOURCES);
    return launch.code;
}

TEST(code_gets_more_general_as_a_device_gathers_variants) {
    begin();
    for (size_t size = 1; size <= 6; size++)
        CHECK_EQUAL(code_for(0, size, 1)->group_size, size);
    for (size_t format = 1; format <= 6; format++) {
        const key *code = code_for(0, 50, format);
        CHECK(!code->group_size && code->format == format);
    }
    CHECK_EQUAL(code_for(0, 6, 1)->group_size, 6);
    CHECK_EQUAL(code_for(0, 60, 3)->format, 3);
    CHECK_EQUAL(made_count, 12);
    CHECK_EQUAL(code_for(0, 50, 7)->format, 0);
    CHECK_EQUAL(code_for(0, LARGEST_GENERAL_GROUP + 1, 1)->group_size, LARGEST_GENERAL_GROUP + 1);
    CHECK_EQUAL(code_for(1, 50, 7)->group_size, 50);
    CHECK(code_for(1, 1, 1) != code_for(0, 1, 1));
}

TEST(a_failure_is_not_remembered) {
    begin();
    fails = true;
    CHECK(!code_for(0, 1, 1));
    fails = false;
    CHECK(code_for(0, 1, 1));
}

static void *want_slow_code(void *unused) {
    (void)unused;
    return code_for(0, SLOW_GROUP, 1);
}

TEST(threads_make_one_variant_once_and_do_not_hold_up_another) {
    begin();
    is_held_up = true;
    lw_thread threads[2];
    for (size_t i = 0; i < LW_COUNT(threads); i++)
        REQUIRE(lw_start_joinable_thread(want_slow_code, NULL, &threads[i]));
    while (!made_count)
        lw_yield_thread();
    CHECK(code_for(0, 1, 1));
    lw_sleep_for(LW_SECOND / 100); /* a chance for the second thread to go wrong */
    is_held_up = false;
    CHECK(lw_join_thread(threads[0]) == lw_join_thread(threads[1]));
    CHECK_EQUAL(made_count, 2);
}
