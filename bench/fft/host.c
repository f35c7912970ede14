/* The libraries that run on the host: FFTW with FFTW_MEASURE, and MKL. Both in single precision, and MKL only for
 * complex transforms in one dimension. */
#include "bench.h"

#include <fftw3.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static float *input, *output;

/* On huge pages, as OpenCL drivers put their buffers. */
static float *allocate(size_t bytes) {
    enum { HUGE_PAGE = 2 << 20 };
    float *memory = aligned_alloc(HUGE_PAGE, LW_ROUND_UP(bytes, HUGE_PAGE));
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

static fftwf_plan fftw;

/* Measuring takes minutes, so its results are kept in the file that FFTW_WISDOM names. */
static bool plan_fftw(const problem *task) {
    if (task->is_double || !fftwf_init_threads())
        return false;
    const char *wisdom = getenv("FFTW_WISDOM");
    if (wisdom)
        fftwf_import_wisdom_from_filename(wisdom);
    input = allocate(task->input_bytes);
    output = allocate(task->output_bytes);
    fftwf_plan_with_nthreads(thread_count(task));
    int n[] = {(int)task->lengths[0], (int)task->lengths[1], (int)task->lengths[2]}, batch = (int)task->batch;
    int size = (int)(task->output_bytes / task->batch / sizeof(fftwf_complex));
    fftw = task->is_real ? fftwf_plan_many_dft_r2c(task->rank, n, batch, input, NULL, 1,
                                                   (int)(task->input_bytes / task->batch / sizeof(float)),
                                                   (fftwf_complex *)output, NULL, 1, size, FFTW_MEASURE)
                         : fftwf_plan_many_dft(task->rank, n, batch, (fftwf_complex *)input, NULL, 1, size,
                                               (fftwf_complex *)output, NULL, 1, size, FFTW_FORWARD, FFTW_MEASURE);
    if (wisdom)
        fftwf_export_wisdom_to_filename(wisdom);
    memcpy(input, task->input, task->input_bytes);
    return true;
}

static void run_fftw(void) {
    fftwf_execute(fftw);
}

static void finish_fftw(const problem *task, void *result) {
    fftwf_destroy_plan(fftw);
    fetch(task, result);
}

const library fftw_library = {"fftw", plan_fftw, run_fftw, wait_for_nothing, finish_fftw};

/* The values of mkl_dfti.h, which need not be installed. */
enum {
    DFTI_NUMBER_OF_TRANSFORMS = 7,
    DFTI_PLACEMENT = 11,
    DFTI_INPUT_DISTANCE = 14,
    DFTI_OUTPUT_DISTANCE = 15,
    DFTI_THREAD_LIMIT = 27,
    DFTI_COMPLEX = 32,
    DFTI_NOT_INPLACE = 44,
};

#define MKL(name, ...) CALL("libmkl_rt.so.3", long (*)(__VA_ARGS__), name)

static void *descriptor;
static long (*compute_forward)(void *, void *, ...);

static bool plan_mkl(const problem *task) {
    if (task->is_double || task->is_real || task->rank > 1)
        return false;
    long length = (long)task->lengths[0], (*set)(void *, int, ...) = MKL("DftiSetValue", void *, int, ...);
    compute_forward = MKL("DftiComputeForward", void *, void *, ...);
    if (MKL("DftiCreateDescriptor_s_1d", void **, int, long)(&descriptor, DFTI_COMPLEX, length) ||
        set(descriptor, DFTI_PLACEMENT, DFTI_NOT_INPLACE) || set(descriptor, DFTI_NUMBER_OF_TRANSFORMS, task->batch) ||
        set(descriptor, DFTI_INPUT_DISTANCE, length) || set(descriptor, DFTI_OUTPUT_DISTANCE, length) ||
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
