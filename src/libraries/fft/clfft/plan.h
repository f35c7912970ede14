/* A clFFT plan: settings that change until it is baked, and what baking made of them. One lock guards all plans; it is
 * held while a plan is baked or enqueued. */
#pragma once

#include "libraries/fft/clfft/abi.h"
#include "libraries/fft/plan.h"
#include "libraries/fft/workspace.h"

/* Arrays of two are for the input and the output, or for the callbacks on them. */
typedef struct {
    char *name, *source;
    size_t local_bytes;
    cl_mem user_data;
} clfft_callback;

typedef struct {
    int rank, precision, location, transposed;
    size_t lengths[3]; /* fastest axis first */
    size_t batch;
    int layouts[2];
    size_t strides[2][3], distances[2];
    double forward_scale, backward_scale;
    clfft_callback callbacks[2];
} clfft_settings;

/* A kernel that runs a callback for each element, between the caller's buffers and a packed one. */
typedef struct {
    cl_kernel kernel;
    size_t global_size, group_size;
} clfft_stage;

typedef struct {
    cl_context context;
    clfft_settings settings;
    cl_device_id device;           /* NULL until baked */
    lw_fft_plan *transforms[2][2]; /* [backward][in place], each made when first needed */
    clfft_stage stages[2];
    lw_fft_workspaces packed; /* the stages' buffers */
} clfft_plan;

/* NULL if there is no such plan. Otherwise the lock is held until clfft_unlock, which passes its status on. */
clfft_plan *clfft_lock(size_t handle);
cl_int clfft_unlock(cl_int status);

void clfft_unbake(clfft_plan *plan);
cl_int clfft_set_lengths(clfft_settings *settings, int rank, const size_t *lengths);
cl_int clfft_set_callback(clfft_callback *callback, clfft_callback borrowed);

/* `array` is the caller's, in either role. */
cl_int clfft_build_stage(clfft_plan *plan, const lw_fft_array *array, size_t real_size);
cl_int clfft_run_stage(const clfft_plan *plan, int role, lw_fft_operand buffers, cl_mem packed, cl_command_queue queue,
                       lw_fft_waits waits, cl_event *event);
