/* What the files of a contest share. Launches read the atomic fields; the rest needs the variant's claim. */
#pragma once

#include "driver/runtime/contest.h"
#include "driver/runtime/values.h"

/* In the order of LANEWORK_TUNING's choices. */
typedef enum { LW_TUNING_OFF, LW_TUNING_AUTO, LW_TUNING_EAGER, LW_TUNING_FIXED } lw_tuning_choice;

/* A champion holds a *title*. The first is for any launch, and each other one for some fixed values. */
enum { LW_MOST_TITLES = 7, LW_TRIED_KEPT = 96 };

typedef struct {
    lw_alternative holder;
    uint64_t speed;     /* beside that of the settled code, which is LW_SAME_SPEED; 0 while nobody holds it */
    uint64_t last_seen; /* the standings' `time` then */
} lw_title;

/* All that goes on from process to process. It is stored as bytes. */
typedef struct {
    uint64_t time;  /* for which the variant's launches have run, in nanoseconds of one thread */
    int64_t credit; /* the nanoseconds that may be spent on compiling */
    lw_title titles[LW_MOST_TITLES];
    uint64_t vain_fixings; /* trials in a row in which to fix values has gained nothing */
    uint64_t tried_count;
    uint64_t tried[LW_TRIED_KEPT]; /* a ring of the alternatives' hashes */
    lw_sightings sightings;
} lw_standings;

struct lw_contest {
    lw_contest_head head;
    const lw_entrant *_Atomic challenger;
    const lw_entrant *_Atomic champions[LW_MOST_TITLES]; /* all but the first may be NULL */
    _Atomic uint64_t turns;

    lw_variant *variant;
    lw_tuning_choice tuning;
    lw_entrant settled; /* whose code is the variant's */
    lw_entrant *newest; /* of the alternatives */
    unsigned attempts;  /* to make one, in this process */

    lw_score score;        /* of the challenger */
    unsigned idle_reviews; /* since it last ran */
    uint64_t trial_start;  /* by lw_nanoseconds */

    uint64_t reviewed_time, next_save; /* by `own_time` */
    lw_hash topic;                     /* of its note */
    lw_standings standings;
};

/* The index of the title that the launch falls under. */
unsigned lw_title_of(const lw_contest *contest, const lw_work *work);

bool lw_was_tried(const lw_standings *standings, const lw_alternative *alternative);
void lw_mark_tried(lw_standings *standings, const lw_alternative *alternative);

/* Both are about the cache. Without a note there, the first changes nothing. */
void lw_recall_standings(lw_contest *contest, lw_bytes settled_code);
void lw_save_standings(const lw_contest *contest);
