/* cl_khr_command_buffer, revision 0.9.8. Older headers declare its functions with other parameters, so ours have
 * names of their own. A command's sync point is its position in the recording, counted from 1. */
#include "driver/api/kernel.h"
#include "driver/api/memory.h"
#include "driver/api/platform.h"
#include "driver/runtime/recording.h"

#include <string.h>

static cl_int check_handle(lw_recording *recording) {
    return lw_is(recording, LW_COMMAND_BUFFER) ? CL_SUCCESS : lw_bad_handle(recording, CL_INVALID_COMMAND_BUFFER_KHR);
}

static cl_int check_queues(cl_uint count, const cl_command_queue *queues) {
    if (count != 1 || !queues)
        return lw_fail(NULL, CL_INVALID_VALUE, "a command buffer has exactly one queue");
    return lw_is(*queues, LW_QUEUE) ? CL_SUCCESS : lw_bad_handle(*queues, CL_INVALID_COMMAND_QUEUE);
}

static cl_int check_properties(cl_command_queue queue, const cl_properties *properties, size_t *size) {
    if (!lw_device_has(queue->device, "cl_khr_command_buffer"))
        return lw_fail(queue->context, CL_INCOMPATIBLE_COMMAND_QUEUE_KHR, "the queue's device has no command buffers");
    cl_int error = lw_measure_properties(queue->context, properties, CL_INVALID_VALUE, size);
    for (; !error && properties && *properties; properties += 2) {
        if (properties[0] != CL_COMMAND_BUFFER_FLAGS_KHR)
            return lw_fail(queue->context, CL_INVALID_VALUE, "a command buffer has no property 0x%04lx", properties[0]);
        /* The lowest three bits belong to further extensions. */
        if (properties[1])
            return lw_fail(queue->context, properties[1] >> 3 ? CL_INVALID_VALUE : CL_INVALID_PROPERTY,
                           "no command buffer can have flags 0x%lx", properties[1]);
    }
    return error;
}

static lw_recording *create(cl_uint num_queues, const cl_command_queue *queues, const cl_properties *properties,
                            cl_int *errcode_ret) {
    size_t size = 0;
    cl_int error;
    if ((error = check_queues(num_queues, queues)) || (error = check_properties(*queues, properties, &size)))
        return lw_result(NULL, error, errcode_ret);
    lw_recording *recording = lw_recording_create(*queues);
    if (!recording)
        return lw_result(NULL, lw_no_host_memory((*queues)->context), errcode_ret);
    recording->properties_size = size;
    if (properties)
        memcpy(recording->properties, properties, size);
    return lw_result(recording, CL_SUCCESS, errcode_ret);
}

static cl_int retain(lw_recording *recording) {
    return lw_retain_handle(recording, LW_COMMAND_BUFFER, CL_INVALID_COMMAND_BUFFER_KHR);
}

static cl_int release(lw_recording *recording) {
    return lw_release_handle(recording, LW_COMMAND_BUFFER, CL_INVALID_COMMAND_BUFFER_KHR);
}

static cl_int finalize(lw_recording *recording) {
    cl_int error = check_handle(recording);
    if (!error && !lw_recording_close(recording))
        return lw_fail(recording->queue->context, CL_INVALID_OPERATION, "the command buffer has been finalized before");
    return error;
}

static cl_int enqueue(cl_uint num_queues, cl_command_queue *queues, lw_recording *recording,
                      cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event) {
    cl_int error;
    if ((error = check_handle(recording)) || ((num_queues || queues) && (error = check_queues(num_queues, queues))))
        return error;
    cl_command_queue command_queue = queues ? *queues : recording->queue;
    cl_context context = recording->queue->context;
    if (!recording->is_closed)
        return lw_fail(context, CL_INVALID_OPERATION, "the command buffer has not been finalized");
    if (command_queue->context != context)
        return lw_fail(context, CL_INVALID_CONTEXT, "the queue belongs to another context than the command buffer");
    if (command_queue->device != recording->queue->device)
        return lw_fail(context, CL_INVALID_DEVICE, "the command buffer was recorded for another device");
    const lw_order *order = LW_ORDER(false);
    if ((error = lw_check_order(order)))
        return error;
    return lw_submit(order, CL_COMMAND_COMMAND_BUFFER_KHR, lw_replay_work(recording));
}

static cl_int get_info(lw_recording *recording, cl_uint param_name, size_t param_value_size, void *param_value,
                       size_t *param_value_size_ret) {
    cl_int error = check_handle(recording);
    if (error)
        return error;
    cl_context context = recording->queue->context;
    const lw_query *query = &(lw_query){context, param_name, param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_COMMAND_BUFFER_QUEUES_KHR:
        return lw_answer(query, cl_command_queue, recording->queue);
    case CL_COMMAND_BUFFER_NUM_QUEUES_KHR:
        return lw_answer(query, cl_uint, 1);
    case CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR:
        return lw_answer(query, cl_uint, lw_reference_count(recording));
    case CL_COMMAND_BUFFER_STATE_KHR:
        return lw_answer(query, cl_uint,
                         recording->is_closed ? CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR
                                              : CL_COMMAND_BUFFER_STATE_RECORDING_KHR);
    case CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR:
        return lw_answer_bytes(query, recording->properties, recording->properties_size);
    case CL_COMMAND_BUFFER_CONTEXT_KHR:
        return lw_answer(query, cl_context, context);
    default:
        return lw_unknown_query(query);
    }
}

/* Every function that records a command has these parameters around its own. */
#define FIRST_PARAMETERS lw_recording *recording, cl_command_queue queue, const cl_properties *properties
#define LAST_PARAMETERS cl_uint wait_count, const cl_uint *waits, cl_uint *sync_point, void *mutable_handle

static cl_int check_recording(FIRST_PARAMETERS, cl_uint wait_count, const cl_uint *waits, const void *mutable_handle) {
    cl_int error = check_handle(recording);
    if (error)
        return error;
    cl_context context = recording->queue->context;
    if (queue)
        return lw_fail(context, CL_INVALID_COMMAND_QUEUE, "a command buffer has one queue, so a command names none");
    if ((properties && *properties) || mutable_handle)
        return lw_fail(context, CL_INVALID_VALUE, "a recorded command has no properties, and cannot be changed");
    if (!wait_count != !waits)
        return lw_fail(context, CL_INVALID_SYNC_POINT_WAIT_LIST_KHR, "the sync points disagree with their number");
    size_t count = lw_recording_count(recording);
    for (cl_uint i = 0; i < wait_count; i++)
        if (!waits[i] || waits[i] > count)
            return lw_fail(context, CL_INVALID_SYNC_POINT_WAIT_LIST_KHR, "no command has sync point %u", waits[i]);
    return CL_SUCCESS;
}

/* The body of each such function: `action` is given an order that records, then the other arguments. */
#define RECORD(action, ...)                                                                          \
    cl_int error = check_recording(recording, queue, properties, wait_count, waits, mutable_handle); \
    if (error)                                                                                       \
        return error;                                                                                \
    return action(&(lw_order){.queue = recording->queue, .recording = recording, .sync_point = sync_point}, __VA_ARGS__)

static cl_int barrier(FIRST_PARAMETERS, LAST_PARAMETERS) {
    RECORD(lw_submit, CL_COMMAND_BARRIER, lw_work_new(LW_NOTHING, 0, 0));
}

static cl_int copy_buffer(FIRST_PARAMETERS, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset, size_t size,
                          LAST_PARAMETERS) {
    RECORD(lw_copy_buffer, from, to, from_offset, to_offset, size);
}

static cl_int copy_rectangle(FIRST_PARAMETERS, cl_mem from, cl_mem to, const size_t *from_origin,
                             const size_t *to_origin, const size_t *region, size_t from_row_pitch,
                             size_t from_slice_pitch, size_t to_row_pitch, size_t to_slice_pitch, LAST_PARAMETERS) {
    lw_rectangle source = {from, from_origin, from_row_pitch, from_slice_pitch};
    lw_rectangle target = {to, to_origin, to_row_pitch, to_slice_pitch};
    RECORD(lw_copy_rectangle, source, target, region);
}

static cl_int copy_buffer_to_image(FIRST_PARAMETERS, cl_mem buffer, cl_mem image, size_t offset, const size_t *origin,
                                   const size_t *region, LAST_PARAMETERS) {
    RECORD(lw_copy_image_and_buffer, CL_COMMAND_COPY_BUFFER_TO_IMAGE, image, buffer, origin, region, offset);
}

static cl_int copy_image(FIRST_PARAMETERS, cl_mem from, cl_mem to, const size_t *from_origin, const size_t *to_origin,
                         const size_t *region, LAST_PARAMETERS) {
    RECORD(lw_copy_image, from, to, from_origin, to_origin, region);
}

static cl_int copy_image_to_buffer(FIRST_PARAMETERS, cl_mem image, cl_mem buffer, const size_t *origin,
                                   const size_t *region, size_t offset, LAST_PARAMETERS) {
    RECORD(lw_copy_image_and_buffer, CL_COMMAND_COPY_IMAGE_TO_BUFFER, image, buffer, origin, region, offset);
}

static cl_int fill_buffer(FIRST_PARAMETERS, cl_mem buffer, const void *pattern, size_t pattern_size, size_t offset,
                          size_t size, LAST_PARAMETERS) {
    RECORD(lw_fill_buffer, buffer, pattern, pattern_size, offset, size);
}

static cl_int fill_image(FIRST_PARAMETERS, cl_mem image, const void *color, const size_t *origin, const size_t *region,
                         LAST_PARAMETERS) {
    RECORD(lw_fill_image, image, color, origin, region);
}

static cl_int launch(FIRST_PARAMETERS, cl_kernel kernel, cl_uint dimensions, const size_t *offset, const size_t *global,
                     const size_t *local, LAST_PARAMETERS) {
    RECORD(lw_launch_kernel, CL_COMMAND_NDRANGE_KERNEL, kernel, (lw_given_range){dimensions, offset, global, local});
}

static cl_int copy_shared(FIRST_PARAMETERS, void *to, const void *from, size_t size, LAST_PARAMETERS) {
    RECORD(lw_copy_shared, CL_COMMAND_SVM_MEMCPY, to, from, size);
}

static cl_int fill_shared(FIRST_PARAMETERS, void *to, const void *pattern, size_t pattern_size, size_t size,
                          LAST_PARAMETERS) {
    RECORD(lw_fill_shared, CL_COMMAND_SVM_MEMFILL, to, pattern, pattern_size, size);
}

const lw_named_function lw_command_buffer_functions[] = {
    {"clCreateCommandBufferKHR", create},           {"clRetainCommandBufferKHR", retain},
    {"clReleaseCommandBufferKHR", release},         {"clFinalizeCommandBufferKHR", finalize},
    {"clEnqueueCommandBufferKHR", enqueue},         {"clGetCommandBufferInfoKHR", get_info},
    {"clCommandBarrierWithWaitListKHR", barrier},   {"clCommandCopyBufferKHR", copy_buffer},
    {"clCommandCopyBufferRectKHR", copy_rectangle}, {"clCommandCopyBufferToImageKHR", copy_buffer_to_image},
    {"clCommandCopyImageKHR", copy_image},          {"clCommandCopyImageToBufferKHR", copy_image_to_buffer},
    {"clCommandFillBufferKHR", fill_buffer},        {"clCommandFillImageKHR", fill_image},
    {"clCommandNDRangeKernelKHR", launch},          {"clCommandSVMMemcpyKHR", copy_shared},
    {"clCommandSVMMemFillKHR", fill_shared},        {0},
};
