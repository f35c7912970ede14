/* Exponentials and hyperbolic functions: x is split into a whole power of two and a small rest for a polynomial. */
#pragma once

#include "real.h"

/* Two to the power of anything beyond this is zero or infinite, even times a modest factor. */
#define EXPONENT_LIMIT BY_PRECISION(180.0f, 1120.0)

/* A whole number of doublings, also held in the lowest bits of `biased` with twice the exponent's bias added. */
typedef struct {
    real count;
    word biased;
} doublings;

INLINE doublings nearest_doublings(real x, real doublings_per_unit) {
    real rounded = multiply_add(x, doublings_per_unit, ROUNDER + 2 * BIAS);
    return (doublings){rounded - (ROUNDER + 2 * BIAS), bits_of(rounded)};
}

/* 2^(n + offset), which must be a normal number. */
INLINE real doubling_factor(doublings n, int offset) {
    return from_bits((n.biased + (word)(offset - BIAS)) << FRACTION_BITS);
}

/* x * 2^n, in two steps so that it overflows and underflows as it should. */
INLINE real apply_doublings(real x, doublings n) {
    if (__lw_has_exponent_instructions())
        return __lw_scale(x, n.count);
    word first = n.biased << (FRACTION_BITS - 1) & EXPONENT_MASK;
    word second = (n.biased << FRACTION_BITS) - first;
    return x * from_bits(first) * from_bits(second);
}

INLINE real within(real x, real limit) {
    return at_most(at_least(x, -limit), limit);
}

INLINE real rest_after_doublings(real x, doublings n) {
    return multiply_add(n.count, -LN2_LOW, multiply_add(n.count, -LN2_HIGH, x));
}

LW_BUILTIN real exp(real x) {
    x = within(x, EXPONENT_LIMIT * REAL(M_LN2));
    doublings n = nearest_doublings(x, REAL(M_LOG2E));
    return apply_doublings(polynomial(rest_after_doublings(x, n), LIST(EXP_TERMS)), n);
}

LW_BUILTIN real exp2(real x) {
    if (__lw_has_exponent_instructions())
        return __lw_scale(polynomial(x - nearest_integer(x), LIST(EXP2_TERMS)), nearest_integer(x));
    x = within(x, EXPONENT_LIMIT);
    doublings n = nearest_doublings(x, 1);
    return apply_doublings(polynomial(x - n.count, LIST(EXP2_TERMS)), n);
}

LW_BUILTIN real exp10(real x) {
    x = within(x, EXPONENT_LIMIT * LOG10_2_HIGH);
    doublings n = nearest_doublings(x, REAL(M_LN10 / M_LN2));
    real rest = multiply_add(n.count, -LOG10_2_LOW, multiply_add(n.count, -LOG10_2_HIGH, x));
    return apply_doublings(polynomial(rest, LIST(EXP10_TERMS)), n);
}

/* expm1(x) * 2^offset, where 2^offset * exp(x) is a normal number. */
INLINE real scaled_expm1(real x, int offset) {
    doublings n = nearest_doublings(x, REAL(M_LOG2E));
    real rest = rest_after_doublings(x, n);
    real growth = multiply_add(rest * rest, polynomial(rest, LIST(EXPM1_TERMS)), rest);
    real factor = doubling_factor(n, offset);
    return multiply_add(factor, growth, factor - power_of_two(offset));
}

LW_BUILTIN real expm1(real x) {
    real result = 2 * scaled_expm1(at_most(at_least(x, -40), REAL((BIAS + 1.25) * M_LN2)), -1);
    return magnitude(x) < EPSILON / 2 ? x : result;
}

LW_BUILTIN real tanh(real x) {
    real growth = scaled_expm1(at_most(2 * magnitude(x), 40), 0);
    return with_sign_of(growth / (growth + 2), x);
}

/* The addition theorems on n log(2) + rest, with no division. `sign` is 1 for cosh and -1 for sinh. The work is done
 * at half the size, since exp(x) overflows before the result does. */
INLINE real hyperbolic(real x, real sign) {
    x = at_most(magnitude(x), REAL((BIAS + 2.25) * M_LN2));
    doublings n = nearest_doublings(x, REAL(M_LOG2E));
    real rest = rest_after_doublings(x, n);
    real square = rest * rest;
    real odd = multiply_add(rest * square, polynomial(square, LIST(SINH_TERMS)), rest);
    real even = square * polynomial(square, LIST(COSH_TERMS));
    real rising = doubling_factor(n, -2);
    real falling = sign * from_bits(2 * bits_of(0.25f) - bits_of(at_most(rising, 0x1p60f)));
    real whole = rising + falling;
    return 2 * (whole + multiply_add(rising - falling, odd, whole * even));
}

LW_BUILTIN real cosh(real x) {
    return hyperbolic(x, 1);
}

LW_BUILTIN real sinh(real x) {
    return choose(magnitude(x) < EPSILON, x, with_sign_of(hyperbolic(x, -1), x));
}
