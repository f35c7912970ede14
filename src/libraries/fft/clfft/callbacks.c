/* Callbacks run in kernels of their own. That costs a pass over the data, but each element meets its callback exactly
 * once, in groups of the size that callbacks with local memory are written for. */
#include "libraries/fft/clfft/plan.h"
#include "libraries/fft/problem/error.h"

enum { GROUP_SIZE = 64 };

static size_t element_count(const lw_fft_array *array) {
    size_t count = 1;
    for (int axis = 0; axis < LW_FFT_AXES; axis++)
        count *= array->lengths[axis];
    return count;
}

/* Every name has a prefix, so that none hides the callback or meets one of its macros. The local memory gets a type for
 * its alignment, which NVIDIA takes from there. */
static void write_kernel(const clfft_callback *callback, const lw_fft_array *array, size_t real_size, lw_text *text) {
    bool is_planar = array->format == LW_FFT_PLANAR;
    if (real_size == sizeof(cl_double))
        lw_text_add(text, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
    lw_text_format(text,
                   "%s\nkernel void lanework_callback(global %s%s *lw_packed, global void *lw_data, "
                   "global void *lw_imaginary, global void *lw_user_data%s) {\n"
                   "const size_t lw_i = get_global_id(0);\nif (lw_i >= %zu) return;\n"
                   "size_t lw_rest = lw_i, lw_offset = 0;\n",
                   callback->source, real_size == sizeof(cl_double) ? "double" : "float",
                   array->format == LW_FFT_REALS ? "" : "2", callback->local_bytes ? ", local ulong2 *lw_shared" : "",
                   element_count(array));
    for (int axis = LW_FFT_LAST_AXIS; axis >= 0; axis--)
        lw_text_format(text, "lw_offset += lw_rest %% %zu * %zu, lw_rest /= %zu;\n", array->lengths[axis],
                       array->strides[axis] / lw_fft_element_reals(array->format), array->lengths[axis]);
    bool reads = array->buffer == LW_FFT_INPUT;
    const char *value = reads ? "" : is_planar ? ", lw_packed[lw_i].x, lw_packed[lw_i].y" : ", lw_packed[lw_i]";
    lw_text_format(text, "%s%s(lw_data%s, lw_offset, lw_user_data%s%s);\n}\n", reads ? "lw_packed[lw_i] = " : "",
                   callback->name, is_planar ? ", lw_imaginary" : "", value,
                   callback->local_bytes ? ", lw_shared" : "");
}

cl_int clfft_build_stage(clfft_plan *plan, const lw_fft_array *array, size_t real_size) {
    clfft_stage *stage = &plan->stages[array->buffer];
    lw_text source = {0};
    write_kernel(&plan->settings.callbacks[array->buffer], array, real_size, &source);
    cl_program program;
    cl_int status = lw_fft_build_program(plan->context, plan->device, &source, &program);
    lw_text_free(&source);
    if (status != CL_SUCCESS)
        return status;
    stage->kernel = clCreateKernel(program, "lanework_callback", &status);
    clReleaseProgram(program);
    if (status == CL_SUCCESS)
        status = clGetKernelWorkGroupInfo(stage->kernel, plan->device, CL_KERNEL_WORK_GROUP_SIZE, sizeof(size_t),
                                          &stage->group_size, NULL);
    if (status != CL_SUCCESS)
        return lw_fft_check(status, "creating a callback's kernel");
    stage->group_size = LW_MIN(stage->group_size, GROUP_SIZE);
    stage->global_size = LW_ROUND_UP(element_count(array), stage->group_size);
    plan->packed.bytes[array->buffer] = element_count(array) * real_size * (array->format == LW_FFT_REALS ? 1 : 2);
    return CL_SUCCESS;
}

cl_int clfft_run_stage(const clfft_plan *plan, int role, lw_fft_operand buffers, cl_mem packed, cl_command_queue queue,
                       lw_fft_waits waits, cl_event *event) {
    const clfft_stage *stage = &plan->stages[role];
    const clfft_callback *callback = &plan->settings.callbacks[role];
    cl_mem arguments[] = {packed, buffers.buffer, buffers.imaginary, callback->user_data};
    cl_int status = CL_SUCCESS;
    for (cl_uint i = 0; i < LW_COUNT(arguments) && status == CL_SUCCESS; i++)
        status = clSetKernelArg(stage->kernel, i, sizeof(cl_mem), &arguments[i]);
    if (status == CL_SUCCESS && callback->local_bytes)
        status = clSetKernelArg(stage->kernel, LW_COUNT(arguments), callback->local_bytes, NULL);
    if (status == CL_SUCCESS)
        status = clEnqueueNDRangeKernel(queue, stage->kernel, 1, NULL, &stage->global_size, &stage->group_size,
                                        waits.count, waits.events, event);
    return lw_fft_check(status, "enqueueing a callback");
}
