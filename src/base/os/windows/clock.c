/* The performance counter. */
#include "base/os/clock.h"

#include <windows.h>

uint64_t lw_nanoseconds(void) {
    LARGE_INTEGER counter, frequency;
    QueryPerformanceCounter(&counter);
    QueryPerformanceFrequency(&frequency);
    uint64_t seconds = counter.QuadPart / frequency.QuadPart;
    uint64_t rest = counter.QuadPart % frequency.QuadPart;
    return seconds * LW_SECOND + rest * LW_SECOND / frequency.QuadPart;
}
