/* The libraries that run on the host: FFTW with FFTW_MEASURE, and MKL. */
#include "bench.h"

#include <fftw3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static void *input, *output;

/* On huge pages, as OpenCL drivers put their buffers. */
static void *allocate(size_t bytes) {
    enum { HUGE_PAGE = 2 << 20 };
    void *memory = aligned_alloc(HUGE_PAGE, LW_ROUND_UP(bytes, HUGE_PAGE));
    if (!memory)
        fail("out of memory");
    madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

static void wait_for_nothing(void) {
}

static void fetch(const problem *task, void *result) {
    memcpy(result, output, task->output_bytes);
    free(input);
    free(output);
}

/* The elements of one transform's input and output. */
static size_t input_distance(const problem *task) {
    size_t real_size = task->is_double ? sizeof(double) : sizeof(float);
    return task->input_bytes / task->batch / real_size / (task->is_real ? 1 : 2);
}

static size_t output_distance(const problem *task) {
    size_t real_size = task->is_double ? sizeof(double) : sizeof(float);
    return task->output_bytes / task->batch / real_size / 2;
}

static void *fftw;
static bool fftw_is_double;

/* FFTW has each function once for each precision. */
#define FFTW(name, ...) (fftw_is_double ? fftw_##name(__VA_ARGS__) : fftwf_##name(__VA_ARGS__))
#define FFTW_PLAN(name, ...) (fftw_is_double ? (void *)fftw_##name(__VA_ARGS__) : (void *)fftwf_##name(__VA_ARGS__))

/* Measuring takes minutes, so its results are kept in two files whose names start with FFTW_WISDOM. */
static bool plan_fftw(const problem *task) {
    fftw_is_double = task->is_double;
    if (!FFTW(init_threads, ))
        return false;
    const char *stem = getenv("FFTW_WISDOM");
    char wisdom[4096];
    snprintf(wisdom, sizeof wisdom, "%s.%s", stem ? stem : "", task->is_double ? "double" : "single");
    if (stem)
        FFTW(import_wisdom_from_filename, wisdom);
    input = allocate(task->input_bytes);
    output = allocate(task->output_bytes);
    FFTW(plan_with_nthreads, thread_count(task));
    int n[] = {(int)task->lengths[0], (int)task->lengths[1], (int)task->lengths[2]}, batch = (int)task->batch;
    int from = (int)input_distance(task), to = (int)output_distance(task);
    if (task->is_real)
        fftw =
            FFTW_PLAN(plan_many_dft_r2c, task->rank, n, batch, input, NULL, 1, from, output, NULL, 1, to, FFTW_MEASURE);
    else
        fftw = FFTW_PLAN(plan_many_dft, task->rank, n, batch, input, NULL, 1, from, output, NULL, 1, to, FFTW_FORWARD,
                         FFTW_MEASURE);
    if (stem)
        FFTW(export_wisdom_to_filename, wisdom);
    memcpy(input, task->input, task->input_bytes);
    return true;
}

static void run_fftw(void) {
    FFTW(execute, fftw);
}

static void finish_fftw(const problem *task, void *result) {
    FFTW(destroy_plan, fftw);
    fetch(task, result);
}

const library fftw_library = {"fftw", plan_fftw, run_fftw, wait_for_nothing, finish_fftw};

/* The values of mkl_dfti.h, which need not be installed. */
enum {
    DFTI_NUMBER_OF_TRANSFORMS = 7,
    DFTI_CONJUGATE_EVEN_STORAGE = 10,
    DFTI_PLACEMENT = 11,
    DFTI_OUTPUT_STRIDES = 13,
    DFTI_INPUT_DISTANCE = 14,
    DFTI_OUTPUT_DISTANCE = 15,
    DFTI_THREAD_LIMIT = 27,
    DFTI_COMPLEX = 32,
    DFTI_REAL = 33,
    DFTI_COMPLEX_COMPLEX = 39,
    DFTI_NOT_INPLACE = 44,
};

#define MKL(name, ...) CALL("libmkl_rt.so.3", long (*)(__VA_ARGS__), name)

static void *descriptor;
static long (*compute_forward)(void *, void *, ...);

static long create_descriptor(const problem *task) {
    int domain = task->is_real ? DFTI_REAL : DFTI_COMPLEX;
    long lengths[] = {(long)task->lengths[0], (long)task->lengths[1], (long)task->lengths[2]};
    if (task->rank == 1) {
        const char *name = task->is_double ? "DftiCreateDescriptor_d_1d" : "DftiCreateDescriptor_s_1d";
        return MKL(name, void **, int, long)(&descriptor, domain, lengths[0]);
    }
    const char *name = task->is_double ? "DftiCreateDescriptor_d_md" : "DftiCreateDescriptor_s_md";
    return MKL(name, void **, int, long, long *)(&descriptor, domain, task->rank, lengths);
}

/* An offset, and then the stride of each axis of a real signal's packed spectrum. */
static void fill_spectrum_strides(const problem *task, long *strides) {
    long stride = 1;
    strides[0] = 0;
    for (int axis = task->rank - 1; axis >= 0; axis--) {
        strides[axis + 1] = stride;
        stride *= (long)(axis == task->rank - 1 ? task->lengths[axis] / 2 + 1 : task->lengths[axis]);
    }
}

static bool plan_mkl(const problem *task) {
    long strides[4], (*set)(void *, int, ...) = MKL("DftiSetValue", void *, int, ...);
    compute_forward = MKL("DftiComputeForward", void *, void *, ...);
    fill_spectrum_strides(task, strides);
    if (create_descriptor(task))
        return false;
    if (task->is_real && (set(descriptor, DFTI_CONJUGATE_EVEN_STORAGE, DFTI_COMPLEX_COMPLEX) ||
                          set(descriptor, DFTI_OUTPUT_STRIDES, strides)))
        return false;
    if (set(descriptor, DFTI_PLACEMENT, DFTI_NOT_INPLACE) || set(descriptor, DFTI_NUMBER_OF_TRANSFORMS, task->batch) ||
        set(descriptor, DFTI_INPUT_DISTANCE, input_distance(task)) ||
        set(descriptor, DFTI_OUTPUT_DISTANCE, output_distance(task)) ||
        set(descriptor, DFTI_THREAD_LIMIT, (long)thread_count(task)) || MKL("DftiCommitDescriptor", void *)(descriptor))
        return false;
    input = memcpy(allocate(task->input_bytes), task->input, task->input_bytes);
    output = allocate(task->output_bytes);
    return true;
}

static void run_mkl(void) {
    compute_forward(descriptor, input, output);
}

static void finish_mkl(const problem *task, void *result) {
    MKL("DftiFreeDescriptor", void **)(&descriptor);
    fetch(task, result);
}

const library mkl_library = {"mkl", plan_mkl, run_mkl, wait_for_nothing, finish_mkl};
