/* The futex and threads. */
#include "driver/runtime/system.h"

#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { SECOND = 1000 * 1000 * 1000, STACK_SIZE = 8 << 20 };

void lw_sleep_on(atomic_int *word, int expected, uint64_t nanoseconds) {
    struct timespec limit = {nanoseconds / SECOND, nanoseconds % SECOND};
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, nanoseconds ? &limit : NULL, NULL, 0);
}

void lw_wake(atomic_int *word, int thread_count) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, thread_count, NULL, NULL, 0);
}

static bool start(void *(*run)(void *), void *argument, int detach_state, pthread_t *thread) {
    pthread_attr_t attributes;
    sigset_t blocked, previous;
    if (pthread_attr_init(&attributes))
        return false;
    pthread_attr_setdetachstate(&attributes, detach_state);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    /* A fault's signal stays open, or the application's crash handler would never see one. */
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGILL);
    sigdelset(&blocked, SIGFPE);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    bool started = !pthread_create(thread, &attributes, run, argument);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

bool lw_start_thread(void *(*run)(void *), void *argument) {
    pthread_t thread;
    return start(run, argument, PTHREAD_CREATE_DETACHED, &thread);
}

void *lw_run_on_thread(void *(*run)(void *), void *argument) {
    pthread_t thread;
    void *result = NULL;
    if (start(run, argument, PTHREAD_CREATE_JOINABLE, &thread))
        pthread_join(thread, &result);
    return result;
}
