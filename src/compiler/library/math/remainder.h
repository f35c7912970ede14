/* Exact remainders: one division while the quotient is short, and long division beyond. */
#pragma once

#include "exact.h"

typedef struct {
    real quotient;
    real rest;
} division;

INLINE ulong integer_mantissa(real x) {
    return (bits_of(normalized(x)) & FRACTION_MASK) + FRACTION_MASK + 1;
}

/* fmod, for a dividend that is larger than the divisor, neither being negative. */
SLOW_PATH real long_remainder(real dividend, real divisor) {
    if (dividend == INFINITY || divisor == 0)
        return NAN;
    const int most_per_step = 63 - FRACTION_BITS;
    ulong rest = integer_mantissa(dividend);
    for (int left = exponent_of(dividend) - exponent_of(divisor); left > 0; left -= most_per_step)
        rest = (rest << __builtin_elementwise_min(left, most_per_step)) % integer_mantissa(divisor);
    return ldexp((real)(long)rest, exponent_of(divisor) - FRACTION_BITS);
}

/* Of two numbers that are not negative. The quotient is right modulo 128, which is what remquo asks for. */
INLINE division divide_exactly(real dividend, real divisor) {
    real quotient = trunc(dividend / divisor);
    if (RARELY(quotient >= (__lw_has_fma() ? 1 / EPSILON : BY_PRECISION(0x1p11f, 0x1p25)))) {
        dividend = long_remainder(dividend, 128 * divisor);
        quotient = trunc(dividend / divisor);
    }
    real upper = upper_half(divisor);
    real rest = __lw_has_fma() ? fma(-quotient, divisor, dividend)
                               : (dividend - quotient * upper) - quotient * (divisor - upper);
    rest = dividend < divisor ? dividend : rest;
    /* The division may have rounded up to a whole number. */
    return (division){rest < 0 ? quotient - 1 : quotient, rest < 0 ? rest + divisor : rest};
}

LW_BUILTIN real fmod(real x, real y) {
    return with_sign_of(divide_exactly(magnitude(x), magnitude(y)).rest, x);
}

LW_BUILTIN real remquo(real x, real y, private int *quotient) {
    real divisor = magnitude(y);
    division down = divide_exactly(magnitude(x), divisor);
    int low_bits = (int)bits_of(down.quotient + 1 / EPSILON);
    bool up = 2 * down.rest > divisor || (2 * down.rest == divisor && low_bits & 1);
    low_bits = down.rest == down.rest ? (low_bits + up) & 127 : 0;
    *quotient = (bits_of(x) ^ bits_of(y)) & SIGN_MASK ? -low_bits : low_bits;
    return flip_sign(up ? down.rest - divisor : down.rest, bits_of(x));
}

LW_BUILTIN real remainder(real x, real y) {
    int quotient;
    return remquo(x, y, &quotient);
}
