/* Geometric functions. Lengths come straight from the sum of squares, unless that is too large or too small. */
#pragma once

#include "power.h"

LW_BUILTIN real dot(real a, real b) {
    return a * b;
}

LW_BUILTIN real dot(real2 a, real2 b) {
    return multiply_add(a.y, b.y, a.x * b.x);
}

LW_BUILTIN real dot(real3 a, real3 b) {
    return multiply_add(a.z, b.z, dot(a.xy, b.xy));
}

LW_BUILTIN real dot(real4 a, real4 b) {
    return multiply_add(a.w, b.w, dot(a.xyz, b.xyz));
}

/* Not fused, so that the product of a vector with itself is exactly zero. */
LW_BUILTIN real3 cross(real3 a, real3 b) {
    return a.yzx * b.zxy - a.zxy * b.yzx;
}

LW_BUILTIN real4 cross(real4 a, real4 b) {
    return (real4)(cross(a.xyz, b.xyz), 0);
}

LW_BUILTIN real length(real v) {
    return magnitude(v);
}

LW_BUILTIN real distance(real a, real b) {
    return magnitude(a - b);
}

LW_BUILTIN real normalize(real v) {
    return magnitude(v) > 0 ? with_sign_of(1, v) : v;
}

/* These bring the squares of a vector that was out of range into range. */
#define ENLARGE BY_PRECISION(0x1p100f, 0x1p600)
#define SHRINK BY_PRECISION(0x1p-66f, 0x1p-514)

INLINE bool is_out_of_range(real squares) {
    return squares < SMALLEST_NORMAL / EPSILON || squares == INFINITY;
}

#define DEFINE_LENGTHS(vector)                                                                  \
    LW_BUILTIN real length(vector v) {                                                          \
        real squares = dot(v, v);                                                               \
        real unit = 1;                                                                          \
        if (RARELY(is_out_of_range(squares))) {                                                 \
            unit = squares < 1 ? 1 / ENLARGE : 1 / SHRINK;                                      \
            v *= squares < 1 ? ENLARGE : SHRINK;                                                \
            squares = dot(v, v);                                                                \
        }                                                                                       \
        return square_root(squares) * unit;                                                     \
    }                                                                                           \
                                                                                                \
    LW_BUILTIN real distance(vector a, vector b) {                                              \
        return length(a - b);                                                                   \
    }                                                                                           \
                                                                                                \
    LW_BUILTIN vector normalize(vector v) {                                                     \
        real squares = dot(v, v);                                                               \
        if (RARELY(is_out_of_range(squares))) {                                                 \
            v *= squares < 1 ? ENLARGE : SHRINK;                                                \
            vector infinite = __builtin_elementwise_abs(v) == INFINITY ? (vector)1 : (vector)0; \
            v = dot(v, v) == INFINITY ? __builtin_elementwise_copysign(infinite, v) : v;        \
            squares = at_least(dot(v, v), SMALLEST_NORMAL);                                     \
        }                                                                                       \
        return v * rsqrt_of_normal(squares);                                                    \
    }

DEFINE_LENGTHS(real2)
DEFINE_LENGTHS(real3)
DEFINE_LENGTHS(real4)

LW_BUILTIN real hypot(real x, real y) {
    real result = length((real2)(x, y));
    if (RARELY(result != result))
        result = choose(magnitude(x) == INFINITY || magnitude(y) == INFINITY, INFINITY, result);
    return result;
}
