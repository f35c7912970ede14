/* What the parts of the experiment call in each other. */
#pragma once

#include "base/os/isolation.h"
#include "tools/bench/bench.h"

/* bench.c. Sets the bench's error and returns false. */
bool lw_bench_fail(lw_bench *bench, const char *format, ...) LW_PRINTF(2, 3);

static inline size_t lw_bench_element_size(const lw_bench *bench) {
    return bench->functions[0].is_double ? sizeof(double) : sizeof(float);
}

static inline size_t lw_bench_array_size(const lw_bench *bench) {
    return bench->options.size * lw_bench_element_size(bench);
}

/* folder.c. Makes the folder, with the math under the name that both sides include. `home` is the absolute folder from
 * which the math includes its headers, or NULL. */
bool lw_bench_make_folder(lw_bench *bench, const char *math, const char *home);
void lw_bench_remove_folder(lw_bench *bench);
bool lw_bench_write_file(lw_bench *bench, const char *name, const char *text);

/* classic.c and user_function.c. Each makes the folder and fills in the functions. */
bool lw_bench_use_classic_functions(lw_bench *bench);
bool lw_bench_use_file(lw_bench *bench);

/* find_function.c. Steps past the next function's definition in preprocessed C, and replaces `name` with
 * its name in UTF-8. False if there is none. */
bool lw_next_function(const char **source, lw_text *name);

/* errors.c. Among the host's results. */
size_t lw_bench_count_not_finite(const lw_bench *bench, const lw_bench_function *function);

/* Raises each figure to that of these results, where they are worse. */
void lw_bench_compare(const lw_bench *bench, const lw_bench_function *function, const void *results,
                      lw_bench_errors *worst);

/* device.c. For a child process: on a failure it sets the device's error and ends. */
void lw_bench_measure_device(const lw_bench *bench, lw_bench_device *device);

/* timing.c. The shortest of a few runs; slow work is repeated less. */
double lw_best_seconds(void (*work)(const void *), const void *argument);

/* child.c. Runs `work` in a child. If it does not return in time, gives false and says how it ended: "crashed (...)".
 */
bool lw_bench_in_child(const lw_bench *bench, void (*work)(const lw_bench *, void *), void *argument, lw_text *ending);
