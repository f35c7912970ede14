/* From times to speed-ups, rates and limits. */
#include "tools/bench/internal.h"
#include "tools/bench/report/report.h"

#include <math.h>

const lw_bench_name lw_bench_modes[LW_BENCH_MODES] = {
    [LW_WITHOUT_COPIES] = {"without_copies", "without copies"},
    [LW_WITH_COPIES] = {"with_copies", "with copies"},
    [LW_OVERLAPPED] = {"overlapped", "copies overlapped"},
};

const lw_bench_name lw_bench_limits[LW_BENCH_LIMITS] = {
    [LW_LIMIT_ARITHMETIC] = {"arithmetic", "arithmetic"},
    [LW_LIMIT_MEMORY] = {"memory", "memory bandwidth"},
    [LW_LIMIT_COPIES] = {"copies", "the copies"},
    [LW_LIMIT_LAUNCH] = {"launch", "the cost of a launch"},
};

double lw_bench_bytes_per_element(const lw_bench *bench) {
    return (double)(bench->functions[0].arity + 1) * lw_bench_element_size(bench);
}

double lw_bench_flops_per_element(const lw_bench *bench, const lw_bench_device *device, size_t function) {
    if (bench->functions[function].flops > 0)
        return bench->functions[function].flops;
    return device->results[function].seconds_alone[LW_LIMIT_ARITHMETIC] * device->peak_flops / bench->options.size;
}

double lw_bench_bandwidth(const lw_bench *bench, const lw_bench_device *device, lw_bench_limit limit) {
    double seconds = INFINITY;
    for (const lw_bench_result *result = device->results; result < device->results + bench->function_count; result++) {
        seconds = fmin(seconds, result->seconds_alone[limit]);
        for (lw_bench_mode mode = limit == LW_LIMIT_COPIES ? LW_WITH_COPIES : 0; mode < LW_BENCH_MODES; mode++)
            seconds = fmin(seconds, result->seconds[mode]);
    }
    return lw_bench_bytes_per_element(bench) * bench->options.size / seconds;
}

/* The part that is slowest by itself. Every part was timed with one launch in it, which is taken out first. */
static lw_bench_limit find_limit(const double alone[LW_BENCH_LIMITS], lw_bench_mode mode) {
    lw_bench_limit limit = alone[LW_LIMIT_ARITHMETIC] > alone[LW_LIMIT_MEMORY] ? LW_LIMIT_ARITHMETIC : LW_LIMIT_MEMORY;
    if (mode != LW_WITHOUT_COPIES && alone[LW_LIMIT_COPIES] > alone[limit])
        limit = LW_LIMIT_COPIES;
    return alone[limit] - alone[LW_LIMIT_LAUNCH] < alone[LW_LIMIT_LAUNCH] ? LW_LIMIT_LAUNCH : limit;
}

lw_bench_run lw_bench_run_of(const lw_bench *bench, const lw_bench_device *device, size_t function,
                             lw_bench_mode mode) {
    const lw_bench_result *result = &device->results[function];
    double seconds = result->seconds[mode], elements_per_second = bench->options.size / seconds;
    lw_bench_limit limit = find_limit(result->seconds_alone, mode);
    return (lw_bench_run){
        .seconds = seconds,
        .speedup = bench->functions[function].host_seconds / seconds,
        .limit = limit,
        .limit_share = fmin(result->seconds_alone[limit] / seconds, 1),
        .flops_per_second = lw_bench_flops_per_element(bench, device, function) * elements_per_second,
    };
}
