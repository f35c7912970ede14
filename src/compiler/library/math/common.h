/* The specification's "common functions". */
#pragma once

#include "exact.h"

/* The specification leaves NaN open for these two, and programs count on getting the number, as on GPUs. */
LW_BUILTIN real max(real x, real y) {
    return fmax(x, y);
}

LW_BUILTIN real min(real x, real y) {
    return fmin(x, y);
}

LW_BUILTIN real clamp(real x, real lowest, real highest) {
    return fmin(fmax(x, lowest), highest);
}

LW_BUILTIN real degrees(real angle) {
    return angle * REAL(180 / M_PI);
}

LW_BUILTIN real radians(real angle) {
    return angle * REAL(M_PI / 180);
}

LW_BUILTIN real mix(real x, real y, real share) {
    return multiply_add(y - x, share, x);
}

LW_BUILTIN real step(real edge, real x) {
    return x < edge ? REAL(0) : 1;
}

LW_BUILTIN real smoothstep(real start, real end, real x) {
    real share = clamp((x - start) / (end - start), REAL(0), REAL(1));
    return share * share * multiply_add(share, -2, 3);
}

LW_BUILTIN real sign(real x) {
    return choose(x != x, 0, x == 0 ? x : with_sign_of(1, x));
}
