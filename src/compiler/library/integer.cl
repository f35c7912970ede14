/* The integer functions. */

#define BITS(type) (8 * (int)sizeof(type))

#define FOR_EVERY_TYPE(type, unsigned_type)                         \
    LW_BUILTIN type min(type x, type y) {                           \
        return y < x ? y : x;                                       \
    }                                                               \
    LW_BUILTIN type max(type x, type y) {                           \
        return x < y ? y : x;                                       \
    }                                                               \
    LW_BUILTIN type clamp(type x, type low, type high) {            \
        return min(max(x, low), high);                              \
    }                                                               \
    LW_BUILTIN unsigned_type abs(type x) {                          \
        return x > 0 ? x : -(unsigned_type)x;                       \
    }                                                               \
    LW_BUILTIN unsigned_type abs_diff(type x, type y) {             \
        return (unsigned_type)max(x, y) - (unsigned_type)min(x, y); \
    }                                                               \
    LW_BUILTIN type add_sat(type x, type y) {                       \
        return __builtin_elementwise_add_sat(x, y);                 \
    }                                                               \
    LW_BUILTIN type sub_sat(type x, type y) {                       \
        return __builtin_elementwise_sub_sat(x, y);                 \
    }                                                               \
    LW_BUILTIN type hadd(type x, type y) {                          \
        return (x & y) + ((x ^ y) >> 1);                            \
    }                                                               \
    LW_BUILTIN type rhadd(type x, type y) {                         \
        return (x | y) - ((x ^ y) >> 1);                            \
    }                                                               \
    LW_BUILTIN type clz(type x) {                                   \
        return __builtin_clzg((unsigned_type)x, BITS(type));        \
    }                                                               \
    LW_BUILTIN type ctz(type x) {                                   \
        return __builtin_ctzg((unsigned_type)x, BITS(type));        \
    }                                                               \
    LW_BUILTIN type popcount(type x) {                              \
        return __builtin_popcountg((unsigned_type)x);               \
    }                                                               \
    LW_BUILTIN type rotate(type x, type count) {                    \
        return __builtin_elementwise_fshl(x, x, count);             \
    }

LW_FOR_INTEGERS_WITH_UNSIGNED(FOR_EVERY_TYPE)
