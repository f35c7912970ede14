/* The sentry alone, in a scripted pool of two cores. No thread is started, so the order of events is certain. */
#include "driver/cpu/pool_state.h"
#include "support/check.h"

#include <setjmp.h>

lw_pool_state lw_pool;
unsigned lw_pool_core_count = 2;

static lw_job long_job = {.seats = 2, .members = 1, .is_shared = true}, late_job = {.task.nanoseconds = UINT64_MAX};
static bool was_alerted, late_job_ran;
static jmp_buf asleep_for_good;

bool lw_job_has_units(const lw_job *job) {
    return job->members < job->seats || lw_pool.crew.passes;
}

/* The one worker is in the long job throughout. */
unsigned lw_crew_call(lw_crew *crew, unsigned count, lw_bells *bells) {
    (void)crew, (void)bells;
    return count;
}

void lw_crew_ring(lw_crew *crew, lw_bells bells) {
    (void)crew, (void)bells;
}

bool lw_pool_linger(unsigned number) {
    (void)number;
    return false;
}

lw_job *lw_pool_find_job(cl_event awaited) {
    (void)awaited;
    return !lw_pool_free_cores() ? NULL : lw_job_has_units(&long_job) ? &long_job : lw_pool.ready.first;
}

/* While the sentry helps with the long job, another is posted, and a waiting thread takes the free core. */
void lw_pool_work_on(lw_job *job, unsigned home, bool is_ours) {
    (void)home, (void)is_ours;
    late_job_ran = job == &late_job;
    lw_pool.ready.first = late_job_ran ? NULL : &late_job;
    lw_pool.busy += !late_job_ran;
    long_job.members = long_job.seats;
    lw_pool.crew.passes = 0;
    lw_pool_announce();
}

/* One alert comes, without news, as from a thread that goes to sleep. The waiting thread leaves without any. */
void lw_crew_park_sentry(lw_crew *crew, uint64_t nanoseconds) {
    (void)crew;
    if (!nanoseconds && was_alerted)
        longjmp(asleep_for_good, 1);
    was_alerted |= !nanoseconds;
    lw_pool.busy = was_alerted ? 1 : 2;
}

TEST(a_job_that_came_while_the_sentry_worked_is_not_left_behind) {
    lw_pool.running.first = &long_job;
    lw_pool.busy = 2;
    if (!setjmp(asleep_for_good))
        lw_run_sentry();
    CHECK(late_job_ran);
}

TEST(a_seat_whose_pass_nobody_took_is_filled) {
    lw_pool = (lw_pool_state){.crew = {.offer = &long_job, .passes = 1}, .running.first = &long_job, .busy = 1};
    long_job.members = long_job.seats;
    if (!setjmp(asleep_for_good))
        lw_run_sentry();
    CHECK_EQUAL(lw_pool.crew.passes, 0);
}
