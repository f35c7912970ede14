/* Hands out scratch buffers. A run never waits for another one's scratch: the other may be waiting for a user's event
 * that only this run's result will set. */
#include "libraries/fft/workspace.h"

#include "libraries/fft/problem/error.h"

#include <stdlib.h>

enum { VECTOR_BYTES = 128 }; /* a CPU's last vector of a spectrum may reach this far past its end */

size_t lw_fft_scratch_bytes(const lw_fft_recipe *recipe, lw_fft_buffer buffer) {
    size_t bytes = recipe->scratch[buffer] * recipe->machine.real_size;
    return buffer == LW_FFT_FILTER_SPECTRUM && bytes ? bytes + VECTOR_BYTES : bytes;
}

static bool is_in_order(cl_command_queue queue) {
    cl_command_queue_properties properties;
    return clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL) == CL_SUCCESS &&
           !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

static bool is_free(const lw_fft_workspace *workspace, cl_command_queue queue, lw_fft_waits waits) {
    cl_event last = workspace->last_use;
    if (!last)
        return true;
    for (cl_uint i = 0; i < waits.count; i++)
        if (waits.events[i] == last)
            return true;
    cl_command_queue last_queue = NULL;
    cl_int state = CL_QUEUED;
    clGetEventInfo(last, CL_EVENT_COMMAND_QUEUE, sizeof last_queue, &last_queue, NULL);
    if (last_queue == queue && is_in_order(queue))
        return true;
    clGetEventInfo(last, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return state <= CL_COMPLETE;
}

static void release(lw_fft_workspace *workspace) {
    for (int buffer = 0; buffer < LW_FFT_BUFFERS; buffer++)
        if (workspace->buffers[buffer])
            clReleaseMemObject(workspace->buffers[buffer]);
    lw_fft_note_use(workspace, NULL);
}

static cl_int add_workspace(lw_fft_workspaces *pool, cl_context context) {
    lw_fft_workspace *items = realloc(pool->items, (pool->count + 1) * sizeof *items), added = {0};
    if (!items)
        return lw_fft_out_of_memory();
    pool->items = items;
    for (int buffer = 0; buffer < LW_FFT_BUFFERS; buffer++) {
        size_t bytes = pool->bytes[buffer];
        cl_int status = CL_SUCCESS;
        if (bytes)
            added.buffers[buffer] = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, &status);
        if (status != CL_SUCCESS) {
            release(&added);
            return lw_fft_fail(status, "the device has no room for %zu bytes of scratch", bytes);
        }
    }
    items[pool->count++] = added;
    return CL_SUCCESS;
}

cl_int lw_fft_take_workspace(lw_fft_workspaces *pool, cl_context context, cl_command_queue queue, lw_fft_waits waits,
                             lw_fft_workspace **workspace) {
    size_t i = 0;
    while (i < pool->count && !is_free(&pool->items[i], queue, waits))
        i++;
    cl_int status = i < pool->count ? CL_SUCCESS : add_workspace(pool, context);
    *workspace = status == CL_SUCCESS ? &pool->items[i] : NULL;
    return status;
}

void lw_fft_note_use(lw_fft_workspace *workspace, cl_event event) {
    if (event)
        clRetainEvent(event);
    if (workspace->last_use)
        clReleaseEvent(workspace->last_use);
    workspace->last_use = event;
}

void lw_fft_free_workspaces(lw_fft_workspaces *pool) {
    for (size_t i = 0; i < pool->count; i++)
        release(&pool->items[i]);
    free(pool->items);
    pool->items = NULL;
    pool->count = 0;
}
