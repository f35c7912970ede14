/* The kernels of `lanework bench`. The build options define LW_FUNCTION, LW_ARITY, LW_REAL and LW_WIDE_REAL. */
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#include "lanework_c_names.h"
#include "own/lanework_function.h"

#if LW_ARITY == 1
#define LW_EACH_INPUT(i, separator) lw_a[i]
#elif LW_ARITY == 2
#define LW_EACH_INPUT(i, separator) lw_a[i] separator lw_b[i]
#elif LW_ARITY == 3
#define LW_EACH_INPUT(i, separator) lw_a[i] separator lw_b[i] separator lw_c[i]
#else
#define LW_EACH_INPUT(i, separator) lw_a[i] separator lw_b[i] separator lw_c[i] separator lw_d[i]
#endif
#define LW_COMMA ,
#define LW_PARAMETERS                                                                                               \
    global const LW_REAL *lw_a, global const LW_REAL *lw_b, global const LW_REAL *lw_c, global const LW_REAL *lw_d, \
        global LW_REAL *lw_out, int lw_count

/* The experiment. The launch is rounded up to whole groups, so the last work-items have no element. */
kernel void lw_apply(LW_PARAMETERS) {
    int lw_index = get_global_id(0);
    if (lw_index < lw_count)
        lw_out[lw_index] = LW_FUNCTION(LW_EACH_INPUT(lw_index, LW_COMMA));
}

/* The same traffic, with next to no arithmetic. */
kernel void lw_traffic_alone(LW_PARAMETERS) {
    int lw_index = get_global_id(0);
    if (lw_index < lw_count)
        lw_out[lw_index] = LW_EACH_INPUT(lw_index, +);
}

/* The same arithmetic, with next to no traffic: the inputs stay in the cache, and hardly any result is stored. */
kernel void lw_arithmetic_alone(LW_PARAMETERS) {
    int lw_index = get_group_id(0) % 4 * get_local_size(0) + get_local_id(0);
    if (lw_index < lw_count && LW_FUNCTION(LW_EACH_INPUT(lw_index, LW_COMMA)) == -0x1.234566p-77f)
        lw_out[0] = 0;
}

/* The device's peak: eight independent chains of multiply-adds. Some devices need wide types for it, others not. */
#define LW_PEAK_KERNEL(name, type, lanes, in_any_lane)                                                   \
    kernel void name(global LW_REAL *lw_out, LW_REAL lw_factor, int lw_rounds) {                         \
        type lw_a = (LW_REAL)get_local_id(0) + lanes, lw_b = lw_a + 1, lw_c = lw_a + 2, lw_d = lw_a + 3; \
        type lw_e = lw_a + 4, lw_f = lw_a + 5, lw_g = lw_a + 6, lw_h = lw_a + 7;                         \
        for (int lw_round = 0; lw_round < lw_rounds; lw_round++) {                                       \
            LW_STEP(lw_a), LW_STEP(lw_b), LW_STEP(lw_c), LW_STEP(lw_d);                                  \
            LW_STEP(lw_e), LW_STEP(lw_f), LW_STEP(lw_g), LW_STEP(lw_h);                                  \
        }                                                                                                \
        if (in_any_lane(lw_a + lw_b + lw_c + lw_d + lw_e + lw_f + lw_g + lw_h == lw_factor))             \
            lw_out[0] = 0;                                                                               \
    }
#define LW_STEP(x) (x = x * lw_factor + lw_factor)

LW_PEAK_KERNEL(lw_peak_scalar, LW_REAL, 0, )
LW_PEAK_KERNEL(lw_peak_wide, LW_WIDE_REAL, (LW_WIDE_REAL)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15), any)
