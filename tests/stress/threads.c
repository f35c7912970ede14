/* Eight threads take tours for LW_STRESS_SECONDS, with a context, a queue and a program that are shared or their own.
 */
#include "base/os/clock.h"
#include "base/status.h"
#include "stress/tour.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

enum { THREADS = 8, PATIENCE_SECONDS = 300 };

static lw_test_cl cl;
static cl_program program;
static double deadline;
static atomic_int tours;

static void *take_tours(void *unused) {
    for (int round = 0; round < 4 || lw_seconds() < deadline; round++) {
        lw_tour_plan plan = {.seed = tours++ % 100003};
        plan.context = round % 4 > 0 ? cl.context : NULL;
        plan.program = round % 4 > 1 ? program : NULL;
        plan.queue = round % 4 > 2 ? cl.queue : NULL;
        const char *call;
        cl_int status = lw_take_tour(plan, &call);
        if (!CHECK_THAT(status == CL_SUCCESS, "%s gave %s", call, lw_status_name(status)))
            break;
    }
    return unused;
}

TEST(threads_make_use_and_release_every_kind_of_object) {
    const char *call;
    REQUIRE_CL(lw_take_tour((lw_tour_plan){0}, &call)); /* fills the cache, so that the threads get to meet */
    cl = lw_test_open();
    program = lw_test_program(&cl, lw_tour_source, "-cl-std=CL3.0");
    long seconds = lw_stress_amount("LW_STRESS_SECONDS", 1);
    deadline = lw_seconds() + (double)seconds;
    alarm(seconds + PATIENCE_SECONDS);
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, take_tours, NULL) == 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    fprintf(stderr, "%d tours\n", tours);
    CHECK_CL(clReleaseProgram(program));
    lw_test_close(&cl);
}
