/* cl_intel_subgroup_matrix_multiply_accumulate. A work-item holds a column of b and of the sums, and a piece of each
 * row of a: 32 bits in a sub-group of 8, and 16 in one of 16. Every form is widened to eight rows. */
#include "compiler/library/matrix_formats.h"
#include "compiler/library/shuffle.h"

enum { ROWS = 8, WORDS = 8 };

LW_HELPER float from_bfloat(ushort bits) {
    return as_float((uint)bits << 16);
}

LW_HELPER short to_bfloat(float x) {
    uint bits = as_uint(x), to_nearest_even = 0x7FFF + (bits >> 16 & 1), quiet = 0x400000;
    return (x == x ? bits + to_nearest_even : bits | quiet) >> 16;
}

LW_HELPER float real_in(uint word, uint place, lw_matrix_format format) {
    ushort bits = word >> 16 * place;
    return format == LW_MATRIX_F16 ? (float)as_half(bits) : from_bfloat(bits);
}

LW_HELPER uint bits_of(lw_matrix_format format) {
    return format == LW_MATRIX_I8 || format == LW_MATRIX_U8 ? 8 : 4;
}

LW_HELPER int integer_in(uint word, uint place, lw_matrix_format format) {
    uint bits = bits_of(format), at_top = word << (32 - bits * (place + 1));
    bool is_signed = format == LW_MATRIX_I8 || format == LW_MATRIX_I4;
    return is_signed ? (int)at_top >> (32 - bits) : (int)(at_top >> (32 - bits));
}

LW_HELPER float add_products(uint a, uint b, float sum, lw_matrix_format a_format, lw_matrix_format b_format) {
    for (uint place = 0; place < 2; place++)
        sum += real_in(a, place, a_format) * real_in(b, place, b_format);
    return sum;
}

LW_HELPER int add_products(uint a, uint b, int sum, lw_matrix_format a_format, lw_matrix_format b_format) {
    int products = 0;
#pragma unroll
    for (uint place = 0; place < 8; place++)
        if (place < 32 / bits_of(a_format))
            products += integer_in(a, place, a_format) * integer_in(b, place, b_format);
    return (uint)sum + products;
}

LW_HELPER uint word_of_row(uint piece, uint word, uint width) {
    if (width == 8)
        return from_lane(piece, word);
    return from_lane(piece, 2 * word) | from_lane(piece, 2 * word + 1) << 16;
}

/* The matrix a of one of the warp's four sub-groups of 8. */
LW_HELPER uint2 tiles_of_sub_group(uint8 a, uint sub_group) {
    return __lw_warp_transposed_words((uint2)(__lw_warp_tiles(a.lo)[sub_group], __lw_warp_tiles(a.hi)[sub_group]));
}

/* The tensor cores multiply 16 x k by k x 8, so they make the transposed product, for 16 of the warp's columns at a
 * time. Those are one sub-group of 16. Two sub-groups of 8 differ in a, so each keeps half of a product of its own. */
#define PRODUCTS(type)                                                                                               \
    LW_HELPER type##8 plain_product(uint8 a, uint8 b, type##8 sums, lw_matrix_format a_format,                       \
                                    lw_matrix_format b_format, uint width, uint rows) {                              \
        _Pragma("nounroll") for (uint word = 0; word < WORDS; word++, b = b.s12345670) {                             \
            _Pragma("unroll") for (uint row = 0; row < ROWS; row++) {                                                \
                if (row < rows)                                                                                      \
                    sums[row] = add_products(word_of_row(a[row], word, width), b.s0, sums[row], a_format, b_format); \
            }                                                                                                        \
        }                                                                                                            \
        return sums;                                                                                                 \
    }                                                                                                                \
    LW_HELPER type##8 tiled_product(uint8 a, uint8 b, type##8 sums, lw_matrix_format a_format,                       \
                                    lw_matrix_format b_format, uint width) {                                         \
        uint4 first = __lw_warp_tiles(b.lo), second = __lw_warp_tiles(b.hi);                                         \
        uint4 low = (uint4)(first.lo, second.lo), high = (uint4)(first.hi, second.hi);                               \
        if (width == 16) {                                                                                           \
            uint4 right = __lw_warp_transposed_tiles(as_uint4(convert_ushort8(a)));                                  \
            return (type##8)(__lw_warp_multiply(low, right.lo, sums.lo, b_format, a_format),                         \
                             __lw_warp_multiply(high, right.hi, sums.hi, b_format, a_format));                       \
        }                                                                                                            \
        return (type##8)(__lw_warp_multiply(low, tiles_of_sub_group(a, 0), sums.lo, b_format, a_format).lo,          \
                         __lw_warp_multiply(low, tiles_of_sub_group(a, 1), sums.lo, b_format, a_format).hi,          \
                         __lw_warp_multiply(high, tiles_of_sub_group(a, 2), sums.hi, b_format, a_format).lo,         \
                         __lw_warp_multiply(high, tiles_of_sub_group(a, 3), sums.hi, b_format, a_format).hi);        \
    }                                                                                                                \
    LW_SHARED LW_BUILTIN type##8 product(uint8 a, uint8 b, type##8 sums, lw_matrix_format a_format,                  \
                                         lw_matrix_format b_format, uint width, uint rows) {                         \
        if (!__lw_has_tensor_cores() || !__lw_warp_is_whole())                                                       \
            return plain_product(a, b, sums, a_format, b_format, width, rows);                                       \
        type##8 tiles = __lw_warp_sums_to_tiles(sums);                                                               \
        return __lw_warp_sums_from_tiles(tiled_product(a, b, tiles, a_format, b_format, width));                     \
    }

PRODUCTS(float)
PRODUCTS(int)

/* Sums of 16 bits are rounded once for each call. */
LW_HELPER half8 product(uint8 a, uint8 b, half8 sums, lw_matrix_format a_format, lw_matrix_format b_format, uint width,
                        uint rows) {
    float8 wide = __builtin_convertvector(sums, float8);
    return __builtin_convertvector(product(a, b, wide, a_format, b_format, width, rows), half8);
}

LW_HELPER short8 product(uint8 a, uint8 b, short8 sums, lw_matrix_format a_format, lw_matrix_format b_format,
                         uint width, uint rows) {
    float8 wide;
    for (uint row = 0; row < ROWS; row++)
        wide[row] = from_bfloat(sums[row]);
    wide = product(a, b, wide, a_format, b_format, width, rows);
    for (uint row = 0; row < ROWS; row++)
        sums[row] = to_bfloat(wide[row]);
    return sums;
}

/* `count` is the suffix of a vector type, and `used` names that many components. */
#define FORM(name, a_type, b_type, sum_type, a_format, b_format, rows, count, used)                                  \
    LW_BUILTIN sum_type##count intel_sub_group_##name(a_type##count a, b_type##8 b, sum_type##count sums) {          \
        a_type##8 all_pieces = 0;                                                                                    \
        sum_type##8 all_sums = 0;                                                                                    \
        all_pieces.used = a;                                                                                         \
        all_sums.used = sums;                                                                                        \
        uint width = 32 / sizeof(a_type);                                                                            \
        uint8 pieces = __builtin_convertvector(all_pieces, uint8) & (width == 8 ? UINT_MAX : USHRT_MAX);             \
        return product(pieces, as_uint8(b), all_sums, LW_MATRIX_##a_format, LW_MATRIX_##b_format, width, rows).used; \
    }
/* clang-format off */
#define FORMS(...) \
    FORM(__VA_ARGS__, 1, , s0) FORM(__VA_ARGS__, 2, 2, s01) FORM(__VA_ARGS__, 4, 4, lo) FORM(__VA_ARGS__, 8, 8, s01234567)
#define BOTH_WIDTHS(name, sign, ...) FORMS(name, sign##int, __VA_ARGS__) FORMS(name, sign##short, __VA_ARGS__)
#define INTEGER_FORMS(bits, k)                                                     \
    BOTH_WIDTHS(i##bits##_i##bits##_matrix_mad_##k, , int, int, I##bits, I##bits)  \
    BOTH_WIDTHS(i##bits##_u##bits##_matrix_mad_##k, , uint, int, I##bits, U##bits) \
    BOTH_WIDTHS(u##bits##_i##bits##_matrix_mad_##k, u, int, int, U##bits, I##bits) \
    BOTH_WIDTHS(u##bits##_u##bits##_matrix_mad_##k, u, uint, int, U##bits, U##bits)

INTEGER_FORMS(8, k32)
INTEGER_FORMS(4, k64)
BOTH_WIDTHS(f16_f16_matrix_mad_k16, , int, float, F16, F16)
BOTH_WIDTHS(bf16_bf16_matrix_mad_k16, , int, float, BF16, BF16)
FORMS(f16_f16_matrix_mad_k16, short, int, half, F16, F16)
FORMS(bf16_bf16_matrix_mad_k16, short, int, short, BF16, BF16)
/* clang-format on */
