/* Making and destroying queues. Each command holds its queue, so a queue outlives them. */
#include "driver/runtime/queue.h"

#include "driver/runtime/error.h"
#include "driver/runtime/store.h"

#include <stdlib.h>

static void finalize(void *object) {
    cl_command_queue queue = object;
    if (queue->state)
        queue->device->operations->close_queue(queue);
    if (queue->device->store)
        lw_store_remove_queue(queue->device->store);
    free(queue->properties);
    lw_drop(queue->device);
    lw_drop(queue->context);
}

cl_int lw_queue_create(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                       cl_command_queue *made) {
    cl_command_queue queue = lw_object_new(LW_QUEUE, sizeof *queue, finalize);
    if (!queue)
        return lw_no_host_memory(context);
    queue->context = lw_hold(context);
    queue->device = lw_hold(device);
    queue->flags = flags;
    if (device->store)
        lw_store_add_queue(device->store);
    cl_int error = device->operations->open_queue ? device->operations->open_queue(queue) : CL_SUCCESS;
    if (error)
        lw_release(queue);
    else
        *made = queue;
    return error;
}
