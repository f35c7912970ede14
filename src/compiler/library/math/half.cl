/* The math library in half precision: computed in single precision, whose range and accuracy leave one rounding.
 * Defining one overload hides Clang's declarations of the others, so each float form is declared again. */
#pragma OPENCL FP_CONTRACT OFF

#define UNARY(name)                  \
    LW_BUILTIN float name(float x);  \
    LW_BUILTIN half name(half x) {   \
        return (half)name((float)x); \
    }
#define BINARY(name)                           \
    LW_BUILTIN float name(float x, float y);   \
    LW_BUILTIN half name(half x, half y) {     \
        return (half)name((float)x, (float)y); \
    }
#define TERNARY(name)                                    \
    LW_BUILTIN float name(float x, float y, float z);    \
    LW_BUILTIN half name(half x, half y, half z) {       \
        return (half)name((float)x, (float)y, (float)z); \
    }
#define WITH_ARGUMENT(name, type)                  \
    LW_BUILTIN float name(float x, type argument); \
    LW_BUILTIN half name(half x, type argument) {  \
        return (half)name((float)x, argument);     \
    }
#define WITH_SECOND_RESULT(name)                           \
    LW_BUILTIN float name(float x, private float *second); \
    LW_BUILTIN half name(half x, private half *second) {   \
        float wide;                                        \
        half first = (half)name((float)x, &wide);          \
        *second = (half)wide;                              \
        return first;                                      \
    }

// clang-format off
UNARY(acos) UNARY(acosh) UNARY(acospi) UNARY(asin) UNARY(asinh) UNARY(asinpi) UNARY(atan) UNARY(atanh) UNARY(atanpi)
UNARY(cbrt) UNARY(ceil) UNARY(cos) UNARY(cosh) UNARY(cospi) UNARY(degrees) UNARY(erf) UNARY(erfc) UNARY(exp)
UNARY(exp2) UNARY(exp10) UNARY(expm1) UNARY(floor) UNARY(length) UNARY(lgamma) UNARY(log) UNARY(log2) UNARY(log10)
UNARY(log1p) UNARY(logb) UNARY(normalize) UNARY(radians) UNARY(rint) UNARY(round) UNARY(rsqrt) UNARY(sign) UNARY(sin)
UNARY(sinh) UNARY(sinpi) UNARY(sqrt) UNARY(tan) UNARY(tanh) UNARY(tanpi) UNARY(tgamma) UNARY(trunc)

BINARY(atan2) BINARY(atan2pi) BINARY(distance) BINARY(dot) BINARY(fdim) BINARY(fmax) BINARY(fmin) BINARY(fmod)
BINARY(hypot) BINARY(max) BINARY(maxmag) BINARY(min) BINARY(minmag) BINARY(pow) BINARY(powr) BINARY(remainder)
BINARY(step)

TERNARY(clamp) TERNARY(mix) TERNARY(smoothstep)

WITH_ARGUMENT(ldexp, int) WITH_ARGUMENT(pown, int) WITH_ARGUMENT(rootn, int)
WITH_ARGUMENT(frexp, private int *) WITH_ARGUMENT(lgamma_r, private int *)
WITH_SECOND_RESULT(modf) WITH_SECOND_RESULT(sincos)

LW_BUILTIN float fabs(float x);
// clang-format on
LW_BUILTIN half fabs(half x) {
    return __builtin_elementwise_abs(x);
}

LW_BUILTIN half copysign(half x, half y) {
    return __builtin_elementwise_copysign(x, y);
}

LW_BUILTIN int ilogb(float x);
LW_BUILTIN int ilogb(half x) {
    return ilogb((float)x);
}

LW_BUILTIN half nan(ushort code) {
    return as_half((ushort)(0x7e00 | (code & 0x1ff)));
}

LW_BUILTIN float remquo(float x, float y, private int *quotient);
LW_BUILTIN half remquo(half x, half y, private int *quotient) {
    return (half)remquo((float)x, (float)y, quotient);
}

LW_BUILTIN float fract(float x, private float *whole);
LW_BUILTIN half fract(half x, private half *whole) {
    float wide;
    float fraction = fract((float)x, &wide);
    *whole = (half)wide;
    return (half)(fraction > 0x1.ffcp-1f ? 0x1.ffcp-1f : fraction);
}

LW_BUILTIN half nextafter(half x, half y) {
    ushort bits = as_ushort(x) + ((x < y) == (x > 0) ? 1 : -1);
    half neighbour = x == 0 ? copysign(as_half((ushort)1), y) : as_half(bits);
    return __builtin_isunordered(x, y) ? x + y : x == y ? y : neighbour;
}

/* The product is exact. An inexact sum is rounded to an odd last bit, which makes the second rounding harmless. */
LW_BUILTIN half fma(half a, half b, half c) {
    float product = (float)a * (float)b;
    float sum = product + (float)c;
    float addend = sum - product;
    float error = (product - (sum - addend)) + ((float)c - addend);
    uint toward_zero = as_uint(sum) - ((as_uint(sum) ^ as_uint(error)) >> 31);
    return (half)(fabs(error) > 0 ? as_float(toward_zero | 1) : sum);
}

LW_BUILTIN half mad(half a, half b, half c) {
    return a * b + c;
}

#define WIDE(v, n) __builtin_convertvector(v, float##n)
#define NARROW(v, n) __builtin_convertvector(v, half##n)
#define GEOMETRIC(n)                                        \
    LW_BUILTIN float dot(float##n a, float##n b);           \
    LW_BUILTIN half dot(half##n a, half##n b) {             \
        return (half)dot(WIDE(a, n), WIDE(b, n));           \
    }                                                       \
    LW_BUILTIN half length(half##n v) {                     \
        return (half)fast_length(WIDE(v, n));               \
    }                                                       \
    LW_BUILTIN half distance(half##n a, half##n b) {        \
        return (half)fast_distance(WIDE(a, n), WIDE(b, n)); \
    }                                                       \
    LW_BUILTIN float##n normalize(float##n v);              \
    LW_BUILTIN half##n normalize(half##n v) {               \
        return NARROW(normalize(WIDE(v, n)), n);            \
    }

GEOMETRIC(2)
GEOMETRIC(3)
GEOMETRIC(4)

LW_BUILTIN float3 cross(float3 a, float3 b);
LW_BUILTIN half3 cross(half3 a, half3 b) {
    return NARROW(cross(WIDE(a, 3), WIDE(b, 3)), 3);
}

LW_BUILTIN float4 cross(float4 a, float4 b);
LW_BUILTIN half4 cross(half4 a, half4 b) {
    return NARROW(cross(WIDE(a, 4), WIDE(b, 4)), 4);
}
