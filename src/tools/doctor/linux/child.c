/* Runs a probe in a child of fork. It is not base/process, for this child must keep LD_PRELOAD as a program would,
 * and its time limit starts again at each step. */
#include "base/os/clock.h"
#include "tools/doctor/system.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* A driver's helper process can keep the pipe open after the child has died, so the child is watched as well. */
enum { WATCH_MILLISECONDS = 20 };

void *lw_library_open(const lw_probe_request *request, const char **failure) {
    lw_each_item (const char, path, request->preloads)
        if (!dlopen(lw_file_name(path), RTLD_LAZY | RTLD_NOLOAD)) /* never a second libc */
            dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
    void *library = dlopen(request->library, request->as_khronos ? RTLD_NOW : RTLD_LAZY);
    *failure = library ? NULL : dlerror();
    return library;
}

void *lw_library_symbol(void *library, const char *name) {
    return dlsym(library, name);
}

static _Noreturn void become_probe(const lw_probe_request *request, const int ends[2]) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    close(ends[0]);
    dup2(ends[1], STDOUT_FILENO);
    dup2(ends[1], STDERR_FILENO);
    close(STDIN_FILENO); /* the answers to --fix are not the driver's to read */
    open("/dev/null", O_RDONLY);
    lw_probe_library(request);
    _exit(0);
}

static const char *describe_status(int status) {
    if (WIFSIGNALED(status))
        return lw_phrase("was killed by signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
    return lw_phrase("ended the process with status %d", WEXITSTATUS(status));
}

static void listen_to(pid_t child, int pipe, unsigned seconds, lw_trial *trial) {
    struct pollfd watch = {.fd = pipe, .events = POLLIN};
    double deadline = lw_seconds() + seconds;
    while (!trial->finished && lw_seconds() < deadline) {
        int status;
        if (!trial->death && waitpid(child, &status, WNOHANG) == child)
            trial->death = describe_status(status);
        if (poll(&watch, 1, trial->death ? 0 : WATCH_MILLISECONDS) <= 0) {
            if (trial->death)
                return;
            continue;
        }
        char bytes[4096];
        ssize_t size = read(pipe, bytes, sizeof bytes);
        if (size <= 0)
            watch.fd = -1;
        else if (lw_trial_hear(trial, bytes, size))
            deadline = lw_seconds() + seconds;
    }
    trial->timed_out = !trial->finished && !trial->death;
}

/* The wait is bounded: a process that is stuck inside a GPU's kernel module does not die. */
static void put_down(pid_t child) {
    kill(-child, SIGKILL);
    for (double deadline = lw_seconds() + 2; waitpid(child, NULL, WNOHANG) == 0 && lw_seconds() < deadline;)
        poll(NULL, 0, 1);
}

const char *lw_run_probe(const lw_probe_request *request, unsigned seconds, lw_trial *trial) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return strerror(errno);
    signal(SIGCHLD, SIG_DFL); /* ignored, it would hide how the child ended */
    fflush(NULL);
    pid_t child = fork();
    if (child == 0)
        become_probe(request, ends);
    const char *failure = child < 0 ? strerror(errno) : NULL;
    close(ends[1]);
    if (child > 0) {
        listen_to(child, ends[0], seconds, trial);
        put_down(child);
    }
    close(ends[0]);
    return failure;
}
