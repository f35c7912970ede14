/* Child processes. They talk over socket pairs, since a write to a dead child's pipe would raise SIGPIPE. */
#include "base/process.h"

#include "base/os/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAMS = 3, WATCH_MILLISECONDS = 200 };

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
static char **child_environment(const char *added) {
    size_t count = 0, kept = 0;
    while (environ && environ[count])
        count++;
    char **variables = calloc(count + 2, sizeof *variables);
    if (variables && added)
        variables[kept++] = (char *)added;
    for (size_t i = 0; variables && i < count; i++)
        if (!lw_starts_with(environ[i], "LD_PRELOAD="))
            variables[kept++] = environ[i];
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

static int spawn(const lw_process *process, const int streams[STREAMS], pid_t *child) {
    const char *const *arguments = process->arguments;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    isolate(&attributes, process->shares_group);
    posix_spawn_file_actions_init(&actions);
    char **environment = child_environment(process->variable);
    int error = environment ? 0 : ENOMEM;
    for (int i = 0; i < STREAMS && !error; i++)
        error = posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    if (!error)
        error = posix_spawn_file_actions_addclosefrom_np(&actions, STREAMS);
    if (!error)
        error = posix_spawn(child, arguments[0], &actions, &attributes, (char *const *)arguments, environment);
    free(environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

static bool is_passing(int error) {
    return error == EAGAIN || error == EINTR;
}

static void feed(int *stream, const lw_process *process, size_t *sent) {
    size_t left = process->input_size - *sent;
    ssize_t size = left ? send(*stream, process->input + *sent, left, MSG_NOSIGNAL | MSG_DONTWAIT) : 0;
    if (size > 0)
        *sent += size;
    if (*sent == process->input_size || (size < 0 && !is_passing(errno))) {
        shutdown(*stream, SHUT_WR); /* ends the input even if a fork of the host holds a copy */
        close_once(stream);
    }
}

static void drain(int *stream, lw_text *text) {
    char buffer[1 << 13];
    ssize_t size;
    while ((size = recv(*stream, buffer, sizeof buffer, MSG_DONTWAIT)) > 0 && !text->failed)
        lw_text_append(text, buffer, size);
    if (size >= 0 || !is_passing(errno))
        close_once(stream);
}

static bool has_ended(pid_t child) {
    siginfo_t information = {0};
    return waitid(P_PID, child, &information, WEXITED | WNOHANG | WNOWAIT) != 0 || information.si_pid == child;
}

/* A long gap between two looks means that this process was stopped, and the child may have been waiting for it. */
static double seconds_awake_since(double *latest_look) {
    double now = lw_seconds(), gap = now - *latest_look;
    *latest_look = now;
    return LW_MIN(gap, 2 * WATCH_MILLISECONDS / 1000.0);
}

/* A fork of the host may keep the child's ends open, so the child is watched as well as its streams. */
static void converse(lw_process *process, pid_t child, int streams[STREAMS]) {
    double watched = 0, latest_look = lw_seconds();
    size_t sent = 0;
    for (bool ended = false; !ended && (streams[1] >= 0 || streams[2] >= 0);) {
        struct pollfd waits[] = {{streams[0], POLLOUT, 0}, {streams[1], POLLIN, 0}, {streams[2], POLLIN, 0}};
        poll(waits, STREAMS, WATCH_MILLISECONDS);
        ended = has_ended(child);
        if (streams[0] >= 0)
            feed(&streams[0], process, &sent);
        if (streams[1] >= 0)
            drain(&streams[1], &process->output);
        if (streams[2] >= 0)
            drain(&streams[2], &process->errors);
        watched += seconds_awake_since(&latest_look);
        if (!ended && process->seconds && watched > process->seconds) {
            kill(process->shares_group ? child : -child, SIGKILL);
            process->timed_out = true;
            return;
        }
    }
}

static void collect(lw_process *process, pid_t child) {
    int status;
    pid_t result;
    do
        result = waitpid(child, &status, 0);
    while (result < 0 && errno == EINTR);
    process->signal = result == child && WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    process->exit_code = result == child && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

int lw_run_process(lw_process *process) {
    int ours[STREAMS] = {-1, -1, -1}, theirs[STREAMS] = {-1, -1, -1}, error = 0;
    pid_t child = 0;
    for (int i = 0; i < STREAMS && !error; i++)
        error = open_stream(&ours[i], &theirs[i]);
    if (!error)
        error = spawn(process, theirs, &child);
    for (int i = 0; i < STREAMS; i++)
        close_once(&theirs[i]);
    if (!error)
        converse(process, child, ours);
    for (int i = 0; i < STREAMS; i++)
        close_once(&ours[i]);
    if (!error)
        collect(process, child);
    return error;
}
