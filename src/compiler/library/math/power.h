/* Powers and roots. A power is 2^(y log2(x)), with the logarithm and the product in extended precision. */
#pragma once

#include "exponential.h"
#include "logarithm.h"

/* log2 of a mantissa m, from the series in s = (m - 1) / (m + 1). The low part is up to 1% of the high part. */
INLINE extended extended_log2(real mantissa) {
    real distance = mantissa - 1;
    real inverse = 1 / (mantissa + 1);
    real ratio = distance * inverse;
    real ratio_error = cancelling_multiply_add(-ratio, distance, multiply_add(ratio, -2, distance)) * inverse;
    real square = ratio * ratio;
    extended first = exact_product(ratio, 2 * LOG2_E_HIGH);
    real slope = multiply_add(square, 2 * LOG2_E_HIGH, 2 * LOG2_E_HIGH);
    real low = multiply_add(ratio_error, slope, first.low);
    real series = polynomial(square, LIST(POW_LOG_TERMS));
    if (REAL_BITS == 32)
        return (extended){first.high, multiply_add(ratio, multiply_add(square, series, 2 * LOG2_E_LOW), low)};

    /* Double precision has larger exponents, which magnify the rounding errors of the cubic term too. */
    extended cube = exact_product(ratio, square);
    cube.low = multiply_add(ratio, exact_product(ratio, ratio).low, cube.low);
    real high = multiply_add(cube.high, POW_LOG_CUBIC_HIGH, first.high);
    low += cancelling_multiply_add(cube.high, POW_LOG_CUBIC_HIGH, first.high - high);
    low = multiply_add(ratio, 2 * LOG2_E_LOW, multiply_add(cube.low, POW_LOG_CUBIC_HIGH, low));
    return (extended){high, multiply_add(cube.high, multiply_add(square, series, POW_LOG_CUBIC_LOW), low)};
}

/* x^(y + y_low) with the special cases of powr, which all follow from infinite logarithms and 0 * infinity. */
INLINE real extended_power(real x, real y, bool has_low, real y_low) {
    factored parts = factor(x);
    extended fraction = extended_log2(parts.mantissa);
    extended logarithm = exact_sum(parts.exponent, fraction.high);
    real rough_logarithm = logarithm.high + fraction.low;
    real rough = y * rough_logarithm;
    doublings n = nearest_doublings(within(rough, EXPONENT_LIMIT), 1);
    real rest = multiply_add(y, logarithm.low + fraction.low, cancelling_multiply_add(y, logarithm.high, -n.count));
    if (has_low)
        rest = multiply_add(y_low, rough_logarithm, rest);
    rest = magnitude(rough) > EXPONENT_LIMIT ? 0 : rest;
    return apply_doublings(polynomial(rest, LIST(EXP2_TERMS)), n);
}

/* Turns |x|^y into x^y, and mends the cases in which pow differs from powr. */
INLINE real signed_power(real power, real x, real y) {
    if (RARELY(!(x > 0 && magnitude(y) < INFINITY))) {
        bool whole = nearest_integer(y) == y;
        bool odd = whole & (nearest_integer(y / 2) != y / 2);
        power = choose((x == 1) | ((x == -1) & whole), 1, power);
        power = choose(!whole & (x < 0) & (x > -INFINITY), NAN, odd ? with_sign_of(power, x) : power);
    }
    return power;
}

/* For n from 0 to 15. Each of the n - 1 factors beyond the first costs at most an ULP. */
INLINE real repeated_product(real x, int n) {
    real product = n & 1 ? x : 1;
#pragma unroll
    for (int bit = 2; bit <= 8; bit *= 2) {
        x *= x;
        product = choose(n & bit, product * x, product);
    }
    return product;
}

/* The everyday exponents. A constant one leaves nothing but multiplications, and small integers give exact results. */
INLINE bool is_small_exponent(real y) {
    return nearest_integer(at_most(magnitude(y), 8)) == y;
}

LW_BUILTIN real pow(real x, real y) {
    if (is_small_exponent(y))
        return repeated_product(x, (int)y);
    return signed_power(extended_power(magnitude(x), y, false, 0), x, y);
}

LW_BUILTIN real powr(real x, real y) {
    return extended_power(x, y, false, 0);
}

/* What is lost when n is converted to `real`. */
INLINE real conversion_error(int n) {
    return REAL_BITS == 32 ? ((real)(n & ~255) - (real)n) + (real)(n & 255) : 0;
}

/* A reciprocal's rounding counts n times more, so negative exponents leave the short way sooner. */
LW_BUILTIN real pown(real x, int n) {
    if (n >= -4 && n <= 12)
        return repeated_product(n < 0 ? 1 / x : x, n < 0 ? -n : n);
    real power = extended_power(magnitude(x), (real)n, REAL_BITS == 32, conversion_error(n));
    return flip_sign(power, bits_of(x) & (word)n << (REAL_BITS - 1));
}

/* An n too large to convert exactly gives a root so near to one that the error does not show. */
LW_BUILTIN real rootn(real x, int n) {
    real inverse = 1 / (real)n;
    real inverse_error = cancelling_multiply_add(-inverse, (real)n, 1) * inverse;
    real root = extended_power(magnitude(x), inverse, true, inverse_error);
    bool odd = n & 1;
    return n == 0 || (!odd && x < 0) ? NAN : odd ? with_sign_of(root, x) : root;
}

/* Newton's method on the inverse root, which needs no division, and a last step on the root itself. */
LW_BUILTIN real cbrt(real x) {
    const real third = REAL(1.0 / 3);
    const double root_of_two = 1.2599210498948732;
    real size = magnitude(x);
    factored parts = factor_positive(size);
    doublings n = nearest_doublings(parts.exponent, third);
    real left = multiply_add(n.count, -3, parts.exponent);
    real reduced = parts.mantissa * polynomial(left, LIST(1, 0.75f, 0.25f));
    real left_root = polynomial(
        left, LIST(1, REAL((1 / root_of_two - root_of_two) / 2), REAL((1 / root_of_two + root_of_two) / 2 - 1)));
    real inverse = polynomial(parts.mantissa, LIST(CBRT_TERMS)) * left_root;
    if (REAL_BITS == 64)
        inverse = multiply_add(inverse * third, multiply_add(-reduced * inverse, inverse * inverse, 1), inverse);
    real inverse_square = inverse * inverse;
    real root = reduced * inverse_square;
    root = multiply_add(multiply_add(root * root, -root, reduced), inverse_square * third, root);
    return size > 0 && size < INFINITY ? with_sign_of(root * doubling_factor(n, 0), x) : x;
}

LW_BUILTIN real sqrt(real x) {
    return square_root(x);
}

#if REAL_BITS == 32
/* From this many bits on, the estimates take denormals and one Newton step gives full precision. */
#define FINE_ESTIMATE_BITS 14

/* One step from an estimate of 1 / sqrt(x). Zero and infinity make the error NaN; `any` lets them through. */
INLINE float refine_rsqrt(float x, float estimate, bool any) {
    float error = multiply_add(-x * estimate, estimate, 1);
    if (any)
        error = error < 1 ? error : 1;
    float step = __lw_estimate_bits() >= FINE_ESTIMATE_BITS ? 0.5f : multiply_add(error, 0.375f, 0.5f);
    return multiply_add(estimate * step, error, estimate);
}

INLINE float rsqrt_of_normal(float x) {
    return refine_rsqrt(x, __lw_rsqrt_estimate(x), false);
}

LW_BUILTIN float rsqrt(float x) {
    if (__lw_estimate_bits() >= FINE_ESTIMATE_BITS)
        return refine_rsqrt(x, __lw_rsqrt_estimate(x), true);
    float scale = x < SMALLEST_NORMAL ? 0x1p12f : 1;
    return refine_rsqrt(x, __lw_rsqrt_estimate(x * scale * scale) * scale, true);
}
#else
/* The series of 1 / sqrt(1 - error) takes 14 bits to full precision. */
LW_BUILTIN double rsqrt(double x) {
    if (!__lw_has_exponent_instructions())
        return 1 / square_root(x);
    double estimate = __lw_double_rsqrt_estimate(x);
    double error = multiply_add(-x * estimate, estimate, 1);
    error = error < 1 ? error : 1;
    return multiply_add(estimate * error, polynomial(error, LIST(1.0 / 2, 3.0 / 8, 5.0 / 16, 35.0 / 128)), estimate);
}

INLINE double rsqrt_of_normal(double x) {
    return rsqrt(x);
}
#endif
