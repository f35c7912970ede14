/* The report for scripts. Its fields are described in docs/command.md. */
#include "tools/bench/report/report.h"

static void write_function(lw_json *json, const lw_bench_function *function) {
    lw_json_begin_object(json, NULL);
    lw_json_string(json, "name", function->name);
    lw_json_string(json, "type", function->is_double ? "double" : "float");
    lw_json_integer(json, "inputs", function->arity);
    lw_json_number(json, "host_seconds", function->host_seconds);
    lw_json_end_object(json);
}

static void write_run(lw_json *json, const char *key, lw_bench_run run) {
    lw_json_begin_object(json, key);
    lw_json_number(json, "seconds", run.seconds);
    lw_json_number(json, "speedup", run.speedup);
    lw_json_string(json, "limit", lw_bench_limits[run.limit].key);
    lw_json_number(json, "limit_share", run.limit_share);
    lw_json_end_object(json);
}

static void write_errors(lw_json *json, const lw_bench_errors *errors) {
    lw_json_begin_object(json, "errors");
    lw_json_number(json, "mean", errors->mean);
    lw_json_number(json, "largest", errors->largest);
    lw_json_number(json, "mean_ulp", errors->mean_ulp);
    lw_json_number(json, "largest_ulp", errors->largest_ulp);
    lw_json_unsigned(json, "mismatches", errors->mismatches);
    lw_json_end_object(json);
}

static void write_measurements(lw_json *json, const lw_bench *bench, const lw_bench_device *device) {
    lw_json_number(json, "peak_flops_per_second", device->peak_flops);
    lw_json_number(json, "memory_bytes_per_second", lw_bench_bandwidth(bench, device, LW_LIMIT_MEMORY));
    lw_json_number(json, "copy_bytes_per_second", lw_bench_bandwidth(bench, device, LW_LIMIT_COPIES));
    lw_json_number(json, "launch_seconds", device->results[0].seconds_alone[LW_LIMIT_LAUNCH]);
    lw_json_begin_array(json, "results");
    for (size_t function = 0; function < bench->function_count; function++) {
        lw_json_begin_object(json, NULL);
        lw_json_string(json, "function", bench->functions[function].name);
        for (lw_bench_mode mode = 0; mode < LW_BENCH_MODES; mode++)
            write_run(json, lw_bench_modes[mode].key, lw_bench_run_of(bench, device, function, mode));
        write_errors(json, &device->results[function].errors);
        lw_json_end_object(json);
    }
    lw_json_end_array(json);
}

static void write_device(lw_json *json, const lw_bench *bench, const lw_bench_device *device) {
    lw_json_begin_object(json, NULL);
    lw_json_string(json, "platform", device->found.platform_name);
    lw_json_string(json, "name", device->found.type ? device->found.name : NULL);
    lw_json_string(json, "type", device->found.type ? lw_device_type_name(device->found.type) : NULL);
    lw_json_string(json, "error", device->error[0] ? device->error : NULL);
    if (!device->error[0])
        write_measurements(json, bench, device);
    lw_json_end_object(json);
}

void lw_bench_as_json(const lw_bench *bench, lw_json *json) {
    lw_json_begin_object(json, NULL);
    lw_json_integer(json, "size", bench->options.size);
    lw_json_integer(json, "group_size", LW_BENCH_GROUP_SIZE);
    lw_json_begin_array(json, "functions");
    for (size_t i = 0; i < bench->function_count; i++)
        write_function(json, &bench->functions[i]);
    lw_json_end_array(json);
    lw_json_begin_array(json, "devices");
    for (size_t i = 0; i < bench->device_count; i++)
        write_device(json, bench, &bench->devices[i]);
    lw_json_end_array(json);
    lw_json_end_object(json);
}
