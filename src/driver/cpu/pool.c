/* Decides who runs what.
 *
 * An application's thread that waits for a command works on it, so one core is left for that thread. A job that is
 * expected to be short is only put on a list: the waiting thread will find it there, and nobody is woken. In case no
 * thread comes to wait, the sentry watches the list. */
#include "driver/cpu/pool.h"

#include "base/os/clock.h"
#include "base/os/thread.h"
#include "driver/cpu/pool_state.h"
#include "driver/cpu/stack.h"
#include "driver/cpu/watch.h"
#include "driver/runtime/error.h"

#include <stdlib.h>

enum {
    BURST_GAP_NS = 100 * 1000, /* jobs that follow each other this closely count together */
    WAITER_SPIN_NS = 1000 * 1000,
};

static void reset(void);
static void *run_thread(void *number);
static bool visit(void *argument, unsigned home);

static _Alignas(128) lw_lock lock = {.reset_in_child = reset};
unsigned lw_pool_core_count;
lw_pool_state lw_pool;

/* Also in a child of fork, where the threads are gone and what they ran is abandoned. */
static void reset(void) {
    lw_pool = (lw_pool_state){
        .crew = {.lock = &lock, .run = run_thread, .visit = visit, .worker_limit = lw_pool_core_count - 1},
        .ready.end = &lw_pool.ready.first,
        .running.end = &lw_pool.running.first,
    };
}

void lw_pool_open(unsigned thread_count) {
    lw_pool_core_count = thread_count;
    reset();
}

static void unlock_and_ring(lw_bells bells) {
    lw_lock_release(&lock);
    if (bells.workers || bells.sentry)
        lw_crew_ring(&lw_pool.crew, bells);
}

static void call_for_help(unsigned count, lw_bells *bells) {
    unsigned missing = lw_crew_call(&lw_pool.crew, count, bells);
    bool sentry_may_work = lw_pool.sleeping_waiters || !lw_pool.crew.worker_count;
    if (missing && sentry_may_work)
        lw_crew_alert_sentry(&lw_pool.crew, bells);
}

static cl_int post(cl_event command, size_t step) {
    lw_job *job = lw_job_new(command, step);
    if (!job)
        return CL_OUT_OF_HOST_MEMORY;
    lw_bells bells = {0};
    lw_lock_acquire(&lock);
    if (lw_pool.crew.sentry < LW_SENTRY_WATCHING && !lw_crew_alert_sentry(&lw_pool.crew, &bells)) {
        lw_lock_release(&lock);
        free(job);
        return CL_OUT_OF_RESOURCES;
    }
    bool is_awaited = lw_pool.returning && !lw_pool.ready.first;
    bool is_urgent = job->task.nanoseconds >= LW_WORTH_WAKING_NS || lw_pool.sleeping_waiters ||
                     lw_pool.crew.sentry == LW_SENTRY_WORKING;
    lw_add_ready_job(&lw_pool.ready, job);
    lw_pool_announce();
    if (is_urgent && !is_awaited)
        call_for_help(1, &bells);
    unlock_and_ring(bells);
    return CL_SUCCESS;
}

cl_int lw_pool_submit(cl_event command) {
    lw_work *work = command->work;
    bool lacks_code = work->kind == LW_LAUNCH && lw_code_may_change(&work->launch) && !lw_update_launch(work);
    if (!lacks_code)
        return post(command, 0);
    /* Programs look for this failure at the enqueue, and not in the event. So the queue reports it in any case. */
    command->queue->unseen_failure = CL_OUT_OF_RESOURCES;
    return CL_OUT_OF_RESOURCES;
}

void lw_pool_flush(cl_command_queue queue) {
    (void)queue;
    lw_bells bells = {0};
    lw_lock_acquire(&lock);
    if (lw_pool.ready.first)
        call_for_help(1, &bells);
    unlock_and_ring(bells);
}

/* Spinning threads fill `seats`, and sleeping ones too if it is worth waking them. */
static void share(lw_job *job, unsigned seats, bool wakes, lw_bells *bells) {
    job->is_shared = true;
    lw_pool_announce();
    unsigned members = job->members, idlers = lw_crew_idlers(&lw_pool.crew), cores = lw_pool_free_cores();
    unsigned vacancies = seats - LW_MIN(members, seats);
    unsigned available = LW_MIN(idlers, cores);
    unsigned passes = lw_pool.crew.offer ? 0 : LW_MIN(vacancies, available);
    if (wakes && vacancies > passes)
        call_for_help(vacancies, bells);
    else
        lw_crew_invite(&lw_pool.crew, lw_pool.crew.offer ? vacancies : 0);
    if (passes) {
        job->members += passes;
        lw_crew_offer(&lw_pool.crew, job, passes);
    }
}

/* Sleeping workers are woken for one long job, or for a burst of shorter ones that they can stay awake for. */
static void open_job(lw_job *job, uint64_t now) {
    lw_bells bells = {0};
    lw_lock_acquire(&lock);
    job->start = now;
    lw_append_job(&lw_pool.running, job);
    if (job->slice_count > 1) {
        if (now >= lw_pool.last_end + BURST_GAP_NS)
            lw_pool.burst_ns = 0;
        lw_pool.burst_ns += job->task.nanoseconds;
        share(job, job->slice_count, lw_pool.burst_ns >= LW_WORTH_WAKING_NS, &bells);
    }
    unlock_and_ring(bells);
}

/* A job that was expected to be short shows in its first piece whether it is. */
static void reconsider(lw_job *job, uint64_t units_done, uint64_t taken) {
    if (!units_done)
        return;
    uint64_t pieces_left = job->task.unit_count / units_done - 1;
    if (taken * pieces_left < UINT64_C(2) * LW_WORTH_WAKING_NS)
        return;
    lw_bells bells = {0};
    lw_lock_acquire(&lock);
    share(job, job->seats, true, &bells);
    unlock_and_ring(bells);
}

static void complete(lw_job *job) {
    cl_event command = job->command;
    cl_int status = job->status;
    size_t next_step = job->step + 1;
    lw_task_end(&job->task, job->nanoseconds);
    free(job);
    bool has_more = command->work->kind == LW_REPLAY && next_step < command->work->replay.count;
    if (!status && has_more) {
        status = post(command, next_step);
        if (!status)
            return;
    }
    if (status)
        lw_fail_late(command->queue, status, "the system had no memory or no thread for a command");
    lw_command_finish(command, status);
}

/* For a member that has found no units left. True for the last. */
static bool leave(lw_job *job) {
    unsigned leaving = 1 + lw_crew_withdraw(&lw_pool.crew, job);
    return atomic_fetch_sub(&job->members, leaving) == leaving;
}

static bool visit(void *argument, unsigned home) {
    lw_job *job = argument;
    lw_workbench *workbench;
    if (lw_task_equip(&job->task, &workbench)) {
        while (lw_job_run_piece(job, workbench, &home))
            continue;
        lw_workbench_return(workbench);
    } else {
        job->is_full = true;
    }
    return leave(job);
}

/* Only the first member is timed: the others start with cold caches, which would make a shared job look long. It has
 * its workbench before any other is invited, and stays until no unit is left. */
static bool lead(lw_job *job, unsigned home) {
    if (!job->step)
        lw_command_start(job->command);
    lw_workbench *workbench;
    bool is_equipped = lw_task_equip(&job->task, &workbench);
    job->status = is_equipped ? lw_task_begin(&job->task, job->command->context) : CL_OUT_OF_RESOURCES;
    if (job->seats > 1)
        open_job(job, lw_nanoseconds());
    uint64_t start = lw_nanoseconds();
    uint64_t units = lw_job_run_piece(job, workbench, &home);
    uint64_t end = lw_nanoseconds();
    if (job->slice_count < job->seats)
        reconsider(job, units, end - start);
    while (job->seats > 1) {
        uint64_t more = lw_job_run_piece(job, workbench, &home);
        if (!more)
            break;
        units += more;
        end = lw_nanoseconds();
    }
    lw_workbench_return(workbench);
    unsigned __int128 own_time = end - start;
    job->nanoseconds = units ? own_time * job->task.unit_count / units : job->task.nanoseconds;
    return leave(job);
}

/* Called with the lock held, and returns with it. */
static void retire(lw_job *job, bool is_ours) {
    if (job->seats > 1) {
        lw_remove_job(&lw_pool.running, job);
        lw_pool.last_end = lw_nanoseconds();
    }
    if (lw_pool.crew.offer == job)
        lw_pool.crew.offer = NULL;
    lw_pool.returning += is_ours;
    lw_lock_release(&lock);
    complete(job);
    lw_lock_acquire(&lock);
    lw_pool.returning -= is_ours;
}

void lw_pool_work_on(lw_job *job, unsigned home, bool is_ours) {
    bool is_first = !job->start;
    lw_pool.busy++;
    lw_lock_release(&lock);
    bool is_last = is_first ? lead(job, home) : visit(job, home);
    lw_lock_acquire(&lock);
    lw_pool.busy--;
    if (is_last)
        retire(job, is_ours);
}

bool lw_pool_linger(unsigned number) {
    void *ended = NULL;
    bool goes_on = lw_crew_linger(&lw_pool.crew, number, &ended);
    if (ended)
        retire(ended, true);
    return goes_on;
}

static bool try_to_join(lw_job *job) {
    if (lw_crew_take_pass(&lw_pool.crew, job))
        return true;
    unsigned members = job->members;
    while (members && members < job->seats)
        if (atomic_compare_exchange_weak(&job->members, &members, members + 1))
            return true;
    return false;
}

/* A waiting thread keeps to what its own queue holds up to its command, so that other work cannot detain it, and to
 * what fits its stack. */
static bool concerns(const lw_job *job, cl_event awaited) {
    if (!awaited)
        return true;
    bool is_needed = job->command->queue == awaited->queue && job->command->sequence <= awaited->sequence;
    return is_needed && lw_can_borrow_stack(job->task.stack_size);
}

lw_job *lw_pool_find_job(cl_event awaited) {
    bool core_is_free = lw_pool_free_cores();
    lw_job *ready = awaited ? lw_earliest_ready_job(awaited->queue) : lw_pool.ready.first;
    if (ready && (awaited || core_is_free) && concerns(ready, awaited)) {
        lw_take_ready_job(&lw_pool.ready, ready);
        atomic_store_explicit(&ready->members, 1, memory_order_relaxed);
        return ready;
    }
    for (lw_job *job = lw_pool.running.first; job && core_is_free; job = job->next)
        if (job->is_shared && concerns(job, awaited) && lw_job_has_units(job) && try_to_join(job))
            return job;
    return NULL;
}

static _Noreturn void run_worker(unsigned number) {
    for (bool may_linger = true;;) {
        lw_job *job = lw_pool_find_job(NULL);
        if (job) {
            lw_pool_work_on(job, number, true);
            may_linger = true;
        } else if (may_linger && lw_pool_free_cores()) {
            may_linger = lw_pool_linger(number);
        } else {
            lw_crew_park_worker(&lw_pool.crew);
            may_linger = true;
        }
    }
}

/* malloc reserves address space for a thread at its first call. A worker's may come with any command that it happens to
 * end, long after the program has seen how much room it has. */
static void claim_arena(void) {
    void *volatile block = malloc(1);
    free(block);
}

static void *run_thread(void *number) {
    lw_name_thread("lanework");
    claim_arena();
    lw_lock_acquire(&lock);
    if (number)
        run_worker((uintptr_t)number);
    lw_run_sentry();
}

/* Gives this thread's core to the pool. */
static void sleep_until_finished(cl_event command) {
    lw_bells bells = {0};
    lw_pool.sleeping_waiters++;
    if (lw_pool.ready.first || lw_pool.running.first)
        lw_crew_alert_sentry(&lw_pool.crew, &bells);
    unlock_and_ring(bells);
    lw_event_sleep(command);
    lw_lock_acquire(&lock);
    lw_pool.sleeping_waiters--;
}

/* False once the deadline has passed. */
static bool spin_for_news(cl_event command, cl_int status, uint64_t deadline) {
    lw_bells bells = {0};
    int seen = lw_pool.news;
    if (lw_pool.ready.first)
        call_for_help(1, &bells);
    unlock_and_ring(bells);
    bool has_news = lw_spin_while(&lw_pool.news, seen, &command->status, status, deadline);
    lw_lock_acquire(&lock);
    return has_news && lw_nanoseconds() < deadline;
}

void lw_pool_wait(cl_event command) {
    uint64_t idle_since = 0;
    lw_lock_acquire(&lock);
    for (cl_int status; (status = command->status) > CL_COMPLETE;) {
        lw_job *job = lw_pool_find_job(command);
        if (job) {
            lw_pool_work_on(job, 0, false);
            idle_since = 0;
            continue;
        }
        if (!idle_since)
            idle_since = lw_nanoseconds();
        if (!lw_pool_free_cores() || !spin_for_news(command, status, idle_since + WAITER_SPIN_NS))
            sleep_until_finished(command);
    }
    lw_lock_release(&lock);
}
