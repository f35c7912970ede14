/* Child processes. They talk over socket pairs, since a write to a dead child's pipe would raise SIGPIPE. */
#include "base/os/child.h"

#include "base/os/clock.h"
#include "base/os/environment.h"
#include "base/os/linux/ending.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { STREAMS = 3, WATCH_MILLISECONDS = 200, OVERSEE_MILLISECONDS = 20 };

static void close_once(int *descriptor) {
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

/* The child's end stays clear of 0 to 2, which the host may have closed, so that no dup2 overwrites another. */
static int open_stream(int *ours, int *theirs) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    *ours = fcntl(ends[0], F_DUPFD_CLOEXEC, STREAMS);
    *theirs = fcntl(ends[1], F_DUPFD_CLOEXEC, STREAMS);
    close(ends[0]);
    close(ends[1]);
    return *ours < 0 || *theirs < 0 ? EMFILE : 0;
}

/* What is preloaded into the host (a sanitizer, another C++ library) is not meant for the child. */
static char **child_environment(void) {
    static const char preload[] = "LD_PRELOAD=";
    size_t count = 0, kept = 0;
    char *const *own = lw_environment();
    while (own && own[count])
        count++;
    char **variables = calloc(count + 1, sizeof *variables);
    for (size_t i = 0; variables && i < count; i++)
        if (strncmp(own[i], preload, sizeof preload - 1) != 0)
            variables[kept++] = own[i];
    return variables;
}

static void isolate(posix_spawnattr_t *attributes, bool shares_group) {
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(attributes);
    posix_spawnattr_setsigmask(attributes, &none);
    posix_spawnattr_setsigdefault(attributes, &all);
    posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                             (shares_group ? 0 : POSIX_SPAWN_SETPGROUP));
}

static int spawn(const lw_child *child, const int streams[STREAMS], pid_t *id) {
    const char *const *arguments = child->arguments;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    isolate(&attributes, child->shares_group);
    posix_spawn_file_actions_init(&actions);
    char **environment = child_environment();
    int error = environment ? 0 : ENOMEM;
    for (int i = 0; i < STREAMS && !error; i++)
        error = posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    if (!error)
        error = posix_spawn_file_actions_addclosefrom_np(&actions, STREAMS);
    if (!error)
        error = posix_spawn(id, arguments[0], &actions, &attributes, (char *const *)arguments, environment);
    if (!error && child->overseer.takes_idle_time)
        sched_setscheduler(*id, SCHED_IDLE, &(struct sched_param){0});
    free(environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

static bool is_passing(int error) {
    return error == EAGAIN || error == EINTR;
}

static void feed(int *stream, const lw_child *child, size_t *sent) {
    size_t left = child->input_size - *sent;
    ssize_t size = left ? send(*stream, child->input + *sent, left, MSG_NOSIGNAL | MSG_DONTWAIT) : 0;
    if (size > 0)
        *sent += size;
    if (*sent == child->input_size || (size < 0 && !is_passing(errno))) {
        shutdown(*stream, SHUT_WR); /* ends the input even if a fork of the host holds a copy */
        close_once(stream);
    }
}

static void drain(int *stream, lw_listener *listen, void *context) {
    char buffer[1 << 13];
    ssize_t size;
    do
        size = recv(*stream, buffer, sizeof buffer, MSG_DONTWAIT);
    while (size > 0 && listen(context, buffer, size));
    if (size >= 0 || !is_passing(errno))
        close_once(stream);
}

static bool has_ended(pid_t id) {
    siginfo_t information = {0};
    return waitid(P_PID, id, &information, WEXITED | WNOHANG | WNOWAIT) != 0 || information.si_pid == id;
}

/* A long gap between two looks means that this process was stopped, and the child may have been waiting for it. */
static double seconds_awake_since(double *latest_look) {
    double now = lw_seconds(), gap = now - *latest_look;
    *latest_look = now;
    return MIN(gap, 2 * WATCH_MILLISECONDS / 1000.0);
}

static uint64_t nanoseconds_used(pid_t id) {
    clockid_t clock;
    struct timespec used = {0};
    if (clock_getcpuclockid(id, &clock) == 0)
        clock_gettime(clock, &used);
    return (uint64_t)used.tv_sec * LW_SECOND + used.tv_nsec;
}

static bool must_stop(const lw_child *child, pid_t id, double seconds_watched, lw_ending *ending) {
    const lw_overseer *overseer = &child->overseer;
    uint64_t used = overseer->goes_on || overseer->takes_idle_time ? nanoseconds_used(id) : 0;
    double seconds = overseer->takes_idle_time ? (double)used / LW_SECOND : seconds_watched;
    ending->timed_out = child->seconds && seconds > child->seconds;
    return ending->timed_out || (overseer->goes_on && !overseer->goes_on(overseer->context, used));
}

/* A fork of the host may keep the child's ends open, so the child is watched as well as its streams. */
static void converse(const lw_child *child, pid_t id, int streams[STREAMS], lw_listener *listen, void *output,
                     void *errors, lw_ending *ending) {
    double watched = 0, latest_look = lw_seconds();
    size_t sent = 0;
    for (bool ended = false; !ended && (streams[1] >= 0 || streams[2] >= 0);) {
        struct pollfd waits[] = {{streams[0], POLLOUT, 0}, {streams[1], POLLIN, 0}, {streams[2], POLLIN, 0}};
        poll(waits, STREAMS, child->overseer.goes_on ? OVERSEE_MILLISECONDS : WATCH_MILLISECONDS);
        ended = has_ended(id);
        if (streams[0] >= 0)
            feed(&streams[0], child, &sent);
        if (streams[1] >= 0)
            drain(&streams[1], listen, output);
        if (streams[2] >= 0)
            drain(&streams[2], listen, errors);
        watched += seconds_awake_since(&latest_look);
        if (!ended && must_stop(child, id, watched, ending)) {
            kill(child->shares_group ? id : -id, SIGKILL);
            return;
        }
    }
}

int lw_run_child(const lw_child *child, lw_listener *listen, void *output, void *errors, lw_ending *ending) {
    int ours[STREAMS] = {-1, -1, -1}, theirs[STREAMS] = {-1, -1, -1}, error = 0;
    pid_t id = 0;
    for (int i = 0; i < STREAMS && !error; i++)
        error = open_stream(&ours[i], &theirs[i]);
    if (!error)
        error = spawn(child, theirs, &id);
    for (int i = 0; i < STREAMS; i++)
        close_once(&theirs[i]);
    *ending = (lw_ending){0};
    if (!error)
        converse(child, id, ours, listen, output, errors, ending);
    for (int i = 0; i < STREAMS; i++)
        close_once(&ours[i]);
    if (!error)
        lw_collect_child(id, 0, ending);
    return error;
}
