/* fft_bench LIBRARY POINTS CASE...: prints, for each case, the seconds of a batch of about POINTS points, those of its
 * first plan (with the first run, where some drivers compile) and of its second, and the error of sampled results.
 * A case is lengths joined by x, and then r for real or d for double: 1024, 256x256rd. */
#include "bench.h"

#include "base/os/clock.h"

#include <complex.h>
#include <dlfcn.h>
#include <math.h>
#include <sched.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

double second_plan_seconds;

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(1);
}

void *find_function(const char *file, const char *name) {
    void *handle = dlopen(file, RTLD_NOW), *function = handle ? dlsym(handle, name) : NULL;
    if (!function)
        fail("%s", dlerror());
    return function;
}

/* Nobody would wake threads for one short transform. */
int thread_count(const problem *task) {
    cpu_set_t allowed;
    return task->input_bytes < 1 << 18 || sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : CPU_COUNT(&allowed);
}

static problem read_case(const char *text, size_t points) {
    problem task = {.is_real = strchr(text, 'r'), .is_double = strchr(text, 'd')};
    size_t size = 1, real_size = task.is_double ? sizeof(double) : sizeof(float), last = 0;
    char *end;
    do {
        size *= last = task.lengths[task.rank++] = strtoul(text, &end, 10);
        text = end + 1;
    } while (*end == 'x' && task.rank < 3);
    if (size == 0)
        fail("a case is lengths joined by x, and then r or d");
    task.batch = LW_MAX(points / size, 1);
    task.input_bytes = task.batch * size * real_size * (task.is_real ? 1 : 2);
    task.output_bytes = task.batch * size / last * (task.is_real ? last / 2 + 1 : last) * 2 * real_size;
    return task;
}

/* Cases share their host memory, as touching it takes longer than anything else here. */
static void *input, *output;

static void prepare_host(const problem *task) {
    static size_t room;
    static bool is_double;
    if (task->output_bytes <= room && task->is_double == is_double)
        return;
    room = task->output_bytes; /* never less than the input's */
    is_double = task->is_double;
    free(input);
    free(output);
    input = malloc(room);
    output = malloc(room);
    if (!input || !output)
        fail("out of memory");
    uint64_t state = 1;
    for (size_t i = 0; i < room / (is_double ? sizeof(double) : sizeof(float)); i++) {
        state = state * 6364136223846793005U + 1;
        double value = (double)(int64_t)state * 0x1p-64;
        if (task->is_double)
            ((double *)input)[i] = value;
        else
            ((float *)input)[i] = (float)value;
    }
}

static double complex element(const problem *task, const void *array, bool is_real, size_t i) {
    if (task->is_double)
        return is_real ? ((const double *)array)[i] : ((const double complex *)array)[i];
    return is_real ? ((const float *)array)[i] : ((const float complex *)array)[i];
}

/* One result by the definition, from the input's lines along `axis` and beyond that start at `first`. */
static double complex direct_sum(const problem *task, const size_t *bin, int axis, size_t first) {
    if (axis == task->rank)
        return element(task, task->input, task->is_real, first);
    size_t n = task->lengths[axis];
    double complex sum = 0, root = 1, step = cexp(-2 * M_PI * I * (double)bin[axis] / (double)n);
    for (size_t i = 0; i < n; i++, root *= step)
        sum += root * direct_sum(task, bin, axis + 1, first * n + i);
    return sum;
}

/* Of one result each in the first and the last transform, relative to a typical result. */
static double sampled_error(const problem *task) {
    double worst = 0;
    for (int sample = 0; sample < 2; sample++) {
        size_t item = sample ? task->batch - 1 : 0, place = item, bin[3], size = 1;
        for (int axis = 0; axis < task->rank; axis++) {
            size_t n = task->lengths[axis], kept = task->is_real && axis == task->rank - 1 ? n / 2 + 1 : n;
            bin[axis] = (kept * (3 + 4 * sample) / 11) | (kept > 2);
            place = place * kept + bin[axis];
            size *= n;
        }
        double error = cabs(element(task, output, false, place) - direct_sum(task, bin, 0, item)) / sqrt(size / 6.0);
        worst = error <= worst ? worst : error;
    }
    return worst;
}

/* A GPU's launches run back to back, so that their latency does not count; a lone short transform's is the point. */
static double best_seconds(const library *chosen, const problem *task) {
    int in_a_row = task->input_bytes >= 200 << 20 ? 4 : 1;
    double best = INFINITY, start = lw_seconds();
    for (int round = 0; round < 3 || (round < 2000 && lw_seconds() - start < 0.06); round++) {
        double before = lw_seconds();
        for (int i = 0; i < in_a_row; i++)
            chosen->enqueue();
        chosen->wait();
        best = fmin(best, (lw_seconds() - before) / in_a_row);
    }
    return best;
}

static void measure(const library *chosen, const char *name, size_t points) {
    problem task = read_case(name, points);
    prepare_host(&task);
    task.input = input;
    bool uses_opencl = chosen->wait == opencl_wait;
    if (uses_opencl)
        opencl_begin(&task);
    double start = lw_seconds();
    if (chosen->plan(&task)) {
        chosen->enqueue();
        chosen->wait();
        double first = lw_seconds() - start, seconds = best_seconds(chosen, &task);
        chosen->finish(&task, output);
        printf("%s %.4g %.3g %.3g %.2g\n", name, seconds, first, second_plan_seconds,
               chosen == &copy_library ? 0 : sampled_error(&task));
    } else if (uses_opencl) {
        opencl_end(&task, output);
    }
    fflush(stdout);
}

int main(int count, char **words) {
    const library *libraries[] = {&lanework_library, &copy_library, &clfft_library, &vkfft_library,
                                  &fftw_library,     &mkl_library,  &cufft_library};
    for (size_t i = 0; count > 3 && i < LW_COUNT(libraries); i++) {
        if (strcmp(words[1], libraries[i]->name))
            continue;
        for (int word = 3; word < count; word++)
            measure(libraries[i], words[word], strtoul(words[2], NULL, 10));
        return 0;
    }
    fail("usage: fft_bench lanework|copy|clfft|vkfft|fftw|mkl|cufft POINTS CASE...");
}
