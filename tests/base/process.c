/* A child process's time limit. */
#include "base/process.h"
#include "support/check.h"

#include <signal.h>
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
