/* The single-precision functions that trade accuracy or range for speed: half_*, native_* and fast_*, and the
 * relaxed_* forms that replace their namesakes under -cl-fast-relaxed-math. The native ones stay within about 2^-19,
 * since programs written for GPUs count on that; native_rsqrt alone may keep to 2^-14. */
#pragma once

#include "common.h"
#include "geometric.h"
#include "trigonometry.h"

/* A little over a quarter turn, which the rest of an angle below a million never passes. */
#define LARGEST_ROUGH_REST 1.75f

/* Reduced by half turns only, so that either function needs one polynomial. The error is absolute. */
INLINE rotation rough_rotation_by(float x) {
    float rounded = multiply_add(x, M_1_PI_F, ROUNDER);
    float rest = subtract_multiples(x, rounded - ROUNDER, LIST(3.140625f, (float)(M_PI - 3.140625)));
    /* A huge angle has no fraction left to round, and its rest would carry the polynomials far beyond one. */
    rest = at_most(at_least(rest, -LARGEST_ROUGH_REST), LARGEST_ROUGH_REST);
    float square = rest * rest;
    return (rotation){rest * polynomial(square, LIST(NATIVE_SIN_TERMS)), polynomial(square, LIST(NATIVE_COS_TERMS)),
                      2 * bits_of(rounded)};
}

LW_BUILTIN float native_sin(float x) {
    return sine_of(rough_rotation_by(x));
}

LW_BUILTIN float native_cos(float x) {
    rotation angle = rough_rotation_by(x);
    return flip_sign(angle.cosine, angle.quarters << 30);
}

LW_BUILTIN float native_tan(float x) {
    rotation angle = rough_rotation_by(x);
    return angle.sine / angle.cosine;
}

/* The exponent field's two ends give zero and infinity, half a doubling early. */
LW_BUILTIN float native_exp2(float x) {
    if (__lw_has_exponent_instructions())
        return exp2(x);
    x = at_most(at_least(x, -BIAS), BIAS + 1);
    float rounded = x + (ROUNDER + BIAS);
    return polynomial(x - (rounded - (ROUNDER + BIAS)), LIST(EXP2_TERMS)) *
           from_bits(bits_of(rounded) << FRACTION_BITS);
}

LW_BUILTIN float native_exp(float x) {
    return native_exp2(x * M_LOG2E_F);
}

LW_BUILTIN float native_exp10(float x) {
    return native_exp2(x * (float)(M_LN10 / M_LN2));
}

LW_BUILTIN float native_powr(float x, float y) {
    return native_exp2(y * log2(x));
}

LW_BUILTIN float native_rsqrt(float x) {
    if (__lw_estimate_bits() >= FINE_ESTIMATE_BITS)
        return __lw_rsqrt_estimate(x);
    return refine_rsqrt(x, __lw_rsqrt_estimate(x), true);
}

LW_BUILTIN float half_rsqrt(float x) {
    return __lw_rsqrt_estimate(x);
}

LW_BUILTIN float half_powr(float x, float y) {
    return exp2(y * log2(x));
}

#define UNARY(name, value)           \
    LW_BUILTIN float name(float x) { \
        return value;                \
    }
#define BINARY(name, value)                   \
    LW_BUILTIN float name(float x, float y) { \
        return value;                         \
    }

UNARY(native_log, log(x))
UNARY(native_log2, log2(x))
UNARY(native_log10, log10(x))
UNARY(native_recip, 1 / x)
UNARY(native_sqrt, sqrt(x))
BINARY(native_divide, x / y)

UNARY(half_sin, sin(x))
UNARY(half_cos, cos(x))
UNARY(half_tan, tan(x))
UNARY(half_exp, exp(x))
UNARY(half_exp2, exp2(x))
UNARY(half_exp10, exp10(x))
UNARY(half_log, native_log(x))
UNARY(half_log2, native_log2(x))
UNARY(half_log10, native_log10(x))
UNARY(half_recip, 1 / x)
UNARY(half_sqrt, sqrt(x))
BINARY(half_divide, x / y)

UNARY(relaxed_sin, native_sin(x))
UNARY(relaxed_cos, native_cos(x))
BINARY(relaxed_powr, half_powr(x, y))
BINARY(relaxed_pow, is_small_exponent(y) ? repeated_product(x, (int)y) : signed_power(half_powr(magnitude(x), y), x, y))

LW_BUILTIN float relaxed_sincos(float x, private float *cosine) {
    *cosine = native_cos(x);
    return native_sin(x);
}

#define DEFINE_FAST_LENGTHS(vector)                                          \
    LW_BUILTIN float fast_length(vector v) {                                 \
        return square_root(dot(v, v));                                       \
    }                                                                        \
                                                                             \
    LW_BUILTIN float fast_distance(vector a, vector b) {                     \
        return fast_length(a - b);                                           \
    }                                                                        \
                                                                             \
    LW_BUILTIN vector fast_normalize(vector v) {                             \
        float squares = dot(v, v);                                           \
        return v * rsqrt_of_normal(squares < SMALLEST_NORMAL ? 1 : squares); \
    }

DEFINE_FAST_LENGTHS(float)
DEFINE_FAST_LENGTHS(float2)
DEFINE_FAST_LENGTHS(float3)
DEFINE_FAST_LENGTHS(float4)
