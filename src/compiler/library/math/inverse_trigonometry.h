/* Arc sines, arc cosines and arc tangents. Each takes the size of a half turn in the result's unit: pi, or one. */
#pragma once

#include "real.h"

INLINE real in_unit(real radians, real half_turn) {
    return half_turn == 1 ? radians * REAL(M_1_PI) : radians;
}

/* asin(size) up to a size of 1/2; beyond, where that grows steep, acos(size) / 2. */
INLINE real folded_arc_sine(real size, real half_turn) {
    bool steep = size > 0.5f;
    real square = steep ? multiply_add(size, -0.5f, 0.5f) : size * size;
    real sine = steep ? square_root(square) : size;
    return in_unit(multiply_add(sine * square, polynomial(square, LIST(ASIN_TERMS)), sine), half_turn);
}

INLINE real arc_sine(real x, real half_turn) {
    real angle = folded_arc_sine(magnitude(x), half_turn);
    return with_sign_of(magnitude(x) > 0.5f ? multiply_add(angle, -2, half_turn / 2) : angle, x);
}

INLINE real arc_cosine(real x, real half_turn) {
    real angle = with_sign_of(folded_arc_sine(magnitude(x), half_turn), x);
    return magnitude(x) > 0.5f ? multiply_add(angle, 2, x < 0 ? half_turn : 0) : half_turn / 2 - angle;
}

INLINE real gentle_arc_tangent(real slope, real half_turn) {
    real square = slope * slope;
    return in_unit(multiply_add(slope * square, polynomial(square, LIST(ATAN_TERMS)), slope), half_turn);
}

INLINE real arc_tangent(real x, real half_turn) {
    real size = magnitude(x);
    real angle = gentle_arc_tangent(at_most(size, 1 / size), half_turn);
    /* Most arguments end up here, and a rounded pi would push all their results the same way. */
    real complement = half_turn == 1 ? 0.5f - angle : PI_HIGH / 2 - (angle - PI_LOW / 2);
    return with_sign_of(size > 1 ? complement : angle, x);
}

INLINE real direction(real y, real x, real half_turn) {
    real rise = magnitude(y);
    real run = magnitude(x);
    real angle = gentle_arc_tangent(at_most(rise, run) / at_least(run, rise), half_turn);
    /* Two zeros or two infinities have no quotient. */
    angle = rise == run ? (run == 0 ? 0 : half_turn / 4) : angle;
    angle = rise > run ? half_turn / 2 - angle : angle;
    return with_sign_of(bits_of(x) & SIGN_MASK ? half_turn - angle : angle, y);
}

LW_BUILTIN real asin(real x) {
    return arc_sine(x, REAL(M_PI));
}

LW_BUILTIN real asinpi(real x) {
    return arc_sine(x, 1);
}

LW_BUILTIN real acos(real x) {
    return arc_cosine(x, REAL(M_PI));
}

LW_BUILTIN real acospi(real x) {
    return arc_cosine(x, 1);
}

LW_BUILTIN real atan(real x) {
    return arc_tangent(x, REAL(M_PI));
}

LW_BUILTIN real atanpi(real x) {
    return arc_tangent(x, 1);
}

LW_BUILTIN real atan2(real y, real x) {
    return direction(y, x, REAL(M_PI));
}

LW_BUILTIN real atan2pi(real y, real x) {
    return direction(y, x, 1);
}
