/* A lock with static storage that a child of fork finds free, with the data that it guards in one piece.
 * A thread holds one of these at a time. */
#pragma once

#include "base/os/wait.h"

#include <stdbool.h>

enum { LW_LOCK_FREE, LW_LOCK_HELD, LW_LOCK_HAS_SLEEPERS };

/* All zeros is a free lock. */
typedef struct lw_lock {
    atomic_int state;
    void (*reset_in_child)(void); /* may be NULL */
    atomic_bool enrolled;
    struct lw_lock *next;
} lw_lock;

/* How many forks lie between this process and the one that first took a lock. */
extern unsigned lw_fork_count;

void lw_lock_enroll(lw_lock *lock);
void lw_lock_contend(lw_lock *lock);

static inline void lw_lock_acquire(lw_lock *lock) {
    if (!atomic_load_explicit(&lock->enrolled, memory_order_acquire))
        lw_lock_enroll(lock);
    if (!atomic_compare_exchange_strong(&lock->state, &(int){LW_LOCK_FREE}, LW_LOCK_HELD))
        lw_lock_contend(lock);
}

static inline void lw_lock_release(lw_lock *lock) {
    if (atomic_exchange(&lock->state, LW_LOCK_FREE) == LW_LOCK_HAS_SLEEPERS)
        lw_wake(&lock->state, 1);
}
