/* The more a compilation would be in the way, the more heat it takes. In shares of the best code's time:
 *
 *     1/256  the next enqueue waits for it, if it takes under 0.75 s
 *     1/32   it is made on a core that would be idle
 *     1/8    the next process waits for it, if this one ends too soon
 *     1/4    it is made though kernels want every core */
#include "driver/runtime/heat.h"

#include "base/os/clock.h"
#include "base/os/environment.h"
#include "driver/runtime/better_code.h"
#include "driver/runtime/notes.h"

enum {
    SHORT_WAIT_SHARE = 256,
    IDLE_CORE_SHARE = 32,
    WAITING_SHARE = 8,
    PRESSING_SHARE = 4,
    SWEEP_DISCOUNT = 8,
    MILLISECOND = LW_SECOND / 1000,
    LEAST_COST = 10 * MILLISECOND, /* no compiler is quicker */
    LONGEST_SHORT_WAIT = 750 * MILLISECOND,
    LEAST_SAVED = MILLISECOND,
    /* A process that runs quick code at all counts for so much, so that even the briefest gets the best in the end. */
    VISIT_SHARE = 64,
    LONGEST_VISIT = 10 * MILLISECOND,
};

static uint64_t cost_of_best_code(const lw_variant *variant) {
    const lw_variant *maker = variant->code ? variant : variant->lender;
    return LW_MAX((uint64_t)maker->best_milliseconds * MILLISECOND, (uint64_t)LEAST_COST);
}

bool lw_heat_recall(lw_variant *variant) {
    lw_heat_note note = lw_read_heat_note(variant);
    variant->heat.total = variant->heat.carried = note.heat;
    if (note.is_hopeless)
        variant->is_settled = true;
    return note.is_hot;
}

/* A kernel that is launched again after its result is being repeated or timed. With every core busy, it would otherwise
 * stay on quick code for several times the wait, and a tuner would choose by the wrong times. */
bool lw_heat_is_worth_waiting(const lw_variant *variant) {
    if (!variant->code || variant->is_settled)
        return false;
    uint64_t cost = cost_of_best_code(variant);
    return cost <= LONGEST_SHORT_WAIT && variant->heat.total >= cost / SHORT_WAIT_SHARE;
}

/* How much of that time is new. */
static uint64_t count_once(lw_heat *heat, uint64_t start, uint64_t end) {
    uint64_t until = heat->until;
    while (until < end)
        if (atomic_compare_exchange_weak(&heat->until, &until, end))
            return end - LW_MAX(start, until);
    return 0;
}

static void warm(lw_variant *variant, uint64_t nanoseconds) {
    if (variant->is_settled)
        return;
    lw_heat *heat = &variant->heat;
    uint64_t total = heat->total += nanoseconds, cost = cost_of_best_code(variant);
    if (total >= cost / PRESSING_SHARE)
        lw_hasten_better_code(variant);
    if (total >= cost / IDLE_CORE_SHARE && total >= heat->next_try && !lw_order_better_code(variant))
        heat->next_try = 2 * total;
}

/* A tuner tries one size after another, and drops most of them before their own code could be made. */
static bool is_part_of_sweep(const lw_variant *variant) {
    return !variant->code && variant->lender->borrowers > 1;
}

/* A lender of quick code is worth improving where many borrow it, and not where one is about to get its own. */
void lw_heat_add(lw_variant *variant, uint64_t start, uint64_t end) {
    uint64_t nanoseconds = count_once(&variant->heat, start, end);
    if (is_part_of_sweep(variant)) {
        warm(variant->lender, nanoseconds);
        warm(variant, nanoseconds / SWEEP_DISCOUNT);
        return;
    }
    bool stays_borrower = !variant->code && !lw_variant_is_claimed(variant);
    warm(variant, nanoseconds);
    if (stays_borrower && !lw_variant_is_claimed(variant))
        warm(variant->lender, nanoseconds / 2);
}

/* It is saved each time that this process's part has doubled, since nothing of the driver's runs at exit. */
static void save_if_due(lw_variant *variant) {
    lw_heat *heat = &variant->heat;
    uint64_t total = heat->total, due = heat->next_save, own = total - heat->carried;
    if (total < due || variant->is_settled)
        return;
    uint64_t cost = cost_of_best_code(variant), hot = cost / WAITING_SHARE;
    uint64_t visit = variant->code ? LW_MIN(cost / VISIT_SHARE, (uint64_t)LONGEST_VISIT) : 0;
    if (!visit && own < LEAST_SAVED)
        return;
    lw_heat_note note = {.heat = total + visit, .is_hot = total + visit >= hot};
    uint64_t doubled = total + LW_MAX(own, (uint64_t)LEAST_SAVED);
    uint64_t next = note.is_hot ? UINT64_MAX : LW_MIN(doubled, hot - visit);
    if (!atomic_compare_exchange_strong(&heat->next_save, &due, next))
        return;
    lw_use_environment(variant->module->environment);
    lw_write_heat_note(variant, note);
    lw_use_environment(NULL);
}

void lw_heat_save(lw_variant *variant) {
    save_if_due(variant);
    if (!variant->code)
        save_if_due(variant->lender);
}
