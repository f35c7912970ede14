/* Waking a thread takes tens of microseconds, so a worker spins for about that long before it parks. */
#include "driver/cpu/crew.h"

#include "base/macros.h"
#include "base/os/clock.h"
#include "base/os/limits.h"
#include "base/os/thread.h"
#include "base/os/wait.h"
#include "base/processor.h"

enum { LINGER_NS = 100 * 1000, PAUSES_PER_ROUND = 32, ROUNDS_PER_YIELD = 8 };
enum { RETRY_START_NS = 100 * 1000 * 1000 };

unsigned lw_crew_idlers(const lw_crew *crew) {
    return crew->spinning - crew->visitors;
}

void lw_crew_offer(lw_crew *crew, void *job, unsigned passes) {
    crew->offer = job;
    crew->passes = (int)passes;
}

unsigned lw_crew_withdraw(lw_crew *crew, const void *job) {
    return lw_crew_passes_left(crew, job) ? atomic_exchange(&crew->passes, 0) : 0;
}

void lw_crew_invite(lw_crew *crew, unsigned count) {
    if (count && crew->spinning)
        crew->invitations = (int)LW_MIN(crew->invitations + count, crew->spinning);
}

/* A worker only adds speed, so it must not take the address space that a launch or the application will need. */
static bool start_worker(lw_crew *crew) {
    uint64_t now = lw_nanoseconds();
    if (now < crew->next_start)
        return false;
    void *number = (void *)(uintptr_t)(crew->worker_count + 1);
    if (lw_address_room() < LW_ROOM_FOR_A_THREAD || !lw_start_thread(crew->run, number)) {
        crew->next_start = now + RETRY_START_NS;
        return false;
    }
    crew->worker_count++;
    return true;
}

unsigned lw_crew_call(lw_crew *crew, unsigned count, lw_bells *bells) {
    lw_crew_invite(crew, count);
    unsigned coming = lw_crew_idlers(crew) + crew->wakeups;
    for (; coming < count && crew->parked > crew->wakeups; coming++) {
        crew->wakeups++;
        crew->worker_bell++;
        bells->workers++;
    }
    while (coming < count && crew->worker_count < crew->worker_limit && start_worker(crew))
        coming++;
    return coming < count ? count - coming : 0;
}

bool lw_crew_alert_sentry(lw_crew *crew, lw_bells *bells) {
    if (crew->sentry == LW_SENTRY_WORKING)
        return true;
    if (crew->sentry == LW_SENTRY_UNBORN && !lw_start_thread(crew->run, NULL))
        return false;
    bells->sentry = true;
    crew->sentry_bell++;
    crew->sentry = LW_SENTRY_WATCHING;
    return true;
}

void lw_crew_ring(lw_crew *crew, lw_bells bells) {
    if (bells.workers)
        lw_wake(&crew->worker_bell, (int)bells.workers);
    if (bells.sentry)
        lw_wake(&crew->sentry_bell, 1);
}

bool lw_spin_while(const atomic_int *first, int first_value, const atomic_int *second, int second_value,
                   uint64_t deadline) {
    for (unsigned round = 1;; round++) {
        for (unsigned i = 0; i < PAUSES_PER_ROUND; i++) {
            if (*first != first_value || *second != second_value)
                return true;
            lw_pause();
        }
        if (lw_nanoseconds() >= deadline)
            return false;
        /* The thread that we wait for may be queued behind us on this very core. */
        if (round % ROUNDS_PER_YIELD == 0)
            lw_yield_thread();
    }
}

static bool take_one(atomic_int *stock) {
    int left = *stock;
    while (left && !atomic_compare_exchange_weak(stock, &left, left - 1))
        continue;
    return left;
}

bool lw_crew_take_pass(lw_crew *crew, const void *job) {
    return crew->offer == job && take_one(&crew->passes);
}

static void *visit(lw_crew *crew, unsigned number) {
    crew->visitors++;
    void *job = crew->offer;
    bool was_last = crew->visit(job, number);
    crew->visitors--;
    return was_last ? job : NULL;
}

bool lw_crew_linger(lw_crew *crew, unsigned number, void **ended) {
    crew->spinning++;
    lw_lock_release(crew->lock);
    bool is_wanted = false;
    uint64_t deadline = lw_nanoseconds() + LINGER_NS;
    while (!is_wanted && lw_spin_while(&crew->invitations, 0, &crew->passes, 0, deadline)) {
        if (take_one(&crew->passes)) {
            *ended = visit(crew, number);
            is_wanted = *ended != NULL;
            deadline = lw_nanoseconds() + LINGER_NS;
        } else {
            is_wanted = take_one(&crew->invitations);
        }
    }
    lw_lock_acquire(crew->lock);
    crew->spinning--;
    return is_wanted || take_one(&crew->invitations);
}

static void sleep_on_bell(lw_crew *crew, atomic_int *bell, uint64_t nanoseconds) {
    int seen = *bell;
    lw_lock_release(crew->lock);
    lw_sleep_on(bell, seen, nanoseconds);
    lw_lock_acquire(crew->lock);
}

void lw_crew_park_worker(lw_crew *crew) {
    crew->parked++;
    while (!crew->wakeups)
        sleep_on_bell(crew, &crew->worker_bell, 0);
    crew->wakeups--;
    crew->parked--;
}

void lw_crew_park_sentry(lw_crew *crew, uint64_t nanoseconds) {
    crew->sentry = nanoseconds ? LW_SENTRY_WATCHING : LW_SENTRY_ASLEEP;
    sleep_on_bell(crew, &crew->sentry_bell, nanoseconds);
    crew->sentry = LW_SENTRY_WATCHING;
}
