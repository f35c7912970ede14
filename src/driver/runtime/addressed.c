/* The host and all devices share one address space, so an address needs no device to go with it. */
#include "driver/runtime/addressed.h"

#include "driver/runtime/copies.h"
#include "driver/runtime/error.h"

typedef struct {
    uint64_t start;
    size_t size;
    cl_mem buffer; /* not held */
} range;

static range *first_range(const lw_addressed_buffers *buffers) {
    return (range *)buffers->ranges.data;
}

static size_t count_ranges(const lw_addressed_buffers *buffers) {
    return buffers->ranges.size / sizeof(range);
}

void lw_addressed_free(lw_addressed_buffers *buffers) {
    lw_text_free(&buffers->ranges);
    lw_mutex_destroy(&buffers->lock);
}

static cl_int add_range(cl_mem buffer, lw_store *store) {
    cl_int error = store ? lw_memory_reserve(store, buffer) : CL_SUCCESS;
    if (error)
        return error;
    lw_addressed_buffers *buffers = &buffer->context->addressed;
    range added = {lw_memory_address(store, buffer), buffer->size, buffer};
    lw_mutex_lock(&buffers->lock);
    lw_text_append(&buffers->ranges, &added, sizeof added);
    bool has_failed = buffers->ranges.failed;
    buffers->ranges.failed = false;
    lw_mutex_unlock(&buffers->lock);
    return has_failed ? lw_no_host_memory(buffer->context) : CL_SUCCESS;
}

/* Other libraries may use the address too. So where one store alone can have the bytes, that becomes their home. */
static lw_store *home_for(cl_mem buffer) {
    cl_context context = buffer->context;
    lw_allocation found;
    bool is_shared = lw_find_allocation(&context->allocations, buffer->host_pointer, &found);
    return context->device_count == 1 && !is_shared ? context->devices[0]->store : NULL;
}

cl_int lw_addressed_add(cl_mem buffer) {
    cl_context context = buffer->context;
    buffer->is_addressed = true;
    buffer->home = home_for(buffer);
    cl_int error = CL_SUCCESS;
    for (cl_uint i = 0; i < context->device_count && !error; i++)
        error = add_range(buffer, context->devices[i]->store);
    return error || !buffer->home ? error : lw_memory_send_home(buffer);
}

void lw_addressed_remove(cl_mem buffer) {
    lw_addressed_buffers *buffers = &buffer->context->addressed;
    lw_mutex_lock(&buffers->lock);
    range *ranges = first_range(buffers);
    size_t kept = 0;
    for (size_t i = 0; i < count_ranges(buffers); i++)
        if (ranges[i].buffer != buffer)
            ranges[kept++] = ranges[i];
    buffers->ranges.size = kept * sizeof(range);
    lw_mutex_unlock(&buffers->lock);
}

cl_mem lw_addressed_find(cl_context context, uint64_t address) {
    lw_addressed_buffers *buffers = &context->addressed;
    cl_mem found = NULL;
    lw_mutex_lock(&buffers->lock);
    const range *ranges = first_range(buffers);
    for (size_t i = 0; i < count_ranges(buffers) && !found; i++)
        if (address - ranges[i].start < ranges[i].size && lw_hold_if_alive(ranges[i].buffer))
            found = ranges[i].buffer;
    lw_mutex_unlock(&buffers->lock);
    return found;
}
