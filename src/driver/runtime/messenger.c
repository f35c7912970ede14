/* One messenger has the *turn*, and delivers. While notices wait behind it, another watches the clock, and takes the
 * turn from one that is stuck in a callback. */
#include "driver/runtime/messenger.h"

#include "base/os/clock.h"
#include "base/os/thread.h"
#include "driver/runtime/error.h"
#include "driver/runtime/lock.h"
#include "driver/runtime/object.h"

#include <limits.h>
#include <stdlib.h>

enum {
    MILLISECOND = 1000 * 1000,
    TURN_NS = 10 * MILLISECOND,
    EXIT_GRACE_NS = 500 * MILLISECOND,
    /* After a grace has run out, none is given for this many times its length. That bounds the cost to a program
     * whose callbacks always block. */
    PAUSE_IN_GRACES = 50,
    MOST_IDLE = 2,
};

typedef struct delivery {
    struct delivery *next, **link;
    atomic_int *backlog; /* NULL once the callback has returned */
    uint64_t start;
} delivery;

typedef struct {
    lw_notices waiting;
    delivery *deliveries, *turn;
    unsigned idle;     /* messengers that are in no delivery */
    unsigned watching; /* those of them that will wake by themselves */
    bool is_called;    /* one of them has been woken or started, and has not yet looked */
    atomic_int bell;
    atomic_int unfinished; /* notices that were posted */
    atomic_int awaiters;
} office_state;

static void reset_in_child(void);

static lw_lock lock = {.reset_in_child = reset_in_child};
static office_state office;
static lw_thread_key messenger_mark;
static atomic_bool is_prepared;

/* What was due at the fork is the parent's to deliver. */
static void reset_in_child(void) {
    for (lw_notice *notice = office.waiting.first; notice; notice = notice->next)
        *notice->backlog = 0;
    for (delivery *each = office.deliveries; each; each = each->next)
        if (each->backlog)
            *each->backlog = 0;
    office = (office_state){0};
}

static void count_down(atomic_int *count) {
    if (!--*count && office.awaiters)
        lw_wake(count, INT_MAX);
}

static void *run_messenger(void *unused);

static bool start_messenger(void) {
    if (!lw_start_thread(run_messenger, NULL))
        return false;
    office.idle++;
    office.is_called = true;
    return true;
}

/* Sees to it that somebody will come for the waiting notices. */
static void unlock_and_call(void) {
    bool is_covered = !office.waiting.first || office.is_called || (office.turn && office.watching);
    bool rings = !is_covered && office.idle;
    if (rings) {
        office.bell++;
        office.is_called = true;
    } else if (!is_covered) {
        start_messenger();
    }
    lw_lock_release(&lock);
    if (rings)
        lw_wake(&office.bell, 1);
}

static void begin_delivery(delivery *own) {
    own->next = office.deliveries;
    own->link = &office.deliveries;
    if (own->next)
        own->next->link = &own->next;
    office.deliveries = office.turn = own;
    office.idle--;
}

static void end_delivery(const delivery *own) {
    *own->link = own->next;
    if (own->next)
        own->next->link = own->link;
    if (office.turn == own)
        office.turn = NULL;
    office.idle++;
}

/* Called with the lock held, and returns with it. */
static void deliver_first(uint64_t now) {
    lw_notice *notice = office.waiting.first;
    office.waiting.first = notice->next;
    delivery own = {.backlog = notice->backlog, .start = now};
    unsigned forks = lw_fork_count;
    begin_delivery(&own);
    unlock_and_call();
    notice->deliver(notice);
    if (forks != lw_fork_count)
        lw_end_thread(); /* the callback forked, and this is the child */

    lw_lock_acquire(&lock);
    own.backlog = NULL;
    lw_lock_release(&lock);
    count_down(notice->backlog);
    lw_drop(notice->held);
    free(notice);
    count_down(&office.unfinished);
    lw_lock_acquire(&lock);
    end_delivery(&own);
}

/* For at most that many nanoseconds, unless they are 0. */
static void rest(uint64_t nanoseconds) {
    int seen = office.bell;
    office.watching += nanoseconds > 0;
    lw_lock_release(&lock);
    lw_sleep_on(&office.bell, seen, nanoseconds);
    lw_lock_acquire(&lock);
    office.watching -= nanoseconds > 0;
}

static void *run_messenger(void *unused) {
    lw_name_thread("lanework-call");
    lw_set_thread_value(messenger_mark, &office);
    lw_lock_acquire(&lock);
    for (;;) {
        office.is_called = false;
        uint64_t now = lw_nanoseconds();
        uint64_t turn_end = office.turn ? office.turn->start + TURN_NS : now;
        if (office.waiting.first && turn_end <= now)
            deliver_first(now);
        else if (office.idle <= MOST_IDLE)
            rest(office.waiting.first ? turn_end - now : 0);
        else
            break;
    }
    office.idle--;
    unlock_and_call();
    return unused;
}

/* No callback is under way, but one is about to be: the system has not yet run its messenger. */
static bool messenger_is_late(void) {
    lw_lock_acquire(&lock);
    bool is_late = office.waiting.first && !office.deliveries && office.idle;
    lw_lock_release(&lock);
    return is_late;
}

/* False if the time ran out. A messenger would only be waiting for itself. */
static bool await_zero(atomic_int *count, uint64_t nanoseconds) {
    if (is_prepared && lw_thread_value(messenger_mark))
        return true;
    office.awaiters++;
    uint64_t deadline = lw_nanoseconds() + nanoseconds;
    for (int left; (left = *count) > 0;) {
        uint64_t now = lw_nanoseconds();
        if (now < deadline)
            lw_sleep_on(count, left, deadline - now);
        else if (messenger_is_late())
            deadline = now + nanoseconds;
        else
            break;
    }
    office.awaiters--;
    return *count <= 0;
}

static void finish_at_exit(void) {
    await_zero(&office.unfinished, EXIT_GRACE_NS);
}

static bool ensure_messenger(void) {
    lw_lock_acquire(&lock);
    if (!is_prepared)
        is_prepared = !atexit(finish_at_exit) && lw_make_thread_key(&messenger_mark, NULL);
    bool has_one = is_prepared && (office.idle || office.deliveries || start_messenger());
    lw_lock_release(&lock);
    return has_one;
}

void *lw_notice_new(cl_context context, size_t size, cl_int *error) {
    if (!ensure_messenger()) {
        *error = lw_fail(context, CL_OUT_OF_RESOURCES, "the system has no thread to run a callback on");
        return NULL;
    }
    void *notice = malloc(size);
    *error = notice ? CL_SUCCESS : lw_no_host_memory(context);
    return notice;
}

static void append(lw_notices *notices, lw_notice *notice) {
    notice->next = NULL;
    if (notices->first)
        notices->last->next = notice;
    else
        notices->first = notice;
    notices->last = notice;
}

void lw_notices_add(lw_notices *notices, lw_notice *notice) {
    ++*notice->backlog;
    append(notices, notice);
}

void lw_notices_post(lw_notices notices) {
    if (!notices.first)
        return;
    lw_lock_acquire(&lock);
    for (lw_notice *notice = notices.first, *next; notice; notice = next) {
        next = notice->next;
        append(&office.waiting, notice);
        office.unfinished++;
    }
    unlock_and_call();
}

void lw_notice_post(lw_notice *notice) {
    lw_notices one = {0};
    lw_notices_add(&one, notice);
    lw_notices_post(one);
}

void lw_backlog_await(atomic_int *backlog, lw_grace grace) {
    static const uint64_t lengths[] = {[LW_AFTER_WAIT] = TURN_NS, [LW_AFTER_CALL] = UINT64_C(200) * MILLISECOND};
    static _Atomic uint64_t paused_until[LW_AFTER_CALL + 1];
    if (*backlog <= 0 || lw_nanoseconds() < paused_until[grace])
        return;
    if (!await_zero(backlog, lengths[grace]))
        paused_until[grace] = lw_nanoseconds() + PAUSE_IN_GRACES * lengths[grace];
}
