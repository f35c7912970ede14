/* Every lock that was ever used is taken around fork. */
#include "driver/runtime/lock.h"

#include "base/os/clock.h"
#include "base/os/mutex.h"
#include "base/os/process.h"
#include "base/processor.h"

/* A lock is held only for moments, but every core may want it at once. To sleep in that queue would cost more. */
enum { SPIN_NS = 40 * 1000, PAUSES_PER_TRY = 4, TRIES_PER_ROUND = 16 };

static lw_mutex roll_mutex;
static lw_lock *roll;
unsigned lw_fork_count;

void lw_lock_contend(lw_lock *lock) {
    for (uint64_t deadline = lw_nanoseconds() + SPIN_NS; lw_nanoseconds() < deadline;) {
        for (unsigned try = 0; try < TRIES_PER_ROUND; try++) {
            int state = atomic_load_explicit(&lock->state, memory_order_relaxed);
            if (state == LW_LOCK_FREE && atomic_compare_exchange_strong(&lock->state, &state, LW_LOCK_HELD))
                return;
            for (unsigned i = 0; i < PAUSES_PER_TRY; i++)
                lw_pause();
        }
    }
    while (atomic_exchange(&lock->state, LW_LOCK_HAS_SLEEPERS) != LW_LOCK_FREE)
        lw_sleep_on(&lock->state, LW_LOCK_HAS_SLEEPERS, 0);
}

static void before_fork(void) {
    lw_mutex_lock(&roll_mutex);
    for (lw_lock *lock = roll; lock; lock = lock->next)
        lw_lock_contend(lock);
}

static void after_fork(void) {
    for (lw_lock *lock = roll; lock; lock = lock->next)
        lw_lock_release(lock);
    lw_mutex_unlock(&roll_mutex);
}

static void after_fork_in_child(void) {
    lw_fork_count++;
    for (lw_lock *lock = roll; lock; lock = lock->next)
        if (lock->reset_in_child)
            lock->reset_in_child();
    after_fork();
}

static void watch_forks(void) {
    lw_watch_forks(before_fork, after_fork, after_fork_in_child);
}

void lw_lock_enroll(lw_lock *lock) {
    static lw_once once;
    lw_run_once(&once, watch_forks);
    lw_mutex_lock(&roll_mutex);
    if (!lock->enrolled) {
        lock->next = roll;
        roll = lock;
        lock->enrolled = true;
    }
    lw_mutex_unlock(&roll_mutex);
}
