/* What the measurements mean, and the three forms in which they are reported. Each form is appended to a text. */
#pragma once

#include "base/json.h"
#include "tools/bench/bench.h"

typedef struct {
    const char *key, *words;
} lw_bench_name;

extern const lw_bench_name lw_bench_modes[LW_BENCH_MODES], lw_bench_limits[LW_BENCH_LIMITS];

/* One function on one device in one mode. */
typedef struct {
    double seconds, speedup;
    lw_bench_limit limit;
    double limit_share; /* of the run's time, that the limiting part takes alone; at most 1 */
    double flops_per_second;
} lw_bench_run;

lw_bench_run lw_bench_run_of(const lw_bench *bench, const lw_bench_device *device, size_t function, lw_bench_mode mode);

/* Bytes read and written for one element. */
double lw_bench_bytes_per_element(const lw_bench *bench);

/* As counted. Where nobody counted, the operations that the device could do in the time of the function's arithmetic.
 */
double lw_bench_flops_per_element(const lw_bench *bench, const lw_bench_device *device, size_t function);

/* The best rate in bytes a second, of LW_LIMIT_MEMORY or LW_LIMIT_COPIES. */
double lw_bench_bandwidth(const lw_bench *bench, const lw_bench_device *device, lw_bench_limit limit);

/* Words that the text and the page share. */
void lw_bench_describe_experiment(const lw_bench *bench, lw_text *text);
void lw_bench_describe_device(const lw_bench_device *device, lw_text *text);
void lw_bench_describe_ceilings(const lw_bench *bench, const lw_bench_device *device, lw_text *text);
void lw_bench_describe_errors(const lw_bench_errors *errors, lw_text *text);
/* False, and nothing is added, if all the host's results are finite. */
bool lw_bench_describe_not_finite(const lw_bench *bench, const lw_bench_function *function, lw_text *text);
/* False, and nothing is added, if the function's runs lie under the device's roofline. */
bool lw_bench_describe_excess(const lw_bench *bench, const lw_bench_device *device, size_t function, lw_text *text);

void lw_bench_host_as_text(const lw_bench *bench, lw_text *text);
void lw_bench_device_as_text(const lw_bench *bench, const lw_bench_device *device, lw_text *text);
void lw_bench_as_json(const lw_bench *bench, lw_json *json);
void lw_bench_as_html(const lw_bench *bench, lw_text *html);
void lw_bench_draw_roofline(const lw_bench *bench, const lw_bench_device *device, lw_text *svg);
