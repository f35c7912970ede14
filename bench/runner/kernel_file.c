/* Builds, checks and times the kernel in a file, as its opening comments describe. */
#include "base/os/clock.h"
#include "base/text_file.h"
#include "runner.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OUTPUTS = 16 };

typedef struct {
    driver cl;
    cl_kernel kernel;
    cl_uint dimensions;
    size_t global[3], local[3];
    array outputs[MAX_OUTPUTS];
    size_t output_count;
    double share_that_may_differ;
} launch;

/* The rest of the line that starts with `key`, or an empty string. The caller frees it. */
static char *find_header(const char *source, const char *key) {
    const char *found = strstr(source, key), *value = found ? found + strlen(key) : "";
    char *copy = strndup(value, strcspn(value, "\r\n"));
    if (!copy)
        die("out of memory");
    return copy;
}

static cl_uint read_sizes(const char *source, const char *key, size_t sizes[3]) {
    char *line = find_header(source, key), *rest = line;
    cl_uint count = 0;
    while (count < 3 && (sizes[count] = strtoull(rest, &rest, 10)))
        count++;
    free(line);
    return count;
}

static bool is_large(void) {
    return getenv("YARDSTICK_LARGE");
}

static void read_headers(const char *source, launch *run) {
    const char *key = is_large() ? "// large global: " : "// global: ";
    run->dimensions = read_sizes(source, key, run->global);
    if (run->dimensions == 0)
        die("the file has no line '%sSIZE...'", key);
    read_sizes(source, "// local: ", run->local);
    char *share = find_header(source, "// may differ: ");
    run->share_that_may_differ = strtod(share, NULL);
    free(share);
}

static void set_argument(launch *run, cl_uint index, const char *word) {
    const char *value = strchrnul(word, '=');
    if (lw_starts_with(word, "int=")) {
        CALL(clSetKernelArg, run->kernel, index, sizeof(cl_int), &(cl_int){strtol(value + 1, NULL, 10)});
    } else if (lw_starts_with(word, "float=")) {
        CALL(clSetKernelArg, run->kernel, index, sizeof(cl_float), &(cl_float){strtof(value + 1, NULL)});
    } else if (lw_starts_with(word, "local=")) {
        CALL(clSetKernelArg, run->kernel, index, strtoull(value + 1, NULL, 10), NULL);
    } else {
        array made = make_array(&run->cl, word);
        CALL(clSetKernelArg, run->kernel, index, sizeof made.memory, &made.memory);
        if (made.is_output && run->output_count == MAX_OUTPUTS)
            die("more than %d outputs", MAX_OUTPUTS);
        if (made.is_output)
            run->outputs[run->output_count++] = made;
    }
}

static void set_arguments(launch *run, const char *source) {
    char *line = find_header(source, is_large() ? "// large args: " : "// args: "), *rest = NULL;
    cl_uint index = 0;
    for (char *word = strtok_r(line, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        set_argument(run, index++, word);
    free(line);
    if (run->output_count == 0)
        die("the line '// args: ...' names no output, so nothing would be checked");
    CALL(clFinish, run->cl.queue);
}

static void save_or_check(const launch *run, const char *path) {
    FILE *earlier = fopen(path, "rb"), *file = earlier ? earlier : fopen(path, "wb");
    if (!file)
        die("cannot write %s: %s", path, strerror(errno));
    for (size_t i = 0; i < run->output_count; i++) {
        if (earlier)
            check_array(&run->cl, &run->outputs[i], file, run->share_that_may_differ);
        else
            save_array(&run->cl, &run->outputs[i], file);
    }
    fclose(file);
}

static double time_launches(const launch *run, int count) {
    double start = lw_seconds();
    for (int i = 0; i < count; i++)
        CALL(clEnqueueNDRangeKernel, run->cl.queue, run->kernel, run->dimensions, NULL, run->global,
             run->local[0] ? run->local : NULL, 0, NULL, NULL);
    CALL(clFinish, run->cl.queue);
    return lw_seconds() - start;
}

/* By the process's own time on a CPU, so that a wait for a compiler does not use it up. */
static void warm_up(const launch *run) {
    const char *seconds = getenv("YARDSTICK_WARM_UP");
    if (!seconds || run->cl.is_gpu)
        return;
    uint64_t end = lw_nanoseconds_used() + (uint64_t)(strtod(seconds, NULL) * LW_SECOND);
    while (lw_nanoseconds_used() < end)
        time_launches(run, 1);
}

static double best_seconds(const launch *run) {
    /* One launch on a GPU is mostly the wait for its answer, so a batch is timed there. */
    int batch = run->cl.is_gpu && !is_large() ? 50 : 1;
    double best = INFINITY, spent = 0;
    for (int round = 1; round < 4 || (spent < 0.15 && round < 200); round++) {
        double seconds = time_launches(run, batch);
        best = fmin(best, seconds / batch);
        spent += seconds;
    }
    return best;
}

void time_kernel_file(const char *path, const char *reference_path) {
    lw_text source = {0};
    if (!lw_file_read_text(path, 1 << 24, &source))
        die("cannot read %s: %s", path, strerror(errno));
    /* A unique name defeats every cache, so that the build is a cold one. */
    lw_text_format(&source, "\nconstant int unique_%.0f = 1;\n", lw_seconds() * 1e6);
    launch run = {0};
    read_headers(source.data, &run);
    run.cl = open_driver();

    double start = lw_seconds();
    run.kernel = build_kernel(&run.cl, source.data);
    double build = lw_seconds() - start;
    set_arguments(&run, source.data);
    double first = time_launches(&run, 1);
    save_or_check(&run, reference_path);
    warm_up(&run);
    double best = best_seconds(&run);
    /* Some drivers compile at the first launch: that counts as building. */
    printf("%.3f %.5f\n", (build + fmax(0, first - best)) * 1e3, best * 1e3);
    lw_text_free(&source);
}
