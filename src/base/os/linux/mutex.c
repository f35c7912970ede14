/* POSIX's mutexes, which sanitizers and debuggers understand. On Linux, their static initializers are all zeros. */
#include "base/os/mutex.h"

#include <pthread.h>

_Static_assert(sizeof(pthread_mutex_t) <= sizeof(lw_mutex), "lw_mutex lacks room");
_Static_assert(sizeof(pthread_once_t) <= sizeof(lw_once), "lw_once lacks room");

void lw_mutex_init(lw_mutex *mutex, lw_mutex_kind kind) {
    static const int types[] = {
        [LW_MUTEX_PLAIN] = PTHREAD_MUTEX_DEFAULT,
        [LW_MUTEX_SPINNING] = PTHREAD_MUTEX_ADAPTIVE_NP,
        [LW_MUTEX_RECURSIVE] = PTHREAD_MUTEX_RECURSIVE,
    };
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, types[kind]);
    pthread_mutex_init((pthread_mutex_t *)mutex, kind == LW_MUTEX_PLAIN ? NULL : &attributes);
    pthread_mutexattr_destroy(&attributes);
}

void lw_mutex_destroy(lw_mutex *mutex) {
    pthread_mutex_destroy((pthread_mutex_t *)mutex);
}

void lw_mutex_lock(lw_mutex *mutex) {
    pthread_mutex_lock((pthread_mutex_t *)mutex);
}

bool lw_mutex_try_lock(lw_mutex *mutex) {
    return pthread_mutex_trylock((pthread_mutex_t *)mutex) == 0;
}

void lw_mutex_unlock(lw_mutex *mutex) {
    pthread_mutex_unlock((pthread_mutex_t *)mutex);
}

void lw_run_once(lw_once *once, void (*action)(void)) {
    pthread_once((pthread_once_t *)once, action);
}
