/* A champion is challenged first by itself with the steady values fixed, and then by the tactics that it proposes. A
 * winner brings its own proposals, so the search climbs until no neighbour is faster. */
#include "driver/runtime/challenger.h"

#include "base/os/clock.h"
#include "base/os/environment.h"
#include "driver/runtime/errands.h"
#include "driver/runtime/error.h"

#include <stdlib.h>

enum {
    MOST_ATTEMPTS = 48,    /* in one process, since code that has lost stays loaded */
    MOST_VAIN_FIXINGS = 3, /* after so many, other values are not expected to gain either */
    LEAST_PRICE = 15 * (LW_SECOND / 1000),
    MOST_PRICES = 12, /* a compiler that has used so many times the price is stopped */
};

/* With constants the cost model may choose another tile, for better or worse. So the champion's own comes second. */
static bool find_fixing(const lw_contest *contest, lw_alternative *found) {
    const lw_standings *standings = &contest->standings;
    const lw_entrant *champion = contest->champions[0];
    *found = (lw_alternative){.tactic = champion->alternative.tactic};
    if (standings->vain_fixings >= MOST_VAIN_FIXINGS ||
        !lw_fix_steady_values(&standings->sightings, &contest->settled.proposals, found))
        return false;
    if (lw_was_tried(standings, found))
        found->tactic = champion->proposals.own;
    return !lw_was_tried(standings, found);
}

static bool find_tactic(const lw_contest *contest, const lw_entrant *champion, lw_alternative *found) {
    *found = champion->alternative;
    for (uint32_t i = 0; i < champion->proposals.tactic_count; i++) {
        found->tactic = champion->proposals.tactics[i];
        if (!lw_was_tried(&contest->standings, found))
            return true;
    }
    return false;
}

/* Where fixing has gained nothing, it seldom does under another tactic. So it then comes last. */
bool lw_find_challenger(const lw_contest *contest, unsigned title, lw_alternative *found) {
    if (contest->attempts >= MOST_ATTEMPTS)
        return false;
    bool may_fix = title == 0;
    if (may_fix && !contest->standings.vain_fixings && find_fixing(contest, found))
        return true;
    return find_tactic(contest, contest->champions[title], found) || (may_fix && find_fixing(contest, found));
}

/* Most proposals are larger than the code that makes them. */
uint64_t lw_challenger_price(const lw_entrant *rival) {
    return LW_MAX(rival->cost + rival->cost / 2, (uint64_t)LEAST_PRICE);
}

static bool compile_alternative(const lw_contest *contest, const lw_alternative *alternative, lw_compile_terms terms,
                                lw_outcome *outcome) {
    terms.alternative = alternative;
    terms.tries_once = true;
    return contest->variant->maker->compile(contest->variant, &terms, outcome);
}

/* With a reference to the module. */
static lw_entrant *load_entrant(lw_contest *contest, const lw_alternative *alternative, const lw_reply *reply) {
    const lw_variant *variant = contest->variant;
    lw_text description = {0}, log = {0};
    void *code = variant->maker->load(variant, reply, &description, &log);
    lw_text_free(&description);
    lw_text_free(&log);
    bool fits = code && variant->maker->fits(code, variant->device, &variant->range);
    lw_entrant *entrant = fits ? malloc(sizeof *entrant) : NULL;
    if (!entrant) {
        if (code)
            variant->maker->free(code);
        return NULL;
    }
    *entrant = (lw_entrant){code, *alternative, reply->proposals, lw_time_to_make(reply), .older = contest->newest};
    contest->newest = entrant;
    return entrant;
}

const lw_entrant *lw_make_entrant(lw_contest *contest, const lw_alternative *alternative, lw_compile_terms terms) {
    lw_outcome outcome = {0};
    bool is_compiled = compile_alternative(contest, alternative, terms, &outcome);
    const lw_entrant *entrant = is_compiled ? load_entrant(contest, alternative, &outcome.reply) : NULL;
    lw_outcome_free(&outcome);
    return entrant;
}

typedef struct {
    lw_errand errand;
    lw_contest *contest; /* whose module is held */
    const lw_entrant *rival;
    lw_alternative alternative;
    uint64_t paid; /* of the credit, so far */
} commission;

static void pay_price(commission *self) {
    uint64_t price = lw_challenger_price(self->rival);
    self->paid += price;
    self->contest->standings.credit -= (int64_t)price;
}

/* The process may end at any moment, and the next must not spend the same credit again. */
static void pay_ahead(commission *self, uint64_t used) {
    if (used <= self->paid)
        return;
    while (used > self->paid)
        pay_price(self);
    lw_save_standings(self->contest);
}

static bool is_worth_finishing(void *context, uint64_t used) {
    commission *self = context;
    pay_ahead(self, used);
    return self->contest->variant->module->references && used < MOST_PRICES * lw_challenger_price(self->rival);
}

static void open_trial(lw_contest *contest, lw_entrant *challenger, const lw_entrant *rival) {
    challenger->rival = rival;
    contest->score = (lw_score){0};
    contest->idle_reviews = 0;
    contest->trial_start = lw_nanoseconds();
    contest->challenger = challenger;
    contest->head.is_contested = true;
}

/* The price is paid only with the trial's result. So if this process ends before that, the next can afford the same
 * challenger at once, and finds it in the cache. */
static void take_delivery(const commission *self, const lw_outcome *outcome, const char *description) {
    lw_contest *contest = self->contest;
    bool is_compiled = outcome->reply.status == LW_REPLY_DONE;
    lw_entrant *challenger = is_compiled ? load_entrant(contest, &self->alternative, &outcome->reply) : NULL;
    if (challenger) {
        contest->standings.credit += (int64_t)self->paid;
        open_trial(contest, challenger, self->rival);
    } else {
        lw_log_info("kernel %s: %s was given up, as no code came of it", contest->variant->kernel->name, description);
        lw_mark_tried(&contest->standings, &self->alternative);
        contest->head.next_review = 0;
    }
    lw_save_standings(contest);
}

static void make_challenger(lw_errand *errand) {
    commission *self = (commission *)errand;
    lw_variant *variant = self->contest->variant;
    lw_text description = {0};
    lw_describe_alternative(&self->alternative, variant->kernel, &description);
    lw_compile_terms terms = {.reason = "to be measured",
                              .is_background = true,
                              .overseer = {.goes_on = is_worth_finishing, .context = self}};
    lw_outcome outcome = {0};
    lw_use_environment(variant->module->environment);
    lw_save_standings(self->contest); /* a compiler that the process's end cuts short has been paid for too */
    if (variant->module->references)
        compile_alternative(self->contest, &self->alternative, terms, &outcome);
    if (lw_module_retain_if_alive(variant->module)) {
        take_delivery(self, &outcome, lw_text_string(&description));
        lw_module_release(variant->module);
    }
    lw_use_environment(NULL);
    lw_variant_unclaim(variant);
    lw_module_drop(variant->module);
    lw_outcome_free(&outcome);
    lw_text_free(&description);
    free(self);
}

bool lw_order_challenger(lw_contest *contest, const lw_entrant *rival, const lw_alternative *alternative) {
    commission *self = malloc(sizeof *self);
    if (!self)
        return false;
    *self = (commission){
        {.run = make_challenger, .urgency = LW_ERRAND_PAID_FOR}, contest, rival, .alternative = *alternative};
    contest->attempts++;
    pay_price(self);
    lw_module_hold(contest->variant->module);
    if (lw_errand_post(&self->errand))
        return true;
    lw_module_drop(contest->variant->module);
    free(self);
    return false;
}
