/* Each kernel has a list of variants that only grows, so launches read it without a lock. A variant joins the list
 * before it has code. So threads that want the same one make it once, and those that want different ones do not wait
 * for each other.
 *
 * A new variant takes the first of these that it can: its best code from the cache; another's code; the code of a new
 * variant that is wide enough for all so far; code of its own. */
#include "driver/runtime/variants.h"

#include "base/settings.h"
#include "driver/runtime/better_code.h"
#include "driver/runtime/contest.h"
#include "driver/runtime/error.h"
#include "driver/runtime/first_code.h"
#include "driver/runtime/heat.h"
#include "driver/runtime/launch_facts.h"
#include "driver/runtime/queue.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Code for any format and sampler is much slower, and so is the last resort. */
    MANY_PIECES_OF_CODE = 12,
    /* Past this, the list would be slow to search, so a new key shares a variant. */
    MOST_VARIANTS = 64,
    /* So large a launch would soon lose more on another's code than so short a wait costs. */
    LARGE_LAUNCH = 1 << 14,
    SHORT_WAIT_MILLISECONDS = 100,
    /* A smaller launch is mostly a self-test, whose variant the real job does not use. */
    SMALL_LAUNCH = 256,
};

/* One launch's search for code. */
typedef struct {
    lw_work *work;
    const lw_code_maker *maker;
    bool may_wait;
    const char *reason; /* why a variant is wanted that is not the launch's own; or NULL */
    lw_text *log;
} search;

static lw_variant *_Atomic *list_of(const lw_launch *launch) {
    size_t kernel_index = launch->kernel - launch->module->binary.kernels;
    return &launch->module->variants[kernel_index];
}

static bool is_for_device(const lw_variant *each, const lw_launch *launch) {
    return each->device_state == launch->queue->device->state;
}

static inline lw_variant *find_variant(const lw_launch *launch, const lw_launch_key *key) {
    for (lw_variant *each = *list_of(launch); each; each = each->older)
        if (is_for_device(each, launch) && memcmp(&each->key, key, sizeof *key) == 0)
            return each;
    return NULL;
}

static lw_variant *add_variant(const search *s, const lw_launch_key *key) {
    const lw_launch *launch = &s->work->launch;
    lw_variant *added = malloc(sizeof *added);
    if (!added)
        return NULL;
    cl_device_id device = launch->queue->device;
    while (device->parent)
        device = device->parent;
    *added = (lw_variant){
        .older = *list_of(launch),
        .device_state = device->state,
        .key = *key,
        .maker = s->maker,
        .device = device,
        .module = launch->module,
        .kernel = launch->kernel,
        .range = launch->range,
    };
    *list_of(launch) = added;
    return added;
}

static lw_variant *obtain_variant(const search *s, const lw_launch_key *key) {
    const lw_launch *launch = &s->work->launch;
    lw_mutex_lock(&launch->module->lock);
    lw_variant *variant = find_variant(launch, key);
    if (!variant)
        variant = add_variant(s, key);
    lw_mutex_unlock(&launch->module->lock);
    return variant;
}

/* From `each` on, the next of the launch's device that has code of its own, or is about to. */
static lw_variant *next_owner(lw_variant *each, const lw_launch *launch) {
    while (each && !(is_for_device(each, launch) && (lw_variant_is_promised(each) || each->code)))
        each = each->older;
    return each;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `each` is declared
#define each_owner(each, launch) \
    for (lw_variant *each = next_owner(*list_of(launch), launch); (each); (each) = next_owner((each)->older, launch))
// NOLINTEND(bugprone-macro-parentheses)

static unsigned count_owners(const lw_launch *launch) {
    unsigned count = 0;
    each_owner (each, launch)
        count++;
    return count;
}

static bool fits(const search *s, const void *code) {
    const lw_launch *launch = &s->work->launch;
    return s->maker->fits(code, launch->queue->device, &launch->range);
}

static void await_promise(lw_variant *variant) {
    while (lw_variant_is_promised(variant))
        lw_variant_await(variant);
}

/* The one that relies on more is faster, and then the one that was made for a larger launch. */
static bool is_better_lender(const lw_variant *one, const lw_variant *other) {
    if (!lw_key_serves(&other->key, &one->key))
        return false;
    return !lw_key_serves(&one->key, &other->key) || lw_range_items(&one->range) > lw_range_items(&other->range);
}

static lw_variant *find_lender(const search *s, const lw_launch_key *key) {
    lw_variant *best = NULL;
    each_owner (each, &s->work->launch) {
        if (!lw_key_serves(&each->key, key))
            continue;
        if (!s->may_wait)
            await_promise(each);
        bool is_usable = lw_variant_is_promised(each) || (each->code && fits(s, each->code));
        if (is_usable && (!best || is_better_lender(each, best)))
            best = each;
    }
    return best;
}

static bool provide(const search *s, lw_variant *variant);

/* What has differed once will differ again, so one piece of code is made for all such launches. */
static lw_variant *make_lender(const search *s, const lw_variant *borrower, const char *reason) {
    const lw_launch *launch = &s->work->launch;
    lw_launch_key wide = borrower->key;
    bool may_forget_arguments = count_owners(launch) >= MANY_PIECES_OF_CODE;
    each_owner (each, launch)
        lw_key_widen(&wide, &each->key, may_forget_arguments);
    lw_variant *lender = obtain_variant(s, &wide);
    if (!lender || lender == borrower || lender->has_failed)
        return NULL;
    lw_text log = {0};
    bool is_made = provide(&(search){s->work, s->maker, .reason = reason, .log = &log}, lender);
    lw_text_free(&log);
    return is_made && lender->code && fits(s, lender->code) ? lender : NULL;
}

static bool deserves_own_code_at_once(const lw_launch *launch) {
    lw_variant *sibling = next_owner(*list_of(launch), launch);
    if (!sibling || lw_range_items(&launch->range) < LARGE_LAUNCH || count_owners(launch) >= MANY_PIECES_OF_CODE)
        return false;
    await_promise(sibling);
    return sibling->best_milliseconds <= SHORT_WAIT_MILLISECONDS;
}

static bool borrow(const search *s, lw_variant *variant, const char *reason) {
    if (s->reason || deserves_own_code_at_once(&s->work->launch))
        return false;
    lw_variant *lender = find_lender(s, &variant->key);
    if (!lender)
        lender = make_lender(s, variant, reason);
    if (!lender)
        return false;
    variant->lender = lender;
    lender->borrowers++;
    return true;
}

static void name_reason(const search *s, const lw_variant *variant, lw_text *reason) {
    const lw_launch *launch = &s->work->launch;
    const lw_variant *earlier = next_owner(*list_of(launch), launch);
    if (s->reason)
        lw_text_add(reason, s->reason);
    else if (earlier)
        lw_key_name_novelty(&variant->key, &earlier->key, s->maker->buffer_facts, reason);
    else
        lw_text_add(reason, "first launch");
}

typedef enum { FAILED, SUPPLIED, PROMISED } supply;

/* After a failure the enqueue itself waits, so that it can return the next one. */
static supply supply_own_code(const search *s, lw_variant *variant, lw_compile_terms terms) {
    terms.only_recalls = true;
    if (terms.allows_quick && lw_make_first_code(variant, &terms, s->log))
        return SUPPLIED;
    terms.only_recalls = false;
    if (s->may_wait && !variant->has_failed && lw_promise_first_code(variant, &terms, s->work->launch.queue))
        return PROMISED;
    return lw_make_first_code(variant, &terms, s->log) ? SUPPLIED : FAILED;
}

static supply supply_first_code(const search *s, lw_variant *variant, const char *reason) {
    lw_quick_choice choice = s->work->launch.is_recorded ? LW_QUICK_OFF : lw_setting_number(LW_SETTING_QUICK_CODE);
    lw_compile_terms best = {.reason = reason, .only_recalls = true};
    bool has_environment = lw_module_keep_environment(variant->module);
    if (choice != LW_QUICK_ALWAYS && lw_make_first_code(variant, &best, s->log))
        return SUPPLIED;
    best.only_recalls = false;
    if (choice == LW_QUICK_OFF || !has_environment)
        return lw_make_first_code(variant, &best, s->log) ? SUPPLIED : FAILED;
    if (lw_heat_recall(variant) && choice == LW_QUICK_AUTO)
        return supply_own_code(s, variant, (lw_compile_terms){.reason = "hot in earlier runs"});
    if (borrow(s, variant, reason))
        return SUPPLIED;
    return supply_own_code(s, variant, (lw_compile_terms){.reason = reason, .allows_quick = choice});
}

static bool has_usable_code(const search *s, const lw_variant *variant) {
    const void *code = lw_variant_code(variant);
    return code && (variant->code || fits(s, code));
}

/* A command buffer is made to be run often, and keeps the code that it was recorded with. */
static bool wants_better_code(const search *s, const lw_variant *variant) {
    const lw_launch *launch = &s->work->launch;
    if (variant->unloaded || (launch->is_recorded && !variant->is_settled))
        return true;
    return lw_heat_is_worth_waiting(variant) && lw_range_items(&launch->range) >= SMALL_LAUNCH &&
           lw_setting_number(LW_SETTING_QUICK_CODE) == LW_QUICK_AUTO;
}

/* Gives up the claim, unless an errand has taken it. */
static bool supply_code(const search *s, lw_variant *variant) {
    supply result = SUPPLIED;
    if (!variant->unloaded && !has_usable_code(s, variant)) {
        lw_text reason = {0};
        name_reason(s, variant, &reason);
        result = supply_first_code(s, variant, lw_text_string(&reason));
        lw_text_free(&reason);
    } else if (wants_better_code(s, variant)) {
        lw_make_better_code(variant, s->work->launch.is_recorded ? "command buffer" : "launched again");
    }
    if (result != PROMISED)
        lw_variant_unclaim(variant);
    return result != FAILED;
}

static bool awaits_arrival(const search *s, lw_variant *variant) {
    if (!s->may_wait)
        return false;
    s->work->awaited = lw_hold_arrival(variant);
    if (!s->work->awaited && variant->lender && !variant->lender->code)
        s->work->awaited = lw_hold_arrival(variant->lender);
    return s->work->awaited;
}

/* Returns once the variant has code for the launch, or the work awaits that. */
static bool provide(const search *s, lw_variant *variant) {
    for (;;) {
        bool has_code = has_usable_code(s, variant);
        if (has_code ? !wants_better_code(s, variant) : awaits_arrival(s, variant))
            return true;
        if (lw_variant_claim(variant)) {
            if (!supply_code(s, variant))
                return false;
            continue;
        }
        if (lw_variant_code(variant))
            lw_hasten_better_code(variant);
        lw_variant_await(variant);
    }
}

static bool is_crowded(const lw_launch *launch) {
    unsigned count = 0;
    for (const lw_variant *each = *list_of(launch); each; each = each->older)
        count += is_for_device(each, launch);
    return count >= MOST_VARIANTS;
}

static lw_variant *variant_for_new_key(const search *s, const lw_launch_key *key) {
    bool shares = is_crowded(&s->work->launch) && lw_setting_number(LW_SETTING_QUICK_CODE) != LW_QUICK_OFF;
    lw_variant *shared = shares ? find_lender(s, key) : NULL;
    return shared ? shared : obtain_variant(s, key);
}

static cl_int refuse(const lw_launch *launch, const lw_variant *variant, const lw_text *log) {
    lw_text explanation = {0};
    lw_explain_missing_code(variant, log, &explanation);
    cl_int error = lw_fail(launch->queue->context, CL_OUT_OF_RESOURCES, "%s", lw_text_string(&explanation));
    lw_text_free(&explanation);
    return error;
}

static inline void take_settled_code(lw_work *work, const lw_variant *variant) {
    lw_launch *launch = &work->launch;
    bool has_choice = variant->contest && lw_is_contested(variant->contest);
    launch->code = has_choice ? lw_contest_choose_code(variant->contest, work) : lw_variant_code(variant);
    launch->contest = launch->is_recorded ? NULL : variant->contest;
}

cl_int lw_work_choose_code(lw_work *work, const lw_code_maker *maker, const lw_launch_key *key) {
    lw_launch *launch = &work->launch;
    lw_variant *variant = find_variant(launch, key);
    if (variant && variant->is_settled && variant->code) {
        take_settled_code(work, variant);
        return CL_SUCCESS;
    }

    lw_text log = {0};
    bool may_wait = maker->may_wait && !launch->is_recorded && maker->may_wait(launch);
    search s = {work, maker, may_wait, .log = &log};
    if (!variant)
        variant = variant_for_new_key(&s, key);
    if (!variant)
        return lw_no_host_memory(launch->queue->context);
    cl_int error = provide(&s, variant) ? CL_SUCCESS : refuse(launch, variant, &log);
    lw_text_free(&log);
    if (variant->is_settled && !work->awaited) {
        take_settled_code(work, variant);
    } else {
        launch->variant = variant;
        launch->code = work->awaited ? NULL : lw_variant_code(variant);
    }
    return error;
}
