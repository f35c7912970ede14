/* Events and profiling. */
#include "driver/api/common.h"
#include "driver/runtime/callback.h"
#include "driver/runtime/fork.h"

cl_event clCreateUserEvent(cl_context context, cl_int *errcode_ret) {
    if (!lw_is(context, LW_CONTEXT))
        return lw_result(NULL, lw_bad_handle(context, CL_INVALID_CONTEXT), errcode_ret);
    cl_event event = lw_user_event_create(context);
    return lw_result(event, event ? CL_SUCCESS : lw_no_host_memory(context), errcode_ret);
}

cl_int clSetUserEventStatus(cl_event event, cl_int execution_status) {
    if (!lw_is(event, LW_EVENT))
        return lw_bad_handle(event, CL_INVALID_EVENT);
    if (event->queue)
        return lw_fail(event->context, CL_INVALID_EVENT, "the event is a command's, not a user event");
    if (execution_status > CL_COMPLETE)
        return lw_fail(event->context, CL_INVALID_VALUE, "status %d is neither CL_COMPLETE nor an error",
                       execution_status);
    if (!lw_user_event_set(event, execution_status))
        return lw_fail(event->context, CL_INVALID_OPERATION, "the event's status has been set before");
    return CL_SUCCESS;
}

cl_int clWaitForEvents(cl_uint num_events, const cl_event *event_list) {
    if (!num_events || !event_list)
        return lw_fail(NULL, CL_INVALID_VALUE, "there are no events to wait for");
    for (cl_uint i = 0; i < num_events; i++) {
        if (!lw_is(event_list[i], LW_EVENT))
            return lw_bad_handle(event_list[i], CL_INVALID_EVENT);
        if (event_list[i]->context != event_list[0]->context)
            return lw_fail(event_list[0]->context, CL_INVALID_CONTEXT, "event %u belongs to another context", i);
    }
    /* A callback may release an event while we wait. */
    for (cl_uint i = 0; i < num_events; i++)
        lw_hold(event_list[i]);
    cl_int error = CL_SUCCESS;
    for (cl_uint i = 0; i < num_events; i++) {
        cl_int status = lw_event_wait(event_list[i]);
        if (status && !error)
            error = lw_fail(event_list[i]->context, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                            "event %u ended with status %d", i, status);
        lw_event_await_callbacks(event_list[i]);
        lw_drop(event_list[i]);
    }
    return error;
}

/* Whoever polls is not about to wait, and so would not run the command. */
static cl_int poll_status(cl_event event) {
    lw_context_check_fork(event->context);
    if (event->queue && event->status > CL_RUNNING)
        event->queue->device->operations->flush(event->queue);
    return event->status;
}

cl_int clGetEventInfo(cl_event event, cl_event_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret) {
    if (!lw_is(event, LW_EVENT))
        return lw_bad_handle(event, CL_INVALID_EVENT);
    const lw_query *query =
        &(lw_query){event->context, param_name, param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_EVENT_COMMAND_QUEUE:
        return lw_answer(query, cl_command_queue, event->queue);
    case CL_EVENT_CONTEXT:
        return lw_answer(query, cl_context, event->context);
    case CL_EVENT_COMMAND_TYPE:
        return lw_answer(query, cl_command_type, event->type);
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
        return lw_answer(query, cl_int, poll_status(event));
    case CL_EVENT_REFERENCE_COUNT:
        return lw_answer(query, cl_uint, lw_reference_count(event));
    default:
        return lw_unknown_query(query);
    }
}

cl_int clSetEventCallback(cl_event event, cl_int command_exec_callback_type, lw_event_callback pfn_notify,
                          void *user_data) {
    if (!lw_is(event, LW_EVENT))
        return lw_bad_handle(event, CL_INVALID_EVENT);
    if (!pfn_notify)
        return lw_fail(event->context, CL_INVALID_VALUE, "the callback is NULL");
    if (command_exec_callback_type < CL_COMPLETE || command_exec_callback_type > CL_SUBMITTED)
        return lw_fail(event->context, CL_INVALID_VALUE,
                       "status %d is none of CL_SUBMITTED, CL_RUNNING and CL_COMPLETE", command_exec_callback_type);
    return lw_event_add_callback(event, command_exec_callback_type, pfn_notify, user_data);
}

cl_int clRetainEvent(cl_event event) {
    return lw_retain_handle(event, LW_EVENT, CL_INVALID_EVENT);
}

cl_int clReleaseEvent(cl_event event) {
    return lw_release_handle(event, LW_EVENT, CL_INVALID_EVENT);
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info param_name, size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret) {
    if (!lw_is(event, LW_EVENT))
        return lw_bad_handle(event, CL_INVALID_EVENT);
    const lw_query *query =
        &(lw_query){event->context, param_name, param_value_size, param_value, param_value_size_ret};
    if (param_name < CL_PROFILING_COMMAND_QUEUED || param_name > CL_PROFILING_COMMAND_COMPLETE)
        return lw_unknown_query(query);
    if (!event->profiled)
        return lw_fail(event->context, CL_PROFILING_INFO_NOT_AVAILABLE,
                       event->queue ? "the queue was made without CL_QUEUE_PROFILING_ENABLE" : "this is a user event");
    if (event->status != CL_COMPLETE)
        return lw_fail(event->context, CL_PROFILING_INFO_NOT_AVAILABLE, "the command has not completed");
    return lw_answer(query, cl_ulong, event->times[LW_MIN(param_name - CL_PROFILING_COMMAND_QUEUED, LW_TIME_ENDED)]);
}
