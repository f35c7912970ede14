#include "reference.h"

#include <limits.h>
#include <math.h>

static long double reference_sinpi(long double x) {
    long double rest = remainderl(x, 2);
    if (fabsl(rest) > 0.5L)
        rest = copysignl(1, rest) - rest;
    return rest == 0 ? copysignl(0, x) : sinl(M_PIl * rest);
}

static long double reference_cospi(long double x) {
    return sinl(M_PIl * (0.5L - fabsl(remainderl(x, 2))));
}

static long double reference_powr(long double x, long double y) {
    return isnan(y * logl(x)) ? NAN : powl(fabsl(x), y);
}

static long double reference_rootn(long double x, int n) {
    if (n == 0 || (x < 0 && n % 2 == 0))
        return NAN;
    /* Whole powers of two are taken out first, or the rounding of 1 / n would show. */
    int doublings = isnormal(x) ? ilogbl(x) / n : 0;
    long double root = ldexpl(powl(ldexpl(fabsl(x), -doublings * n), 1.0L / n), doublings);
    return n % 2 ? copysignl(root, x) : root;
}

static long double reference_gamma_sign(long double x) {
    if (x > 0)
        return 1;
    return isnan(x) || x == floorl(x) ? 0 : copysignl(1, reference_sinpi(x));
}

static long double reference_quotient(long double x, long double y) {
    if (!isfinite(x) || !isnormal(y))
        return 0;
    long double rest = fmodl(x, 128 * y);
    return (int)(llrintl((rest - remainderl(rest, y)) / y) % 128);
}

static long double reference_fract(long double x, const number_format *format) {
    if (!isnormal(x))
        return isnan(x) ? x : copysignl(0, x);
    /* A double's difference may not fit a long double either, and would then be rounded twice. */
    long double rest = format == &double_format ? (double)x - floor((double)x) : x - floorl(x);
    return fminl(rest, 1 - ldexpl(1, -format->precision));
}

static long double reference_nextafter(long double x, long double y, const number_format *format) {
    if (isunordered(x, y) || x == y)
        return isnan(x) ? x : y;
    if (x == 0)
        return copysignl(decode(1, format), y);
    return decode(encode(x, format) + ((x < y) == (x > 0) ? 1 : -1), format);
}

static long double reference_fma(long double x, long double y, long double z, const number_format *format) {
    if (format == &double_format)
        return fma((double)x, (double)y, (double)z);
    return format == &float_format ? fmaf((float)x, (float)y, (float)z) : x * y + z;
}

static long double reference_smooth(long double share) {
    share = fminl(fmaxl(share, 0), 1);
    return share * share * (3 - 2 * share);
}

/* The first element of the normalized vector. */
static long double reference_normalize(long double x, long double y, long double z) {
    long double length = sqrtl(x * x + y * y + z * z);
    if (isinf(length))
        return copysignl(!!isinf(x), x) / sqrtl(!!isinf(x) + !!isinf(y) + !!isinf(z));
    return length == 0 ? x : x / length;
}

#define ABSOLUTE(value, scale) value, scale
#define EXPECT(value, scale, ...) \
    (expectation) {               \
        value, scale              \
    }
#define EXPECT_WITH_DEFAULT(...) EXPECT(__VA_ARGS__, 0, 0)
#define ROW(name, flags, expression, reference, ...)                                 \
    static expectation expect_##name(arguments given, const number_format *format) { \
        long double x = given.x, y = given.y, z = given.z;                           \
        int n = given.n;                                                             \
        (void)x, (void)y, (void)z, (void)n, (void)format;                            \
        return EXPECT_WITH_DEFAULT(reference);                                       \
    }
#include "functions.def"
#undef ROW

#define ROW(name, flags, expression, reference, ...) {#name, flags, expression, expect_##name, __VA_ARGS__},
const math_function math_functions[] = {
#include "functions.def"
};
const size_t math_function_count = sizeof math_functions / sizeof *math_functions;
