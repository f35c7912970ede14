/* Compares a device's results with the host's. */
#include "tools/bench/internal.h"

#include <float.h>
#include <math.h>

static double element(const void *array, size_t index, bool is_double) {
    return is_double ? ((const double *)array)[index] : ((const float *)array)[index];
}

/* The gap between neighbouring numbers at this magnitude. */
static double unit_in_last_place(double value, bool is_double) {
    int exponent = ilogb(fmax(fabs(value), is_double ? DBL_MIN : FLT_MIN));
    return ldexp(is_double ? DBL_EPSILON : FLT_EPSILON, exponent);
}

size_t lw_bench_count_not_finite(const lw_bench *bench, const lw_bench_function *function) {
    size_t count = 0;
    for (long long i = 0; i < bench->options.size; i++)
        count += !isfinite(element(function->expected, i, function->is_double));
    return count;
}

void lw_bench_compare(const lw_bench *bench, const lw_bench_function *function, const void *results,
                      lw_bench_errors *worst) {
    size_t count = bench->options.size, mismatches = 0, compared = 0;
    double sum = 0, ulp_sum = 0;
    for (size_t i = 0; i < count; i++) {
        double actual = element(results, i, function->is_double);
        double expected = element(function->expected, i, function->is_double);
        if (!isfinite(actual) || !isfinite(expected)) {
            mismatches += actual != expected && !(isnan(actual) && isnan(expected));
            continue;
        }
        compared++;
        if (actual == expected)
            continue;
        double error = fabs(actual - expected), ulp = error / unit_in_last_place(expected, function->is_double);
        sum += error;
        ulp_sum += ulp;
        worst->largest = LW_MAX(worst->largest, error);
        worst->largest_ulp = LW_MAX(worst->largest_ulp, ulp);
    }
    compared = LW_MAX(compared, 1);
    worst->mean = LW_MAX(worst->mean, sum / compared);
    worst->mean_ulp = LW_MAX(worst->mean_ulp, ulp_sum / compared);
    worst->mismatches = LW_MAX(worst->mismatches, mismatches);
}
