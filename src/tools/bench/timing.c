/* Timing by the wall clock. */
#include "base/os/clock.h"
#include "tools/bench/internal.h"

#include <math.h>

/* The first run pays for page faults, and on some drivers for compiling, so there are always two. */
double lw_best_seconds(void (*work)(const void *), const void *argument) {
    double best = INFINITY, spent = 0;
    for (int run = 0; run < 2 || (run < 10 && spent < 0.1); run++) {
        double start = lw_seconds();
        work(argument);
        double seconds = lw_seconds() - start;
        best = fmin(best, seconds);
        spent += run ? seconds : 0;
    }
    return best;
}
