/* What the pool's threads share. The pool's lock guards it, and is held at each call of these functions. */
#pragma once

#include "driver/cpu/crew.h"
#include "driver/cpu/ready.h"

enum { LW_WORTH_WAKING_NS = 30 * 1000 };

typedef struct {
    lw_crew crew;
    lw_job_list ready, running;
    unsigned busy;      /* threads that are at work, with the application's but without visitors */
    unsigned returning; /* threads of ours that are finishing a command, and will then look for another */
    unsigned sleeping_waiters;
    atomic_int news; /* changes whenever there is more to do */
    uint64_t burst_ns, last_end;
} lw_pool_state;

extern lw_pool_state lw_pool;
extern unsigned lw_pool_core_count;

static inline unsigned lw_pool_free_cores(void) {
    unsigned taken = lw_pool.busy + lw_pool.crew.visitors;
    return lw_pool_core_count - LW_MIN(taken, lw_pool_core_count);
}

static inline void lw_pool_announce(void) {
    atomic_store_explicit(&lw_pool.news, lw_pool.news + 1U, memory_order_relaxed);
}

/* The caller becomes a member of the job. `awaited` is NULL on a thread of ours. */
lw_job *lw_pool_find_job(cl_event awaited);

/* These three release the lock meanwhile. */
void lw_pool_work_on(lw_job *job, unsigned home, bool is_ours);
/* Spins for a moment, and returns whether to spin again. */
bool lw_pool_linger(unsigned number);
_Noreturn void lw_run_sentry(void);
