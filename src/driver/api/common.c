/* Handles, lists of properties and wait lists. */
#include "driver/api/common.h"

#include "driver/runtime/recording.h"

#include <stdlib.h>
#include <string.h>

cl_int lw_retain_handle(void *handle, lw_type type, cl_int invalid) {
    if (!lw_is(handle, type))
        return lw_bad_handle(handle, invalid);
    lw_retain(handle);
    return CL_SUCCESS;
}

cl_int lw_release_handle(void *handle, lw_type type, cl_int invalid) {
    if (!lw_is(handle, type))
        return lw_bad_handle(handle, invalid);
    if (!lw_release(handle))
        return lw_fail(NULL, invalid, "the object has been released more often than it was retained");
    return CL_SUCCESS;
}

cl_int lw_measure_properties(cl_context context, const cl_properties *properties, cl_int invalid, size_t *size) {
    size_t count = 0;
    for (; properties && properties[count]; count += 2)
        for (size_t earlier = 0; earlier < count; earlier += 2)
            if (properties[earlier] == properties[count])
                return lw_fail(context, invalid, "property 0x%04lx is given twice", properties[count]);
    *size = properties ? (count + 1) * sizeof *properties : 0;
    return CL_SUCCESS;
}

void *lw_copy_properties(const void *properties, size_t size) {
    void *copy = size ? malloc(size) : NULL;
    return copy ? memcpy(copy, properties, size) : NULL;
}

cl_int lw_check_order(const lw_order *order) {
    if (!lw_is(order->queue, LW_QUEUE))
        return lw_bad_handle(order->queue, CL_INVALID_COMMAND_QUEUE);
    cl_context context = order->queue->context;
    lw_waits waits = order->waits;
    if (!waits.events != !waits.count)
        return lw_fail(context, CL_INVALID_EVENT_WAIT_LIST, "the wait list is %s, but its length is %u",
                       waits.events ? "given" : "NULL", waits.count);
    for (cl_uint i = 0; i < waits.count; i++) {
        if (!lw_is(waits.events[i], LW_EVENT))
            return lw_bad_argument(context, waits.events[i], CL_INVALID_EVENT_WAIT_LIST);
        if (waits.events[i]->context != context)
            return lw_fail(context, CL_INVALID_CONTEXT, "event %u of the wait list belongs to another context", i);
    }
    return CL_SUCCESS;
}

cl_int lw_submit(const lw_order *order, cl_command_type type, lw_work *work) {
    if (order->recording)
        return lw_recording_add(order->recording, work, order->sync_point);
    return lw_enqueue(order->queue, type, work, order->waits, order->blocking, order->event);
}
