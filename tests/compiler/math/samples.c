#include "samples.h"

#include <limits.h>
#include <math.h>

enum { SPECIAL_SIZES = 22, SPECIALS = 2 * SPECIAL_SIZES };

static long double special_value(size_t index, const number_format *format) {
    long double epsilon = unit_in_last_place(1, format);
    long double smallest_normal = ldexpl(1, 1 - format->bias);
    long double largest = ldexpl(2 - epsilon, format->bias);
    // clang-format off
    const long double sizes[SPECIAL_SIZES] = {
        0, INFINITY, NAN, 0.5, 1, 1.5, 2, 2.5, 3, M_PIl / 2, M_PIl,
        0.5 - epsilon / 4, 1 - epsilon / 2, 1 + epsilon, 1 / epsilon + 1, 0.5 / epsilon + 0.5,
        smallest_normal * epsilon, smallest_normal * (1 - epsilon), smallest_normal,
        largest, logl(largest), logl(2 * largest),
    };
    // clang-format on
    long double size = sizes[index % SPECIALS / 2];
    return rounded(index % 2 ? -size : size, format);
}

static int special_integer(size_t index) {
    const int integers[] = {0, 1, -1, 2, -2, 3, -3, 150, -151, 1075, INT_MAX, INT_MIN, (1 << 29) + 33, -(1 << 26) - 3};
    return integers[index % (sizeof integers / sizeof *integers)];
}

size_t special_sample_count(void) {
    return (size_t)SPECIALS * SPECIALS;
}

/* SplitMix64. */
static uint64_t next_random(uint64_t *state) {
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static long double random_value(const math_function *function, const number_format *format, size_t kind,
                                uint64_t *state) {
    uint64_t bits = next_random(state);
    long double share = (long double)bits * 0x1p-64L;
    if (kind % 2 == 0 || function->flags & MODERATE)
        return rounded(function->low + (function->high - function->low) * share, format);
    if (kind % 4 == 1)
        return decode(bits, format);
    long double everyday = ldexpl(2 * share - 1, (int)(bits % 64) - 20);
    /* Next to a multiple of pi / 2, an angle's reduction cancels the most. */
    return rounded(kind % 8 == 3 ? everyday : rintl(everyday) * M_PIl / 2, format);
}

arguments sample_arguments(const math_function *function, const number_format *format, size_t index) {
    if (index < special_sample_count() && !(function->flags & MODERATE)) {
        size_t row = index / SPECIALS;
        return (arguments){special_value(index, format), special_value(row, format),
                           special_value(index + 3 * row, format), special_integer(row)};
    }
    uint64_t state = index;
    arguments result;
    result.x = random_value(function, format, index, &state);
    result.y = random_value(function, format, index, &state);
    result.z = random_value(function, format, index, &state);
    int reach = index / 8 % 2 ? 3 * format->bias : 8;
    result.n = (int)(next_random(&state) % (2 * reach + 1)) - reach;
    return result;
}
