/* cl_khr_extended_bit_ops. */

#define BITS(type) (8 * (uint)sizeof(type))
#define LOW_ONES(type, count) (count ? (type) ~(type)0 >> (BITS(type) - count) : 0)

#define BIT_FIELDS(type, signed_type, unsigned_type)                                      \
    LW_BUILTIN unsigned_type bitfield_extract_unsigned(type x, uint offset, uint count) { \
        return (unsigned_type)x >> offset & LOW_ONES(unsigned_type, count);               \
    }                                                                                     \
    LW_BUILTIN signed_type bitfield_extract_signed(type x, uint offset, uint count) {     \
        signed_type at_top = (unsigned_type)x << (BITS(type) - offset - count);           \
        return count ? at_top >> (BITS(type) - count) : 0;                                \
    }                                                                                     \
    LW_BUILTIN type bitfield_insert(type base, type field, uint offset, uint count) {     \
        unsigned_type mask = LOW_ONES(unsigned_type, count) << offset;                    \
        return (base & ~mask) | ((unsigned_type)field << offset & mask);                  \
    }                                                                                     \
    LW_BUILTIN type bit_reverse(type x) {                                                 \
        return __builtin_elementwise_bitreverse(x);                                       \
    }

BIT_FIELDS(char, char, uchar)
BIT_FIELDS(uchar, char, uchar)
BIT_FIELDS(short, short, ushort)
BIT_FIELDS(ushort, short, ushort)
BIT_FIELDS(int, int, uint)
BIT_FIELDS(uint, int, uint)
BIT_FIELDS(long, long, ulong)
BIT_FIELDS(ulong, long, ulong)
