/* Child processes for what may crash or hang: drivers, and the user's function. */
#include "base/scratch.h"
#include "tools/bench/internal.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RETURNED = 99 }; /* not 0, with which a driver may end the process half way */

void *lw_share_memory(size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void lw_unshare_memory(void *memory, size_t size) {
    if (memory)
        munmap(memory, size);
}

static sigset_t awaited_signals(void) {
    static const int interruptions[] = {SIGINT, SIGTERM, SIGHUP};
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    for (size_t i = 0; i < LW_COUNT(interruptions); i++) {
        struct sigaction action;
        if (sigaction(interruptions[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&signals, interruptions[i]);
    }
    return signals;
}

static bool describe_ending(int status, lw_text *ending) {
    if (WIFSIGNALED(status))
        lw_text_format(ending, "crashed (%s)", strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status) != RETURNED)
        lw_text_format(ending, "ended the process with status %d", WEXITSTATUS(status));
    return WIFEXITED(status) && WEXITSTATUS(status) == RETURNED;
}

static bool wait_for(const lw_bench *bench, pid_t child, const sigset_t *signals, lw_text *ending) {
    int status, received;
    do {
        received = sigtimedwait(signals, NULL, &(struct timespec){.tv_sec = bench->options.seconds});
        if (received == SIGCHLD && waitpid(child, &status, WNOHANG) == child)
            return describe_ending(status, ending);
    } while (received == SIGCHLD || (received < 0 && errno == EINTR));
    kill(child, SIGKILL); /* and no wait, for a process that is stuck in a GPU's kernel driver may never die */
    if (received > 0) {
        lw_remove_tree(bench->folder.data);
        raise(received); /* it arrives when the caller unblocks it */
    }
    lw_text_format(ending, "did not finish in %lld s (see --timeout and --size)", bench->options.seconds);
    return false;
}

bool lw_bench_in_child(const lw_bench *bench, void (*work)(const lw_bench *, void *), void *argument, lw_text *ending) {
    sigset_t signals = awaited_signals(), earlier;
    fflush(NULL);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &earlier);
    pid_t child = fork();
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &earlier, NULL);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(STDERR_FILENO, STDOUT_FILENO); /* a driver's chatter stays out of the report */
        work(bench, argument);
        _exit(RETURNED);
    }
    if (child < 0)
        lw_text_format(ending, "could not be given a process (%s)", strerror(errno));
    bool returned = child > 0 && wait_for(bench, child, &signals, ending);
    sigprocmask(SIG_SETMASK, &earlier, NULL);
    return returned;
}
