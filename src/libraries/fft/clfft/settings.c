/* The functions that get and set a plan's settings. Setting one undoes the baking. */
#include "libraries/fft/clfft/plan.h"

#include <stddef.h>

static cl_int get_bytes(size_t handle, size_t offset, void *value, size_t size) {
    const clfft_plan *plan = clfft_lock(handle);
    if (!plan)
        return CLFFT_INVALID_PLAN;
    if (value)
        memcpy(value, (const char *)plan + offset, size);
    return clfft_unlock(value ? CL_SUCCESS : CL_INVALID_HOST_PTR);
}

/* `verdict` is the caller's on the value, which is stored only if that is success. */
static cl_int set_bytes(size_t handle, cl_int verdict, size_t offset, const void *value, size_t size) {
    clfft_plan *plan = clfft_lock(handle);
    if (!plan)
        return CLFFT_INVALID_PLAN;
    if (verdict == CL_SUCCESS && memcmp((char *)plan + offset, value, size)) {
        clfft_unbake(plan);
        memcpy((char *)plan + offset, value, size);
    }
    return clfft_unlock(verdict);
}

#define PLACE(field) offsetof(clfft_plan, settings.field)
#define GET(field, pointer) get_bytes(handle, PLACE(field), pointer, sizeof *(pointer))
#define SET(field, verdict, value) set_bytes(handle, verdict, PLACE(field), &(value), sizeof(value))

static cl_int check_choice(int value, int last) {
    return value >= 1 && value <= last ? CL_SUCCESS : CL_INVALID_ARG_VALUE;
}

static cl_int check_rank(int rank) {
    return rank >= 1 && rank <= 3 ? CL_SUCCESS : CLFFT_NOTIMPLEMENTED;
}

static cl_int get_sizes(size_t handle, size_t offset, int rank, size_t *sizes) {
    int own_rank = 0;
    cl_int status = GET(rank, &own_rank);
    if (status != CL_SUCCESS || (status = check_rank(rank)) != CL_SUCCESS)
        return status;
    return rank > own_rank ? CL_INVALID_ARG_INDEX : get_bytes(handle, offset, sizes, rank * sizeof *sizes);
}

static cl_int set_sizes(size_t handle, size_t offset, int rank, const size_t *sizes) {
    return set_bytes(handle, sizes ? check_rank(rank) : CL_INVALID_HOST_PTR, offset, sizes, rank * sizeof *sizes);
}

CLFFT_ENTRY clfftGetPlanContext(size_t handle, cl_context *context) {
    return get_bytes(handle, offsetof(clfft_plan, context), context, sizeof(cl_context));
}

CLFFT_ENTRY clfftGetPlanPrecision(size_t handle, int *precision) {
    return GET(precision, precision);
}

CLFFT_ENTRY clfftSetPlanPrecision(size_t handle, int precision) {
    return SET(precision, check_choice(precision, CLFFT_DOUBLE_FAST), precision);
}

static size_t scale_place(int direction) {
    return direction == CLFFT_FORWARD ? PLACE(forward_scale) : PLACE(backward_scale);
}

CLFFT_ENTRY clfftGetPlanScale(size_t handle, int direction, cl_float *scale) {
    double wide = 0;
    cl_int status = get_bytes(handle, scale_place(direction), scale ? &wide : NULL, sizeof wide);
    if (status == CL_SUCCESS && scale)
        *scale = (cl_float)wide;
    return status == CL_SUCCESS && direction > CLFFT_BACKWARD ? CL_INVALID_ARG_VALUE : status;
}

CLFFT_ENTRY clfftSetPlanScale(size_t handle, int direction, cl_float scale) {
    cl_int verdict = direction > CLFFT_BACKWARD || !__builtin_isfinite(scale) ? CL_INVALID_ARG_VALUE : CL_SUCCESS;
    return set_bytes(handle, verdict, scale_place(direction), &(double){scale}, sizeof(double));
}

CLFFT_ENTRY clfftGetPlanBatchSize(size_t handle, size_t *batch) {
    return GET(batch, batch);
}

CLFFT_ENTRY clfftSetPlanBatchSize(size_t handle, size_t batch) {
    return SET(batch, CL_SUCCESS, batch);
}

CLFFT_ENTRY clfftGetPlanDim(size_t handle, int *rank, cl_uint *size) {
    cl_int status = GET(rank, rank);
    return status == CL_SUCCESS ? GET(rank, size) : status;
}

CLFFT_ENTRY clfftSetPlanDim(size_t handle, int rank) {
    return SET(rank, check_rank(rank), rank);
}

CLFFT_ENTRY clfftGetPlanLength(size_t handle, int rank, size_t *lengths) {
    return get_sizes(handle, PLACE(lengths), rank, lengths);
}

CLFFT_ENTRY clfftSetPlanLength(size_t handle, int rank, const size_t *lengths) {
    clfft_plan *plan = clfft_lock(handle);
    if (!plan)
        return CLFFT_INVALID_PLAN;
    clfft_unbake(plan);
    return clfft_unlock(clfft_set_lengths(&plan->settings, rank, lengths));
}

CLFFT_ENTRY clfftGetPlanInStride(size_t handle, int rank, size_t *strides) {
    return get_sizes(handle, PLACE(strides[LW_FFT_INPUT]), rank, strides);
}

CLFFT_ENTRY clfftSetPlanInStride(size_t handle, int rank, const size_t *strides) {
    return set_sizes(handle, PLACE(strides[LW_FFT_INPUT]), rank, strides);
}

CLFFT_ENTRY clfftGetPlanOutStride(size_t handle, int rank, size_t *strides) {
    return get_sizes(handle, PLACE(strides[LW_FFT_OUTPUT]), rank, strides);
}

CLFFT_ENTRY clfftSetPlanOutStride(size_t handle, int rank, const size_t *strides) {
    return set_sizes(handle, PLACE(strides[LW_FFT_OUTPUT]), rank, strides);
}

CLFFT_ENTRY clfftGetPlanDistance(size_t handle, size_t *input, size_t *output) {
    cl_int status = GET(distances[LW_FFT_INPUT], input);
    return status == CL_SUCCESS ? GET(distances[LW_FFT_OUTPUT], output) : status;
}

CLFFT_ENTRY clfftSetPlanDistance(size_t handle, size_t input, size_t output) {
    size_t distances[] = {input, output};
    return SET(distances, CL_SUCCESS, distances);
}

CLFFT_ENTRY clfftGetLayout(size_t handle, int *input, int *output) {
    cl_int status = GET(layouts[LW_FFT_INPUT], input);
    return status == CL_SUCCESS ? GET(layouts[LW_FFT_OUTPUT], output) : status;
}

static cl_int check_layouts(int input, int output) {
    if (check_choice(input, CLFFT_REAL) || check_choice(output, CLFFT_REAL))
        return CL_INVALID_ARG_VALUE;
    int lesser = LW_MIN(input, output), greater = LW_MAX(input, output);
    bool is_real = greater == CLFFT_REAL && (lesser == CLFFT_HERMITIAN_INTERLEAVED || lesser == CLFFT_HERMITIAN_PLANAR);
    return is_real || greater <= CLFFT_COMPLEX_PLANAR ? CL_SUCCESS : CLFFT_NOTIMPLEMENTED;
}

CLFFT_ENTRY clfftSetLayout(size_t handle, int input, int output) {
    int layouts[] = {input, output};
    return SET(layouts, check_layouts(input, output), layouts);
}

CLFFT_ENTRY clfftGetResultLocation(size_t handle, int *location) {
    return GET(location, location);
}

CLFFT_ENTRY clfftSetResultLocation(size_t handle, int location) {
    return SET(location, check_choice(location, CLFFT_OUTOFPLACE), location);
}

CLFFT_ENTRY clfftGetPlanTransposeResult(size_t handle, int *transposed) {
    return GET(transposed, transposed);
}

CLFFT_ENTRY clfftSetPlanTransposeResult(size_t handle, int transposed) {
    return SET(transposed, check_choice(transposed, CLFFT_TRANSPOSED), transposed);
}

CLFFT_ENTRY clfftSetPlanCallback(size_t handle, const char *name, const char *source, int local_bytes, int role,
                                 const cl_mem *user_data, int user_data_count) {
    clfft_plan *plan = clfft_lock(handle);
    if (!plan)
        return CLFFT_INVALID_PLAN;
    if (!name || !source || user_data_count < 0 || (role != LW_FFT_INPUT && role != LW_FFT_OUTPUT))
        return clfft_unlock(CL_INVALID_ARG_VALUE);
    if (user_data_count > 1)
        return clfft_unlock(CLFFT_NOTIMPLEMENTED);
    clfft_unbake(plan);
    clfft_callback given = {(char *)name, (char *)source, LW_MAX(local_bytes, 0), user_data ? *user_data : NULL};
    return clfft_unlock(clfft_set_callback(&plan->settings.callbacks[role], given));
}
