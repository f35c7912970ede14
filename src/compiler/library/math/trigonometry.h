/* Sines, cosines and tangents. An angle is split into quarter turns and a rest; both polynomials are evaluated on the
 * rest and one is selected, so that the sine and the cosine of one angle cost little more than either. */
#pragma once

#include "real.h"

/* The sine and cosine of an angle's rest. The lowest two bits of `quarters` count its quarter turns. */
typedef struct {
    real sine;
    real cosine;
    word quarters;
} rotation;

INLINE rotation rotation_from(real rest, word quarters) {
    real square = rest * rest;
    return (rotation){rest * polynomial(square, LIST(SIN_TERMS)), polynomial(square, LIST(COS_TERMS)), quarters};
}

INLINE real sine_of(rotation angle) {
    return flip_sign(angle.quarters & 1 ? angle.cosine : angle.sine, angle.quarters << (REAL_BITS - 2));
}

INLINE real cosine_of(rotation angle) {
    return flip_sign(angle.quarters & 1 ? angle.sine : angle.cosine, (angle.quarters + 1) << (REAL_BITS - 2));
}

INLINE real subtract_multiples(real x, real count, const real *pieces, int piece_count) {
#pragma unroll
    for (int i = 0; i < piece_count; i++)
        x = multiply_add(count, -pieces[i], x);
    return x;
}

/* Whether an angle has more quarter turns than rotation_by can subtract exactly. */
INLINE bool is_huge_angle(real x) {
    return magnitude(x) > (__lw_has_fma() ? BY_PRECISION(0x1p18f, 0x1p40) : BY_PRECISION(0x1.8p12f, 0x1p21));
}

INLINE rotation rotation_by(real x) {
    real rounded = multiply_add(x, REAL(M_2_PI), ROUNDER);
    real count = rounded - ROUNDER;
    real rest = __lw_has_fma() ? subtract_multiples(x, count, LIST(HALF_PI_FUSED))
                               : subtract_multiples(x, count, LIST(HALF_PI_UNFUSED));
    return rotation_from(rest, bits_of(rounded));
}

static constant ulong two_over_pi[] = {TWO_OVER_PI_WORDS};

INLINE ulong two_over_pi_from(uint bit) {
    return two_over_pi[bit / 64] << bit % 64 | two_over_pi[bit / 64 + 1] >> 1 >> (63 - bit % 64);
}

/* sin(x + quarters * pi / 2) by Payne and Hanek's method: of all the bits of 2 / pi, x is multiplied only by those
 * that give neither whole turns nor a negligible fraction. */
SLOW_PATH real sine_of_huge_angle(real x, uint quarters) {
    typedef unsigned _BitInt(128) wide;
    word bits = bits_of(magnitude(x));
    ulong mantissa = (bits & FRACTION_MASK) + FRACTION_MASK + 1;
    uint first = (uint)(bits >> FRACTION_BITS) - BIAS - FRACTION_BITS + 62;
    wide turns = ((wide)(mantissa * two_over_pi_from(first)) << 64) + (wide)mantissa * two_over_pi_from(first + 64);
    if (REAL_BITS == 64)
        turns += (wide)mantissa * two_over_pi_from(first + 128) >> 64;
    turns = x < 0 ? -turns : turns;
    quarters += (uint)(turns >> 126) + ((uint)(turns >> 125) & 1);

    bool negative = (turns >> 125) & 1;
    wide fraction = (negative ? -turns : turns) << 2;
    double upper = (double)(long)(fraction >> 75) * 0x1p-53;
    double lower = (double)(long)((ulong)(fraction >> 12) & LONG_MAX) * 0x1p-116;
    real rest = (real)(upper * M_PI_2 + lower * M_PI_2);
    return sine_of(rotation_from(negative ? -rest : rest, quarters)) + (x - x);
}

LW_BUILTIN real sin(real x) {
    real sine = sine_of(rotation_by(x));
    if (RARELY(is_huge_angle(x)))
        sine = sine_of_huge_angle(x, 0);
    return sine;
}

LW_BUILTIN real cos(real x) {
    real cosine = cosine_of(rotation_by(x));
    if (RARELY(is_huge_angle(x)))
        cosine = sine_of_huge_angle(x, 1);
    return cosine;
}

LW_BUILTIN real sincos(real x, private real *cosine_out) {
    rotation angle = rotation_by(x);
    real sine = sine_of(angle);
    real cosine = cosine_of(angle);
    if (RARELY(is_huge_angle(x))) {
        sine = sine_of_huge_angle(x, 0);
        cosine = sine_of_huge_angle(x, 1);
    }
    *cosine_out = cosine;
    return sine;
}

LW_BUILTIN real tan(real x) {
    rotation angle = rotation_by(x);
    real above = angle.quarters & 1 ? -angle.cosine : angle.sine;
    real below = angle.quarters & 1 ? angle.sine : angle.cosine;
    if (RARELY(is_huge_angle(x))) {
        above = sine_of_huge_angle(x, 0);
        below = sine_of_huge_angle(x, 1);
    }
    return above / below;
}

/* The angle pi * x as quarter turns and a rest of at most 1/4. Every step is exact. */
typedef struct {
    real rest;
    word quarters;
} half_turns;

INLINE half_turns split_half_turns(real x) {
    real within_turn = multiply_add(nearest_integer(x / 2), -2, x);
    real rounded = within_turn + ROUNDER / 2;
    return (half_turns){within_turn - (rounded - ROUNDER / 2), bits_of(rounded)};
}

INLINE rotation rotation_by_half_turns(real x) {
    half_turns angle = split_half_turns(x);
    real square = angle.rest * angle.rest;
    return (rotation){angle.rest * polynomial(square, LIST(SINPI_TERMS)), polynomial(square, LIST(COSPI_TERMS)),
                      angle.quarters};
}

LW_BUILTIN real sinpi(real x) {
    real sine = sine_of(rotation_by_half_turns(x));
    return sine == 0 ? with_sign_of(0, x) : sine;
}

/* Adding zero turns -0 into +0. */
LW_BUILTIN real cospi(real x) {
    return cosine_of(rotation_by_half_turns(x)) + 0;
}

LW_BUILTIN real tanpi(real x) {
    half_turns angle = split_half_turns(magnitude(x));
    real square = angle.rest * angle.rest;
    real excess = angle.rest * multiply_add(square, polynomial(square, LIST(TANPI_TERMS)), PI_LOW);
    real tangent = multiply_add(angle.rest, PI_HIGH, excess);
    /* The zeros and the poles alternate in sign: +0, +infinity, -0, -infinity. */
    tangent = angle.rest == 0 ? flip_sign(0, (angle.quarters + 1) << (REAL_BITS - 2)) : tangent;
    return flip_sign(angle.quarters & 1 ? -1 / tangent : tangent, bits_of(x));
}
