/* A process cannot get back the priority that it has given up. So a leisurely compiler that is starved of time when its
 * code becomes pressing is stopped, and another starts afresh. */
#include "driver/runtime/better_code.h"

#include "base/os/clock.h"
#include "base/os/environment.h"
#include "driver/runtime/errands.h"
#include "driver/runtime/error.h"
#include "driver/runtime/notes.h"

#include <stdlib.h>

#define REASON "hot"

typedef struct {
    lw_errand errand;
    lw_variant *variant; /* whose module is held */
    bool is_handed_over; /* to another errand, with the claim */
    /* When it was first seen to be pressing, and the compiler's use of the CPU until then. */
    uint64_t pressing_since, used_before;
} order;

static void carry_out(lw_errand *errand);

static void free_order(order *self) {
    lw_module_drop(self->variant->module);
    free(self);
}

static bool post_order(lw_variant *variant) {
    order *self = malloc(sizeof *self);
    if (!self)
        return false;
    lw_urgency urgency = variant->is_pressing ? LW_ERRAND_PRESSING : LW_ERRAND_LEISURELY;
    *self = (order){.errand = {.run = carry_out, .urgency = urgency, .subject = variant}, .variant = variant};
    lw_module_hold(variant->module);
    if (lw_errand_post(&self->errand))
        return true;
    free_order(self);
    return false;
}

/* It has been kept waiting for longer than it has worked, which is what a fresh start throws away. */
static bool is_starved(order *self, uint64_t used) {
    uint64_t now = lw_nanoseconds();
    if (!self->pressing_since) {
        self->pressing_since = now;
        self->used_before = used;
    }
    uint64_t used_since = used - LW_MIN(self->used_before, used);
    return now - self->pressing_since > used_since + used;
}

static bool goes_on(void *context, uint64_t used) {
    order *self = context;
    if (!self->variant->module->references)
        return false;
    bool should_compete = self->errand.urgency == LW_ERRAND_LEISURELY && self->variant->is_pressing;
    self->is_handed_over = should_compete && is_starved(self, used) && post_order(self->variant);
    return !self->is_handed_over;
}

static void settle_for_provisional_code(lw_variant *variant, const lw_text *log) {
    lw_text warning = {0};
    lw_text_format(&warning, "warning: the kernel '%s' keeps its slower code. The try for better code said:\n%s\n",
                   variant->kernel->name, lw_text_string(log));
    lw_log_warning(lw_text_string(&warning));
    lw_text_free(&warning);
    variant->is_settled = true;
}

static void take_outcome(lw_variant *variant, const lw_outcome *outcome, const char *reason) {
    lw_text log = {0};
    bool is_compiled = outcome->reply.status == LW_REPLY_DONE;
    if (!is_compiled)
        lw_add_compile_failure(outcome, &log);
    if (!is_compiled && !outcome->is_out_of_memory && !outcome->was_killed)
        lw_write_heat_note(variant, (lw_heat_note){.is_hopeless = true});
    if (!is_compiled || !lw_variant_load(variant, outcome, reason, &log))
        settle_for_provisional_code(variant, &log);
    lw_text_free(&log);
}

static void leave_unloaded(lw_variant *variant, lw_outcome *outcome) {
    lw_outcome *kept = malloc(sizeof *kept);
    if (!kept)
        return;
    *kept = *outcome;
    *outcome = (lw_outcome){0};
    variant->unloaded = kept;
}

static void deliver(lw_variant *variant, lw_outcome *outcome) {
    if (!variant->maker->loads_on_any_thread) {
        leave_unloaded(variant, outcome);
    } else if (lw_module_retain_if_alive(variant->module)) {
        take_outcome(variant, outcome, REASON);
        lw_module_release(variant->module);
    }
}

static void carry_out(lw_errand *errand) {
    order *self = (order *)errand;
    lw_variant *variant = self->variant;
    lw_overseer overseer = {.takes_idle_time = errand->urgency == LW_ERRAND_LEISURELY, goes_on, self};
    lw_compile_terms terms = {.reason = REASON, .is_background = true, .tries_once = true, .overseer = overseer};
    lw_outcome outcome = {0};
    lw_use_environment(variant->module->environment);
    if (variant->module->references)
        variant->maker->compile(variant, &terms, &outcome);
    if (!self->is_handed_over) {
        deliver(variant, &outcome);
        lw_variant_unclaim(variant);
    }
    lw_use_environment(NULL);
    lw_outcome_free(&outcome);
    free_order(self);
}

bool lw_order_better_code(lw_variant *variant) {
    if (variant->unloaded || !lw_variant_claim(variant))
        return true;
    bool is_needed = !variant->is_settled && !variant->unloaded;
    bool is_posted = is_needed && post_order(variant);
    if (!is_posted)
        lw_variant_unclaim(variant);
    return is_posted || !is_needed;
}

/* One that has not started moves to the other line. One that has started looks after itself. */
void lw_hasten_better_code(lw_variant *variant) {
    if (variant->is_pressing || atomic_exchange(&variant->is_pressing, true))
        return;
    order *waiting = (order *)lw_errand_withdraw(variant);
    if (!waiting)
        return;
    if (!post_order(variant))
        lw_variant_unclaim(variant);
    free_order(waiting);
}

void lw_make_better_code(lw_variant *variant, const char *reason) {
    lw_outcome *unloaded = atomic_exchange(&variant->unloaded, NULL), fresh = {0};
    lw_outcome *outcome = unloaded ? unloaded : &fresh;
    if (!unloaded)
        variant->maker->compile(variant, &(lw_compile_terms){.reason = reason, .tries_once = true}, outcome);
    take_outcome(variant, outcome, unloaded ? REASON : reason);
    lw_outcome_free(outcome);
    free(unloaded);
}
