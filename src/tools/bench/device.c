/* Measures one device, with OpenCL 1.1 calls alone so that old drivers can take part. */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "base/os/path.h"
#include "base/os/process.h"
#include "base/status.h"
#include "libraries/client/warm_up.h"
#include "tools/bench/embedded.h"
#include "tools/bench/internal.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* With three queues, one piece can be on its way in and another on its way out while a third is computed. */
enum { QUEUES = 3, PIECES = 8, MAX_ARRAYS = LW_BENCH_MAX_ARITY + 1 };

typedef struct {
    const lw_bench *bench;
    lw_bench_device *device;
    cl_context context;
    cl_command_queue queues[QUEUES];
    cl_program program;
    int output;               /* the index of the output among the arrays, which follows the inputs' */
    char *pinned[MAX_ARRAYS]; /* the host's arrays, in memory that a GPU can copy from while it computes */
} session;

/* A run of elements with buffers of its own, since two queues may not change one buffer at the same time. */
typedef struct {
    size_t first, count;
    cl_mem buffers[MAX_ARRAYS];
} piece;

/* What is timed: for each piece, the copies in, the kernel and the copy out. */
typedef struct {
    const session *session;
    const piece *pieces;
    size_t piece_count;
    cl_kernel kernel; /* NULL for the copies alone */
    size_t group_size;
    bool copies;
} job;

LW_PRINTF(2, 3) _Noreturn static void give_up(const session *s, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(s->device->error, sizeof s->device->error, format, arguments);
    va_end(arguments);
    lw_exit_at_once(EXIT_FAILURE);
}

static void check(const session *s, const char *call, cl_int status) {
    if (status != CL_SUCCESS)
        give_up(s, "%s returned %s", call, lw_status_name(status));
}

#define CALL(s, function, ...) check(s, #function, function(__VA_ARGS__))

static cl_mem make_buffer(const session *s, cl_mem_flags flags, size_t count) {
    cl_int status;
    cl_mem buffer = clCreateBuffer(s->context, flags, count * lw_bench_element_size(s->bench), NULL, &status);
    check(s, "clCreateBuffer", status);
    return buffer;
}

static void make_pinned_arrays(session *s) {
    size_t size = lw_bench_array_size(s->bench);
    for (int i = 0; i <= s->output; i++) {
        cl_int status;
        cl_mem buffer = make_buffer(s, CL_MEM_ALLOC_HOST_PTR, s->bench->options.size);
        s->pinned[i] = clEnqueueMapBuffer(s->queues[0], buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL,
                                          NULL, &status);
        check(s, "clEnqueueMapBuffer", status);
        if (i < s->output)
            memcpy(s->pinned[i], s->bench->inputs[i], size);
    }
}

static void open_session(session *s) {
    const lw_client_device *found = &s->device->found;
    if (s->bench->functions[0].is_double && !lw_device_number(found->id, CL_DEVICE_DOUBLE_FP_CONFIG))
        give_up(s, "the device has no double precision");
    cl_int status;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)found->platform, 0};
    s->context = clCreateContext(properties, 1, &found->id, NULL, NULL, &status);
    check(s, "clCreateContext", status);
    for (int i = 0; i < QUEUES; i++) {
        s->queues[i] = clCreateCommandQueue(s->context, found->id, 0, &status);
        check(s, "clCreateCommandQueue", status);
    }
    make_pinned_arrays(s);
    if (!lw_enter_folder(s->bench->folder.data))
        give_up(s, "cannot enter %s: %s", s->bench->folder.data, strerror(errno));
}

static void build_program(session *s, const lw_bench_function *function) {
    const char *real = function->is_double ? "double" : "float";
    lw_text options = {0}, log = {0};
    /* Some drivers print warnings into our report. Some caches overlook included files, but none overlooks an option.
     */
    lw_text_format(&options, "-w -I device -I beside -I . -DLW_EDITION=%" PRIu64 " ", s->bench->edition);
    lw_text_format(&options, "-DLW_FUNCTION=%s -DLW_ARITY=%d -DLW_REAL=%s -DLW_WIDE_REAL=%s16", function->name,
                   function->arity, real, real);
    s->program =
        lw_build_source(s->context, s->device->found.id, lw_bench_kernels_text, lw_text_string(&options), &log);
    if (!s->program)
        give_up(s, "%s", lw_text_string(&log));
    lw_text_free(&options);
}

static job make_job(const session *s, const char *kernel_name, const piece *pieces, size_t piece_count) {
    cl_int status;
    cl_kernel kernel = clCreateKernel(s->program, kernel_name, &status);
    check(s, "clCreateKernel", status);
    size_t most, group_size = LW_BENCH_GROUP_SIZE;
    CALL(s, clGetKernelWorkGroupInfo, kernel, s->device->found.id, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL);
    while (group_size > LW_MAX(most, 1))
        group_size /= 2;
    return (job){s, pieces, piece_count, kernel, group_size, .copies = false};
}

/* Cuts the arrays into at most `wanted` pieces, and returns their number. */
static size_t make_pieces(const session *s, piece *pieces, size_t wanted) {
    size_t total = s->bench->options.size, count = 0;
    size_t step = LW_ROUND_UP(LW_DIVIDE_UP(total, wanted), LW_BENCH_GROUP_SIZE);
    for (size_t first = 0; first < total; first += step, count++) {
        pieces[count] = (piece){first, LW_MIN(step, total - first), {0}};
        for (int i = 0; i <= s->output; i++)
            pieces[count].buffers[i] = make_buffer(s, CL_MEM_READ_WRITE, pieces[count].count);
    }
    return count;
}

static void release_pieces(const session *s, const piece *pieces, size_t count) {
    for (const piece *part = pieces; part < pieces + count; part++)
        for (int i = 0; i <= s->output; i++)
            CALL(s, clReleaseMemObject, part->buffers[i]);
}

static void enqueue_write(const session *s, cl_command_queue queue, const piece *part, int array) {
    size_t width = lw_bench_element_size(s->bench);
    CALL(s, clEnqueueWriteBuffer, queue, part->buffers[array], CL_FALSE, 0, part->count * width,
         s->pinned[array] + part->first * width, 0, NULL, NULL);
}

static void enqueue_read(const session *s, cl_command_queue queue, const piece *part) {
    size_t width = lw_bench_element_size(s->bench);
    CALL(s, clEnqueueReadBuffer, queue, part->buffers[s->output], CL_FALSE, 0, part->count * width,
         s->pinned[s->output] + part->first * width, 0, NULL, NULL);
}

static void enqueue_kernel(const job *work, cl_command_queue queue, size_t items) {
    size_t global_size = LW_ROUND_UP(items, work->group_size);
    CALL(work->session, clEnqueueNDRangeKernel, queue, work->kernel, 1, NULL, &global_size, &work->group_size, 0, NULL,
         NULL);
}

static void enqueue_piece(const job *work, cl_command_queue queue, const piece *part) {
    const session *s = work->session;
    for (int i = 0; work->copies && i < s->output; i++)
        enqueue_write(s, queue, part, i);
    if (work->kernel) {
        cl_int count = (cl_int)part->count;
        for (int i = 0; i < LW_BENCH_MAX_ARITY; i++)
            CALL(s, clSetKernelArg, work->kernel, i, sizeof(cl_mem), &part->buffers[i < s->output ? i : 0]);
        CALL(s, clSetKernelArg, work->kernel, LW_BENCH_MAX_ARITY, sizeof(cl_mem), &part->buffers[s->output]);
        CALL(s, clSetKernelArg, work->kernel, LW_BENCH_MAX_ARITY + 1, sizeof count, &count);
        enqueue_kernel(work, queue, part->count);
    }
    if (work->copies)
        enqueue_read(s, queue, part);
}

static void run_job(const void *argument) {
    const job *work = argument;
    const session *s = work->session;
    for (size_t i = 0; i < work->piece_count; i++) {
        enqueue_piece(work, s->queues[i % QUEUES], &work->pieces[i]);
        if (work->piece_count > 1)
            CALL(s, clFlush, s->queues[i % QUEUES]);
    }
    for (size_t i = 0; i < LW_MIN(work->piece_count, QUEUES); i++)
        CALL(s, clFinish, s->queues[i]);
}

/* Fills both sides' output with NaN, so that a result that was never written cannot pass for a right one. */
static void spoil_output(const session *s, const job *work) {
    memset(s->pinned[s->output], 0xff, lw_bench_array_size(s->bench));
    for (size_t i = 0; i < work->piece_count; i++)
        enqueue_write(s, s->queues[0], &work->pieces[i], s->output);
    CALL(s, clFinish, s->queues[0]);
}

static double time_and_compare(const job *work, const lw_bench_function *function, lw_bench_errors *errors) {
    const session *s = work->session;
    lw_warm_up(&s->device->found, run_job, work);
    spoil_output(s, work);
    double seconds = lw_best_seconds(run_job, work);
    if (!work->copies) {
        enqueue_read(s, s->queues[0], work->pieces);
        CALL(s, clFinish, s->queues[0]);
    }
    lw_bench_compare(s->bench, function, s->pinned[s->output], errors);
    if (function->tolerated_ulp && (errors->mismatches || errors->largest_ulp > function->tolerated_ulp))
        give_up(s, "wrong results from %s: %zu are not finite, and the others err by up to %.3g ULP", function->name,
                errors->mismatches, errors->largest_ulp);
    return seconds;
}

static double time_kernel(const session *s, const char *name, const piece *part) {
    job work = make_job(s, name, part, 1);
    lw_warm_up(&s->device->found, run_job, &work);
    double seconds = lw_best_seconds(run_job, &work);
    CALL(s, clReleaseKernel, work.kernel);
    return seconds;
}

static void measure_limits(const session *s, const piece *whole, double seconds[LW_BENCH_LIMITS]) {
    piece one_element = *whole;
    one_element.count = 1;
    seconds[LW_LIMIT_COPIES] = lw_best_seconds(run_job, &(job){s, whole, 1, .copies = true});
    seconds[LW_LIMIT_LAUNCH] = time_kernel(s, "lw_traffic_alone", &one_element);
    seconds[LW_LIMIT_MEMORY] = time_kernel(s, "lw_traffic_alone", whole);
    seconds[LW_LIMIT_ARITHMETIC] = time_kernel(s, "lw_arithmetic_alone", whole);
}

static void measure_function(const session *s, const lw_bench_function *function, lw_bench_result *result) {
    piece pieces[PIECES];
    job work = make_job(s, "lw_apply", pieces, make_pieces(s, pieces, 1));
    work.copies = true;
    result->seconds[LW_WITH_COPIES] = time_and_compare(&work, function, &result->errors);
    work.copies = false;
    result->seconds[LW_WITHOUT_COPIES] = time_and_compare(&work, function, &result->errors);
    measure_limits(s, pieces, result->seconds_alone);
    release_pieces(s, pieces, work.piece_count);

    work.piece_count = make_pieces(s, pieces, PIECES);
    work.copies = true;
    result->seconds[LW_OVERLAPPED] = time_and_compare(&work, function, &result->errors);
    release_pieces(s, pieces, work.piece_count);
    CALL(s, clReleaseKernel, work.kernel);
}

static void run_peak_job(const void *argument) {
    const job *work = argument;
    enqueue_kernel(work, work->session->queues[0], work->pieces->count);
    CALL(work->session, clFinish, work->session->queues[0]);
}

static double measure_peak(const session *s, const char *kernel_name, int lanes) {
    enum { CHAINS = 8, ROUNDS = 512 };
    piece part = {.count = 4 * LW_BENCH_GROUP_SIZE, .buffers = {make_buffer(s, CL_MEM_READ_WRITE, 1)}};
    job work = make_job(s, kernel_name, &part, 1);
    const void *factor = s->bench->functions[0].is_double ? (void *)&(double){0.5} : &(float){0.5f};
    CALL(s, clSetKernelArg, work.kernel, 0, sizeof(cl_mem), &part.buffers[0]);
    CALL(s, clSetKernelArg, work.kernel, 1, lw_bench_element_size(s->bench), factor);
    CALL(s, clSetKernelArg, work.kernel, 2, sizeof(cl_int), &(cl_int){ROUNDS});
    while (lw_best_seconds(run_peak_job, &work) < 0.002 && part.count < 1 << 28)
        part.count *= 4;
    lw_warm_up(&s->device->found, run_peak_job, &work);
    double seconds = lw_best_seconds(run_peak_job, &work);
    CALL(s, clReleaseKernel, work.kernel);
    CALL(s, clReleaseMemObject, part.buffers[0]);
    return 2.0 * CHAINS * ROUNDS * lanes * part.count / seconds;
}

void lw_bench_measure_device(const lw_bench *bench, lw_bench_device *device) {
    session s = {bench, device, .output = bench->functions[0].arity};
    open_session(&s);
    for (size_t i = 0; i < bench->function_count; i++) {
        build_program(&s, &bench->functions[i]);
        measure_function(&s, &bench->functions[i], &device->results[i]);
        if (i == 0)
            device->peak_flops = fmax(measure_peak(&s, "lw_peak_scalar", 1), measure_peak(&s, "lw_peak_wide", 16));
        CALL(&s, clReleaseProgram, s.program);
    }
}
