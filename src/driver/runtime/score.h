/* Decides from timings whether a challenger is faster than the champion. All is in integers, since it runs in the
 * application's floating-point mode. */
#pragma once

#include <stdint.h>

enum { LW_CHAMPION, LW_CHALLENGER, LW_SIDE_COUNT };

/* A ratio of 1. */
enum { LW_SAME_SPEED = 1024 };

typedef struct {
    uint64_t nanoseconds, work; /* the work in any unit that is the same for both sides */
} lw_side_time;

typedef enum { LW_UNDECIDED, LW_WON, LW_TIED, LW_LOST } lw_trial_result;

/* Start from {0}. */
typedef struct {
    lw_side_time round[LW_SIDE_COUNT]; /* so far */
    int64_t rounds, lead_sum, lead_squares;
    int64_t unclamped_sum;    /* of the leads */
    int64_t lost_nanoseconds; /* by not leaving all to the champion */
    lw_trial_result result;
} lw_score;

/* Either side's timing may be all zeros. Those that come after the result are ignored. */
void lw_score_add(lw_score *score, const lw_side_time timings[LW_SIDE_COUNT]);

/* The challenger's speed, where the champion's is LW_SAME_SPEED. */
uint64_t lw_score_speed(const lw_score *score);
