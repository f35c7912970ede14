/* This process. */
#include "base/os/process.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

uint32_t lw_process_id(void) {
    return getpid();
}

const char *lw_process_name(void) {
    return program_invocation_short_name;
}

void lw_set_variable(const char *name, const char *value) {
    if (value)
        setenv(name, value, 1);
    else
        unsetenv(name);
}

void lw_watch_forks(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) {
    pthread_atfork(before, in_parent, in_child);
}

void lw_exit_at_once(int status) {
    _exit(status);
}
