/* The compiler, behind the disk cache. Any thread may call, with no lock held that another build needs. */
#pragma once

#include "abi/client.h"
#include "base/compile_listener.h"
#include "base/os/clock.h"
#include "driver/runtime/module.h"

/* How, and why, something is asked of a module. */
typedef struct {
    const char *reason; /* for the log and the listener */
    lw_quick_choice allows_quick;
    bool only_recalls;  /* no compiler runs */
    bool tries_once;    /* and not again for simpler code; only then is there an overseer */
    bool is_background; /* on a thread of the driver's */
    lw_overseer overseer;
    const lw_alternative *alternative; /* NULL for the cost model's choice */
} lw_compile_terms;

/* For both, `outcome` starts from {0}. They return whether the request was done. */
bool lw_compile(const lw_request *request, const char *reason, lw_outcome *outcome);
/* For a device: `request` has its kind, and for LW_REQUEST_CODE the kernel and its variant. */
bool lw_compile_module(const lw_module *module, lw_request request, const lw_compile_terms *terms, lw_outcome *outcome);

/* Adds to `log` why a request was not done. */
void lw_add_compile_failure(const lw_outcome *outcome, lw_text *log);

/* What the code in a reply has taken to make, in nanoseconds; for quick code, what the best would take. */
static inline uint64_t lw_time_to_make(const lw_reply *reply) {
    return (uint64_t)reply->best_milliseconds * (LW_SECOND / 1000);
}

/* Tells the listener how a trial that began at `start` has ended. */
void lw_tell_trial(const char *kernel, const char *alternative, const char *result, uint64_t start);

/* A key of the cache for what holds of `subject` only with this compiler and its present limits. */
lw_hash lw_key_under_limits(lw_hash subject);

lw_compile_listener_setter lw_set_compile_listener;
