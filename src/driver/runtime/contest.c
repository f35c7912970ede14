/* A contest's life, and what its launches ask of it. They pay one addition for it, and a look at the champions. */
#include "driver/runtime/contest.h"

#include "base/settings.h"
#include "driver/runtime/challenger.h"
#include "driver/runtime/error.h"
#include "driver/runtime/review.h"

#include <stdlib.h>

unsigned lw_title_of(const lw_contest *contest, const lw_work *work) {
    for (unsigned title = 1; title < LW_MOST_TITLES; title++) {
        const lw_entrant *champion = contest->champions[title];
        if (champion && lw_alternative_serves(&champion->alternative, work))
            return title;
    }
    return 0;
}

/* A title may change hands at any moment, so what is found there is checked again. */
static const lw_entrant *champion_of(const lw_contest *contest, const lw_work *work) {
    const lw_entrant *champion = contest->champions[lw_title_of(contest, work)];
    return lw_alternative_serves(&champion->alternative, work) ? champion : contest->champions[0];
}

lw_lineup lw_contest_lineup(const lw_contest *contest, const lw_work *work) {
    const lw_entrant *champion = champion_of(contest, work), *challenger = contest->challenger;
    bool takes_part =
        challenger && challenger->rival == champion && lw_alternative_serves(&challenger->alternative, work);
    return (lw_lineup){{[LW_CHAMPION] = champion, [LW_CHALLENGER] = takes_part ? challenger : NULL}};
}

unsigned lw_contest_take_turn(lw_contest *contest) {
    uint64_t turn = atomic_fetch_add_explicit(&contest->turns, 1, memory_order_relaxed), pair = turn / 2;
    return (lw_hash_of(&pair, sizeof pair).low ^ turn) & 1;
}

/* A timing that finds the claim taken is dropped, which favours neither side. */
void lw_contest_add_timings(lw_contest *contest, const lw_entrant *challenger,
                            const lw_side_time timings[LW_SIDE_COUNT]) {
    if (contest->challenger != challenger || !lw_variant_claim(contest->variant))
        return;
    if (contest->challenger == challenger) {
        lw_score_add(&contest->score, timings);
        contest->idle_reviews = 0;
        if (contest->score.result != LW_UNDECIDED)
            contest->head.next_review = 0;
    }
    lw_variant_unclaim(contest->variant);
}

/* A title whose code has left the cache must be won again. */
static void restore_titles(lw_contest *contest) {
    lw_standings *standings = &contest->standings;
    lw_compile_terms terms = {.reason = "fastest in earlier runs", .only_recalls = true};
    for (unsigned index = 0; index < LW_MOST_TITLES; index++) {
        lw_title *title = &standings->titles[index];
        if (!title->speed)
            continue;
        const lw_entrant *holder = lw_make_entrant(contest, &title->holder, terms);
        if (!holder) {
            *title = (lw_title){0};
            standings->tried_count = 0;
            continue;
        }
        contest->champions[index] = holder;
        contest->head.is_contested = true;
        lw_text description = {0};
        lw_describe_alternative(&title->holder, contest->variant->kernel, &description);
        lw_log_info("kernel %s: %s (%s)", contest->variant->kernel->name, lw_text_string(&description), terms.reason);
        lw_text_free(&description);
    }
}

lw_contest *lw_contest_open(lw_variant *variant, void *code, const lw_reply *reply) {
    lw_tuning_choice tuning = lw_setting_number(LW_SETTING_TUNING);
    lw_proposals proposals = reply->proposals;
    if (lw_setting_text(LW_SETTING_TACTIC))
        proposals.tactic_count = 0;
    bool is_wanted = tuning != LW_TUNING_OFF && (proposals.tactic_count || proposals.value_count);
    lw_contest *contest = is_wanted && variant->module->environment ? calloc(1, sizeof *contest) : NULL;
    if (!contest)
        return NULL;
    contest->variant = variant;
    contest->tuning = tuning;
    contest->settled = (lw_entrant){code, .proposals = proposals, .cost = lw_time_to_make(reply)};
    contest->champions[0] = &contest->settled;
    if (tuning == LW_TUNING_FIXED) {
        contest->head.next_review = UINT64_MAX;
        contest->head.is_contested = true;
        return contest;
    }
    lw_recall_standings(contest, reply->output);
    restore_titles(contest);
    lw_begin_reviews(contest);
    return contest;
}

/* For tests. The launch's own values take the title that is next in turn. */
static void fix_at_once(lw_contest *contest, const lw_work *work) {
    while (!lw_variant_claim(contest->variant))
        lw_variant_await(contest->variant);
    lw_sightings only = {0};
    lw_alternative alternative = {0};
    lw_proposals of_any_size = contest->settled.proposals;
    of_any_size.only_if_small = 0;
    lw_add_sighting(&only, &of_any_size, work);
    if (!lw_title_of(contest, work) && lw_fix_steady_values(&only, &of_any_size, &alternative)) {
        const lw_entrant *made = lw_make_entrant(contest, &alternative, (lw_compile_terms){.reason = "fixed values"});
        if (made)
            contest->champions[1 + contest->attempts++ % (LW_MOST_TITLES - 1)] = made;
        else
            lw_log_warning("warning: no code could be made with a launch's values fixed\n");
    }
    lw_variant_unclaim(contest->variant);
}

void *lw_contest_choose_code(lw_contest *contest, const lw_work *work) {
    if (contest->tuning == LW_TUNING_FIXED)
        fix_at_once(contest, work);
    return champion_of(contest, work)->code;
}

void lw_contest_unload(lw_contest *contest) {
    for (lw_entrant *each = contest ? contest->newest : NULL; each; each = each->older)
        contest->variant->maker->free(each->code);
}

void lw_contest_free(lw_contest *contest) {
    for (lw_entrant *each = contest ? contest->newest : NULL, *older; each; each = older) {
        older = each->older;
        free(each);
    }
    free(contest);
}
