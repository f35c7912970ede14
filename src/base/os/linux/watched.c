/* A child of fork, in a process group of its own. */
#include "base/os/linux/watched.h"

#include "base/os/clock.h"
#include "base/os/confine.h"
#include "base/os/linux/ending.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WATCH_MILLISECONDS = 20, DYING_SECONDS = 2 };

static void settle_in(const int ends[2]) {
    setpgid(0, 0);
    lw_end_with_parent();
    lw_forbid_core_dumps();
    close(ends[0]);
    dup2(ends[1], STDOUT_FILENO);
    dup2(ends[1], STDERR_FILENO);
    close(STDIN_FILENO); /* what the user types is for the parent */
    open("/dev/null", O_RDONLY);
}

bool lw_fork_watched_child(void (*run)(const void *argument), const void *argument, lw_watched_child *child) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    signal(SIGCHLD, SIG_DFL); /* ignored, it would hide how the child ended */
    fflush(NULL);
    pid_t id = fork();
    if (id == 0) {
        settle_in(ends);
        run(argument);
        _exit(0);
    }
    int cause = errno;
    close(ends[1]);
    if (id < 0)
        close(ends[0]);
    errno = cause;
    *child = (lw_watched_child){.process = id, .pipe = ends[0]};
    return id > 0;
}

static bool has_ended(lw_watched_child *child) {
    child->has_ended = child->has_ended || lw_collect_child((pid_t)child->process, WNOHANG, &child->ending);
    return child->has_ended;
}

/* A process that the child started can keep the pipe open after the child has died, so both are watched. */
ptrdiff_t lw_hear_child(lw_watched_child *child, void *bytes, size_t size) {
    struct pollfd watch = {.fd = child->is_silent ? -1 : (int)child->pipe, .events = POLLIN};
    bool is_last_look = has_ended(child);
    if (poll(&watch, 1, is_last_look ? 0 : WATCH_MILLISECONDS) <= 0)
        return is_last_look ? -1 : 0;
    ssize_t count = read(watch.fd, bytes, size);
    child->is_silent = count <= 0;
    return child->is_silent ? 0 : count;
}

/* The wait is bounded: a process that is stuck inside a GPU's kernel module does not die. */
void lw_put_down_child(lw_watched_child *child) {
    kill(-(pid_t)child->process, SIGKILL);
    for (double deadline = lw_seconds() + DYING_SECONDS; !has_ended(child) && lw_seconds() < deadline;)
        lw_sleep_for(LW_SECOND / 1000);
    close((int)child->pipe);
}
