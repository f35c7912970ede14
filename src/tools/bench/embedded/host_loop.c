/* The host's loop around a user's function, which `lanework bench FILE` compiles with LW_FUNCTION defined. */
#include <float.h>
#include <stdbool.h>
#include <stddef.h>
#include <tgmath.h> /* so that sin(float) is in single precision, as it is in OpenCL C */
#undef I

/* For a file that is written in OpenCL C's words. They come second, in case the file defines them itself. */
#ifdef LW_OPENCL_NAMES
typedef unsigned uint;
#define M_E_F ((float)M_E)
#define M_LN2_F ((float)M_LN2)
#define M_PI_F ((float)M_PI)
#define M_SQRT2_F ((float)M_SQRT2)
#define LW_LARGER(a, b) ((a) < (b) ? (b) : (a))
#define LW_SMALLER(a, b) ((b) < (a) ? (b) : (a))
#define clamp(x, low, high) LW_SMALLER(LW_LARGER(x, low), high)
#define mad(a, b, c) ((a) * (b) + (c))
#define max(a, b) LW_LARGER(a, b)
#define min(a, b) LW_SMALLER(a, b)
#define mix(a, b, share) ((a) + ((b) - (a)) * (share))
#define native_cos cos
#define native_exp exp
#define native_log log
#define native_sin sin
#define native_sqrt sqrt
#define pown(x, n) pow(x, (__typeof__(x))(n))
#define powr pow
#define rsqrt(x) (1 / sqrt(x))
#include "lanework_own_names.h" /* undefines the name of each function that the file defines */
#endif

#include "own/lanework_function.h"

#define LW_EXPORT __attribute__((visibility("default")))

#define LW_ARITY_IN(real)                    \
    _Generic(&LW_FUNCTION,                   \
        real (*)(real): 1,                   \
        real (*)(real, real): 2,             \
        real (*)(real, real, real): 3,       \
        real (*)(real, real, real, real): 4, \
        default: 0)

LW_EXPORT const int lw_float_arity = LW_ARITY_IN(float), lw_double_arity = LW_ARITY_IN(double);

/* The compiler keeps the one call whose type is right, and inlines it. */
#define LW_LOOP_IN(real)                                                                               \
    const real *lw_a = lw_inputs[0], *lw_b = lw_inputs[1], *lw_c = lw_inputs[2], *lw_d = lw_inputs[3]; \
    for (size_t lw_i = 0; lw_i < lw_count; lw_i++)                                                     \
    ((real *)lw_output)[lw_i] =                                                                        \
        LW_ARITY_IN(real) == 1   ? ((real (*)(real))LW_FUNCTION)(lw_a[lw_i])                           \
        : LW_ARITY_IN(real) == 2 ? ((real (*)(real, real))LW_FUNCTION)(lw_a[lw_i], lw_b[lw_i])         \
        : LW_ARITY_IN(real) == 3                                                                       \
            ? ((real (*)(real, real, real))LW_FUNCTION)(lw_a[lw_i], lw_b[lw_i], lw_c[lw_i])            \
            : ((real (*)(real, real, real, real))LW_FUNCTION)(lw_a[lw_i], lw_b[lw_i], lw_c[lw_i], lw_d[lw_i])

LW_EXPORT void lw_host_loop(void *const *lw_inputs, void *lw_output, size_t lw_count) {
    if (LW_ARITY_IN(float)) {
        LW_LOOP_IN(float);
    } else if (LW_ARITY_IN(double)) {
        LW_LOOP_IN(double);
    }
}
