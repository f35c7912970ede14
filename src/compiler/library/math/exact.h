/* Functions with exact results: rounding, comparing, and taking numbers apart. */
#pragma once

#include "real.h"

LW_BUILTIN real fabs(real x) {
    return magnitude(x);
}

LW_BUILTIN real copysign(real x, real y) {
    return with_sign_of(x, y);
}

LW_BUILTIN real ceil(real x) {
    return __builtin_elementwise_ceil(x);
}

LW_BUILTIN real floor(real x) {
    return __builtin_elementwise_floor(x);
}

LW_BUILTIN real trunc(real x) {
    return __builtin_elementwise_trunc(x);
}

LW_BUILTIN real rint(real x) {
    return nearest_integer(x);
}

/* Adding a full half would carry the largest number below one half up to one. */
LW_BUILTIN real round(real x) {
    return trunc(x + with_sign_of(0.5f - EPSILON / 4, x));
}

LW_BUILTIN real fract(real x, private real *whole) {
    real below = floor(x);
    real fraction = magnitude(x) == INFINITY ? 0 : at_most(x - below, 1 - EPSILON / 2);
    *whole = below;
    return x == 0 || x == -INFINITY ? with_sign_of(0, x) : fraction;
}

LW_BUILTIN real modf(real x, private real *whole) {
    *whole = trunc(x);
    return with_sign_of(magnitude(x) == INFINITY ? 0 : x - trunc(x), x);
}

LW_BUILTIN real fma(real a, real b, real c) {
    return __builtin_elementwise_fma(a, b, c);
}

LW_BUILTIN real mad(real a, real b, real c) {
    return multiply_add(a, b, c);
}

LW_BUILTIN real fmax(real x, real y) {
    return BY_PRECISION(__builtin_fmaxf(x, y), __builtin_fmax(x, y));
}

LW_BUILTIN real fmin(real x, real y) {
    return BY_PRECISION(__builtin_fminf(x, y), __builtin_fmin(x, y));
}

LW_BUILTIN real maxmag(real x, real y) {
    return choose(magnitude(x) > magnitude(y), x, magnitude(y) > magnitude(x) ? y : fmax(x, y));
}

LW_BUILTIN real minmag(real x, real y) {
    return choose(magnitude(x) < magnitude(y), x, magnitude(y) < magnitude(x) ? y : fmin(x, y));
}

LW_BUILTIN real fdim(real x, real y) {
    return x <= y ? 0 : x - y;
}

LW_BUILTIN real nan(word code) {
    return from_bits((bits_of(NAN) & ~(FRACTION_MASK >> 1)) | (code & FRACTION_MASK));
}

LW_BUILTIN real nextafter(real x, real y) {
    real neighbour = from_bits((x < y) == (x > 0) ? bits_of(x) + 1 : bits_of(x) - 1);
    neighbour = x == 0 ? with_sign_of(from_bits(1), y) : neighbour;
    return __builtin_isunordered(x, y) ? x + y : x == y ? y : neighbour;
}

INLINE bool is_finite_and_not_zero(real x) {
    return x != 0 && magnitude(x) < INFINITY;
}

INLINE real normalized(real x) {
    return magnitude(x) < SMALLEST_NORMAL ? x / EPSILON : x;
}

/* For finite numbers other than zero. */
INLINE int exponent_of(real x) {
    int field = (int)((bits_of(normalized(x)) & EXPONENT_MASK) >> FRACTION_BITS);
    return field - (magnitude(x) < SMALLEST_NORMAL ? BIAS + FRACTION_BITS : BIAS);
}

LW_BUILTIN int ilogb(real x) {
    int exponent = exponent_of(x);
    int special = x == 0 ? FP_ILOGB0 : INT_MAX; /* which is FP_ILOGBNAN too */
    return is_finite_and_not_zero(x) ? exponent : special;
}

LW_BUILTIN real logb(real x) {
    return is_finite_and_not_zero(x) ? (real)exponent_of(x) : x == 0 ? -INFINITY : x * x;
}

LW_BUILTIN real frexp(real x, private int *exponent) {
    bool ordinary = is_finite_and_not_zero(x);
    *exponent = ordinary * (exponent_of(x) + 1);
    return choose(ordinary, from_bits((bits_of(normalized(x)) & ~EXPONENT_MASK) | bits_of(0.5f)), x);
}

INLINE int normal_exponent(int n) {
    return __builtin_elementwise_min(__builtin_elementwise_max(n, 1 - BIAS), BIAS);
}

/* The largest step comes last. If an earlier one rounds, the result is zero anyway, so nothing is rounded twice. */
LW_BUILTIN real ldexp(real x, int n) {
    if (__lw_has_exponent_instructions())
        return __lw_scale(x, (real)n);
    int last = normal_exponent(n);
    int middle = normal_exponent(n - last);
    int first = normal_exponent(n - last - middle);
    return x * power_of_two(first) * power_of_two(middle) * power_of_two(last);
}
