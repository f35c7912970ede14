/* Children of fork. */
#include "base/os/isolation.h"

#include "base/os/confine.h"
#include "base/os/linux/ending.h"
#include "base/os/path.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

void *lw_share_memory(size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void lw_unshare_memory(void *memory, size_t size) {
    if (memory)
        munmap(memory, size);
}

static sigset_t awaited_signals(void) {
    static const int interruptions[] = {SIGINT, SIGTERM, SIGHUP, 0};
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    for (const int *number = interruptions; *number; number++) {
        struct sigaction action;
        if (sigaction(*number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&signals, *number);
    }
    return signals;
}

static void wait_for(const lw_isolated_work *work, pid_t child, const sigset_t *signals, lw_ending *ending) {
    const struct timespec limit = {.tv_sec = work->seconds};
    int received;
    do {
        received = sigtimedwait(signals, NULL, work->seconds ? &limit : NULL);
        if (received == SIGCHLD && lw_collect_child(child, WNOHANG, ending))
            return;
    } while (received == SIGCHLD || (received < 0 && errno == EINTR));
    kill(child, SIGKILL); /* and no wait, for a process that is stuck in a GPU's kernel driver may never die */
    *ending = (lw_ending){.signal = SIGKILL, .exit_code = -1, .timed_out = true};
    if (received < 0)
        return;
    if (work->folder)
        lw_remove_tree(work->folder);
    raise(received); /* it arrives when the caller unblocks it */
}

bool lw_run_isolated(const lw_isolated_work *work, lw_ending *ending) {
    sigset_t signals = awaited_signals(), earlier;
    *ending = (lw_ending){0};
    fflush(NULL);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &earlier);
    pid_t child = fork();
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &earlier, NULL);
        lw_end_with_parent();
        work->run(work->argument);
        _exit(LW_WORK_RETURNED);
    }
    if (child > 0)
        wait_for(work, child, &signals, ending);
    sigprocmask(SIG_SETMASK, &earlier, NULL);
    return child > 0;
}

uint32_t lw_start_folder_guard(const char *folder) {
    sigset_t all, earlier;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &earlier);
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGHUP);
        while (getppid() == parent)
            sigwaitinfo(&all, NULL);
        lw_remove_tree(folder);
        _exit(0);
    }
    sigprocmask(SIG_SETMASK, &earlier, NULL);
    return child > 0 ? child : 0;
}

void lw_stop_folder_guard(uint32_t guard) {
    if (guard && kill((pid_t)guard, SIGKILL) == 0)
        waitpid((pid_t)guard, NULL, 0);
}
