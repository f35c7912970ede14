/* The error function and the gamma function. */
#pragma once

#include "power.h"
#include "trigonometry.h"

#define RATIO(x, name) (polynomial(x, LIST(name##_TERMS)) / polynomial(x, LIST(name##_DIVISOR_TERMS)))

LW_BUILTIN real erf(real x) {
    real size = magnitude(x);
    real result = at_most(size * RATIO(x * x, ERF), 1);
    return with_sign_of(size > BY_PRECISION(3.92f, 5.93) ? 1 : result, x);
}

LW_BUILTIN real erfc(real x) {
    real size = at_most(magnitude(x), BY_PRECISION(10.1f, 27.3));
    doublings n = nearest_doublings(size * size, -REAL(M_LOG2E));
    real rest = multiply_add(n.count, -LN2_LOW, cancelling_multiply_add(-size, size, n.count * -LN2_HIGH));
    real tail = apply_doublings(polynomial(rest, LIST(EXP_TERMS)) * RATIO(size, ERFC), n);
    return x < 0 ? 2 - tail : tail;
}

/* log2(x^(x - 1/2) / e^x), the part of Stirling's formula that grows, for x of one or more. */
INLINE extended stirling_exponent(real x) {
    factored parts = factor_normal(x, 0);
    extended fraction = extended_log2(parts.mantissa);
    extended logarithm = exact_sum(parts.exponent, fraction.high);
    extended gain = exact_product(x - 0.5f, logarithm.high);
    extended loss = exact_product(x, -LOG2_E_HIGH);
    extended net = gain.high > -loss.high ? exact_sum(gain.high, loss.high) : exact_sum(loss.high, gain.high);
    real errors = multiply_add(x, -LOG2_E_LOW, net.low + gain.low + loss.low);
    return (extended){net.high, multiply_add(x - 0.5f, logarithm.low + fraction.low, errors)};
}

/* Stirling's formula with a fitted factor. Below one, gamma(x) = gamma(x + 1) / x, and below zero,
 * gamma(x) = pi / (sinpi(x) gamma(1 - x)). The power of two comes last, so that nothing overflows early. */
LW_BUILTIN real tgamma(real x) {
    real size = at_most(magnitude(x), BY_PRECISION(50.0f, 200.0));
    bool small = size < 1;
    real argument = small ? size + 1 : size;
    extended exponent = stirling_exponent(argument);
    word sign = bits_of(x);
    doublings n = nearest_doublings(flip_sign(exponent.high + exponent.low, sign), 1);
    real rest = (flip_sign(exponent.high, sign) - n.count) + flip_sign(exponent.low, sign);
    real power = polynomial(rest, LIST(EXP2_TERMS));
    real correction = RATIO(1 / argument, GAMMA);

    real above = x < 0 ? power : power * correction;
    real sine = choose(size < EPSILON, x, sinpi(x) * REAL(M_1_PI));
    real below = x < 0 ? sine * correction * (small ? 1 : size) : small ? x : 1;
    /* Near zero the power of two goes first instead: the quotient alone might overflow. */
    real result = small ? apply_doublings(above, n) / below : apply_doublings(above / below, n);
    /* Rounding makes the factorials exact as far as the precision allows. */
    bool whole = nearest_integer(x) == x;
    return whole ? (x < 0 ? NAN : nearest_integer(result)) : result;
}

/* lgamma(1 + x) for positive x, given log(1 + x). The zeros at 1 and 2 are factored out. */
INLINE real lgamma_of_successor(real x, real logarithm) {
    real near = x * (x - 1) * RATIO(x, LGAMMA);
    real far = multiply_add(x + 0.5f, logarithm - 1, polynomial(1 / (x + 1), LIST(LGAMMA_TAIL_TERMS)));
    return x < 7 ? near : far;
}

/* The same two identities as in tgamma. Around the zeros below -2 the error is small only in absolute terms. */
LW_BUILTIN real lgamma_r(real x, private int *sign) {
    real size = magnitude(x);
    real sine = sinpi(x);
    real predecessor = x < 1 ? size : x - 1;
    real positive = lgamma_of_successor(predecessor, log(predecessor + 1));
    real pole = log(x < -EPSILON ? magnitude(sine) * REAL(M_1_PI) : size);
    real result = x < 1 ? flip_sign(positive, bits_of(x)) - pole : positive;
    *sign = x > 0 || sine > 0 ? 1 : sine < 0 ? -1 : 0;
    /* Adding zero turns -0 into +0. */
    return size == INFINITY || pole == -INFINITY ? INFINITY : result + 0;
}

LW_BUILTIN real lgamma(real x) {
    int sign;
    return lgamma_r(x, &sign);
}
