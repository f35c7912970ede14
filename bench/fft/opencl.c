/* Lanework's FFT, a plain copy, and what they share with the other OpenCL libraries. */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "bench.h"

#include "base/os/clock.h"
#include "lanework/fft.h"

#include <stdio.h>
#include <stdlib.h>

opencl_state opencl;

static void open_device(void) {
    if (clGetPlatformIDs(1, &opencl.platform, NULL) != CL_SUCCESS ||
        (clGetDeviceIDs(opencl.platform, CL_DEVICE_TYPE_GPU, 1, &opencl.device, NULL) != CL_SUCCESS &&
         clGetDeviceIDs(opencl.platform, CL_DEVICE_TYPE_ALL, 1, &opencl.device, NULL) != CL_SUCCESS))
        fail("found no OpenCL device");
    opencl.context = clCreateContext(NULL, 1, &opencl.device, NULL, NULL, NULL);
    opencl.queue = clCreateCommandQueue(opencl.context, opencl.device, 0, NULL);
}

void opencl_begin(const problem *task) {
    if (!opencl.context)
        open_device();
    opencl.input = clCreateBuffer(opencl.context, CL_MEM_READ_WRITE, task->input_bytes, NULL, NULL);
    opencl.output = clCreateBuffer(opencl.context, CL_MEM_READ_WRITE, task->output_bytes, NULL, NULL);
    if (clEnqueueFillBuffer(opencl.queue, opencl.output, &(cl_int){-1}, 4, 0, task->output_bytes, 0, NULL, NULL) ||
        clEnqueueWriteBuffer(opencl.queue, opencl.input, CL_TRUE, 0, task->input_bytes, task->input, 0, NULL, NULL))
        fail("the device has no room for the data");
}

void opencl_wait(void) {
    clFinish(opencl.queue);
}

void opencl_end(const problem *task, void *output) {
    clEnqueueReadBuffer(opencl.queue, opencl.output, CL_TRUE, 0, task->output_bytes, output, 0, NULL, NULL);
    clReleaseMemObject(opencl.input);
    clReleaseMemObject(opencl.output);
}

static lw_fft_description description;
static lw_fft_plan *plan;

static bool plan_lanework(const problem *task) {
    description = lw_fft_describe(task->is_real ? LW_FFT_REAL_FORWARD : LW_FFT_FORWARD, 0);
    description.precision = task->is_double ? LW_FFT_DOUBLE : LW_FFT_SINGLE;
    description.rank = task->rank;
    description.batch = task->batch;
    memcpy(description.lengths, task->lengths, sizeof task->lengths);
    if (lw_fft_create(opencl.context, opencl.device, &description, &plan) != CL_SUCCESS)
        fail("%s", lw_fft_error());
    return true;
}

static void enqueue_lanework(void) {
    if (lw_fft_enqueue(plan, opencl.queue, opencl.input, opencl.output, 0, NULL, NULL) != CL_SUCCESS)
        fail("%s", lw_fft_error());
}

static void finish_lanework(const problem *task, void *output) {
    fputs(lw_fft_plan_text(plan), stderr);
    lw_fft_destroy(plan);
    double start = lw_seconds();
    plan_lanework(task);
    second_plan_seconds = lw_seconds() - start;
    lw_fft_destroy(plan);
    opencl_end(task, output);
}

const library lanework_library = {"lanework", plan_lanework, enqueue_lanework, opencl_wait, finish_lanework};

static size_t copied_bytes;

static bool plan_copy(const problem *task) {
    copied_bytes = task->input_bytes;
    return true;
}

static void enqueue_copy(void) {
    clEnqueueCopyBuffer(opencl.queue, opencl.input, opencl.output, 0, 0, copied_bytes, 0, NULL, NULL);
}

const library copy_library = {"copy", plan_copy, enqueue_copy, opencl_wait, opencl_end};
