/* The report for a terminal. */
#include "tools/bench/report/report.h"

#include <math.h>
#include <string.h>

void lw_bench_describe_experiment(const lw_bench *bench, lw_text *text) {
    const lw_bench_function *function = &bench->functions[0];
    lw_text_format(text, "%lld elements, each from %d %s%s between %g and %g, in groups of %d.", bench->options.size,
                   function->arity, function->is_double ? "double" : "float", function->arity > 1 ? "s" : "",
                   bench->options.from, bench->options.to, LW_BENCH_GROUP_SIZE);
}

void lw_bench_describe_device(const lw_bench_device *device, lw_text *text) {
    lw_text_add(text, device->found.platform_name);
    if (device->found.type)
        lw_text_format(text, ": %s, %s", device->found.name, lw_device_type_name(device->found.type));
}

void lw_bench_describe_ceilings(const lw_bench *bench, const lw_bench_device *device, lw_text *text) {
    lw_text_format(text, "peak %.0f GFLOP/s, memory %.1f GB/s, copies %.1f GB/s, launch %.1f us",
                   device->peak_flops / 1e9, lw_bench_bandwidth(bench, device, LW_LIMIT_MEMORY) / 1e9,
                   lw_bench_bandwidth(bench, device, LW_LIMIT_COPIES) / 1e9,
                   device->results[0].seconds_alone[LW_LIMIT_LAUNCH] * 1e6);
}

void lw_bench_describe_errors(const lw_bench_errors *errors, lw_text *text) {
    lw_text_format(text, "mean %.2g (%.3g ULP), largest %.2g (%.3g ULP)", errors->mean, errors->mean_ulp,
                   errors->largest, errors->largest_ulp);
    if (errors->mismatches)
        lw_text_format(text, "; %zu results are NaN or infinite on one side only", errors->mismatches);
}

bool lw_bench_describe_not_finite(const lw_bench *bench, const lw_bench_function *function, lw_text *text) {
    if (function->not_finite)
        lw_text_format(text,
                       "%zu of the host's %lld results of '%s' are NaN or infinite, and count in no error; "
                       "--from and --to set the inputs",
                       function->not_finite, bench->options.size, function->name);
    return function->not_finite > 0;
}

/* The roofs of memory and copies are the best of all runs, so only that of arithmetic can be passed. */
bool lw_bench_describe_excess(const lw_bench *bench, const lw_bench_device *device, size_t function, lw_text *text) {
    const double visible = 1.05;
    double ratio = 0;
    for (lw_bench_mode mode = 0; mode < LW_BENCH_MODES && !device->error[0]; mode++)
        ratio = fmax(ratio, lw_bench_run_of(bench, device, function, mode).flops_per_second / device->peak_flops);
    if (ratio <= visible)
        return false;
    lw_text_format(text,
                   "'%s' lies above the roofline of %s, at %.3g times its peak. Other work on the machine may have "
                   "slowed the measuring of that, so run again when it is quiet%s",
                   bench->functions[function].name, device->found.name, ratio,
                   bench->options.flops > 0 ? "; or --flops counts operations that the compiler saves" : "");
    return true;
}

void lw_bench_host_as_text(const lw_bench *bench, lw_text *text) {
    lw_bench_describe_experiment(bench, text);
    lw_text_add(text, "\n\nOne host thread at -O2\n");
    for (const lw_bench_function *function = bench->functions; function < bench->functions + bench->function_count;
         function++)
        lw_text_format(text, "  %-22s%10.3f ms\n", function->name, function->host_seconds * 1e3);
}

static void add_function(const lw_bench *bench, const lw_bench_device *device, size_t function, lw_text *text) {
    lw_text_format(text, "  %-22s%13s%11s   %s\n", bench->functions[function].name, "time", "speed-up", "limited by");
    for (lw_bench_mode mode = 0; mode < LW_BENCH_MODES; mode++) {
        lw_bench_run run = lw_bench_run_of(bench, device, function, mode);
        lw_text_format(text, "    %-20s%10.3f ms%10.2fx   %s (%.0f%% of the time)\n", lw_bench_modes[mode].words,
                       run.seconds * 1e3, run.speedup, lw_bench_limits[run.limit].words, run.limit_share * 100);
    }
    lw_text_add(text, "    error against the host: ");
    lw_bench_describe_errors(&device->results[function].errors, text);
    lw_text_add(text, "\n");
}

/* A build log follows the line that says why, indented. */
static void add_failure(const char *error, lw_text *text) {
    lw_text_add(text, " FAILED: ");
    while (*error) {
        int length = (int)strcspn(error, "\n");
        lw_text_format(text, "%.*s\n", length, error);
        error += length + strspn(error + length, "\n");
        if (*error)
            lw_text_add(text, "    ");
    }
}

void lw_bench_device_as_text(const lw_bench *bench, const lw_bench_device *device, lw_text *text) {
    lw_text_add(text, "\n");
    lw_bench_describe_device(device, text);
    if (device->error[0]) {
        add_failure(device->error, text);
        return;
    }
    lw_text_add(text, "\n  ");
    lw_bench_describe_ceilings(bench, device, text);
    lw_text_add(text, "\n");
    for (size_t function = 0; function < bench->function_count; function++)
        add_function(bench, device, function, text);
}
