/* Which variants are made, and when. A made-up kind of device has copies of its keys for code, and the tests say for
 * how long that has run. */
#include "driver/runtime/variants.h"
#include "base/os/clock.h"
#include "base/os/process.h"
#include "base/os/thread.h"
#include "driver/runtime/heat.h"
#include "driver/runtime/queue.h"
#include "support/check.h"

#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_GENERAL_GROUP = 100,
    SLOW_GROUP = 7,
    SMALL_LAUNCH = 1000,
    LARGE_LAUNCH = 1 << 20,
    MILLISECOND = LW_SECOND / 1000,
    LONG_MILLISECONDS = 3200,
    IDLE_CORE_MILLISECONDS = LONG_MILLISECONDS / 32,
    WAITING_MILLISECONDS = LONG_MILLISECONDS / 8,
    PRESSING_MILLISECONDS = LONG_MILLISECONDS / 4,
};

typedef struct {
    lw_launch_key key;
    bool is_quick;
} fake_code;

static struct {
    unsigned best_milliseconds;
    atomic_bool has_quick_code, fails, is_held_up, is_starved;
    atomic_int foreground, leisurely, pressing, stopped;
} compiler;

static bool is_stopped(const lw_overseer *overseer) {
    while (compiler.is_starved && overseer->takes_idle_time) {
        if (!overseer->goes_on(overseer->context, 0))
            return true;
        lw_sleep_for(MILLISECOND);
    }
    return false;
}

static bool compile(const lw_variant *variant, const lw_compile_terms *terms, lw_outcome *outcome) {
    if (terms->only_recalls)
        return false;
    if (!terms->is_background)
        compiler.foreground++;
    else if (terms->overseer.takes_idle_time)
        compiler.leisurely++;
    else
        compiler.pressing++;
    while (compiler.is_held_up && variant->key.group[0] == SLOW_GROUP)
        lw_yield_thread();
    outcome->was_killed = is_stopped(&terms->overseer);
    compiler.stopped += outcome->was_killed;
    outcome->reply.status = compiler.fails || outcome->was_killed ? LW_REPLY_FAILED : LW_REPLY_DONE;
    outcome->reply.is_quick = compiler.has_quick_code && terms->allows_quick;
    outcome->reply.best_milliseconds = compiler.best_milliseconds;
    return outcome->reply.status == LW_REPLY_DONE;
}

static void *load(const lw_variant *variant, const lw_reply *reply, lw_text *description, lw_text *log) {
    (void)description, (void)log;
    fake_code *code = malloc(sizeof *code);
    *code = (fake_code){variant->key, reply->is_quick};
    return code;
}

static bool fits(const void *code, cl_device_id device, const lw_range *range) {
    (void)device;
    return ((const fake_code *)code)->key.group[0] || range->local[0] <= LARGEST_GENERAL_GROUP;
}

static lw_code_maker maker = {.product = "code", .compile = compile, .load = load, .free = free, .fits = fits};

static struct _cl_device_id devices[2] = {{.state = &devices[0]}, {.state = &devices[1]}};
static struct _cl_command_queue queues[2] = {{.device = &devices[0]}, {.device = &devices[1]}};
static lw_kernel_info kernel = {.name = "k"};
static lw_variant *_Atomic variants;
static lw_module module = {.holds = 1, .binary = {.kernels = &kernel, .kernel_count = 1}, .variants = &variants};

#define AWAIT(condition)                                        \
    for (int tries = 0; !(condition) && tries < 20000; tries++) \
    lw_sleep_for(MILLISECOND)

static void await_errands(void) {
    AWAIT(module.holds == 1);
    REQUIRE(module.holds == 1);
}

/* As the next run of the same program finds it. */
static void start_again(void) {
    module.references = 0;
    await_errands();
    module.references = 1;
    lw_variants_unload(variants);
    lw_variants_free(atomic_exchange(&variants, NULL));
    compiler.foreground = compiler.leisurely = compiler.pressing = compiler.stopped = 0;
}

static void begin(bool has_quick_code) {
    if (!module.environment)
        lw_set_variable("LANEWORK_CACHE_DIR", lw_test_folder());
    start_again();
    module.hash.low++;
    maker.loads_on_any_thread = true;
    compiler.has_quick_code = has_quick_code;
    compiler.fails = compiler.is_held_up = compiler.is_starved = false;
    compiler.best_milliseconds = LONG_MILLISECONDS;
}

typedef struct {
    uint32_t group, format, facts, hint;
    size_t items;
    unsigned device;
    bool is_recorded;
} launch_wish;

static lw_launch launch_of(launch_wish wish) {
    lw_range range = {1, .global = {wish.items ? wish.items : SMALL_LAUNCH, 1, 1}, .local = {wish.group}};
    lw_work work = {.launch = {&queues[wish.device], &module, &kernel, range, .is_recorded = wish.is_recorded}};
    lw_launch_key key = {wish.facts, 1, {wish.group}, {wish.hint}, 1, {{.value = wish.format}}};
    cl_int status = lw_work_choose_code(&work, &maker, &key);
    CHECK_STATUS(status, work.launch.code ? CL_SUCCESS : CL_OUT_OF_RESOURCES);
    return work.launch;
}

#define LAUNCH(...) launch_of((launch_wish){__VA_ARGS__})
#define CODE(...) ((const fake_code *)LAUNCH(__VA_ARGS__).code)

/* As two threads report it. */
static void run_for(lw_launch launch, uint64_t milliseconds) {
    static uint64_t now;
    uint64_t start = now;
    now += milliseconds * MILLISECOND;
    for (int thread = 0; launch.variant && thread < 2; thread++) {
        lw_heat_add(launch.variant, start, now);
        lw_heat_save(launch.variant);
    }
}

TEST(code_that_is_right_for_a_launch_serves_it) {
    begin(false);
    const fake_code *first = CODE(.group = 1, .facts = 1, .hint = 1);
    CHECK(CODE(.group = 1, .facts = 1, .hint = 2) == first);
    CHECK(CODE(.group = 1, .facts = 3, .hint = 1) == first);
    CHECK_EQUAL(compiler.foreground, 1);
    CHECK_EQUAL(CODE(.group = 1, .facts = 2)->key.facts, 0);
    CHECK(CODE(.group = 1, .facts = 1, .hint = 3) == first);
    CHECK_EQUAL(CODE(.group = 1, .facts = 1, .format = 5)->key.known[0].value, 5);
    CHECK(CODE(.group = 1, .facts = 1, .hint = 1, .device = 1) != first);
    CHECK_EQUAL(compiler.foreground, 4);
}

TEST(a_second_group_size_gets_code_for_all_that_fit_it) {
    begin(false);
    CHECK_EQUAL(CODE(.group = 1)->key.group[0], 1);
    for (uint32_t size = 2; size <= LARGEST_GENERAL_GROUP; size++)
        CHECK_EQUAL(CODE(.group = size)->key.group[0], 0);
    CHECK_EQUAL(compiler.foreground, 2);
    CHECK_EQUAL(CODE(.group = 1)->key.group[0], 1);
    CHECK_EQUAL(CODE(.group = LARGEST_GENERAL_GROUP + 1)->key.group[0], LARGEST_GENERAL_GROUP + 1);
}

TEST(code_for_any_format_is_the_last_resort) {
    begin(false);
    for (uint32_t format = 1; format <= 20; format++)
        CHECK_EQUAL(CODE(.group = 1, .format = format)->key.known_count, format <= 12);
    CHECK_EQUAL(compiler.foreground, 13);
}

TEST(a_large_launch_waits_for_its_own_code_only_if_that_is_soon_made) {
    for (unsigned milliseconds = 20; milliseconds <= 2000; milliseconds *= 100) {
        begin(false);
        compiler.best_milliseconds = milliseconds;
        LAUNCH(.group = 1, .hint = 1);
        CHECK_EQUAL(CODE(.group = 1, .hint = 2, .items = LARGE_LAUNCH)->key.hints[0], milliseconds == 20 ? 2 : 1);
    }
}

TEST(quick_code_is_replaced_once_it_has_proved_hot) {
    begin(true);
    run_for(LAUNCH(.group = 1), IDLE_CORE_MILLISECONDS - 1);
    await_errands();
    CHECK(CODE(.group = 1)->is_quick);
    run_for(LAUNCH(.group = 1), 1);
    await_errands();
    CHECK(!CODE(.group = 1)->is_quick);
    CHECK(!LAUNCH(.group = 1).variant);
    CHECK(compiler.foreground == 1 && compiler.leisurely == 1 && !compiler.pressing);
}

TEST(a_hot_borrower_gets_its_own_code_and_many_warm_ones_improve_their_lender) {
    begin(true);
    LAUNCH(.group = 1);
    run_for(LAUNCH(.group = 2), IDLE_CORE_MILLISECONDS);
    await_errands();
    CHECK(CODE(.group = 2)->key.group[0] == 2 && !CODE(.group = 2)->is_quick);
    CHECK(CODE(.group = 3)->is_quick);
    for (uint32_t size = 3; size < 9; size++)
        run_for(LAUNCH(.group = size), IDLE_CORE_MILLISECONDS / 2);
    await_errands();
    CHECK(CODE(.group = 3)->key.group[0] == 0 && !CODE(.group = 3)->is_quick);
    CHECK_EQUAL(compiler.leisurely, 2);
}

TEST(a_sweep_of_sizes_improves_one_piece_of_code_and_then_the_size_that_stays) {
    begin(true);
    LAUNCH(.group = 1);
    for (uint32_t size = 2; size < 10; size++) {
        run_for(LAUNCH(.group = size), IDLE_CORE_MILLISECONDS);
        await_errands();
    }
    CHECK(CODE(.group = 9)->key.group[0] == 0 && !CODE(.group = 9)->is_quick);
    CHECK_EQUAL(compiler.leisurely, 2);
    run_for(LAUNCH(.group = 9), PRESSING_MILLISECONDS);
    await_errands();
    CHECK_EQUAL(CODE(.group = 9)->key.group[0], 9);
}

TEST(a_starved_compiler_starts_again_when_its_code_is_pressing) {
    begin(true);
    compiler.is_starved = true;
    run_for(LAUNCH(.group = 1), PRESSING_MILLISECONDS - 1);
    AWAIT(compiler.leisurely);
    CHECK(CODE(.group = 1)->is_quick && !compiler.pressing);
    run_for(LAUNCH(.group = 1), 1);
    await_errands();
    CHECK(!CODE(.group = 1)->is_quick);
    CHECK(compiler.stopped == 1 && compiler.pressing == 1);
}

TEST(pressing_code_does_not_stand_in_line_behind_leisurely_code) {
    enum { MORE_THAN_ANY_LIMIT = 11 };
    begin(true);
    compiler.is_starved = true;
    for (uint32_t format = 0; format <= MORE_THAN_ANY_LIMIT; format++)
        run_for(LAUNCH(.group = 1, .format = format), IDLE_CORE_MILLISECONDS);
    run_for(LAUNCH(.group = 1, .format = MORE_THAN_ANY_LIMIT), PRESSING_MILLISECONDS);
    AWAIT(!CODE(.group = 1, .format = MORE_THAN_ANY_LIMIT)->is_quick);
    CHECK(!CODE(.group = 1, .format = MORE_THAN_ANY_LIMIT)->is_quick);
    AWAIT(compiler.leisurely);
    CHECK_EQUAL(compiler.leisurely, 1);
}

TEST(brief_runs_add_up_until_one_waits_for_the_best_code) {
    enum { BRIEF = 30, VISIT = 10 };
    begin(true);
    compiler.is_starved = true;
    int runs = 0;
    for (; runs < 100 && CODE(.group = 1)->is_quick; runs++) {
        run_for(LAUNCH(.group = 1), BRIEF);
        start_again();
    }
    CHECK_EQUAL(runs, WAITING_MILLISECONDS / (BRIEF + VISIT));
    CHECK(compiler.foreground == 1 && !compiler.leisurely);
}

TEST(a_failure_to_make_better_code_leaves_the_quick_code_and_is_not_repeated) {
    begin(true);
    const fake_code *quick = CODE(.group = 1);
    compiler.fails = true;
    run_for(LAUNCH(.group = 1), IDLE_CORE_MILLISECONDS);
    await_errands();
    CHECK(CODE(.group = 1) == quick && !LAUNCH(.group = 1).variant);
    compiler.fails = false;
    start_again();
    CHECK(CODE(.group = 1)->is_quick && !LAUNCH(.group = 1).variant);
}

TEST(a_device_may_leave_the_loading_to_an_enqueue) {
    begin(true);
    maker.loads_on_any_thread = false;
    lw_launch launch = LAUNCH(.group = 1);
    for (int i = 0; i < 2; i++) {
        run_for(launch, IDLE_CORE_MILLISECONDS);
        await_errands();
    }
    CHECK(lw_variant_code(launch.variant) == launch.code);
    CHECK(!CODE(.group = 1)->is_quick);
    CHECK(compiler.foreground == 1 && compiler.leisurely == 1);
}

TEST(a_command_buffer_gets_the_best_code) {
    begin(true);
    CHECK(!CODE(.group = 1, .is_recorded = true)->is_quick);
    CHECK(CODE(.group = 2)->is_quick);
    CHECK_EQUAL(CODE(.group = 2, .is_recorded = true)->key.group[0], 2);
    compiler.is_starved = true;
    run_for(LAUNCH(.group = 3), IDLE_CORE_MILLISECONDS);
    lw_launch recorded = LAUNCH(.group = 3, .is_recorded = true);
    CHECK(!((fake_code *)recorded.code)->is_quick && !recorded.variant);
}

TEST(a_failure_is_not_remembered) {
    begin(false);
    compiler.fails = true;
    CHECK(!CODE(.group = 1));
    compiler.fails = false;
    CHECK(CODE(.group = 1));
}

static void *want_slow_code(void *unused) {
    (void)unused;
    return LAUNCH(.group = SLOW_GROUP).code;
}

TEST(threads_make_one_variant_once_and_do_not_hold_up_another) {
    begin(false);
    compiler.is_held_up = true;
    lw_thread threads[2];
    for (size_t i = 0; i < LW_COUNT(threads); i++)
        REQUIRE(lw_start_joinable_thread(want_slow_code, NULL, &threads[i]));
    while (!compiler.foreground)
        lw_yield_thread();
    CHECK(CODE(.group = 1, .format = 1));
    lw_sleep_for(LW_SECOND / 100); /* a chance for the second thread to go wrong */
    compiler.is_held_up = false;
    CHECK(lw_join_thread(threads[0]) == lw_join_thread(threads[1]));
    CHECK_EQUAL(compiler.foreground, 2);
}

__attribute__((constructor)) static void allow_one_leisurely_compiler(void) {
    lw_set_variable("LANEWORK_THREADS", "2");
}
