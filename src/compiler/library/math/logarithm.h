/* Logarithms and inverse hyperbolic functions: x is split into its exponent and a mantissa near one. */
#pragma once

#include "real.h"

/* mantissa * 2^exponent, with the mantissa between the square roots of 1/2 and 2. */
typedef struct {
    real mantissa;
    real exponent;
} factored;

/* For a positive normal number that was multiplied by 2^scaled_by. */
INLINE factored factor_normal(real x, real scaled_by) {
    word lowest = bits_of(REAL(M_SQRT1_2));
    word shifted = bits_of(x) + (bits_of(1) - lowest);
    real exponent = from_bits(shifted >> FRACTION_BITS | bits_of(ROUNDER)) - (ROUNDER + BIAS + scaled_by);
    return (factored){from_bits((shifted & FRACTION_MASK) + lowest), exponent};
}

INLINE factored factor_by_instructions(real x) {
    factored parts = {__lw_mantissa(x), __lw_exponent(x)};
    bool high = parts.mantissa > REAL(M_SQRT2);
    return (factored){high ? parts.mantissa / 2 : parts.mantissa, high ? parts.exponent + 1 : parts.exponent};
}

INLINE factored factor_positive(real x) {
    if (__lw_has_exponent_instructions())
        return factor_by_instructions(x);
    bool denormal = x < SMALLEST_NORMAL;
    return factor_normal(denormal ? x / EPSILON : x, denormal ? REAL(FRACTION_BITS) : 0);
}

/* The logarithm of zero, of infinity, of a negative number or of NaN; for any other x, `ordinary`. */
INLINE real logarithm_or_special(real x, real ordinary) {
    real result = x < INFINITY ? ordinary : x;
    result = x < 0 ? NAN : result;
    return x == 0 ? -INFINITY : result;
}

/* Where the logarithm is not finite, the exponent holds it, or the mantissa is NaN. */
INLINE factored factor(real x) {
    if (__lw_has_exponent_instructions())
        return factor_by_instructions(x);
    factored parts = factor_positive(x);
    return (factored){parts.mantissa, logarithm_or_special(x, parts.exponent)};
}

/* log(1 + x) for a mantissa's distance from one. A plain polynomial would need 20 terms in double precision. */
INLINE real log_near_one(real x) {
    if (REAL_BITS == 32)
        return multiply_add(x * x, polynomial(x, LIST(LOG_TERMS)), x);
    real ratio = x / (2 + x);
    real square = ratio * ratio;
    return multiply_add(ratio, multiply_add(square, polynomial(square, LIST(LOG_TERMS)), -x), x);
}

LW_BUILTIN real log(real x) {
    factored parts = factor(x);
    return multiply_add(parts.exponent, REAL(M_LN2), log_near_one(parts.mantissa - 1));
}

LW_BUILTIN real log2(real x) {
    factored parts = factor(x);
    return multiply_add(log_near_one(parts.mantissa - 1), REAL(M_LOG2E), parts.exponent);
}

LW_BUILTIN real log10(real x) {
    factored parts = factor(x);
    real rest = multiply_add(log_near_one(parts.mantissa - 1), REAL(M_LOG10E), parts.exponent * LOG10_2_LOW);
    return multiply_add(parts.exponent, LOG10_2_HIGH, rest);
}

/* log((1 + x) * 2^doublings). The mantissa comes from x itself, since 1 + x has lost its last bits. */
INLINE real doubled_log1p(real x, real doublings) {
    real sum = 1 + x;
    factored parts = factor_normal(sum, 0);
    real scale = from_bits(bits_of(parts.mantissa) - bits_of(sum) + bits_of(1));
    real distance = sum < 1 / EPSILON ? multiply_add(x, scale, scale - 1) : parts.mantissa - 1;
    real exponent = logarithm_or_special(sum, parts.exponent + doublings);
    if (REAL_BITS == 32)
        return multiply_add(exponent, REAL(M_LN2), log_near_one(distance));
    return multiply_add(exponent, LN2_HIGH, multiply_add(exponent, LN2_LOW, log_near_one(distance)));
}

LW_BUILTIN real log1p(real x) {
    return with_sign_of(doubled_log1p(x, -0.0f), x);
}

/* Beyond this, asinh(x) and acosh(x) are log(2x), and the square of x might overflow. */
#define HYPERBOLIC_ASYMPTOTE REAL(0x1p60)

LW_BUILTIN real asinh(real x) {
    real size = magnitude(x);
    real excess = multiply_add(size, size / (1 + square_root(multiply_add(size, size, 1))), size);
    bool large = size > HYPERBOLIC_ASYMPTOTE;
    return with_sign_of(doubled_log1p(large ? size : excess, large ? REAL(1) : 0), x);
}

LW_BUILTIN real acosh(real x) {
    real above = x - 1;
    real excess = above + square_root(multiply_add(above, above, 2 * above));
    bool large = x > HYPERBOLIC_ASYMPTOTE;
    return choose(x < 1, NAN, doubled_log1p(large ? x : excess, large ? REAL(1) : 0));
}

LW_BUILTIN real atanh(real x) {
    real size = magnitude(x);
    return with_sign_of(choose(size > 1, NAN, doubled_log1p(2 * size / (1 - size), -0.0f) / 2), x);
}
