/* The monotonic clock: the time of profiling, of the host and of the CPU device. */
#pragma once

#include <stdint.h>
#include <time.h>

static inline uint64_t lw_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static inline double lw_seconds(void) {
    return (double)lw_nanoseconds() * 1e-9;
}
