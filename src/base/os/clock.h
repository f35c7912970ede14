/* Clocks, and waiting for time to pass. */
#pragma once

#include <stdint.h>

enum { LW_SECOND = 1000 * 1000 * 1000 }; /* in nanoseconds */

/* The monotonic clock: the time of profiling, of the host and of the CPU device. */
uint64_t lw_nanoseconds(void);

static inline double lw_seconds(void) {
    return (double)lw_nanoseconds() * 1e-9;
}

/* Those that this process has spent on a CPU. */
uint64_t lw_nanoseconds_used(void);

/* Those that the calling thread has spent on one. It takes a call to the system. */
uint64_t lw_thread_nanoseconds(void);

/* Nanoseconds since 1970, as files are stamped. */
int64_t lw_calendar_time(void);

/* It may return early. */
void lw_sleep_for(uint64_t nanoseconds);
