/* Wait statuses and signals. */
#include "base/os/linux/ending.h"

#include "base/os/confine.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

bool lw_collect_child(pid_t child, int options, lw_ending *ending) {
    int status = 0;
    pid_t result;
    do
        result = waitpid(child, &status, options);
    while (result < 0 && errno == EINTR);
    if (result == 0)
        return false;
    ending->signal = result == child && WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    ending->exit_code = result == child && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    ending->was_killed = !ending->timed_out && (ending->signal == SIGKILL || ending->signal == SIGTERM);
    return true;
}

/* strsignal would speak the host's language, but only it has names for the real-time signals. */
const char *lw_describe_signal(int number) {
    const char *description = sigdescr_np(number);
    return description ? description : strsignal(number);
}

void lw_end_by_signal(int number) {
    lw_forbid_core_dumps();
    signal(number, SIG_DFL);
    raise(number);
}
