/* Clocks. */
#include "base/os/clock.h"

#include <time.h>

static int64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * (int64_t)LW_SECOND + now.tv_nsec;
}

uint64_t lw_nanoseconds(void) {
    return read_clock(CLOCK_MONOTONIC);
}

uint64_t lw_nanoseconds_used(void) {
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

uint64_t lw_thread_nanoseconds(void) {
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

int64_t lw_calendar_time(void) {
    return read_clock(CLOCK_REALTIME);
}

void lw_sleep_for(uint64_t nanoseconds) {
    nanosleep(&(struct timespec){nanoseconds / LW_SECOND, nanoseconds % LW_SECOND}, NULL);
}
