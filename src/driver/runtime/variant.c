/* A variant's claim, and the life of its code. */
#include "driver/runtime/variant.h"

#include "base/os/clock.h"
#include "driver/runtime/contest.h"
#include "driver/runtime/error.h"
#include "driver/runtime/lock.h"

#include <limits.h>
#include <stdlib.h>

enum { MOMENT_NS = LW_SECOND / 20 };

static int claim_in_this_process(void) {
    return (int)lw_fork_count + 1;
}

bool lw_variant_claim(lw_variant *variant) {
    int seen = variant->claim, own = claim_in_this_process();
    return seen != own && atomic_compare_exchange_strong(&variant->claim, &seen, own);
}

bool lw_variant_is_claimed(const lw_variant *variant) {
    return variant->claim == claim_in_this_process();
}

bool lw_variant_is_promised(const lw_variant *variant) {
    return variant->promise == claim_in_this_process();
}

void lw_variant_unclaim(lw_variant *variant) {
    variant->claim = 0;
    lw_wake(&variant->claim, INT_MAX);
}

void lw_variant_await(lw_variant *variant) {
    lw_sleep_on(&variant->claim, claim_in_this_process(), MOMENT_NS);
}

/* A launch that ran on the earlier code must not be refused for the sake of speed. */
static bool can_take_over(const lw_variant *variant, const void *code) {
    const void *earlier = lw_variant_code(variant);
    bool has_fitted = earlier && variant->maker->fits(earlier, variant->device, &variant->range);
    return !has_fitted || variant->maker->fits(code, variant->device, &variant->range);
}

static void publish(lw_variant *variant, void *code, const lw_reply *reply) {
    variant->best_milliseconds = reply->best_milliseconds;
    variant->replaced_code = atomic_exchange(&variant->code, code);
    if (reply->is_quick)
        return;
    if (variant->maker->is_measured && !variant->is_settled)
        variant->contest = lw_contest_open(variant, code, reply);
    variant->is_settled = true;
}

bool lw_variant_load(lw_variant *variant, const lw_outcome *outcome, const char *reason, lw_text *log) {
    lw_text description = {0};
    void *code = variant->maker->load(variant, &outcome->reply, &description, log);
    if (code && !can_take_over(variant, code)) {
        lw_text_add(log, "that code needs more of the device than it has");
        variant->maker->free(code);
        code = NULL;
    }
    if (code) {
        lw_log_info("kernel %s: %s%s (%s%s)", variant->kernel->name, outcome->reply.is_quick ? "quick " : "",
                    lw_text_string(&description), reason, outcome->is_cached ? ", from the cache" : "");
        publish(variant, code, &outcome->reply);
    }
    lw_text_free(&description);
    return code;
}

void lw_variants_unload(lw_variant *newest) {
    for (lw_variant *each = newest; each; each = each->older) {
        if (each->code)
            each->maker->free(each->code);
        if (each->replaced_code)
            each->maker->free(each->replaced_code);
        lw_contest_unload(each->contest);
    }
}

void lw_variants_free(lw_variant *newest) {
    for (lw_variant *each = newest, *older; each; each = older) {
        older = each->older;
        if (each->unloaded)
            lw_outcome_free(each->unloaded);
        free(each->unloaded);
        lw_contest_free(each->contest);
        free(each);
    }
}
