/* A plan is an engine and the offsets to run it at. A batch whose scratch would crowd the device runs in parts. */
#include "libraries/fft/plan.h"

#include "libraries/fft/problem/error.h"
#include "libraries/fft/workspace.h"

#include <stdlib.h>

struct lw_fft_plan {
    lw_fft_engine_key key;
    lw_fft_engine *part, *rest; /* `rest` is for what equal parts leave of the batch, if anything */
    size_t part_batch;
    size_t bytes[LW_FFT_CALLER_BUFFERS];
    lw_text text;
};

/* The key for a share of the batch. Of the offsets, an engine depends only on their parity and their difference. */
static lw_fft_engine_key engine_key(const lw_fft_engine_key *whole, size_t batch) {
    lw_fft_engine_key key = *whole;
    lw_fft_array *input = &key.request.arrays[LW_FFT_INPUT], *output = &key.request.arrays[LW_FFT_OUTPUT];
    size_t common = LW_MIN(input->offset, output->offset) / 2 * 2;
    key.request.lengths[0] = input->lengths[0] = output->lengths[0] = batch;
    input->offset -= key.request.in_place ? common : input->offset / 2 * 2;
    output->offset -= key.request.in_place ? common : output->offset / 2 * 2;
    return key;
}

static size_t largest_scratch(const lw_fft_recipe *recipe) {
    size_t bytes = 0;
    for (int buffer = LW_FFT_FIRST_SCRATCH; buffer < LW_FFT_BUFFERS; buffer++)
        bytes = LW_MAX(bytes, lw_fft_scratch_bytes(recipe, buffer));
    return bytes;
}

/* Gets an engine for `batch` transforms, or for fewer where that is allowed and saves scratch. */
static cl_int get_engine(const lw_fft_engine_key *whole, size_t *batch, bool may_shrink, lw_fft_engine **engine) {
    lw_fft_engine_key key = engine_key(whole, *batch);
    if ((*engine = lw_fft_find_engine(&key)))
        return CL_SUCCESS;
    lw_fft_recipe recipe = {.machine = key.machine};
    cl_int status = lw_fft_schedule(&recipe, &key.request);
    size_t scratch = largest_scratch(&recipe);
    if (status == CL_SUCCESS && may_shrink && *batch > 2 && scratch > key.machine.scratch_limit) {
        lw_fft_free_recipe(&recipe);
        /* Even, so that every part starts at the same parity. */
        *batch = LW_MAX(*batch / LW_DIVIDE_UP(scratch, key.machine.scratch_limit) / 2 * 2, 2);
        return get_engine(whole, batch, may_shrink, engine);
    }
    if (status == CL_SUCCESS && scratch > key.machine.max_buffer)
        status = lw_fft_fail(CL_INVALID_BUFFER_SIZE,
                             "the transform needs %zu bytes of scratch, and the device's largest buffer has %zu",
                             scratch, key.machine.max_buffer);
    if (status != CL_SUCCESS) {
        lw_fft_free_recipe(&recipe);
        return status;
    }
    status = lw_fft_build_engine(&key, &recipe, engine);
    if (status == CL_SUCCESS)
        lw_fft_remember_engine(*engine);
    return status;
}

static cl_int measure_buffers(lw_fft_plan *plan) {
    const lw_fft_machine *machine = &plan->key.machine;
    for (int buffer = 0; buffer < LW_FFT_CALLER_BUFFERS; buffer++) {
        plan->bytes[buffer] = lw_fft_array_end(&plan->key.request.arrays[buffer]) * machine->real_size;
        if (plan->bytes[buffer] > machine->max_buffer)
            return lw_fft_fail(CL_INVALID_BUFFER_SIZE,
                               "the %s needs %zu bytes, and the device's largest buffer has %zu",
                               lw_fft_buffer_name(buffer), plan->bytes[buffer], machine->max_buffer);
    }
    return CL_SUCCESS;
}

static cl_int get_engines(lw_fft_plan *plan) {
    const lw_fft_request *request = &plan->key.request;
    size_t batch = plan->part_batch = request->lengths[0];
    bool parts_are_apart = !request->in_place || lw_fft_lines_coincide(request);
    cl_int status = get_engine(&plan->key, &plan->part_batch, parts_are_apart, &plan->part);
    size_t rest = batch % plan->part_batch;
    if (status != CL_SUCCESS || (rest && (status = get_engine(&plan->key, &rest, false, &plan->rest)) != CL_SUCCESS))
        return status;
    if (plan->part_batch < batch)
        lw_text_format(&plan->text, "%zu times: ", batch / plan->part_batch);
    lw_text_add(&plan->text, lw_fft_engine_text(plan->part));
    if (plan->rest)
        lw_text_format(&plan->text, "and once: %s", lw_fft_engine_text(plan->rest));
    return CL_SUCCESS;
}

cl_int lw_fft_create_plan(const lw_fft_engine_key *key, lw_fft_plan **result) {
    lw_fft_plan *plan = calloc(1, sizeof *plan);
    if (!plan)
        return lw_fft_out_of_memory();
    plan->key = *key;
    cl_int status = measure_buffers(plan);
    if (status == CL_SUCCESS && (status = get_engines(plan)) == CL_SUCCESS)
        *result = plan;
    else
        lw_fft_destroy(plan);
    return status;
}

void lw_fft_trim_plan(lw_fft_plan *plan) {
    if (plan->part)
        lw_fft_trim_engine(plan->part);
    if (plan->rest)
        lw_fft_trim_engine(plan->rest);
}

void lw_fft_destroy(lw_fft_plan *plan) {
    if (!plan)
        return;
    lw_fft_trim_plan(plan);
    lw_fft_release_engine(plan->part);
    lw_fft_release_engine(plan->rest);
    lw_fft_trim_cache();
    lw_text_free(&plan->text);
    free(plan);
}

const char *lw_fft_plan_text(const lw_fft_plan *plan) {
    return plan ? lw_text_string(&plan->text) : "";
}

/* The bytes that a transform touches, in the buffer that really owns them. */
typedef struct {
    cl_mem owner;
    size_t begin, end;
} region;

static cl_int check_buffer(const lw_fft_plan *plan, lw_fft_buffer role, cl_mem buffer, region *touched) {
    const char *name = lw_fft_buffer_name(role);
    size_t size, origin;
    cl_context context;
    if (!buffer || clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL) ||
        clGetMemObjectInfo(buffer, CL_MEM_CONTEXT, sizeof(cl_context), &context, NULL) ||
        clGetMemObjectInfo(buffer, CL_MEM_OFFSET, sizeof origin, &origin, NULL) ||
        clGetMemObjectInfo(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &touched->owner, NULL))
        return lw_fft_fail(CL_INVALID_MEM_OBJECT, "the %s is not a valid buffer", name);
    if (context != plan->key.context)
        return lw_fft_fail(CL_INVALID_CONTEXT, "the %s buffer belongs to another context than the plan", name);
    if (size < plan->bytes[role])
        return lw_fft_fail(CL_INVALID_BUFFER_SIZE, "the %s buffer is too small: it has %zu bytes, and needs %zu", name,
                           size, plan->bytes[role]);
    touched->owner = touched->owner ? touched->owner : buffer;
    touched->begin = origin + plan->key.request.arrays[role].offset * plan->key.machine.real_size;
    touched->end = origin + plan->bytes[role];
    return CL_SUCCESS;
}

static bool overlap(const region *a, const region *b) {
    return a->owner == b->owner && a->begin < b->end && b->begin < a->end;
}

/* Planar data has an imaginary region besides the real one. Other data leaves that empty. */
enum { REAL, IMAGINARY, PLANES };

static cl_int check_operands(const lw_fft_plan *plan, const lw_fft_operand *operands) {
    const lw_fft_request *request = &plan->key.request;
    region touched[LW_FFT_CALLER_BUFFERS][PLANES] = {0};
    for (int role = 0; role < (lw_fft_is_convolution(request->kind) ? LW_FFT_CALLER_BUFFERS : LW_FFT_FILTER); role++) {
        cl_int status = check_buffer(plan, role, operands[role].buffer, &touched[role][REAL]);
        if (status == CL_SUCCESS && request->arrays[role].format == LW_FFT_PLANAR)
            status = check_buffer(plan, role, operands[role].imaginary, &touched[role][IMAGINARY]);
        if (status != CL_SUCCESS)
            return status;
    }
    if (request->in_place && operands[LW_FFT_INPUT].buffer != operands[LW_FFT_OUTPUT].buffer)
        return lw_fft_fail(CL_INVALID_VALUE,
                           "the plan is in place, but the input and the output are different buffers");
    const region *input = touched[LW_FFT_INPUT], *output = touched[LW_FFT_OUTPUT];
    if (!request->in_place && overlap(&input[REAL], &output[REAL]))
        return lw_fft_fail(CL_MEM_COPY_OVERLAP, "the output overlaps the input, but the plan is not in place");
    if (overlap(&touched[LW_FFT_FILTER][REAL], &output[REAL]))
        return lw_fft_fail(CL_MEM_COPY_OVERLAP, "the output overlaps the filter");
    bool both_in_place = request->in_place && operands[LW_FFT_INPUT].imaginary == operands[LW_FFT_OUTPUT].imaginary;
    if (overlap(&output[REAL], &input[IMAGINARY]) || overlap(&output[IMAGINARY], &input[REAL]) ||
        overlap(&output[IMAGINARY], &output[REAL]) ||
        (!both_in_place && overlap(&output[IMAGINARY], &input[IMAGINARY])))
        return lw_fft_fail(CL_MEM_COPY_OVERLAP, "a plane of the output overlaps another plane");
    return CL_SUCCESS;
}

static cl_int check_queue(const lw_fft_plan *plan, cl_command_queue queue, lw_fft_waits waits) {
    cl_device_id device;
    cl_context context;
    if (!queue || clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL) ||
        clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL))
        return lw_fft_fail(CL_INVALID_COMMAND_QUEUE, "the queue is not valid");
    if (device != plan->key.device || context != plan->key.context)
        return lw_fft_fail(CL_INVALID_COMMAND_QUEUE, "the queue belongs to another device or context than the plan");
    if ((waits.count == 0) != (waits.events == NULL))
        return lw_fft_fail(CL_INVALID_EVENT_WAIT_LIST, "the wait list and its count of %u disagree", waits.count);
    return CL_SUCCESS;
}

static cl_int run_part(const lw_fft_plan *plan, size_t first, cl_command_queue queue, const lw_fft_operand *operands,
                       lw_fft_waits waits, cl_event *event) {
    const lw_fft_request *request = &plan->key.request;
    lw_fft_engine *engine = request->lengths[0] - first < plan->part_batch ? plan->rest : plan->part;
    lw_fft_operand moved[LW_FFT_CALLER_BUFFERS];
    memcpy(moved, operands, sizeof moved);
    for (int role = LW_FFT_INPUT; role <= LW_FFT_OUTPUT; role++)
        moved[role].offset = request->arrays[role].offset + first * request->arrays[role].strides[0] -
                             lw_fft_key_of(engine)->request.arrays[role].offset;
    return lw_fft_run_engine(engine, queue, moved, waits, event);
}

cl_int lw_fft_enqueue_plan(lw_fft_plan *plan, cl_command_queue queue, const lw_fft_operand *operands,
                           lw_fft_waits waits, cl_event *event) {
    cl_int status = check_queue(plan, queue, waits);
    if (status == CL_SUCCESS)
        status = check_operands(plan, operands);
    size_t batch = plan->key.request.lengths[0];
    cl_event previous = NULL;
    for (size_t first = 0; first < batch && status == CL_SUCCESS; first += plan->part_batch) {
        cl_event done = NULL;
        status = run_part(plan, first, queue, operands, waits, first + plan->part_batch < batch ? &done : event);
        if (previous)
            clReleaseEvent(previous);
        previous = done;
        waits = (lw_fft_waits){1, &previous};
    }
    return status;
}

bool lw_fft_plan_convolves(const lw_fft_plan *plan) {
    return lw_fft_is_convolution(plan->key.request.kind);
}
