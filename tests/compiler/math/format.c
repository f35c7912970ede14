#include "format.h"

#include <math.h>

const number_format half_format = {"half", "ushort", 2, 11, 15};
const number_format float_format = {"float", "uint", 4, 24, 127};
const number_format double_format = {"double", "ulong", 8, 53, 1023};

static int exponent_of(long double x, const number_format *format) {
    int exponent = ilogbl(x);
    return exponent < 1 - format->bias ? 1 - format->bias : exponent > format->bias ? format->bias : exponent;
}

long double unit_in_last_place(long double x, const number_format *format) {
    return ldexpl(1, exponent_of(x, format) - format->precision + 1);
}

long double rounded(long double x, const number_format *format) {
    long double unit = unit_in_last_place(x, format);
    long double result = rintl(x / unit) * unit;
    return !isnan(x) && ilogbl(result) > format->bias ? x * INFINITY : result;
}

long double decode(uint64_t bits, const number_format *format) {
    uint64_t one = UINT64_C(1) << (format->precision - 1);
    uint64_t fraction = bits % one;
    int field = (int)(bits / one) & (2 * format->bias + 1);
    long double sign = bits >> (8 * format->size - 1) & 1 ? -1 : 1;
    if (field > 2 * format->bias)
        return fraction ? NAN : sign * INFINITY;
    long double mantissa = (long double)(field ? one + fraction : 2 * fraction);
    return sign * ldexpl(mantissa, field - format->bias - format->precision + 1);
}

uint64_t encode(long double x, const number_format *format) {
    uint64_t one = UINT64_C(1) << (format->precision - 1);
    uint64_t sign = (uint64_t)(signbit(x) != 0) << (8 * format->size - 1);
    x = fabsl(rounded(x, format));
    if (!isfinite(x))
        return sign | one * (2 * format->bias + 1) | (isnan(x) ? one / 2 : 0);
    return sign | (one * (exponent_of(x, format) + format->bias - 1) + (uint64_t)(x / unit_in_last_place(x, format)));
}
