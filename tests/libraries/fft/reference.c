/* FFTW in three precisions behind one function. */
#include "reference.h"

#include "support/check.h"

#include <fftw3.h>
#include <math.h>
#include <stdlib.h>

size_t reference_reals(const lw_fft_array *array) {
    size_t reals = lw_fft_element_reals(array->format);
    for (int axis = 0; axis < LW_FFT_AXES; axis++)
        reals *= array->lengths[axis];
    return reals;
}

static const fftw_r2r_kind r2r_kinds[] = {FFTW_REDFT00, FFTW_REDFT10, FFTW_REDFT01, FFTW_REDFT11,
                                          FFTW_RODFT00, FFTW_RODFT10, FFTW_RODFT01, FFTW_RODFT11};

/* NOLINTBEGIN(bugprone-macro-parentheses): `real` is a type */
#define DEFINE_TRANSFORM(fftw, real)                                                                              \
    static void fftw##_transform(const lw_fft_request *request, const long double *input, long double *output) {  \
        size_t batch = request->lengths[0], in_reals = reference_reals(&request->arrays[LW_FFT_INPUT]) / batch;   \
        size_t out_reals = reference_reals(&request->arrays[LW_FFT_OUTPUT]) / batch;                              \
        real *in = fftw##_alloc_real(in_reals), *out = fftw##_alloc_real(out_reals);                              \
        int rank = request->rank, n[3];                                                                           \
        fftw_r2r_kind kinds[3];                                                                                   \
        for (int i = 0; i < rank; i++) {                                                                          \
            n[i] = (int)request->lengths[LW_FFT_AXES - rank + i];                                                 \
            kinds[i] = r2r_kinds[request->kind >= LW_FFT_DCT1 ? request->kind - LW_FFT_DCT1 : 0];                 \
        }                                                                                                         \
        int sign = request->kind == LW_FFT_FORWARD ? FFTW_FORWARD : FFTW_BACKWARD;                                \
        fftw##_plan plan = request->kind >= LW_FFT_DCT1 ? fftw##_plan_r2r(rank, n, in, out, kinds, FFTW_ESTIMATE) \
                           : request->kind == LW_FFT_REAL_FORWARD                                                 \
                               ? fftw##_plan_dft_r2c(rank, n, in, (void *)out, FFTW_ESTIMATE)                     \
                           : request->kind == LW_FFT_REAL_INVERSE                                                 \
                               ? fftw##_plan_dft_c2r(rank, n, (void *)in, out, FFTW_ESTIMATE)                     \
                               : fftw##_plan_dft(rank, n, (void *)in, (void *)out, sign, FFTW_ESTIMATE);          \
        REQUIRE(plan);                                                                                            \
        for (size_t item = 0; item < batch; item++) {                                                             \
            for (size_t i = 0; i < in_reals; i++)                                                                 \
                in[i] = (real)input[item * in_reals + i];                                                         \
            fftw##_execute(plan);                                                                                 \
            for (size_t i = 0; i < out_reals; i++)                                                                \
                output[item * out_reals + i] = out[i];                                                            \
        }                                                                                                         \
        fftw##_destroy_plan(plan);                                                                                \
        fftw##_free(in);                                                                                          \
        fftw##_free(out);                                                                                         \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_TRANSFORM(fftwf, float)
DEFINE_TRANSFORM(fftw, double)
DEFINE_TRANSFORM(fftwl, long double)

/* Adds one tap's share to output point `index`. */
static void add_tap(const lw_fft_request *request, size_t index, size_t tap, const long double *input,
                    const long double *filter, long double *output) {
    const size_t *taps = request->arrays[LW_FFT_FILTER].lengths, *results = request->arrays[LW_FFT_OUTPUT].lengths;
    size_t source = 0, stride = 1, rest = index, tap_rest = tap;
    for (int axis = LW_FFT_LAST_AXIS; axis >= 0; axis--) {
        size_t skipped[] = {0, (taps[axis] - 1) / 2, taps[axis] - 1};
        size_t at = rest % results[axis] + skipped[request->extent] - tap_rest % taps[axis];
        if (at >= request->lengths[axis])
            return;
        source += at * stride;
        stride *= request->lengths[axis];
        rest /= results[axis];
        tap_rest /= taps[axis];
    }
    if (request->kind == LW_FFT_REAL_CONVOLVE) {
        output[index] += input[source] * filter[tap];
    } else {
        output[2 * index] += input[2 * source] * filter[2 * tap] - input[2 * source + 1] * filter[2 * tap + 1];
        output[2 * index + 1] += input[2 * source] * filter[2 * tap + 1] + input[2 * source + 1] * filter[2 * tap];
    }
}

static void convolve(const lw_fft_request *request, const long double *input, const long double *filter,
                     long double *output) {
    size_t element = lw_fft_element_reals(request->arrays[LW_FFT_FILTER].format);
    size_t points = reference_reals(&request->arrays[LW_FFT_OUTPUT]) / element;
    size_t taps = reference_reals(&request->arrays[LW_FFT_FILTER]) / element;
    for (size_t index = 0; index < points; index++)
        for (size_t tap = 0; tap < taps; tap++)
            add_tap(request, index, tap, input, filter, output);
}

/* SciPy's corrections, by which the cosine and sine transforms become orthonormal. */
static void weigh_ends(const lw_fft_request *request, bool is_input, long double *values, size_t count) {
    lw_fft_kind kind = request->kind;
    bool first = kind == LW_FFT_DCT1 || kind == (is_input ? LW_FFT_DCT3 : LW_FFT_DCT2);
    bool last = kind == LW_FFT_DCT1 || kind == (is_input ? LW_FFT_DST3 : LW_FFT_DST2);
    for (size_t i = 0; i < count && request->orthonormal; i++) {
        size_t rest = i;
        for (int axis = LW_FFT_LAST_AXIS; axis >= LW_FFT_AXES - request->rank; rest /= request->lengths[axis--]) {
            size_t at = rest % request->lengths[axis];
            if ((first && at == 0) || (last && at == request->lengths[axis] - 1))
                values[i] *= sqrtl(is_input ? 2 : 0.5L);
        }
    }
}

static long double scale_of(const lw_fft_description *description) {
    long double size = 1;
    for (unsigned i = 0; i < description->rank; i++) {
        size_t n = description->lengths[i];
        size *= description->kind < LW_FFT_DCT1    ? n
                : description->kind == LW_FFT_DCT1 ? 2 * (n - 1)
                : description->kind == LW_FFT_DST1 ? 2 * (n + 1)
                                                   : 2 * n;
    }
    return (long double[]){1, 1 / size, 1 / sqrtl(size)}[description->scaling];
}

long double *reference_result(const lw_fft_description *description, reference_precision precision,
                              const long double *input, const long double *filter) {
    lw_fft_request request;
    REQUIRE_CL(lw_fft_read_description(description, &request));
    size_t in_reals = reference_reals(&request.arrays[LW_FFT_INPUT]);
    size_t out_reals = reference_reals(&request.arrays[LW_FFT_OUTPUT]);
    long double *weighed = malloc(in_reals * sizeof *weighed), *output = calloc(out_reals, sizeof *output);
    REQUIRE(weighed && output);
    memcpy(weighed, input, in_reals * sizeof *weighed);
    weigh_ends(&request, true, weighed, in_reals);
    if (lw_fft_is_convolution(request.kind))
        convolve(&request, input, filter, output);
    else if (precision == REFERENCE_EXTENDED)
        fftwl_transform(&request, weighed, output);
    else
        (precision == REFERENCE_SINGLE ? fftwf_transform : fftw_transform)(&request, weighed, output);
    weigh_ends(&request, false, output, out_reals);
    long double scale = scale_of(description);
    for (size_t i = 0; i < out_reals; i++)
        output[i] *= scale;
    free(weighed);
    return output;
}
