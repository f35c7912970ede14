/* A child process's time limit, and its overseer. */
#include "base/process.h"
#include "support/check.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* Its output is more than a socket holds, so it cannot end while its parent is stopped. */
static int run_child_that_stops_us(void) {
    const char *script = "kill -STOP $PPID; head -c 5000000 /dev/zero; sleep 0.1";
    lw_process process = {.child = {.arguments = (const char *[]){"/bin/sh", "-c", script, NULL}, .seconds = 2}};
    return lw_run_process(&process) || process.ending.timed_out || process.output.size != 5000000;
}

TEST(the_time_that_a_host_is_stopped_does_not_count_against_its_child) {
    pid_t host = fork();
    if (!host)
        _exit(run_child_that_stops_us());
    int status;
    REQUIRE(waitpid(host, &status, WUNTRACED) == host && WIFSTOPPED(status));
    usleep(2100 * 1000);
    REQUIRE(!kill(host, SIGCONT) && waitpid(host, &status, 0) == host);
    CHECK_EQUAL(status, 0);
}

typedef struct {
    lw_process process;
    pid_t id;
    int policy;
} overseen;

static bool goes_on_until_it_has_spoken(void *context, uint64_t used) {
    overseen *child = context;
    if (!child->process.output.size)
        return true;
    child->id = (pid_t)strtol(lw_text_string(&child->process.output), NULL, 10);
    child->policy = sched_getscheduler(child->id);
    CHECK(used > 0);
    return false;
}

TEST(an_overseer_sets_the_priority_and_ends_the_child) {
    for (int takes_idle_time = 0; takes_idle_time < 2; takes_idle_time++) {
        overseen child = {.process.child.arguments = (const char *[]){"/bin/sh", "-c", "echo $$; read a <&1", NULL}};
        child.process.child.overseer = (lw_overseer){takes_idle_time, goes_on_until_it_has_spoken, &child};
        CHECK_EQUAL(lw_run_process(&child.process), 0);
        CHECK_EQUAL(child.policy, takes_idle_time ? SCHED_IDLE : sched_getscheduler(0));
        CHECK(child.process.ending.was_killed && kill(child.id, 0) && errno == ESRCH);
        lw_text_free(&child.process.output);
        lw_text_free(&child.process.errors);
    }
}
