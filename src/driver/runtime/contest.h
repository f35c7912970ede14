/* A variant's *contest* finds its fastest code by measuring. The *entrants* are its settled code, and the alternatives
 * (abi/alternative.h) that have been made for it. For each launch one of them is the *champion*, which runs it. In a
 * *trial*, one more, the *challenger*, takes turns with a champion, and replaces it if it proves faster.
 *
 * These calls are for devices. Any thread may call, with no lock held and with a reference to the module. */
#pragma once

#include "driver/runtime/score.h"
#include "driver/runtime/variant.h"

/* Constant, and loaded for as long as its module. */
typedef struct lw_entrant {
    void *code;
    lw_alternative alternative;
    lw_proposals proposals;
    uint64_t cost;                  /* of making it, in nanoseconds */
    const struct lw_entrant *rival; /* the champion that it challenges, or challenged */
    struct lw_entrant *older;
} lw_entrant;

typedef struct lw_contest lw_contest;

/* The start of a contest, and all of it that most launches need. */
typedef struct {
    _Atomic uint64_t own_time;    /* in this process */
    _Atomic uint64_t next_review; /* the `own_time` at which one is due */
    atomic_bool is_contested;     /* a lineup could have other code than the settled one */
} lw_contest_head;

static inline bool lw_is_contested(const lw_contest *contest) {
    return atomic_load_explicit(&((const lw_contest_head *)contest)->is_contested, memory_order_relaxed);
}

/* Those that could run a launch. The challenger is NULL unless there is a trial for such launches. */
typedef struct {
    const lw_entrant *sides[LW_SIDE_COUNT];
} lw_lineup;

lw_lineup lw_contest_lineup(const lw_contest *contest, const lw_work *work);

/* The side whose turn it is. Each has one of every two turns, in an order that no pattern of launches follows. */
unsigned lw_contest_take_turn(lw_contest *contest);

/* What the sides of a lineup have taken. */
void lw_contest_add_timings(lw_contest *contest, const lw_entrant *challenger,
                            const lw_side_time timings[LW_SIDE_COUNT]);

/* A launch has taken so long, on all threads together. Returns whether a review is due. Of two times that are
 * added at the same instant one may be lost, which costs less than a locked instruction in every launch. */
static inline bool lw_contest_add_time(lw_contest *contest, uint64_t nanoseconds) {
    lw_contest_head *head = (lw_contest_head *)contest;
    uint64_t own_time = atomic_load_explicit(&head->own_time, memory_order_relaxed) + nanoseconds;
    atomic_store_explicit(&head->own_time, own_time, memory_order_relaxed);
    return own_time >= atomic_load_explicit(&head->next_review, memory_order_relaxed);
}

/* Ends a trial that is decided, and has the next challenger made once the time so far has paid for it. `work` is that
 * launch, and `used` is the process's CPU time, beyond which no time counts. It takes LW_NOTE_STACK bytes of stack at
 * most. Only under LANEWORK_TUNING=eager does it wait for a compiler. */
void lw_contest_review(lw_contest *contest, const lw_work *work, uint64_t used);

/* The rest is for variants. */

/* With the claim, for a variant whose settled code this is. NULL where there is nothing to try, or no memory. Winners
 * of earlier processes are loaded from the cache. */
lw_contest *lw_contest_open(lw_variant *variant, void *code, const lw_reply *reply);

/* At a launch's enqueue: the code to start it on. */
void *lw_contest_choose_code(lw_contest *contest, const lw_work *work);

/* Both accept NULL. The first frees the alternatives' code, and the second the rest. */
void lw_contest_unload(lw_contest *contest);
void lw_contest_free(lw_contest *contest);
