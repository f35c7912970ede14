/* Baking a plan and running it. */
#include "base/settings.h"
#include "libraries/fft/clfft/plan.h"
#include "libraries/fft/problem/error.h"

#include <stdio.h>

enum { MOST_DEVICES = 64 };

static bool is_planar(int layout) {
    return layout == CLFFT_COMPLEX_PLANAR || layout == CLFFT_HERMITIAN_PLANAR;
}

static bool is_real(const clfft_settings *settings) {
    return settings->layouts[LW_FFT_INPUT] > CLFFT_COMPLEX_PLANAR;
}

static bool is_double(const clfft_settings *settings) {
    return settings->precision == CLFFT_DOUBLE || settings->precision == CLFFT_DOUBLE_FAST;
}

/* A real transform has only one direction, whatever the caller asks for. */
static bool goes_backward(const clfft_settings *settings, int direction) {
    return settings->layouts[LW_FFT_OUTPUT] == CLFFT_REAL ||
           (settings->layouts[LW_FFT_INPUT] != CLFFT_REAL && direction != CLFFT_FORWARD);
}

static lw_fft_description describe(const clfft_settings *settings, bool backward) {
    lw_fft_description description =
        lw_fft_describe((is_real(settings) ? LW_FFT_REAL_FORWARD : LW_FFT_FORWARD) + backward, 0);
    description.precision = is_double(settings) ? LW_FFT_DOUBLE : LW_FFT_SINGLE;
    description.rank = settings->rank;
    description.batch = settings->batch;
    description.input.distance = settings->distances[LW_FFT_INPUT];
    description.output.distance = settings->distances[LW_FFT_OUTPUT];
    for (int i = 0, theirs = settings->rank - 1; theirs >= 0; i++, theirs--) {
        description.lengths[i] = settings->lengths[theirs];
        description.input.strides[i] = settings->strides[LW_FFT_INPUT][theirs];
        description.output.strides[i] = settings->strides[LW_FFT_OUTPUT][theirs];
    }
    if (settings->transposed == CLFFT_TRANSPOSED) {
        const size_t *strides = settings->strides[LW_FFT_OUTPUT], *lengths = settings->lengths;
        description.output.strides[0] = strides[0];
        description.output.strides[1] = lengths[0] == lengths[1] ? strides[1] : strides[0] * lengths[1];
    }
    return description;
}

/* Makes an array planar, or puts a callback's packed buffer in its place. */
static cl_int adapt_array(clfft_plan *plan, lw_fft_array *array, size_t real_size) {
    if (is_planar(plan->settings.layouts[array->buffer])) {
        array->format = LW_FFT_PLANAR;
        for (int axis = 0; axis < LW_FFT_AXES; axis++)
            array->strides[axis] /= 2;
    }
    if (!plan->settings.callbacks[array->buffer].name)
        return CL_SUCCESS;
    cl_int status = plan->stages[array->buffer].kernel ? CL_SUCCESS : clfft_build_stage(plan, array, real_size);
    array->format = array->format == LW_FFT_REALS ? LW_FFT_REALS : LW_FFT_INTERLEAVED;
    lw_fft_pack_array(array);
    return status;
}

/* To clFFT that repeats an element, and to a description it means packed. */
static bool has_zero_step(const clfft_settings *settings, int role) {
    for (int i = 0; i < settings->rank; i++)
        if (settings->lengths[i] > 1 && settings->strides[role][i] == 0)
            return true;
    return settings->batch > 1 && settings->distances[role] == 0;
}

static cl_int check_settings(const clfft_settings *settings, bool in_place) {
    if (has_zero_step(settings, LW_FFT_INPUT) || has_zero_step(settings, LW_FFT_OUTPUT))
        return lw_fft_fail(CLFFT_NOTIMPLEMENTED, "a stride or a distance is zero");
    if (settings->transposed == CLFFT_TRANSPOSED && (settings->rank != 2 || is_real(settings)))
        return lw_fft_fail(CLFFT_TRANSPOSED_NOTIMPLEMENTED, "only complex results in two dimensions can be transposed");
    if (in_place && is_planar(settings->layouts[LW_FFT_INPUT]) != is_planar(settings->layouts[LW_FFT_OUTPUT]))
        return lw_fft_fail(is_real(settings) ? CLFFT_INVALID_PLAN : CL_INVALID_ARG_VALUE,
                           "in place, both layouts must be planar or neither");
    return CL_SUCCESS;
}

static cl_int make_transform(clfft_plan *plan, bool backward, bool in_place) {
    const clfft_settings *settings = &plan->settings;
    cl_int status = check_settings(settings, in_place || settings->location == CLFFT_INPLACE);
    if (status != CL_SUCCESS)
        return status;
    lw_fft_description description = describe(settings, backward);
    lw_fft_engine_key key = {.context = plan->context, .device = plan->device};
    status = lw_fft_inspect(plan->device, description.precision, &key.machine);
    if (status != CL_SUCCESS)
        return status == CL_INVALID_OPERATION ? CLFFT_DEVICE_NO_DOUBLE : status;
    status = lw_fft_read_description(&description, &key.request);
    key.request.in_place = in_place;
    key.request.scale = backward ? settings->backward_scale : settings->forward_scale;
    for (int role = LW_FFT_INPUT; role <= LW_FFT_OUTPUT && status == CL_SUCCESS; role++)
        status = adapt_array(plan, &key.request.arrays[role], key.machine.real_size);
    return status == CL_SUCCESS ? lw_fft_create_plan(&key, &plan->transforms[backward][in_place]) : status;
}

/* Without a queue: the device of the last baking, or else the context's first. */
static cl_int find_device(const clfft_plan *plan, cl_uint count, const cl_command_queue *queues, cl_device_id *device) {
    if (count > 1)
        return lw_fft_fail(CLFFT_NOTIMPLEMENTED, "a transform runs on one queue, not %u", count);
    if (count == 1 && !queues)
        return lw_fft_fail(CL_INVALID_COMMAND_QUEUE, "the queues are NULL");
    cl_device_id devices[MOST_DEVICES] = {plan->device};
    cl_int status = CL_SUCCESS;
    if (count == 1)
        status = clGetCommandQueueInfo(*queues, CL_QUEUE_DEVICE, sizeof *devices, devices, NULL);
    else if (!plan->device)
        status = clGetContextInfo(plan->context, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL);
    *device = devices[0];
    return lw_fft_check(status, "asking for the device");
}

static cl_int bake(clfft_plan *plan, cl_device_id device, int direction, bool same_buffer, lw_fft_plan **transform) {
    cl_int status = CL_SUCCESS;
    if (device != plan->device)
        clfft_unbake(plan);
    plan->device = device;
    const clfft_callback *callbacks = plan->settings.callbacks;
    bool backward = goes_backward(&plan->settings, direction);
    bool in_place = same_buffer && !callbacks[LW_FFT_INPUT].name && !callbacks[LW_FFT_OUTPUT].name;
    if (!plan->transforms[backward][in_place] && (status = make_transform(plan, backward, in_place)) != CL_SUCCESS)
        clfft_unbake(plan);
    *transform = plan->transforms[backward][in_place];
    return status;
}

/* clFFT has no way to tell a reason, so the log does. */
static cl_int finish(cl_int status) {
    if (status != CL_SUCCESS && lw_setting_number(LW_SETTING_LOG) >= LW_LOG_ERRORS)
        fprintf(stderr, "lanework clFFT: %s\n", lw_fft_error());
    return clfft_unlock(status);
}

CLFFT_ENTRY clfftBakePlan(size_t handle, cl_uint queue_count, const cl_command_queue *queues,
                          void(CL_CALLBACK *notify)(size_t, void *), void *user_data) {
    clfft_plan *plan = clfft_lock(handle);
    if (!plan)
        return CLFFT_INVALID_PLAN;
    lw_fft_plan *transform;
    cl_device_id device = NULL;
    cl_int status = find_device(plan, queue_count, queues, &device);
    if (status == CL_SUCCESS)
        status = bake(plan, device, CLFFT_FORWARD, plan->settings.location == CLFFT_INPLACE, &transform);
    finish(status);
    if (notify)
        notify(handle, user_data);
    return status;
}

/* Plans bring their own scratch. */
CLFFT_ENTRY clfftGetTmpBufSize(size_t handle, size_t *size) {
    const clfft_plan *plan = clfft_lock(handle);
    if (!plan)
        return CLFFT_INVALID_PLAN;
    if (!size)
        return clfft_unlock(CL_INVALID_HOST_PTR);
    *size = 0;
    return clfft_unlock(plan->device ? CL_SUCCESS : CL_INVALID_OPERATION);
}

CLFFT_ENTRY clfftLocalMemSize(size_t handle, cl_ulong *size) {
    const clfft_plan *plan = clfft_lock(handle);
    if (!plan)
        return CLFFT_INVALID_PLAN;
    cl_device_id device = NULL;
    cl_int status = find_device(plan, 0, NULL, &device);
    if (status == CL_SUCCESS)
        status = clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof *size, size, NULL);
    return clfft_unlock(status);
}

static lw_fft_operand operand_of(int layout, const cl_mem *buffers) {
    return (lw_fft_operand){.buffer = buffers[0], .imaginary = is_planar(layout) ? buffers[1] : NULL};
}

/* `packed` has a buffer for each side with a callback. */
static cl_int run_stages(const clfft_plan *plan, lw_fft_plan *transform, const lw_fft_operand *given,
                         const cl_mem *packed, cl_command_queue queue, lw_fft_waits waits, cl_event *event) {
    cl_mem before = packed[LW_FFT_INPUT], after = packed[LW_FFT_OUTPUT];
    lw_fft_operand operands[LW_FFT_CALLER_BUFFERS] = {
        before ? (lw_fft_operand){.buffer = before} : given[LW_FFT_INPUT],
        after ? (lw_fft_operand){.buffer = after} : given[LW_FFT_OUTPUT],
    };
    cl_event steps[2] = {0};
    cl_int status = CL_SUCCESS;
    if (before) {
        status = clfft_run_stage(plan, LW_FFT_INPUT, given[LW_FFT_INPUT], before, queue, waits, &steps[0]);
        waits = (lw_fft_waits){1, &steps[0]};
    }
    if (status == CL_SUCCESS)
        status = lw_fft_enqueue_plan(transform, queue, operands, waits, after ? &steps[1] : event);
    if (status == CL_SUCCESS && after)
        status = clfft_run_stage(plan, LW_FFT_OUTPUT, given[LW_FFT_OUTPUT], after, queue, (lw_fft_waits){1, &steps[1]},
                                 event);
    for (size_t i = 0; i < LW_COUNT(steps); i++)
        if (steps[i])
            clReleaseEvent(steps[i]);
    return status;
}

static cl_int run(clfft_plan *plan, lw_fft_plan *transform, const lw_fft_operand *given, cl_command_queue queue,
                  lw_fft_waits waits, cl_event *event) {
    if (!plan->stages[LW_FFT_INPUT].kernel && !plan->stages[LW_FFT_OUTPUT].kernel)
        return lw_fft_enqueue_plan(transform, queue, given, waits, event);
    lw_fft_workspace *workspace;
    cl_event done;
    cl_int status = lw_fft_take_workspace(&plan->packed, plan->context, queue, waits, &workspace);
    if (status == CL_SUCCESS)
        status = run_stages(plan, transform, given, workspace->buffers, queue, waits, &done);
    if (status != CL_SUCCESS) {
        lw_fft_free_workspaces(&plan->packed); /* no event tells when what was enqueued has done with them */
        return status;
    }
    lw_fft_note_use(workspace, done);
    if (event)
        *event = done;
    else
        clReleaseEvent(done);
    return CL_SUCCESS;
}

CLFFT_ENTRY clfftEnqueueTransform(size_t handle, int direction, cl_uint queue_count, const cl_command_queue *queues,
                                  cl_uint wait_count, const cl_event *waits, cl_event *events, const cl_mem *inputs,
                                  const cl_mem *outputs, cl_mem scratch) {
    (void)scratch;
    clfft_plan *plan = clfft_lock(handle);
    if (!plan)
        return CLFFT_INVALID_PLAN;
    const clfft_settings *settings = &plan->settings;
    outputs = settings->location == CLFFT_INPLACE ? inputs : outputs;
    if (!inputs || !outputs)
        return finish(lw_fft_fail(CL_INVALID_ARG_VALUE, "the %s buffers are NULL", inputs ? "output" : "input"));
    if (queue_count == 0)
        return finish(lw_fft_fail(CL_INVALID_COMMAND_QUEUE, "there is no queue"));
    if (wait_count && !waits)
        return finish(lw_fft_fail(CL_INVALID_EVENT_WAIT_LIST, "the wait list is NULL, and its count %u", wait_count));
    lw_fft_plan *transform = NULL;
    cl_device_id device = NULL;
    cl_int status = find_device(plan, queue_count, queues, &device);
    if (status != CL_SUCCESS || (status = bake(plan, device, direction, *inputs == *outputs, &transform)) != CL_SUCCESS)
        return finish(status);
    lw_fft_operand given[LW_FFT_CALLER_BUFFERS] = {operand_of(settings->layouts[LW_FFT_INPUT], inputs),
                                                   operand_of(settings->layouts[LW_FFT_OUTPUT], outputs)};
    return finish(
        run(plan, transform, given, queues[0], (lw_fft_waits){wait_count, wait_count ? waits : NULL}, events));
}
