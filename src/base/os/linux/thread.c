/* POSIX threads. */
#include "base/os/thread.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>

enum { STACK_SIZE = 8 << 20 };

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

bool lw_start_joinable_thread(void *(*run)(void *), void *argument, lw_thread *thread) {
    return start(run, argument, PTHREAD_CREATE_JOINABLE, thread);
}

void *lw_join_thread(lw_thread thread) {
    void *result = NULL;
    pthread_join(thread, &result);
    return result;
}

void *lw_run_on_thread(void *(*run)(void *), void *argument) {
    lw_thread thread;
    return lw_start_joinable_thread(run, argument, &thread) ? lw_join_thread(thread) : NULL;
}

void lw_name_thread(const char *name) {
    pthread_setname_np(pthread_self(), name);
}

uint32_t lw_thread_id(void) {
    return gettid();
}

void lw_yield_thread(void) {
    sched_yield();
}

void lw_end_thread(void) {
    pthread_exit(NULL);
}

bool lw_find_thread_stack(void **start, size_t *size) {
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes))
        return false;
    pthread_attr_getstack(&attributes, start, size);
    pthread_attr_destroy(&attributes);
    return true;
}

bool lw_make_thread_key(lw_thread_key *key, void (*release)(void *value)) {
    return pthread_key_create(key, release) == 0;
}

void *lw_thread_value(lw_thread_key key) {
    return pthread_getspecific(key);
}

bool lw_set_thread_value(lw_thread_key key, const void *value) {
    return pthread_setspecific(key, value) == 0;
}
