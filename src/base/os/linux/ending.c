/* Wait statuses and signals. */
#include "base/os/linux/ending.h"

#include "base/os/confine.h"
#include "base/os/file.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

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

const int lw_crash_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, 0};

static struct {
    const char *output, *errors;
} last_words[NSIG];

/* Several threads of a launch may crash at once. */
static void say_last_words(int number) {
    static atomic_flag is_said = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&is_said))
        pause();
    lw_write_all(LW_OUTPUT_DESCRIPTOR, last_words[number].output, strlen(last_words[number].output));
    lw_write_all(LW_ERROR_DESCRIPTOR, last_words[number].errors, strlen(last_words[number].errors));
    signal(number, SIG_DFL);
    raise(number);
}

void lw_leave_last_words(int number, const char *output, const char *errors) {
    last_words[number].output = output;
    last_words[number].errors = errors;
    sigaction(number, &(struct sigaction){.sa_handler = say_last_words, .sa_flags = SA_ONSTACK}, NULL);
}
