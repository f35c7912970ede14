/* A command waits for promised code as for a user event, which is the variant's *arrival*. */
#include "driver/runtime/first_code.h"

#include "base/os/environment.h"
#include "driver/runtime/errands.h"
#include "driver/runtime/error.h"
#include "driver/runtime/event.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    lw_errand errand;
    lw_variant *variant;    /* whose module is retained */
    cl_command_queue queue; /* held */
    lw_quick_choice allows_quick;
    char reason[64];
} promise;

static lw_lock arrival_lock; /* so that none is freed between being found and being held */

bool lw_make_first_code(lw_variant *variant, const lw_compile_terms *terms, lw_text *log) {
    lw_outcome outcome = {0};
    bool is_compiled = variant->maker->compile(variant, terms, &outcome);
    if (!is_compiled && !terms->only_recalls)
        lw_add_compile_failure(&outcome, log);
    bool is_done = is_compiled && lw_variant_load(variant, &outcome, terms->reason, log);
    if (!is_done && !terms->only_recalls)
        variant->has_failed = true;
    lw_outcome_free(&outcome);
    return is_done;
}

void lw_explain_missing_code(const lw_variant *variant, const lw_text *log, lw_text *explanation) {
    lw_text_format(explanation, "no %s for kernel '%s': %s", variant->maker->product, variant->kernel->name,
                   lw_text_string(log));
}

cl_event lw_hold_arrival(lw_variant *variant) {
    lw_lock_acquire(&arrival_lock);
    cl_event arrival = lw_variant_is_promised(variant) ? lw_hold(variant->arrival) : NULL;
    lw_lock_release(&arrival_lock);
    return arrival;
}

static cl_event take_arrival(lw_variant *variant) {
    lw_lock_acquire(&arrival_lock);
    variant->promise = 0;
    lw_lock_release(&arrival_lock);
    return variant->arrival;
}

static void free_promise(promise *self) {
    lw_module_release(self->variant->module);
    lw_drop(self->queue);
    free(self);
}

static void make_or_report(const promise *self) {
    lw_compile_terms terms = {.reason = self->reason, .allows_quick = self->allows_quick, .is_background = true};
    lw_text log = {0}, explanation = {0};
    lw_use_environment(self->variant->module->environment);
    if (!lw_make_first_code(self->variant, &terms, &log)) {
        lw_explain_missing_code(self->variant, &log, &explanation);
        lw_fail_late(self->queue, CL_OUT_OF_RESOURCES, "%s", lw_text_string(&explanation));
    }
    lw_use_environment(NULL);
    lw_text_free(&explanation);
    lw_text_free(&log);
}

/* What it held is let go first, so that it is gone by the time that a wait for the commands returns. */
static void keep_promise(lw_errand *errand) {
    promise *self = (promise *)errand;
    make_or_report(self);
    cl_event arrival = take_arrival(self->variant);
    lw_variant_unclaim(self->variant);
    free_promise(self);
    lw_command_finish(arrival, CL_COMPLETE);
}

bool lw_promise_first_code(lw_variant *variant, const lw_compile_terms *terms, cl_command_queue queue) {
    promise *self = malloc(sizeof *self);
    cl_event arrival = self ? lw_user_event_create(queue->context) : NULL;
    if (!arrival) {
        free(self);
        return false;
    }
    lw_object_hide(&arrival->object);
    *self = (promise){.errand = {.run = keep_promise, .urgency = LW_ERRAND_AWAITED},
                      .variant = variant,
                      .queue = lw_hold(queue),
                      .allows_quick = terms->allows_quick};
    snprintf(self->reason, sizeof self->reason, "%s", terms->reason);
    lw_module_retain(variant->module);
    variant->arrival = arrival;
    variant->promise = variant->claim;
    if (lw_errand_post(&self->errand))
        return true;
    free_promise(self);
    lw_command_finish(take_arrival(variant), CL_COMPLETE);
    return false;
}
