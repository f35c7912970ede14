/* Timings add up to *rounds*, and each round gives the challenger's *lead*: the difference of the two paces as a share
 * of their sum. A round in which a thread was interrupted could say anything, so leads are clamped. The trial ends once
 * their mean lies clearly to one side of the margin. */
#include "driver/runtime/score.h"

#include "base/macros.h"

#include <stdbool.h>

enum {
    FIRST_ROUND_NS = 200 * 1000, /* for each side; later rounds are longer, so that uneven work averages out */
    ROUNDS_PER_LENGTH = 2,
    WHOLE = 1024,
    MARGIN = WHOLE / 50, /* 4% faster */
    CLAMP = WHOLE / 7,   /* a third faster, or a quarter slower */
    ROUT = WHOLE / 4,    /* two thirds more time */
    ROUNDS_FOR_ROUT = 2,
    ROUNDS_FOR_LOSS = 4,
    ROUNDS_FOR_WIN = 12, /* so many that they span some phases of the work, and do not all fall one way by chance */
    MOST_ROUNDS = 32,
    LOSS_DEVIATIONS = 2,
    WIN_DEVIATIONS = 3,
    LAST_DEVIATIONS = 2,
};

static int64_t lead_in(const lw_side_time round[LW_SIDE_COUNT]) {
    __int128 champion = (__int128)round[LW_CHAMPION].nanoseconds * round[LW_CHALLENGER].work;
    __int128 challenger = (__int128)round[LW_CHALLENGER].nanoseconds * round[LW_CHAMPION].work;
    return (int64_t)(WHOLE * (champion - challenger) / (champion + challenger + 1));
}

static int64_t loss_in(const lw_side_time round[LW_SIDE_COUNT]) {
    __int128 as_champion =
        (__int128)round[LW_CHAMPION].nanoseconds * round[LW_CHALLENGER].work / round[LW_CHAMPION].work;
    return (int64_t)(round[LW_CHALLENGER].nanoseconds - as_champion);
}

/* Whether the mean is at least so many of its standard errors away from the margin. */
static bool is_clear(const lw_score *score, int64_t deviations) {
    int64_t count = score->rounds, excess = score->lead_sum - count * MARGIN;
    int64_t spread = count * score->lead_squares - score->lead_sum * score->lead_sum;
    return excess * excess * (count - 1) >= deviations * deviations * spread;
}

static lw_trial_result judge(const lw_score *score) {
    int64_t count = score->rounds;
    bool has_lost_each = score->lead_sum == -count * CLAMP;
    if (count >= ROUNDS_FOR_ROUT && has_lost_each && score->unclamped_sum <= -count * ROUT)
        return LW_LOST;
    bool is_ahead = score->lead_sum > count * MARGIN, is_last = count == MOST_ROUNDS;
    if (is_ahead && count >= ROUNDS_FOR_WIN && is_clear(score, is_last ? LAST_DEVIATIONS : WIN_DEVIATIONS))
        return LW_WON;
    if (is_last || (!is_ahead && count >= ROUNDS_FOR_LOSS && is_clear(score, LOSS_DEVIATIONS)))
        return score->lead_sum < -count * MARGIN ? LW_LOST : LW_TIED;
    return LW_UNDECIDED;
}

/* One side alone may fill the round, or a challenger that is ten times as fast would keep the champion running. */
static bool is_round_over(const lw_score *score) {
    const lw_side_time *champion = &score->round[LW_CHAMPION], *challenger = &score->round[LW_CHALLENGER];
    uint64_t length = FIRST_ROUND_NS * (1 + score->rounds / ROUNDS_PER_LENGTH);
    return champion->work && challenger->work && champion->nanoseconds + challenger->nanoseconds >= 2 * length;
}

void lw_score_add(lw_score *score, const lw_side_time timings[LW_SIDE_COUNT]) {
    for (int side = 0; side < LW_SIDE_COUNT; side++) {
        score->round[side].nanoseconds += timings[side].nanoseconds;
        score->round[side].work += timings[side].work;
    }
    if (score->result != LW_UNDECIDED || !is_round_over(score))
        return;
    int64_t unclamped = lead_in(score->round), lead = LW_MAX(LW_MIN(unclamped, CLAMP), -CLAMP);
    score->lost_nanoseconds += loss_in(score->round);
    score->round[LW_CHAMPION] = score->round[LW_CHALLENGER] = (lw_side_time){0};
    score->rounds++;
    score->lead_sum += lead;
    score->lead_squares += lead * lead;
    score->unclamped_sum += unclamped;
    score->result = judge(score);
}

uint64_t lw_score_speed(const lw_score *score) {
    int64_t count = LW_MAX(score->rounds, 1), lead = score->lead_sum / count;
    bool is_cut_short = 2 * LW_MAX(lead, -lead) > CLAMP;
    if (is_cut_short)
        lead = score->unclamped_sum / count;
    return LW_SAME_SPEED * (WHOLE + lead) / LW_MAX(WHOLE - lead, 1);
}
