/* Fourier, cosine and sine transforms of any length, on any OpenCL 1.2 device. Link with -llanework-fft -lOpenCL.
 *
 *     lw_fft_description description = lw_fft_describe(LW_FFT_FORWARD, 1000);
 *     lw_fft_plan *plan;
 *     if (lw_fft_create(context, device, &description, &plan) != CL_SUCCESS)
 *         puts(lw_fft_error());
 *     lw_fft_enqueue(plan, queue, input, output, 0, NULL, NULL);
 *     lw_fft_destroy(plan);
 *
 * Any thread may call any function, and many may enqueue one plan at once. A call that fails returns an OpenCL
 * status, and lw_fft_error gives the cause. */
#ifndef LANEWORK_FFT_H
#define LANEWORK_FFT_H

#include <CL/cl.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The definitions are FFTW's. Complex numbers are interleaved. The spectrum of real data keeps length / 2 + 1
 * numbers along the last axis. */
typedef enum {
    LW_FFT_FORWARD = 0, /* complex to complex, with exp(-2 pi i j k / n) */
    LW_FFT_INVERSE = 1,
    LW_FFT_REAL_FORWARD = 2, /* real to complex */
    LW_FFT_REAL_INVERSE = 3, /* complex to real */
    LW_FFT_DCT1 = 4,
    LW_FFT_DCT2 = 5,
    LW_FFT_DCT3 = 6,
    LW_FFT_DCT4 = 7,
    LW_FFT_DST1 = 8,
    LW_FFT_DST2 = 9,
    LW_FFT_DST3 = 10,
    LW_FFT_DST4 = 11,
    LW_FFT_CONVOLVE = 12, /* linear convolution of complex data with a complex filter */
    LW_FFT_REAL_CONVOLVE = 13
} lw_fft_kind;

typedef enum { LW_FFT_SINGLE = 0, LW_FFT_DOUBLE = 1 } lw_fft_precision;

typedef enum {
    LW_FFT_UNSCALED = 0,
    LW_FFT_NORMALIZED = 1, /* undoes the unscaled opposite transform: 1 / n for a Fourier transform */
    LW_FFT_ORTHONORMAL = 2 /* keeps the sum of squares: 1 / sqrt(n) for a Fourier transform */
} lw_fft_scaling;

/* What a convolution of n points with a filter of m returns along each axis. */
typedef enum {
    LW_FFT_FULL = 0, /* all n + m - 1 points */
    LW_FFT_SAME = 1, /* the n in the middle */
    LW_FFT_VALID = 2 /* the n - m + 1 that no padding touches */
} lw_fft_extent;

/* Where an array lies in its buffer, counted in its own elements, real or complex. The axes, the batch among them, may
 * come in any order, but each must step over all that the finer ones span. A step of 0 means packed: 1 for the last
 * axis, and else the next axis's stride times its length. */
typedef struct {
    size_t offset;
    size_t strides[3]; /* in the order of the lengths */
    size_t distance;   /* from one transform of the batch to the next */
} lw_fft_layout;

/* Start from lw_fft_describe. Later releases add fields at the end, and `size` tells which ones a program knows. */
typedef struct {
    size_t size;
    lw_fft_kind kind;
    lw_fft_precision precision;
    lw_fft_scaling scaling;
    cl_bool in_place;     /* packed real rows are then padded to the size of the complex ones, as in FFTW */
    cl_uint rank;         /* 1 to 3 */
    lw_fft_extent extent; /* for a convolution only, as are the filter's lengths */
    size_t lengths[3];    /* slowest axis first; of the real array, where there is one */
    size_t filter_lengths[3];
    size_t batch;
    lw_fft_layout input, output;
} lw_fft_description;

typedef struct lw_fft_plan lw_fft_plan;

/* One packed, unscaled transform in one dimension and single precision, out of place. */
static inline lw_fft_description lw_fft_describe(lw_fft_kind kind, size_t length) {
    lw_fft_description description;
    memset(&description, 0, sizeof description);
    description.size = sizeof description;
    description.kind = kind;
    description.rank = 1;
    description.lengths[0] = length;
    description.batch = 1;
    return description;
}

/* Builds the kernels, or finds them in the cache of recent plans. */
cl_int lw_fft_create(cl_context context, cl_device_id device, const lw_fft_description *description,
                     lw_fft_plan **plan);

/* Commands that are already enqueued still complete. Takes NULL. */
void lw_fft_destroy(lw_fft_plan *plan);

/* The last three arguments are those of any OpenCL command. The event is the last kernel's, so profiling it may time
 * only a part. A plan in place takes one buffer twice. Any other leaves its input as it was, and its output must lie
 * wholly before or after that. Kernels must be allowed to read every buffer, and to write the output. */
cl_int lw_fft_enqueue(lw_fft_plan *plan, cl_command_queue queue, cl_mem input, cl_mem output, cl_uint wait_count,
                      const cl_event *waits, cl_event *event);

/* The same for a convolution. One packed filter serves the whole batch. */
cl_int lw_fft_enqueue_convolution(lw_fft_plan *plan, cl_command_queue queue, cl_mem input, cl_mem filter, cl_mem output,
                                  cl_uint wait_count, const cl_event *waits, cl_event *event);

/* What the plan does, a line for each pass over memory. The text is for people, and lives as long as the plan. */
const char *lw_fft_plan_text(const lw_fft_plan *plan);

/* OpenCL C for one packed transform in one dimension, to paste in front of your own kernel. It defines
 *
 *     void NAME(local void *data, local void *work, int item);
 *
 * which transforms `data` in place. The whole group calls it, as it has barriers; each `items` work-items share one
 * transform and pass `item` from 0 to items - 1. `work` holds NAME_work complex numbers. The source may
 * define any other name that starts with NAME_, also as a macro. Free the result with free. */
cl_int lw_fft_source(const lw_fft_description *description, const char *name, size_t items, char **source);

/* Empties the cache of recent plans, which holds on to their contexts. Plans that you hold stay valid. */
void lw_fft_clear_cache(void);

/* Why this thread's latest failed call failed. Valid until its next one. */
const char *lw_fft_error(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
