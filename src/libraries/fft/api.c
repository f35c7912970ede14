/* The entry points of lanework/fft.h that check what a caller gives them. */
#include "libraries/fft/emit/emit.h"
#include "libraries/fft/plan.h"
#include "libraries/fft/problem/error.h"

#include <stdlib.h>

enum { MAX_POINTS_PER_ITEM = 256, CONSTANT_BYTES = 64 * 1024 };

cl_int lw_fft_create(cl_context context, cl_device_id device, const lw_fft_description *description,
                     lw_fft_plan **plan) {
    if (!plan)
        return lw_fft_fail(CL_INVALID_VALUE, "the place for the plan is NULL");
    *plan = NULL;
    if (!context)
        return lw_fft_fail(CL_INVALID_CONTEXT, "the context is NULL");
    lw_fft_engine_key key = {.context = context, .device = device};
    cl_int status = lw_fft_read_description(description, &key.request);
    for (int role = LW_FFT_INPUT; role <= LW_FFT_OUTPUT && status == CL_SUCCESS; role++)
        status = lw_fft_check_overlap(&key.request.arrays[role]);
    if (status == CL_SUCCESS)
        status = lw_fft_inspect(device, description->precision, &key.machine);
    return status == CL_SUCCESS ? lw_fft_create_plan(&key, plan) : status;
}

/* Whether a plan reads its output depends on the device and the length, so all plans ask the same. An invalid buffer is
 * reported later. */
static cl_int check_access(lw_fft_buffer role, cl_mem buffer) {
    cl_mem_flags flags = 0;
    if (buffer)
        clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    if (flags & CL_MEM_WRITE_ONLY)
        return lw_fft_fail(CL_INVALID_MEM_OBJECT, "the %s buffer is CL_MEM_WRITE_ONLY, but kernels may read it",
                           lw_fft_buffer_name(role));
    if (role == LW_FFT_OUTPUT && flags & CL_MEM_READ_ONLY)
        return lw_fft_fail(CL_INVALID_MEM_OBJECT, "the output buffer is CL_MEM_READ_ONLY");
    return CL_SUCCESS;
}

static cl_int enqueue(lw_fft_plan *plan, bool convolves, cl_command_queue queue, const lw_fft_operand *operands,
                      lw_fft_waits waits, cl_event *event) {
    if (!plan)
        return lw_fft_fail(CL_INVALID_VALUE, "the plan is NULL");
    if (lw_fft_plan_convolves(plan) != convolves)
        return lw_fft_fail(CL_INVALID_OPERATION, "this plan needs lw_fft_enqueue%s", convolves ? "" : "_convolution");
    cl_int status = CL_SUCCESS;
    for (int role = 0; role < LW_FFT_CALLER_BUFFERS && status == CL_SUCCESS; role++)
        status = check_access(role, operands[role].buffer);
    return status == CL_SUCCESS ? lw_fft_enqueue_plan(plan, queue, operands, waits, event) : status;
}

cl_int lw_fft_enqueue(lw_fft_plan *plan, cl_command_queue queue, cl_mem input, cl_mem output, cl_uint wait_count,
                      const cl_event *waits, cl_event *event) {
    lw_fft_operand operands[LW_FFT_CALLER_BUFFERS] = {{.buffer = input}, {.buffer = output}};
    return enqueue(plan, false, queue, operands, (lw_fft_waits){wait_count, waits}, event);
}

cl_int lw_fft_enqueue_convolution(lw_fft_plan *plan, cl_command_queue queue, cl_mem input, cl_mem filter, cl_mem output,
                                  cl_uint wait_count, const cl_event *waits, cl_event *event) {
    lw_fft_operand operands[] = {{.buffer = input}, {.buffer = output}, {.buffer = filter}};
    return enqueue(plan, true, queue, operands, (lw_fft_waits){wait_count, waits}, event);
}

static bool is_identifier(const char *name) {
    static const char allowed[] = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    return name && name[0] > '9' && name[strspn(name, allowed)] == '\0';
}

static cl_int check_function(const lw_fft_description *description, const char *name) {
    static const lw_fft_layout packed;
    if (!is_identifier(name))
        return lw_fft_fail(CL_INVALID_VALUE, "the name is not an identifier");
    if (description->rank != 1 || description->batch != 1 || lw_fft_is_convolution(description->kind) ||
        memcmp(&description->input, &packed, sizeof packed) || memcmp(&description->output, &packed, sizeof packed))
        return lw_fft_fail(CL_INVALID_VALUE, "source is for one packed transform in one dimension, and no convolution");
    return CL_SUCCESS;
}

/* The work-items are checked last, as more of them cannot help a transform that is too long. */
static cl_int plan_function(lw_fft_recipe *recipe, const lw_fft_request *request, size_t items) {
    *recipe = (lw_fft_recipe){.machine = lw_fft_any_gpu(request->precision), .fixed_items = LW_MAX(items, 1)};
    recipe->machine.exchange_bytes = 0; /* the caller's data is in local memory too */
    cl_int status = lw_fft_schedule(recipe, request);
    if (status != CL_SUCCESS)
        return status;
    size_t length = request->lengths[LW_FFT_LAST_AXIS], least = LW_DIVIDE_UP(length, MAX_POINTS_PER_ITEM);
    if (recipe->tables.size >= CONSTANT_BYTES)
        return lw_fft_fail(CL_INVALID_VALUE, "the tables for %zu points take %zu bytes, too many for constant memory",
                           length, recipe->tables.size);
    if (items < least || items > CL_INT_MAX)
        return lw_fft_fail(CL_INVALID_VALUE, "%zu points need at least %zu work-items and at most a group, not %zu",
                           length, least, items);
    return CL_SUCCESS;
}

cl_int lw_fft_source(const lw_fft_description *description, const char *name, size_t items, char **source) {
    if (!source)
        return lw_fft_fail(CL_INVALID_VALUE, "the place for the source is NULL");
    *source = NULL;
    lw_fft_request request;
    cl_int status = lw_fft_read_description(description, &request);
    if (status != CL_SUCCESS || (status = check_function(description, name)) != CL_SUCCESS)
        return status;
    lw_fft_recipe recipe;
    status = plan_function(&recipe, &request, items);
    lw_text text = {0};
    if (status == CL_SUCCESS)
        lw_fft_emit_function(&recipe, name, &text);
    lw_fft_free_recipe(&recipe);
    if (text.failed) {
        lw_text_free(&text);
        return lw_fft_out_of_memory();
    }
    *source = text.data;
    return status;
}
