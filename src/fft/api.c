/* The entry points of lanework/fft.h that check what a caller gives them. */
#include "fft/emit/emit.h"
#include "fft/error.h"
#include "fft/plan.h"

#include <stdlib.h>

enum { MAX_POINTS_PER_ITEM = 256, CONSTANT_BYTES = 64 * 1024 };
enum { MAX_FUNCTION_POINTS = 1 << 16 }; /* the planner refuses less, but only after it has computed tables */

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

static cl_int enqueue(lw_fft_plan *plan, bool convolves, cl_command_queue queue, const lw_fft_operand *operands,
                      lw_fft_waits waits, cl_event *event) {
    if (!plan)
        return lw_fft_fail(CL_INVALID_VALUE, "the plan is NULL");
    if (lw_fft_plan_convolves(plan) != convolves)
        return lw_fft_fail(CL_INVALID_OPERATION, "this plan needs lw_fft_enqueue%s", convolves ? "" : "_convolution");
    return lw_fft_enqueue_plan(plan, queue, operands, waits, event);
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

static cl_int check_function(const lw_fft_description *description, const char *name, size_t items) {
    static const lw_fft_layout packed;
    if (!is_identifier(name))
        return lw_fft_fail(CL_INVALID_VALUE, "the name is not an identifier");
    if (description->rank != 1 || description->batch != 1 || lw_fft_is_convolution(description->kind) ||
        memcmp(&description->input, &packed, sizeof packed) || memcmp(&description->output, &packed, sizeof packed))
        return lw_fft_fail(CL_INVALID_VALUE, "source is for one packed transform in one dimension, and no convolution");
    if (description->lengths[0] > MAX_FUNCTION_POINTS)
        return lw_fft_fail(CL_INVALID_VALUE, "a transform of %zu points does not fit in one work-group",
                           description->lengths[0]);
    size_t least = LW_DIVIDE_UP(description->lengths[0], MAX_POINTS_PER_ITEM);
    if (items < least || items > CL_INT_MAX)
        return lw_fft_fail(CL_INVALID_VALUE, "%zu points need at least %zu work-items and at most a group, not %zu",
                           description->lengths[0], least, items);
    return CL_SUCCESS;
}

cl_int lw_fft_source(const lw_fft_description *description, const char *name, size_t items, char **source) {
    if (!source)
        return lw_fft_fail(CL_INVALID_VALUE, "the place for the source is NULL");
    *source = NULL;
    lw_fft_request request;
    cl_int status = lw_fft_read_description(description, &request);
    if (status != CL_SUCCESS || (status = check_function(description, name, items)) != CL_SUCCESS)
        return status;
    lw_fft_recipe recipe = {.machine = lw_fft_any_gpu(request.precision), .fixed_items = items};
    recipe.machine.exchange_bytes = 0; /* the caller's data is in local memory too */
    status = lw_fft_schedule(&recipe, &request);
    if (status == CL_SUCCESS && recipe.tables.size >= CONSTANT_BYTES)
        status = lw_fft_fail(CL_INVALID_VALUE, "the tables for %zu points take %zu bytes, too many for constant memory",
                             description->lengths[0], recipe.tables.size);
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
