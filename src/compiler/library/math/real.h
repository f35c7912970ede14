/* The floating-point type `real`, of REAL_BITS bits, and the tools that the functions are written with. Each function
 * is written once and compiled for float and for double. All are meant to be inlined and to run in vector lanes: they
 * select rather than branch, look nothing up, and keep to integer operations that AVX2 has for 64-bit lanes. */
#pragma once

#include "coefficients.h"

/* Rounding errors are accounted for, so only multiply_add may fuse. */
#pragma OPENCL FP_CONTRACT OFF

#if REAL_BITS == 32
typedef float real;
typedef float2 real2;
typedef float3 real3;
typedef float4 real4;
typedef uint word;
#define BY_PRECISION(for_float, for_double) (for_float)
#else
typedef double real;
typedef double2 real2;
typedef double3 real3;
typedef double4 real4;
typedef ulong word;
#define BY_PRECISION(for_float, for_double) (for_double)
#endif

#define INLINE static inline __attribute__((always_inline, unused))
/* Called lane by lane, from behind a RARELY. */
#define SLOW_PATH static LW_RARE __attribute__((overloadable, const))
#define RARELY(condition) __builtin_expect(condition, 0)

#define REAL(constant) ((real)(constant))
#define FRACTION_BITS BY_PRECISION(23, 52)
#define BIAS BY_PRECISION(127, 1023)
#define SIGN_MASK ((word)1 << (REAL_BITS - 1))
#define FRACTION_MASK (((word)1 << FRACTION_BITS) - 1)
#define EXPONENT_MASK (~SIGN_MASK & ~FRACTION_MASK)
#define SMALLEST_NORMAL BY_PRECISION(FLT_MIN, DBL_MIN)
#define EPSILON BY_PRECISION(FLT_EPSILON, DBL_EPSILON)
/* Adding this rounds a small number to an integer, and leaves that integer in the sum's lowest bits. */
#define ROUNDER BY_PRECISION(0x1.8p23f, 0x1.8p52)

/* An unevaluated sum, for twice the precision. */
typedef struct {
    real high;
    real low;
} extended;

INLINE word bits_of(real x) {
    return __builtin_astype(x, word);
}

INLINE real from_bits(word bits) {
    return __builtin_astype(bits, real);
}

INLINE real magnitude(real x) {
    return __builtin_elementwise_abs(x);
}

INLINE real with_sign_of(real x, real sign) {
    return __builtin_elementwise_copysign(x, sign);
}

/* Negates x if the top bit of `sign` is set. */
INLINE real flip_sign(real x, word sign) {
    return from_bits(bits_of(x) ^ (sign & SIGN_MASK));
}

INLINE real square_root(real x) {
    return __builtin_elementwise_sqrt(x);
}

INLINE real nearest_integer(real x) {
    return __builtin_elementwise_roundeven(x);
}

/* Unlike `?:`, this evaluates both sides, so that a long one leaves no branch behind. */
INLINE real choose(bool condition, real if_true, real if_false) {
    return condition ? if_true : if_false;
}

/* One instruction each. A NaN in x comes through. */
INLINE real at_most(real x, real limit) {
    return limit < x ? limit : x;
}

INLINE real at_least(real x, real limit) {
    return limit > x ? limit : x;
}

/* For the exponents of normal numbers. */
INLINE real power_of_two(int exponent) {
    return from_bits((word)(uint)(exponent + BIAS) << FRACTION_BITS);
}

/* Fused where the processor can. */
INLINE real multiply_add(real a, real b, real c) {
#pragma OPENCL FP_CONTRACT ON
    return a * b + c;
}

INLINE real upper_half(real x) {
    return from_bits(bits_of(x) & ~(word)0 << (FRACTION_BITS + 2) / 2);
}

/* a * b + c where the two nearly cancel, so that the product's rounding error would matter. */
INLINE real cancelling_multiply_add(real a, real b, real c) {
    if (__lw_has_fma())
        return __builtin_elementwise_fma(a, b, c);
    real a_high = upper_half(a);
    real b_high = upper_half(b);
    real a_low = a - a_high;
    real b_low = b - b_high;
    return (a_high * b_high + c) + a_high * b_low + a_low * b_high + a_low * b_low;
}

INLINE extended exact_product(real a, real b) {
    real product = a * b;
    return (extended){product, cancelling_multiply_add(a, b, -product)};
}

/* `larger` is zero, or at least as large in magnitude as `smaller`. */
INLINE extended exact_sum(real larger, real smaller) {
    real sum = larger + smaller;
    return (extended){sum, (larger - sum) + smaller};
}

/* Horner's rule over every stride-th term, from `first` up. */
INLINE real horner(real x, const real *terms, int first, int count, int stride) {
    int last = first + (count - 1 - first) / stride * stride;
    real sum = terms[last];
#pragma unroll
    for (int i = last - stride; i >= first; i -= stride)
        sum = multiply_add(sum, x, terms[i]);
    return sum;
}

/* A long polynomial runs as two chains, which hides latency. Its first terms, which decide the error, stay in one. */
INLINE real polynomial(real x, const real *terms, int count) {
    if (count < 12)
        return horner(x, terms, 0, count, 1);
    real square = x * x;
    real sum = multiply_add(horner(square, terms, 3, count, 2), x, horner(square, terms, 2, count, 2));
    return multiply_add(multiply_add(sum, x, terms[1]), x, terms[0]);
}

/* A list of constants as two arguments: an array and its length. */
#define LIST(...) (const real[]){__VA_ARGS__}, sizeof((const real[]){__VA_ARGS__}) / sizeof(real)
