/* Starts, parks and wakes the pool's threads: one fewer *workers* than there are cores, and one *sentry*.
 * The pool's lock guards a crew. The functions that sleep release it meanwhile. */
#pragma once

#include "driver/runtime/lock.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum { LW_SENTRY_UNBORN, LW_SENTRY_ASLEEP, LW_SENTRY_WATCHING, LW_SENTRY_WORKING } lw_sentry_state;

typedef struct {
    lw_lock *lock;
    void *(*run)(void *number); /* a thread's life; the sentry's number is 0 */
    /* Works on an offered job without the lock. True if it was the last to leave. */
    bool (*visit)(void *job, unsigned number);
    unsigned worker_limit, worker_count;
    unsigned parked, spinning; /* workers */
    unsigned wakeups;          /* granted to parked workers, and not yet taken */
    uint64_t next_start;       /* the time before which there is taken to be no room for another worker */
    lw_sentry_state sentry;
    atomic_int worker_bell, sentry_bell;

    /* Spinning threads take these one each, without the lock. An invitation is to come for the lock and look for work;
     * a pass is straight into the job on offer, since a queue for the lock would delay the last of many threads. */
    _Alignas(128) atomic_int invitations;
    atomic_int passes;
    _Atomic(void *) offer;
    atomic_uint visitors; /* at work on it, though they count as spinning */
} lw_crew;

/* What to ring once the lock has been released, so that a woken thread does not find it taken. Start from {0}. */
typedef struct {
    unsigned workers;
    bool sentry;
} lw_bells;

/* Calls on up to `count` spinning threads. */
void lw_crew_invite(lw_crew *crew, unsigned count);
/* The same, and on enough others to make `count`. Returns how many it could not find. */
unsigned lw_crew_call(lw_crew *crew, unsigned count, lw_bells *bells);
/* Makes the sentry look for work now. False if it cannot be started. */
bool lw_crew_alert_sentry(lw_crew *crew, lw_bells *bells);
void lw_crew_ring(lw_crew *crew, lw_bells bells);

/* How many passes could be taken now. */
unsigned lw_crew_idlers(const lw_crew *crew);
/* There must be no offer. This one stands until `offer` is cleared, which must wait for the job's last member. */
void lw_crew_offer(lw_crew *crew, void *job, unsigned passes);
/* A thread may stop spinning just as its pass is dealt, so any other may take that pass, and the seat that it holds. */
static inline unsigned lw_crew_passes_left(const lw_crew *crew, const void *job) {
    return crew->offer == job ? crew->passes : 0;
}
bool lw_crew_take_pass(lw_crew *crew, const void *job);
/* For a member of that job, without the lock. Returns how many passes were left. */
unsigned lw_crew_withdraw(lw_crew *crew, const void *job);

/* Spins for a moment, longer after each visit, and returns whether to spin again. `*ended` is set to a job that
 * this thread was the last to leave. */
bool lw_crew_linger(lw_crew *crew, unsigned number, void **ended);
void lw_crew_park_worker(lw_crew *crew);
/* For at most that many nanoseconds, unless they are 0. */
void lw_crew_park_sentry(lw_crew *crew, uint64_t nanoseconds);

/* Spins until either word changes, or the deadline passes; false in that case. */
bool lw_spin_while(const atomic_int *first, int first_value, const atomic_int *second, int second_value,
                   uint64_t deadline);
