/* The sentry sees to it that jobs run though no thread waits for them. It looks at the pool every millisecond, calls
 * workers, and takes the free core. After a few quiet looks it sleeps for good, like the workers. */
#include "base/os/clock.h"
#include "driver/cpu/pool_state.h"

enum { TICK_NS = 1000 * 1000, QUIET_TICKS = 10, FLOOD_PER_TICK = 100, PATIENT_TICKS = 4, TINY_NS = 1000 };

/* How many more threads could work now. A job that has run for a while and has units left is long after all. */
static unsigned count_vacancies(void) {
    unsigned count = lw_pool.ready.first && !lw_pool.returning;
    uint64_t now = lw_nanoseconds();
    for (lw_job *job = lw_pool.running.first; job; job = job->next) {
        bool is_long = job->is_shared || now >= job->start + LW_WORTH_WAKING_NS;
        if (!is_long || !lw_job_has_units(job))
            continue;
        job->is_shared = true;
        count += job->seats - job->members + lw_crew_passes_left(&lw_pool.crew, job);
    }
    return count;
}

/* The sentry works only when no worker is left, since nobody watches meanwhile. */
static bool sentry_is_needed(void) {
    unsigned cores = lw_pool_free_cores();
    unsigned wanted = cores ? count_vacancies() : 0;
    unsigned vacancies = LW_MIN(wanted, cores);
    if (!vacancies)
        return false;
    lw_bells bells = {0};
    lw_pool_announce();
    bool is_short_of_workers = lw_crew_call(&lw_pool.crew, vacancies, &bells);
    lw_crew_ring(&lw_pool.crew, bells);
    return is_short_of_workers;
}

/* While a thread enqueues tiny commands as fast as it can, a worker would only fight it for their locks. */
static bool is_flooded(uint64_t *enqueued) {
    const lw_job *job = lw_pool.ready.first;
    bool is_alone = job && !job->next && !job->left;
    if (!is_alone || job->task.nanoseconds >= TINY_NS || lw_pool.running.first || lw_pool.sleeping_waiters)
        return false;
    uint64_t earlier = LW_MAX(*enqueued, job->command->sequence);
    *enqueued = atomic_load_explicit(&job->command->context->enqueued, memory_order_relaxed);
    return *enqueued >= earlier + FLOOD_PER_TICK;
}

_Noreturn void lw_run_sentry(void) {
    uint64_t enqueued = 0;
    for (unsigned quiet_ticks = 0, flooded_ticks = 0;;) {
        flooded_ticks = is_flooded(&enqueued) ? flooded_ticks + 1 : 0;
        bool holds_back = flooded_ticks > 0 && flooded_ticks <= PATIENT_TICKS;
        if (!holds_back && sentry_is_needed()) {
            lw_pool.crew.sentry = LW_SENTRY_WORKING;
            do {
                for (lw_job *job; (job = lw_pool_find_job(NULL));)
                    lw_pool_work_on(job, 0, true);
            } while (lw_pool.sleeping_waiters && lw_pool_free_cores() && lw_pool_linger(0));
            quiet_ticks = 0; /* no alert reached it meanwhile, and a job may be left that found no free core */
        }
        int seen = lw_pool.news;
        lw_crew_park_sentry(&lw_pool.crew, quiet_ticks < QUIET_TICKS ? TICK_NS : 0);
        bool was_quiet = lw_pool.news == seen && !lw_pool.ready.first;
        quiet_ticks = was_quiet ? quiet_ticks + 1 : 0;
    }
}
