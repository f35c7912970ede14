/* Sets up the experiment, and times the host. */
#include "base/os/limits.h"
#include "tools/bench/internal.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

bool lw_bench_fail(lw_bench *bench, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    lw_text_free(&bench->error);
    lw_text_vformat(&bench->error, format, arguments);
    va_end(arguments);
    return false;
}

/* Uniform in (0, 1], from a linear congruential generator with Knuth's multiplier. */
static double next_random(uint64_t *state) {
    *state = *state * 6364136223846793005u + 1;
    return (double)((*state >> 11) + 1) * 0x1p-53;
}

static void fill_input(const lw_bench *bench, void *input, uint64_t *state) {
    for (long long i = 0; i < bench->options.size; i++) {
        double share = next_random(state), value = bench->options.from * (1 - share) + bench->options.to * share;
        if (bench->functions[0].is_double)
            ((double *)input)[i] = value;
        else
            ((float *)input)[i] = (float)value;
    }
}

static bool check_range(lw_bench *bench) {
    return bench->functions[0].is_double ||
           (isfinite((float)bench->options.from) && isfinite((float)bench->options.to)) ||
           lw_bench_fail(bench, "the inputs are floats, and --from or --to is past the largest float");
}

/* Linux would grant the arrays and then kill some process, so we look first. */
static bool check_size(lw_bench *bench) {
    const uint64_t for_drivers = 128 << 20;
    uint64_t memory = lw_find_resources().memory_size, room = memory - LW_MIN(memory / 2, for_drivers);
    size_t arrays = 3 * (bench->functions[0].arity + 1) + bench->function_count;
    long long most = (long long)(room / arrays / lw_bench_element_size(bench));
    return bench->options.size <= most ||
           lw_bench_fail(bench, "%lld elements do not fit the %.0f MiB of memory that we may use; try --size %lld",
                         bench->options.size, (double)memory * 0x1p-20, most);
}

static bool make_arrays(lw_bench *bench) {
    bool made = true;
    for (size_t i = 0; made && i < bench->function_count; i++)
        made = (bench->functions[i].expected = lw_share_memory(lw_bench_array_size(bench)));
    uint64_t state = 1;
    for (int i = 0; made && i < bench->functions[0].arity; i++) {
        made = (bench->inputs[i] = malloc(lw_bench_array_size(bench)));
        if (made)
            fill_input(bench, bench->inputs[i], &state);
    }
    return made || lw_bench_fail(bench, "there is not enough memory for %lld elements; try a smaller --size",
                                 bench->options.size);
}

typedef struct {
    const lw_bench *bench;
    const lw_bench_function *function;
    double seconds;
} host_run;

static void run_host_loop(const void *argument) {
    const host_run *run = argument;
    run->function->host_loop(run->bench->inputs, run->function->expected, run->bench->options.size);
}

static void time_host_loop(const lw_bench *bench, void *argument) {
    host_run *run = argument;
    run->bench = bench;
    run->seconds = lw_best_seconds(run_host_loop, run);
}

static bool time_host(lw_bench *bench, lw_bench_function *function) {
    host_run *run = lw_share_memory(sizeof *run);
    if (!run)
        return lw_bench_fail(bench, "out of memory");
    run->function = function;
    lw_text ending = {0};
    bool timed = lw_bench_in_child(bench, time_host_loop, run, &ending) ||
                 lw_bench_fail(bench, "on the host, '%s' %s", function->name, lw_text_string(&ending));
    function->host_seconds = run->seconds;
    function->not_finite = timed ? lw_bench_count_not_finite(bench, function) : 0;
    lw_text_free(&ending);
    lw_unshare_memory(run, sizeof *run);
    return timed;
}

bool lw_bench_prepare(lw_bench *bench) {
    bool ready = bench->options.file ? lw_bench_use_file(bench) : lw_bench_use_classic_functions(bench);
    ready = ready && check_range(bench) && check_size(bench) && make_arrays(bench);
    for (size_t i = 0; ready && i < bench->function_count; i++)
        ready = time_host(bench, &bench->functions[i]);
    return ready;
}

void lw_bench_free(lw_bench *bench) {
    lw_unshare_memory(bench->devices, LW_MAX_DEVICES * sizeof *bench->devices);
    for (size_t i = 0; i < LW_BENCH_MAX_ARITY; i++)
        free(bench->inputs[i]);
    for (size_t i = 0; i < bench->function_count; i++)
        lw_unshare_memory(bench->functions[i].expected, lw_bench_array_size(bench));
    lw_bench_remove_folder(bench);
    lw_text_free(&bench->error);
}
