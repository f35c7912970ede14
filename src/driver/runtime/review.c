/* Tuning lives on *credit*, which launches earn as they run:
 *
 *     1/64  of their time, until the process has kept all threads of the device busy for 1 s
 *     1/8   after that
 *     1/2   of the time that a winner saves
 *
 * It pays for compiling, and for the time that slower challengers lose. Reviews come at ever longer intervals, so the
 * sightings that they take are spread over much of the variant's life, and fall on launches by their length. */
#include "driver/runtime/review.h"

#include "base/os/clock.h"
#include "base/os/environment.h"
#include "driver/runtime/challenger.h"
#include "driver/runtime/error.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    YOUNG_SHARE = 64,
    MATURE_SHARE = 8,
    SAVINGS_SHARE = 2,
    MILLISECOND = LW_SECOND / 1000,
    YOUTH = LW_SECOND,
    SHORTEST_INTERVAL = MILLISECOND / 2,
    LONGEST_INTERVAL = 250 * MILLISECOND,
    INTERVALS_IN_LIFE = 32,
    FIRST_SAVE = 32 * MILLISECOND, /* a save takes a few tenths of a percent of that */
    MOST_IDLE_REVIEWS = 16,
    MOST_CREDIT_IN_PRICES = 16, /* so that what has long been idle does not set off a burst of compilers */
};

/* As it was asked for, and by the name of the tactic that it got. */
static void mark_entrant_tried(lw_standings *standings, const lw_entrant *entrant) {
    lw_alternative by_name = entrant->alternative;
    by_name.tactic = entrant->proposals.own;
    lw_mark_tried(standings, &entrant->alternative);
    lw_mark_tried(standings, &by_name);
}

void lw_begin_reviews(lw_contest *contest) {
    contest->head.next_review = SHORTEST_INTERVAL;
    contest->next_save = FIRST_SAVE;
    mark_entrant_tried(&contest->standings, &contest->settled);
}

static uint64_t speed_of(const lw_title *title) {
    return title->speed ? title->speed : LW_SAME_SPEED;
}

static void earn(lw_contest *contest, unsigned index, uint64_t used) {
    lw_standings *standings = &contest->standings;
    lw_title *title = &standings->titles[index];
    uint64_t own_time = contest->head.own_time;
    own_time = LW_MAX(own_time, contest->reviewed_time); /* a late addition may have set it back */
    uint64_t time = own_time - contest->reviewed_time;
    contest->reviewed_time = own_time;
    title->last_seen = standings->time += time;
    cl_device_id device = contest->variant->device;
    uint64_t youth = (uint64_t)YOUTH * device->facts.compute_units, age = device->contest_time;
    age = LW_MIN(age, used);                  /* a child of fork starts its clock again */
    uint64_t paid = LW_MIN(time, used - age); /* launches also last while other processes have the cores */
    device->contest_time = age + paid;
    uint64_t young = LW_MIN(paid, youth - LW_MIN(age, youth));
    uint64_t saved = paid * (speed_of(title) - LW_SAME_SPEED) / LW_SAME_SPEED;
    uint64_t earned = young / YOUNG_SHARE + (paid - young) / MATURE_SHARE + saved / SAVINGS_SHARE;
    standings->credit += (int64_t)earned;
    int64_t most = MOST_CREDIT_IN_PRICES * (int64_t)lw_challenger_price(contest->champions[index]);
    standings->credit = LW_MIN(standings->credit, most);
}

static bool fixes_more(const lw_entrant *challenger) {
    return challenger->alternative.fixed_count > challenger->rival->alternative.fixed_count;
}

static unsigned title_held_by(const lw_contest *contest, const lw_entrant *champion) {
    unsigned index = LW_MOST_TITLES - 1;
    while (index && contest->champions[index] != champion)
        index--;
    return index;
}

/* One that nobody holds has never been seen. */
static unsigned least_recent_title(const lw_standings *standings) {
    unsigned least = 1;
    for (unsigned index = 2; index < LW_MOST_TITLES; index++)
        if (standings->titles[index].last_seen < standings->titles[least].last_seen)
            least = index;
    return least;
}

static void crown(lw_contest *contest, const lw_entrant *winner) {
    lw_standings *standings = &contest->standings;
    unsigned rivals = title_held_by(contest, winner->rival);
    unsigned index = fixes_more(winner) ? least_recent_title(standings) : rivals;
    uint64_t speed = speed_of(&standings->titles[rivals]) * lw_score_speed(&contest->score) / LW_SAME_SPEED;
    standings->titles[index] = (lw_title){winner->alternative, LW_MAX(speed, (uint64_t)LW_SAME_SPEED), standings->time};
    contest->champions[index] = winner;
}

static void announce(const lw_contest *contest, const lw_entrant *challenger) {
    static const char *const words[] = {[LW_WON] = "won", [LW_TIED] = "tied", [LW_LOST] = "lost"};
    const lw_kernel_info *kernel = contest->variant->kernel;
    uint64_t hundredths = lw_score_speed(&contest->score) * 100 / LW_SAME_SPEED;
    char result[64] = "was not launched";
    if (contest->score.result != LW_UNDECIDED)
        snprintf(result, sizeof result, "%s at %" PRIu64 ".%02" PRIu64 " times the speed", words[contest->score.result],
                 hundredths / 100, hundredths % 100);
    lw_text description = {0};
    lw_describe_alternative(&challenger->alternative, kernel, &description);
    lw_log_info("kernel %s: %s %s of %s (%" PRId64 " rounds)", kernel->name, lw_text_string(&description), result,
                challenger->rival->proposals.own.name, contest->score.rounds);
    lw_tell_trial(kernel->name, lw_text_string(&description), result, contest->trial_start);
    lw_text_free(&description);
}

static void end_trial(lw_contest *contest) {
    lw_standings *standings = &contest->standings;
    const lw_entrant *challenger = contest->challenger;
    lw_trial_result result = contest->score.result;
    standings->credit -= (int64_t)challenger->cost + LW_MAX(contest->score.lost_nanoseconds, 0);
    mark_entrant_tried(standings, challenger);
    if (fixes_more(challenger) && result != LW_UNDECIDED)
        standings->vain_fixings = result == LW_WON ? 0 : standings->vain_fixings + 1;
    if (result == LW_WON)
        crown(contest, challenger);
    contest->challenger = NULL;
    announce(contest, challenger);
    lw_save_standings(contest);
}

/* True if an errand has taken the claim. */
static bool start_next_trial(lw_contest *contest, unsigned title) {
    const lw_entrant *champion = contest->champions[title];
    bool is_eager = contest->tuning == LW_TUNING_EAGER;
    if (is_eager)
        contest->standings.credit = (int64_t)lw_challenger_price(champion);
    lw_alternative next;
    if (contest->standings.credit >= (int64_t)lw_challenger_price(champion) &&
        lw_find_challenger(contest, title, &next))
        return lw_order_challenger(contest, champion, &next);
    return false;
}

/* Nothing of the driver's runs at exit, so credit is saved each time that this process's part has grown by half. */
static void save_credit_if_due(lw_contest *contest, unsigned title) {
    if (contest->reviewed_time < contest->next_save)
        return;
    contest->next_save = contest->reviewed_time + contest->reviewed_time / 2;
    lw_alternative next;
    if (lw_find_challenger(contest, title, &next))
        lw_save_standings(contest);
}

/* Even a process that has only a small part in the variant's life must come to count most of its time. */
static uint64_t interval_of(const lw_contest *contest) {
    uint64_t interval = LW_MIN(contest->standings.time / INTERVALS_IN_LIFE, contest->reviewed_time / 2);
    return LW_MIN(LW_MAX(interval, (uint64_t)SHORTEST_INTERVAL), (uint64_t)LONGEST_INTERVAL);
}

/* True if an errand has taken the claim. */
static bool review(lw_contest *contest, const lw_work *work, uint64_t used) {
    lw_standings *standings = &contest->standings;
    earn(contest, lw_title_of(contest, work), used);
    lw_add_sighting(&standings->sightings, &contest->settled.proposals, work);
    contest->head.next_review = contest->reviewed_time + interval_of(contest);
    if (contest->challenger && (contest->score.result != LW_UNDECIDED || ++contest->idle_reviews > MOST_IDLE_REVIEWS))
        end_trial(contest);
    unsigned title = lw_title_of(contest, work);
    if (!contest->challenger && start_next_trial(contest, title))
        return true;
    save_credit_if_due(contest, title);
    return false;
}

void lw_contest_review(lw_contest *contest, const lw_work *work, uint64_t used) {
    lw_variant *variant = contest->variant;
    if (lw_variant_claim(variant)) {
        lw_use_environment(variant->module->environment);
        if (!review(contest, work, used))
            lw_variant_unclaim(variant);
        lw_use_environment(NULL);
    }
    while (contest->tuning == LW_TUNING_EAGER && lw_variant_is_claimed(variant))
        lw_variant_await(variant);
}
