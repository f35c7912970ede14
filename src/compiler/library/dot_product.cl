/* cl_khr_integer_dot_product. */

#define DOT_PRODUCTS(result, left, right, signs)                                             \
    LW_BUILTIN result dot(left x, right y) {                                                 \
        return x.s0 * y.s0 + x.s1 * y.s1 + x.s2 * y.s2 + x.s3 * y.s3;                        \
    }                                                                                        \
    LW_BUILTIN result dot_acc_sat(left x, right y, result sum) {                             \
        return __builtin_elementwise_add_sat(dot(x, y), sum);                                \
    }                                                                                        \
    LW_BUILTIN result dot_4x8packed_##signs##_##result(uint x, uint y) {                     \
        return dot(as_##left(x), as_##right(y));                                             \
    }                                                                                        \
    LW_BUILTIN result dot_acc_sat_4x8packed_##signs##_##result(uint x, uint y, result sum) { \
        return dot_acc_sat(as_##left(x), as_##right(y), sum);                                \
    }

DOT_PRODUCTS(uint, uchar4, uchar4, uu)
DOT_PRODUCTS(int, char4, char4, ss)
DOT_PRODUCTS(int, uchar4, char4, us)
DOT_PRODUCTS(int, char4, uchar4, su)
