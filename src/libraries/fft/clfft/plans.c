/* The life of plans and of the library. */
#include "base/os/mutex.h"
#include "libraries/fft/clfft/plan.h"

#include <stdlib.h>

static lw_mutex lock;
static clfft_plan **plans; /* a handle is an index plus one, and is never reused */
static size_t plan_count;

clfft_plan *clfft_lock(size_t handle) {
    lw_mutex_lock(&lock);
    clfft_plan *plan = handle - 1 < plan_count ? plans[handle - 1] : NULL;
    if (!plan)
        lw_mutex_unlock(&lock);
    return plan;
}

cl_int clfft_unlock(cl_int status) {
    lw_mutex_unlock(&lock);
    return status;
}

void clfft_unbake(clfft_plan *plan) {
    for (int i = 0; i < 2; i++) {
        lw_fft_destroy(plan->transforms[i][false]);
        lw_fft_destroy(plan->transforms[i][true]);
        if (plan->stages[i].kernel)
            clReleaseKernel(plan->stages[i].kernel);
    }
    lw_fft_free_workspaces(&plan->packed);
    *plan = (clfft_plan){.context = plan->context, .settings = plan->settings};
}

cl_int clfft_set_callback(clfft_callback *callback, clfft_callback borrowed) {
    free(callback->name);
    free(callback->source);
    *callback = (clfft_callback){0};
    if (!borrowed.name)
        return CL_SUCCESS;
    *callback =
        (clfft_callback){strdup(borrowed.name), strdup(borrowed.source), borrowed.local_bytes, borrowed.user_data};
    if (callback->name && callback->source)
        return CL_SUCCESS;
    clfft_set_callback(callback, (clfft_callback){0});
    return CL_OUT_OF_HOST_MEMORY;
}

static void destroy(clfft_plan *plan) {
    if (!plan)
        return;
    clfft_unbake(plan);
    for (int role = 0; role < 2; role++)
        clfft_set_callback(&plan->settings.callbacks[role], (clfft_callback){0});
    clReleaseContext(plan->context);
    free(plan);
}

/* With the lock held. As in clFFT, a copy has no callbacks. */
static cl_int add_plan(cl_context context, const clfft_settings *settings, size_t *handle) {
    if (!handle)
        return CL_INVALID_HOST_PTR;
    clfft_plan **grown = realloc(plans, (plan_count + 1) * sizeof *plans), *plan = calloc(1, sizeof *plan);
    plans = grown ? grown : plans;
    cl_int status = grown && plan ? clRetainContext(context) : CL_OUT_OF_HOST_MEMORY;
    if (status != CL_SUCCESS) {
        free(plan);
        return status;
    }
    plan->context = context;
    plan->settings = *settings;
    memset(plan->settings.callbacks, 0, sizeof plan->settings.callbacks);
    plans[plan_count++] = plan;
    *handle = plan_count;
    return CL_SUCCESS;
}

cl_int clfft_set_lengths(clfft_settings *settings, int rank, const size_t *lengths) {
    if (!lengths)
        return CL_INVALID_HOST_PTR;
    if (rank < 1 || rank > 3)
        return CLFFT_NOTIMPLEMENTED;
    for (int i = 0; i < rank; i++)
        if (lengths[i] == 0)
            return CL_INVALID_ARG_VALUE;
    settings->rank = rank;
    memcpy(settings->lengths, lengths, rank * sizeof *lengths);
    return CL_SUCCESS;
}

CLFFT_ENTRY clfftCreateDefaultPlan(size_t *handle, cl_context context, int rank, const size_t *lengths) {
    clfft_settings settings = {
        .precision = CLFFT_SINGLE,
        .location = CLFFT_INPLACE,
        .transposed = CLFFT_NOTRANSPOSE,
        .batch = 1,
        .layouts = {CLFFT_COMPLEX_INTERLEAVED, CLFFT_COMPLEX_INTERLEAVED},
        .forward_scale = 1,
    };
    cl_int status = clfft_set_lengths(&settings, rank, lengths);
    if (status != CL_SUCCESS)
        return status;
    size_t size = 1;
    for (int i = 0; i < rank; size *= lengths[i++])
        settings.strides[LW_FFT_INPUT][i] = settings.strides[LW_FFT_OUTPUT][i] = size;
    settings.distances[LW_FFT_INPUT] = settings.distances[LW_FFT_OUTPUT] = size;
    settings.backward_scale = 1 / (double)size;
    lw_mutex_lock(&lock);
    return clfft_unlock(add_plan(context, &settings, handle));
}

CLFFT_ENTRY clfftCopyPlan(size_t *copy, cl_context context, size_t handle) {
    const clfft_plan *plan = clfft_lock(handle);
    return plan ? clfft_unlock(add_plan(context, &plan->settings, copy)) : CLFFT_INVALID_PLAN;
}

CLFFT_ENTRY clfftDestroyPlan(size_t *handle) {
    clfft_plan *plan = handle ? clfft_lock(*handle) : NULL;
    if (!plan)
        return CLFFT_INVALID_PLAN;
    plans[*handle - 1] = NULL;
    *handle = 0;
    destroy(plan);
    return clfft_unlock(CL_SUCCESS);
}

CLFFT_ENTRY clfftSetup(const void *setup) {
    (void)setup; /* it holds a version, which clFFT does not check either, and a flag for dumping clFFT's kernels */
    return CL_SUCCESS;
}

CLFFT_ENTRY clfftTeardown(void) {
    lw_mutex_lock(&lock);
    for (size_t i = 0; i < plan_count; i++) {
        destroy(plans[i]);
        plans[i] = NULL;
    }
    lw_fft_clear_cache();
    return clfft_unlock(CL_SUCCESS);
}

CLFFT_ENTRY clfftGetVersion(cl_uint *major, cl_uint *minor, cl_uint *patch) {
    if (!major || !minor || !patch)
        return CL_INVALID_HOST_PTR;
    *major = 2;
    *minor = 12;
    *patch = 2;
    return CL_SUCCESS;
}
