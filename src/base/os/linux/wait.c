/* The futex. */
#include "base/os/wait.h"

#include "base/os/clock.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

void lw_sleep_on(atomic_int *word, int expected, uint64_t nanoseconds) {
    struct timespec limit = {nanoseconds / LW_SECOND, nanoseconds % LW_SECOND};
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, nanoseconds ? &limit : NULL, NULL, 0);
}

void lw_wake(atomic_int *word, int thread_count) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, thread_count, NULL, NULL, 0);
}
