/* Resource limits, and the handler that names a stack's overflow. */
#include "base/os/confine.h"

#include "base/os/file.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

static void set_limit(int resource, rlim_t value) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0) {
        limit.rlim_cur = MIN(value, limit.rlim_max);
        setrlimit(resource, &limit);
    }
}

void lw_end_with_parent(void) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void lw_end_if_unheard(void) {
    struct pollfd output = {.fd = STDOUT_FILENO};
    if (poll(&output, 1, 0) == 1 && output.revents & POLLHUP)
        raise(SIGKILL);
}

void lw_end_after(unsigned seconds) {
    alarm(seconds);
}

void lw_forbid_core_dumps(void) {
    set_limit(RLIMIT_CORE, 0);
}

void lw_limit_memory(uint64_t size) {
    set_limit(RLIMIT_DATA, size);
}

static struct {
    uintptr_t top;
    size_t size;
    const char *message;
} stack;

/* The handler is reset, so on its return the fault ends the process after all. */
static void name_stack_overflow(int number, siginfo_t *fault, void *context) {
    (void)number;
    (void)context;
    if (stack.top - (uintptr_t)fault->si_addr < 2 * stack.size)
        lw_write_all(STDERR_FILENO, stack.message, strlen(stack.message));
}

/* Linux leaves at least 128 MiB below a new process's stack, so it can still grow. */
void lw_limit_stack(size_t size, const char *message) {
    static char spare[1 << 16];
    set_limit(RLIMIT_STACK, size);
    stack.top = (uintptr_t)__builtin_frame_address(0);
    stack.size = size;
    stack.message = message;
    struct sigaction action = {.sa_sigaction = name_stack_overflow, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND};
    if (sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, NULL) == 0)
        sigaction(SIGSEGV, &action, NULL);
}
