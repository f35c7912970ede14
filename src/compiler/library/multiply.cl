/* The integer functions that need a product or a value of twice the width. */

#define FOR_NARROW_TYPE(type, unsigned_type, wide)                  \
    LW_BUILTIN type mul_hi(type x, type y) {                        \
        return (wide)x * (wide)y >> 8 * sizeof(type);               \
    }                                                               \
    LW_BUILTIN type mad_sat(type x, type y, type z) {               \
        return convert_##type##_sat((wide)((wide)x * (wide)y + z)); \
    }                                                               \
    LW_BUILTIN wide upsample(type high, unsigned_type low) {        \
        return (wide)high << 8 * sizeof(type) | low;                \
    }

FOR_NARROW_TYPE(char, uchar, short)
FOR_NARROW_TYPE(uchar, uchar, ushort)
FOR_NARROW_TYPE(short, ushort, int)
FOR_NARROW_TYPE(ushort, ushort, uint)
FOR_NARROW_TYPE(int, uint, long)
FOR_NARROW_TYPE(uint, uint, ulong)

/* From four products of halves, which vector units have, unlike one of 128 bits. */
LW_BUILTIN ulong mul_hi(ulong x, ulong y) {
    ulong x_low = (uint)x, x_high = x >> 32, y_low = (uint)y, y_high = y >> 32;
    ulong first = x_high * y_low + (x_low * y_low >> 32);
    ulong second = x_low * y_high + (uint)first;
    return x_high * y_high + (first >> 32) + (second >> 32);
}

LW_BUILTIN long mul_hi(long x, long y) {
    return mul_hi((ulong)x, (ulong)y) - (x >> 63 & y) - (y >> 63 & x);
}

LW_BUILTIN ulong mad_sat(ulong x, ulong y, ulong z) {
    return mul_hi(x, y) ? ULONG_MAX : add_sat(x * y, z);
}

LW_BUILTIN long mad_sat(long x, long y, long z) {
    ulong low = (ulong)x * (ulong)y + (ulong)z;
    long high = mul_hi(x, y) + (z >> 63) + (low < (ulong)z);
    return high == (long)low >> 63 ? (long)low : high < 0 ? LONG_MIN : LONG_MAX;
}

#define MAD_HI(type, unsigned_type)                            \
    LW_BUILTIN type mad_hi(type x, type y, type z) {           \
        return (unsigned_type)mul_hi(x, y) + (unsigned_type)z; \
    }

LW_FOR_INTEGERS_WITH_UNSIGNED(MAD_HI)

/* Beyond 24 bits the result is ours to choose. The full product keeps an index linear in the work-item's id. */
#define MULTIPLY_24(type)                           \
    LW_BUILTIN type mul24(type x, type y) {         \
        return (uint)x * (uint)y;                   \
    }                                               \
    LW_BUILTIN type mad24(type x, type y, type z) { \
        return (uint)x * (uint)y + (uint)z;         \
    }

MULTIPLY_24(int)
MULTIPLY_24(uint)
