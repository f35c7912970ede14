/* Checks a caller's description, so that the planner never sees a bad one. */
#include "libraries/fft/problem/request.h"

#include "libraries/fft/problem/error.h"

#include <math.h>
#include <stddef.h>
#include <stdint.h>

/* Leaves room for every product that the planner forms, such as 16 times a length. */
#define MAX_REALS ((size_t)1 << (sizeof(size_t) * 8 - 8))

static const struct {
    const char *name;
    lw_fft_format input, output;
} kinds[] = {
    [LW_FFT_FORWARD] = {"forward", LW_FFT_INTERLEAVED, LW_FFT_INTERLEAVED},
    [LW_FFT_INVERSE] = {"inverse", LW_FFT_INTERLEAVED, LW_FFT_INTERLEAVED},
    [LW_FFT_REAL_FORWARD] = {"real forward", LW_FFT_REALS, LW_FFT_INTERLEAVED},
    [LW_FFT_REAL_INVERSE] = {"real inverse", LW_FFT_INTERLEAVED, LW_FFT_REALS},
    [LW_FFT_DCT1] = {"DCT-I", LW_FFT_REALS, LW_FFT_REALS},
    [LW_FFT_DCT2] = {"DCT-II", LW_FFT_REALS, LW_FFT_REALS},
    [LW_FFT_DCT3] = {"DCT-III", LW_FFT_REALS, LW_FFT_REALS},
    [LW_FFT_DCT4] = {"DCT-IV", LW_FFT_REALS, LW_FFT_REALS},
    [LW_FFT_DST1] = {"DST-I", LW_FFT_REALS, LW_FFT_REALS},
    [LW_FFT_DST2] = {"DST-II", LW_FFT_REALS, LW_FFT_REALS},
    [LW_FFT_DST3] = {"DST-III", LW_FFT_REALS, LW_FFT_REALS},
    [LW_FFT_DST4] = {"DST-IV", LW_FFT_REALS, LW_FFT_REALS},
    [LW_FFT_CONVOLVE] = {"convolution", LW_FFT_INTERLEAVED, LW_FFT_INTERLEAVED},
    [LW_FFT_REAL_CONVOLVE] = {"real convolution", LW_FFT_REALS, LW_FFT_REALS},
};

const char *lw_fft_kind_name(lw_fft_kind kind) {
    return kinds[kind].name;
}

const char *lw_fft_buffer_name(lw_fft_buffer buffer) {
    return buffer >= LW_FFT_FIRST_SCRATCH ? "scratch" : (const char *[]){"input", "output", "filter", "tables"}[buffer];
}

/* Saturates, so that one test at the end finds any overflow. */
static size_t times(size_t a, size_t b) {
    size_t product;
    return __builtin_mul_overflow(a, b, &product) || product > MAX_REALS ? MAX_REALS : product;
}

size_t lw_fft_array_end(const lw_fft_array *array) {
    size_t end = array->offset + lw_fft_element_reals(array->format);
    for (int axis = 0; axis < LW_FFT_AXES; axis++)
        if ((ptrdiff_t)array->strides[axis] > 0)
            end += times(array->lengths[axis] - 1, array->strides[axis]);
    return end < MAX_REALS ? end : SIZE_MAX;
}

void lw_fft_pack_array(lw_fft_array *array) {
    size_t stride = lw_fft_element_reals(array->format);
    for (int axis = LW_FFT_LAST_AXIS; axis >= 0; axis--) {
        array->strides[axis] = stride;
        stride = times(stride, array->lengths[axis]);
    }
}

/* Each axis must step over all that the finer axes span. */
cl_int lw_fft_check_overlap(const lw_fft_array *array) {
    size_t element = lw_fft_element_reals(array->format);
    for (int axis = 0; axis < LW_FFT_AXES; axis++) {
        size_t stride = array->strides[axis], span = element;
        for (int other = 0; other < LW_FFT_AXES; other++)
            if (array->strides[other] < stride || (array->strides[other] == stride && other > axis))
                span += (array->lengths[other] - 1) * array->strides[other];
        if (array->lengths[axis] > 1 && stride < span)
            return lw_fft_fail(CL_INVALID_VALUE,
                               "the %s's strides overlap: a %s of %zu is less than the %zu elements "
                               "that the finer axes span",
                               lw_fft_buffer_name(array->buffer), axis ? "stride" : "distance", stride / element,
                               span / element);
    }
    return CL_SUCCESS;
}

static size_t line_span(const lw_fft_array *array) {
    return (array->lengths[LW_FFT_LAST_AXIS] - 1) * array->strides[LW_FFT_LAST_AXIS] +
           lw_fft_element_reals(array->format);
}

bool lw_fft_lines_coincide(const lw_fft_request *request) {
    const lw_fft_array *input = &request->arrays[LW_FFT_INPUT], *output = &request->arrays[LW_FFT_OUTPUT];
    size_t span = LW_MAX(line_span(input), line_span(output));
    bool same_elements = input->format == output->format && line_span(input) == line_span(output) &&
                         input->strides[LW_FFT_LAST_AXIS] == output->strides[LW_FFT_LAST_AXIS];
    for (int axis = 0; axis < LW_FFT_LAST_AXIS; axis++) {
        size_t stride = input->strides[axis];
        if (request->lengths[axis] > 1 && (stride != output->strides[axis] || (!same_elements && stride < span)))
            return false;
    }
    return input->offset == output->offset;
}

static cl_int check_choices(const lw_fft_description *description) {
    if (!description)
        return lw_fft_fail(CL_INVALID_VALUE, "the description is NULL");
    if (description->size != sizeof *description)
        return lw_fft_fail(CL_INVALID_VALUE,
                           "the description's size is %zu, not %zu: start from lw_fft_describe, and use a library "
                           "as new as the header",
                           description->size, sizeof *description);
    const struct {
        const char *name;
        unsigned value, least, most;
    } choices[] = {
        {"kind", description->kind, 0, LW_COUNT(kinds) - 1},
        {"precision", description->precision, 0, LW_FFT_DOUBLE},
        {"scaling", description->scaling, 0, LW_FFT_ORTHONORMAL},
        {"extent", description->extent, 0, LW_FFT_VALID},
        {"rank", description->rank, 1, 3},
    };
    for (size_t i = 0; i < LW_COUNT(choices); i++)
        if (choices[i].value < choices[i].least || choices[i].value > choices[i].most)
            return lw_fft_fail(CL_INVALID_VALUE, "the %s is %u, and must be from %u to %u", choices[i].name,
                               choices[i].value, choices[i].least, choices[i].most);
    if (lw_fft_is_convolution(description->kind) && description->scaling != LW_FFT_UNSCALED)
        return lw_fft_fail(CL_INVALID_VALUE, "a convolution takes no scaling");
    return CL_SUCCESS;
}

static cl_int check_lengths(const lw_fft_description *description) {
    if (description->batch == 0)
        return lw_fft_fail(CL_INVALID_VALUE, "the batch is zero");
    bool convolves = lw_fft_is_convolution(description->kind);
    size_t points = description->batch;
    for (unsigned i = 0; i < description->rank; i++) {
        size_t length = description->lengths[i], filter = convolves ? description->filter_lengths[i] : 1;
        if (length == 0 || filter == 0)
            return lw_fft_fail(CL_INVALID_VALUE, "%slengths[%u] is zero", length ? "filter_" : "", i);
        if (description->kind == LW_FFT_DCT1 && length == 1)
            return lw_fft_fail(CL_INVALID_VALUE, "lengths[%u] is 1, and a DCT-I needs two points", i);
        if (description->extent == LW_FFT_VALID && filter > length)
            return lw_fft_fail(CL_INVALID_VALUE, "no point is valid: filter_lengths[%u] exceeds lengths[%u]", i, i);
        points = times(points, times(length, 1) + times(filter, 1) - 1);
    }
    if (points >= MAX_REALS)
        return lw_fft_fail(CL_INVALID_VALUE, "the size overflows: the lengths times the batch exceed any memory");
    return CL_SUCCESS;
}

static void set_lengths(const lw_fft_description *description, lw_fft_request *request) {
    lw_fft_array *input = &request->arrays[LW_FFT_INPUT], *output = &request->arrays[LW_FFT_OUTPUT];
    bool convolves = lw_fft_is_convolution(request->kind);
    for (int axis = 0; axis < LW_FFT_AXES; axis++) {
        int i = axis - (LW_FFT_AXES - request->rank);
        size_t length = i >= 0 ? description->lengths[i] : axis == 0 ? description->batch : 1;
        size_t filter = i >= 0 && convolves ? description->filter_lengths[i] : 1;
        size_t results[] = {
            [LW_FFT_FULL] = length + filter - 1, [LW_FFT_SAME] = length, [LW_FFT_VALID] = length - filter + 1};
        request->lengths[axis] = input->lengths[axis] = length;
        request->arrays[LW_FFT_FILTER].lengths[axis] = filter;
        output->lengths[axis] = results[request->extent];
    }
    if (input->format != output->format) {
        lw_fft_array *spectrum = input->format == LW_FFT_REALS ? output : input;
        spectrum->lengths[LW_FFT_LAST_AXIS] = request->lengths[LW_FFT_LAST_AXIS] / 2 + 1;
    }
}

static void set_layout(const lw_fft_request *request, const lw_fft_layout *layout, lw_fft_array *array) {
    size_t element = lw_fft_element_reals(array->format), packed = element;
    bool padded = request->in_place && array->format == LW_FFT_REALS &&
                  (request->kind == LW_FFT_REAL_FORWARD || request->kind == LW_FFT_REAL_INVERSE);
    array->offset = times(layout->offset, element);
    for (int axis = LW_FFT_LAST_AXIS; axis >= 0; axis--) {
        int i = axis - (LW_FFT_AXES - request->rank);
        size_t given = i >= 0 ? layout->strides[i] : axis == 0 ? layout->distance : 0;
        size_t length = array->lengths[axis];
        array->strides[axis] = given ? times(given, element) : packed;
        packed = times(array->strides[axis], padded && axis == LW_FFT_LAST_AXIS ? length / 2 * 2 + 2 : length);
    }
}

/* The factor by which a transform and its opposite grow the data. */
static double growth(const lw_fft_request *request) {
    double product = 1;
    for (int axis = LW_FFT_AXES - request->rank; axis < LW_FFT_AXES; axis++) {
        double length = (double)request->lengths[axis];
        length += (request->kind == LW_FFT_DST1) - (request->kind == LW_FFT_DCT1);
        product *= request->kind >= LW_FFT_DCT1 ? 2 * length : length;
    }
    return product;
}

cl_int lw_fft_read_description(const lw_fft_description *description, lw_fft_request *request) {
    cl_int status = check_choices(description);
    if (status != CL_SUCCESS || (status = check_lengths(description)) != CL_SUCCESS)
        return status;
    lw_fft_kind kind = description->kind;
    *request = (lw_fft_request){
        .kind = kind,
        .precision = description->precision,
        .extent = description->extent,
        .in_place = description->in_place != CL_FALSE,
        .orthonormal = description->scaling == LW_FFT_ORTHONORMAL,
        .rank = (int)description->rank,
        .scale = 1,
        .arrays = {{.buffer = LW_FFT_INPUT, .format = kinds[kind].input},
                   {.buffer = LW_FFT_OUTPUT, .format = kinds[kind].output},
                   {.buffer = LW_FFT_FILTER, .format = kinds[kind].input}},
    };
    set_lengths(description, request);
    set_layout(request, &description->input, &request->arrays[LW_FFT_INPUT]);
    set_layout(request, &description->output, &request->arrays[LW_FFT_OUTPUT]);
    lw_fft_pack_array(&request->arrays[LW_FFT_FILTER]);
    if (description->scaling != LW_FFT_UNSCALED)
        request->scale = 1 / (request->orthonormal ? sqrt(growth(request)) : growth(request));
    for (int buffer = 0; buffer < LW_FFT_CALLER_BUFFERS; buffer++)
        if (lw_fft_array_end(&request->arrays[buffer]) == SIZE_MAX)
            return lw_fft_fail(CL_INVALID_VALUE,
                               "the %s's size overflows: its offset and strides reach past any memory",
                               lw_fft_buffer_name(buffer));
    return CL_SUCCESS;
}
