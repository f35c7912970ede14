/* Command queues, markers and barriers. */
#include "driver/api/common.h"
#include "driver/runtime/callback.h"
#include "driver/runtime/fork.h"

static cl_int check_flags(cl_context context, cl_command_queue_properties flags) {
    const cl_command_queue_properties on_device = CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;
    if (flags & ~(LW_QUEUE_FLAGS | on_device))
        return lw_fail(context, CL_INVALID_VALUE, "0x%lx is not made of a queue's flags", flags);
    if (flags & on_device)
        return lw_fail(context, CL_INVALID_QUEUE_PROPERTIES, "no device has queues of its own");
    return CL_SUCCESS;
}

static cl_int create_queue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                           const cl_queue_properties *properties, cl_command_queue *made) {
    if (!lw_is(context, LW_CONTEXT))
        return lw_bad_handle(context, CL_INVALID_CONTEXT);
    if (!lw_is(device, LW_DEVICE))
        return lw_bad_argument(context, device, CL_INVALID_DEVICE);
    if (!lw_context_holds(context, device))
        return lw_fail(context, CL_INVALID_DEVICE, "the device is not in the context");
    size_t size;
    cl_int error = lw_measure_properties(context, properties, CL_INVALID_VALUE, &size);
    if (error)
        return error;
    for (const cl_queue_properties *pair = properties; pair && *pair; pair += 2)
        if (pair[0] == CL_QUEUE_PROPERTIES)
            flags = pair[1];
    if ((error = check_flags(context, flags)))
        return error;
    for (const cl_queue_properties *pair = properties; pair && *pair; pair += 2)
        if (pair[0] != CL_QUEUE_PROPERTIES)
            return lw_fail(context, CL_INVALID_VALUE, "a queue on the host has no property 0x%04lx", pair[0]);
    if ((error = lw_queue_create(context, device, flags, made)))
        return error;
    (*made)->properties_size = size;
    if (!size || ((*made)->properties = lw_copy_properties(properties, size)))
        return CL_SUCCESS;
    lw_release(*made);
    return lw_no_host_memory(context);
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *properties, cl_int *errcode_ret) {
    cl_command_queue queue = NULL;
    cl_int error = create_queue(context, device, 0, properties, &queue);
    return lw_result(queue, error, errcode_ret);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                      cl_int *errcode_ret) {
    cl_command_queue queue = NULL;
    cl_int error = create_queue(context, device, properties, NULL, &queue);
    return lw_result(queue, error, errcode_ret);
}

cl_int clSetCommandQueueProperty(cl_command_queue command_queue, cl_command_queue_properties properties, cl_bool enable,
                                 cl_command_queue_properties *old_properties) {
    if (!lw_is(command_queue, LW_QUEUE))
        return lw_bad_handle(command_queue, CL_INVALID_COMMAND_QUEUE);
    cl_int error = check_flags(command_queue->context, properties);
    if (error)
        return error;
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        lw_queue_finish(command_queue);
    cl_command_queue_properties old = enable ? atomic_fetch_or(&command_queue->flags, properties)
                                             : atomic_fetch_and(&command_queue->flags, ~properties);
    if (old_properties)
        *old_properties = old;
    return CL_SUCCESS;
}

cl_int clSetDefaultDeviceCommandQueue(cl_context context, cl_device_id device, cl_command_queue command_queue) {
    (void)command_queue;
    if (!lw_is(context, LW_CONTEXT))
        return lw_bad_handle(context, CL_INVALID_CONTEXT);
    if (!lw_is(device, LW_DEVICE))
        return lw_bad_argument(context, device, CL_INVALID_DEVICE);
    return lw_fail(context, CL_INVALID_OPERATION, "no device has queues of its own");
}

cl_int clRetainCommandQueue(cl_command_queue command_queue) {
    return lw_retain_handle(command_queue, LW_QUEUE, CL_INVALID_COMMAND_QUEUE);
}

cl_int clReleaseCommandQueue(cl_command_queue command_queue) {
    cl_int error = clFlush(command_queue);
    return error ? error : lw_release_handle(command_queue, LW_QUEUE, CL_INVALID_COMMAND_QUEUE);
}

cl_int clGetCommandQueueInfo(cl_command_queue command_queue, cl_command_queue_info param_name, size_t param_value_size,
                             void *param_value, size_t *param_value_size_ret) {
    if (!lw_is(command_queue, LW_QUEUE))
        return lw_bad_handle(command_queue, CL_INVALID_COMMAND_QUEUE);
    cl_context context = command_queue->context;
    const lw_query *query = &(lw_query){context, param_name, param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_QUEUE_CONTEXT:
        return lw_answer(query, cl_context, context);
    case CL_QUEUE_DEVICE:
        return lw_answer(query, cl_device_id, command_queue->device);
    case CL_QUEUE_REFERENCE_COUNT:
        return lw_answer(query, cl_uint, lw_reference_count(command_queue));
    case CL_QUEUE_PROPERTIES:
        return lw_answer(query, cl_command_queue_properties, command_queue->flags);
    case CL_QUEUE_PROPERTIES_ARRAY:
        return lw_answer_bytes(query, command_queue->properties, command_queue->properties_size);
    case CL_QUEUE_DEVICE_DEFAULT:
        return lw_answer(query, cl_command_queue, NULL);
    case CL_QUEUE_SIZE:
        return lw_fail(context, CL_INVALID_COMMAND_QUEUE, "only a queue on a device has a size");
    default:
        return lw_unknown_query(query);
    }
}

cl_int clFlush(cl_command_queue command_queue) {
    if (!lw_is(command_queue, LW_QUEUE))
        return lw_bad_handle(command_queue, CL_INVALID_COMMAND_QUEUE);
    lw_context_check_fork(command_queue->context);
    command_queue->device->operations->flush(command_queue);
    return CL_SUCCESS;
}

cl_int clFinish(cl_command_queue command_queue) {
    if (!lw_is(command_queue, LW_QUEUE))
        return lw_bad_handle(command_queue, CL_INVALID_COMMAND_QUEUE);
    lw_queue_finish(command_queue);
    lw_queue_await_callbacks(command_queue);
    cl_int unseen = lw_queue_take_failure(command_queue);
    if (unseen && !command_queue->device->is_lost)
        return lw_fail(command_queue->context, unseen, "one of the queue's commands failed");
    return lw_device_check(command_queue->device, command_queue->context);
}

static cl_int enqueue_nothing(const lw_order *order, cl_command_type type) {
    cl_int error = lw_check_order(order);
    return error ? error : lw_submit(order, type, lw_work_new(LW_NOTHING, 0, 0));
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue command_queue, cl_uint num_events_in_wait_list,
                                   const cl_event *event_wait_list, cl_event *event) {
    return enqueue_nothing(LW_ORDER(false), CL_COMMAND_MARKER);
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue command_queue, cl_uint num_events_in_wait_list,
                                    const cl_event *event_wait_list, cl_event *event) {
    return enqueue_nothing(LW_ORDER(false), CL_COMMAND_BARRIER);
}

cl_int clEnqueueMarker(cl_command_queue command_queue, cl_event *event) {
    if (lw_is(command_queue, LW_QUEUE) && !event)
        return lw_fail(command_queue->context, CL_INVALID_VALUE, "a marker needs a place for its event");
    return clEnqueueMarkerWithWaitList(command_queue, 0, NULL, event);
}

cl_int clEnqueueBarrier(cl_command_queue command_queue) {
    return clEnqueueBarrierWithWaitList(command_queue, 0, NULL, NULL);
}

cl_int clEnqueueWaitForEvents(cl_command_queue command_queue, cl_uint num_events, const cl_event *event_list) {
    if (lw_is(command_queue, LW_QUEUE) && (!num_events || !event_list))
        return lw_fail(command_queue->context, CL_INVALID_VALUE, "there are no events to wait for");
    cl_int error = clEnqueueBarrierWithWaitList(command_queue, num_events, event_list, NULL);
    return error == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : error;
}
