/* What tuning tries, keeps and spends. A made-up kind of device has alternatives for code, and the tests say how long
 * each of them takes. Its tactics are the letters from 'a' on, and each proposes those beside it. */
#include "base/os/clock.h"
#include "base/os/process.h"
#include "base/os/thread.h"
#include "driver/runtime/contest.h"
#include "driver/runtime/queue.h"
#include "driver/runtime/variants.h"
#include "support/check.h"

#include <stdlib.h>
#include <string.h>

enum {
    MILLISECOND = LW_SECOND / 1000,
    COMPILE_MILLISECONDS = 10,
    FIRST_PRICE_IN_LAUNCHES = 15 * 64, /* of a millisecond each */
    PLENTY = 6000,
    TACTICS = 6,
    MODELS_TACTIC = 1,
    PITCH = 0,
    STEP = 1,
};

static struct {
    unsigned percent_of_tactic[TACTICS], percent_if_fixed; /* of a millisecond */
    unsigned noise;                                        /* one launch in so many is interrupted; or 0 */
    bool proposes_tactics;
    uint32_t only_if_small;
    unsigned rival_processes; /* that share the core */
    _Atomic uint64_t elapsed; /* in this process */
    atomic_bool fails;
    uint64_t outlasting; /* unless 0, no alternative is ever done, and the process ends once so much has been used */
    _Atomic uint64_t compiler_time;
    atomic_int compilations;
    atomic_ulong launches_of_tactic[TACTICS];
} world;

static struct _cl_device_id device = {.facts.compute_units = 1};
static struct _cl_command_queue queue = {.device = &device};
static lw_argument_info arguments[] = {{.size = 4, .name = "pitch"}, {.offset = 4, .size = 4, .name = "step"}};
static lw_kernel_info kernel = {.name = "k", .argument_count = 2, .arguments = arguments};
static lw_variant *_Atomic variants;
static lw_module module = {.holds = 1, .binary = {.kernels = &kernel, .kernel_count = 1}, .variants = &variants};

static lw_alternative cache[256];
static size_t cached_count;

static unsigned tactic_of(const lw_alternative *alternative) {
    return *alternative->tactic.name ? *alternative->tactic.name - 'a' : MODELS_TACTIC;
}

static bool is_cached(const lw_alternative *alternative) {
    for (size_t i = 0; i < cached_count; i++)
        if (memcmp(&cache[i], alternative, sizeof *alternative) == 0)
            return true;
    return false;
}

static void propose(lw_proposals *proposals, unsigned tactic) {
    *proposals = (lw_proposals){.value_count = 2, .values = {LW_VALUE_ARGUMENTS + PITCH, LW_VALUE_ARGUMENTS + STEP}};
    proposals->only_if_small = world.only_if_small;
    proposals->own.name[0] = (char)('a' + tactic);
    if (world.proposes_tactics && tactic > 0)
        proposals->tactics[proposals->tactic_count++].name[0] = (char)('a' + tactic - 1);
    if (world.proposes_tactics && tactic + 1 < TACTICS)
        proposals->tactics[proposals->tactic_count++].name[0] = (char)('a' + tactic + 1);
}

static void compile_endlessly(const lw_overseer *overseer) {
    for (uint64_t used = 0; overseer->goes_on(overseer->context, used); used += MILLISECOND) {
        world.compiler_time += MILLISECOND;
        if (used >= world.outlasting)
            module.references = 0;
    }
}

static bool compile(const lw_variant *variant, const lw_compile_terms *terms, lw_outcome *outcome) {
    (void)variant;
    const lw_alternative *alternative = terms->alternative ? terms->alternative : &(lw_alternative){0};
    outcome->reply.status = LW_REPLY_FAILED;
    if (terms->alternative && !is_cached(alternative)) {
        world.compilations += !terms->only_recalls;
        if (world.outlasting && !terms->only_recalls)
            compile_endlessly(&terms->overseer);
        if (terms->only_recalls || world.fails || world.outlasting)
            return false;
        cache[cached_count++] = *alternative;
    }
    lw_text_append(&outcome->bytes, alternative, sizeof *alternative);
    outcome->reply = (lw_reply){.output = lw_bytes_of_text(&outcome->bytes), .best_milliseconds = COMPILE_MILLISECONDS};
    propose(&outcome->reply.proposals, tactic_of(alternative));
    return true;
}

static void *load(const lw_variant *variant, const lw_reply *reply, lw_text *description, lw_text *log) {
    (void)variant, (void)description, (void)log;
    return memcpy(malloc(reply->output.size), reply->output.data, reply->output.size);
}

static bool fits(const void *code, cl_device_id device, const lw_range *range) {
    (void)code, (void)device, (void)range;
    return true;
}

static const lw_code_maker maker = {
    .loads_on_any_thread = true, .is_measured = true, .compile = compile, .load = load, .free = free, .fits = fits};

static void await_errands(void) {
    while (module.holds > 1)
        lw_yield_thread();
}

/* As the next run of the same program finds it. */
static void start_again(void) {
    await_errands();
    lw_variants_unload(variants);
    lw_variants_free(atomic_exchange(&variants, NULL));
    module.references = 1;
    device.contest_time = world.elapsed = 0;
    world.compilations = 0;
}

static void begin(void) {
    if (!module.environment)
        lw_set_variable("LANEWORK_CACHE_DIR", lw_test_folder());
    start_again();
    module.hash.high++;
    cached_count = 0;
    memset(&world, 0, sizeof world);
    world.percent_if_fixed = 100;
    for (unsigned tactic = 0; tactic < TACTICS; tactic++)
        world.percent_of_tactic[tactic] = 100;
}

static uint64_t time_of(const lw_alternative *code) {
    uint64_t time = (uint64_t)MILLISECOND * world.percent_of_tactic[tactic_of(code)] / 100;
    uint64_t number = world.launches_of_tactic[tactic_of(code)]++ * TACTICS + tactic_of(code);
    bool is_interrupted = world.noise && lw_hash_of(&number, sizeof number).low % world.noise == 0;
    return (code->fixed_count ? time * world.percent_if_fixed / 100 : time) + (is_interrupted ? 4 * MILLISECOND : 0);
}

/* Does what a device does, and returns the code that the enqueue chose. */
static const lw_alternative *launch_without_waiting(uint32_t pitch, uint32_t step) {
    uint32_t payload[] = {[PITCH] = pitch, [STEP] = step};
    lw_work work = {.payload = payload, .launch = {&queue, &module, &kernel, .range = {1, .global = {64, 1, 1}}}};
    CHECK_CL(lw_work_choose_code(&work, &maker, &(lw_launch_key){.dimensions = 1}));
    lw_contest *contest = work.launch.contest;
    if (!contest)
        return work.launch.code;
    lw_lineup lineup = lw_contest_lineup(contest, &work);
    unsigned side = lineup.sides[LW_CHALLENGER] ? lw_contest_take_turn(contest) : LW_CHAMPION;
    const lw_alternative *code = lineup.sides[side]->code;
    for (uint64_t i = 0; i < code->fixed_count; i++)
        CHECK_EQUAL(code->fixed[i].bits, payload[code->fixed[i].number - LW_VALUE_ARGUMENTS]);
    lw_side_time timings[LW_SIDE_COUNT] = {0};
    timings[side] = (lw_side_time){time_of(code), 1};
    if (lineup.sides[LW_CHALLENGER])
        lw_contest_add_timings(contest, lineup.sides[LW_CHALLENGER], timings);
    uint64_t used = world.elapsed += timings[side].nanoseconds;
    if (lw_contest_add_time(contest, timings[side].nanoseconds))
        lw_contest_review(contest, &work, used / (1 + world.rival_processes));
    return work.launch.code;
}

static const lw_alternative *launch(uint32_t pitch, uint32_t step) {
    const lw_alternative *code = launch_without_waiting(pitch, step);
    await_errands();
    return code;
}

/* No value stays the same. */
static unsigned tactic_after(unsigned launches) {
    static uint32_t counter;
    const lw_alternative *code = NULL;
    for (unsigned i = 0; i < launches; i++, counter++)
        code = launch(counter, counter);
    return tactic_of(code);
}

static void set_tactics(unsigned a, unsigned b, unsigned c, unsigned d) {
    world.proposes_tactics = true;
    memcpy(world.percent_of_tactic, (unsigned[TACTICS]){a, b, c, d, 100, 100}, sizeof world.percent_of_tactic);
}

TEST(nothing_is_compiled_until_the_launches_have_paid_for_it) {
    begin();
    set_tactics(50, 100, 100, 100);
    tactic_after(FIRST_PRICE_IN_LAUNCHES - 1);
    CHECK_EQUAL(world.compilations, 0);
    tactic_after(FIRST_PRICE_IN_LAUNCHES / 20);
    CHECK_EQUAL(world.compilations, 1);
}

TEST(time_that_other_processes_have_taken_earns_nothing) {
    begin();
    set_tactics(50, 100, 100, 100);
    world.rival_processes = 3;
    tactic_after(4 * FIRST_PRICE_IN_LAUNCHES - 1);
    CHECK_EQUAL(world.compilations, 0);
    CHECK_EQUAL(tactic_after(PLENTY), 0);
}

TEST(the_search_climbs_from_winner_to_winner_and_then_ends) {
    begin();
    set_tactics(130, 100, 80, 60);
    CHECK_EQUAL(tactic_after(PLENTY), 3);
    CHECK_EQUAL(world.compilations, 4);
    CHECK_EQUAL(world.launches_of_tactic[5], 0);
}

TEST(the_champion_stays_on_a_tie_and_a_clear_loser_goes_early) {
    begin();
    set_tactics(300, 100, 98, 50);
    CHECK_EQUAL(tactic_after(PLENTY), MODELS_TACTIC);
    CHECK_EQUAL(world.compilations, 2);
    CHECK_EQUAL(world.launches_of_tactic[0], 2);
}

TEST(interruptions_do_not_decide_a_trial) {
    begin();
    set_tactics(110, 100, 80, 90);
    world.noise = 10;
    CHECK_EQUAL(tactic_after(PLENTY), 2);
}

TEST(the_next_process_starts_with_the_winner_and_tries_nothing_again) {
    begin();
    set_tactics(130, 100, 80, 90);
    tactic_after(PLENTY);
    start_again();
    CHECK_EQUAL(tactic_after(1), 2);
    world.launches_of_tactic[3] = 0;
    tactic_after(PLENTY);
    CHECK(!world.compilations && !world.launches_of_tactic[3]);

    cached_count = 0;
    start_again();
    CHECK_EQUAL(tactic_after(1), MODELS_TACTIC);
    CHECK_EQUAL(tactic_after(PLENTY), 2);
}

TEST(the_runs_of_a_brief_program_add_up) {
    enum { BRIEF = 200, RUNS = 12 };
    begin();
    set_tactics(50, 100, 100, 100);
    int compilations = 0;
    for (int run = 1; run <= RUNS; run++) {
        start_again();
        tactic_after(BRIEF);
        compilations += world.compilations;
        CHECK(compilations <= 1 || run * BRIEF > FIRST_PRICE_IN_LAUNCHES);
        CHECK(compilations == 0 || run * BRIEF >= FIRST_PRICE_IN_LAUNCHES);
    }
    start_again();
    CHECK_EQUAL(tactic_after(1), 0);
}

TEST(steady_values_are_fixed_and_a_launch_that_differs_gets_general_code) {
    begin();
    world.percent_if_fixed = 50;
    for (uint32_t step = 0; step < PLENTY; step++)
        launch(1024, step);
    CHECK_EQUAL(world.compilations, 1);
    for (int process = 0; process < 2; process++) {
        CHECK_EQUAL(launch(1024, 7)->fixed_count, 1);
        CHECK_EQUAL(launch(1025, 7)->fixed_count, 0);
        start_again();
    }
}

TEST(the_count_of_a_long_loop_is_not_fixed) {
    const uint32_t counts[] = {1000, 3, -1};
    for (size_t c = 0; c < LW_COUNT(counts); c++) {
        begin();
        world.percent_if_fixed = 50;
        world.only_if_small = 1 << STEP;
        for (uint32_t pitch = 0; pitch < PLENTY; pitch++)
            launch(pitch, counts[c]);
        CHECK_EQUAL(world.compilations, c > 0);
    }
}

TEST(fixed_values_are_not_kept_if_slower) {
    begin();
    world.percent_if_fixed = 120;
    for (int i = 0; i < PLENTY; i++)
        launch(1024, 1);
    CHECK_EQUAL(launch(1024, 1)->fixed_count, 0);
    CHECK_EQUAL(world.compilations, 1);
}

TEST(each_of_a_few_values_that_come_back_gets_its_code) {
    begin();
    world.percent_if_fixed = 50;
    for (uint32_t i = 0; i < 3 * PLENTY; i++)
        launch(1024, lw_hash_of(&i, sizeof i).low % 3);
    for (uint32_t axis = 0; axis < 3; axis++)
        CHECK_EQUAL(launch(1024, axis)->fixed_count, 2);
    CHECK_EQUAL(world.compilations, 3);
}

TEST(values_that_keep_changing_cause_no_storm) {
    for (uint32_t period = 1; period <= 100; period *= 10) {
        begin();
        world.percent_if_fixed = 50;
        for (uint32_t i = 0; i < 3 * PLENTY; i++)
            launch(i / period, i / period);
        CHECK_EQUAL(world.compilations, 0);
    }
}

TEST(an_alternative_that_cannot_be_made_is_asked_for_once) {
    begin();
    set_tactics(50, 100, 50, 50);
    world.fails = true;
    CHECK_EQUAL(tactic_after(PLENTY), MODELS_TACTIC);
    CHECK_EQUAL(world.compilations, 2);
}

TEST(a_compiler_that_never_ends_is_stopped_and_paid_for) {
    begin();
    set_tactics(50, 100, 50, 50);
    world.outlasting = UINT64_MAX;
    tactic_after(2 * FIRST_PRICE_IN_LAUNCHES);
    CHECK_EQUAL(world.compilations, 1);
    CHECK_EQUAL(world.compiler_time, 12 * 15 * MILLISECOND);
}

TEST(a_compiler_that_outlasts_each_brief_run_is_paid_for_too) {
    enum { BRIEF = 200, RUNS = 40 };
    begin();
    set_tactics(50, 100, 100, 100);
    world.outlasting = (uint64_t)150 * MILLISECOND;
    for (int run = 0; run < RUNS; run++) {
        start_again();
        for (int i = 0; i < BRIEF && module.references; i++)
            tactic_after(1);
    }
    uint64_t earned = (uint64_t)RUNS * BRIEF * MILLISECOND / 64;
    CHECK(world.compiler_time >= world.outlasting);
    CHECK(world.compiler_time <= earned + world.outlasting);
}

TEST(tuning_can_be_off_or_eager) {
    for (int is_eager = 0; is_eager < 2; is_eager++) {
        begin();
        set_tactics(130, 100, 80, 60);
        lw_set_variable("LANEWORK_TUNING", is_eager ? "eager" : "off");
        CHECK_EQUAL(tactic_after(is_eager ? 150 : PLENTY), is_eager ? 3 : MODELS_TACTIC);
    }
    lw_set_variable("LANEWORK_TUNING", "auto");
}

static void *launch_often(void *running) {
    for (uint32_t i = 0; i < PLENTY; i++)
        launch_without_waiting(i % 2, i);
    --*(atomic_int *)running;
    return NULL;
}

TEST(threads_share_a_contest) {
    static atomic_int running;
    begin();
    set_tactics(130, 100, 80, 60);
    world.percent_if_fixed = 50;
    launch(0, 0);
    for (int thread = 0; thread < 3; thread++) {
        running++;
        REQUIRE(lw_start_thread(launch_often, &running));
    }
    while (running)
        lw_sleep_for(MILLISECOND);
    await_errands();
    CHECK_EQUAL(tactic_after(2 * PLENTY), 3);
}
