/* Making buffers and sub-buffers; reading, writing, copying, filling and mapping spans of them. */
#include "driver/api/memory.h"
#include "driver/runtime/written.h"

#include <string.h>

static cl_int check_properties(cl_context context, const cl_mem_properties *properties) {
    size_t size;
    cl_int error = lw_measure_properties(context, properties, CL_INVALID_PROPERTY, &size);
    for (; !error && properties && *properties; properties += 2) {
        if (properties[0] != CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT)
            return lw_fail(context, CL_INVALID_PROPERTY, "a buffer has no property 0x%04lx", properties[0]);
        if (properties[1] != CL_TRUE && properties[1] != CL_FALSE)
            return lw_fail(context, CL_INVALID_PROPERTY, "CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT is true or false, not %lu",
                           properties[1]);
    }
    return error;
}

static cl_int fill_new_buffer(cl_mem buffer, const cl_mem_properties *properties, const void *host_ptr) {
    buffer->has_properties = properties;
    if (properties && *properties)
        memcpy(buffer->properties, properties, sizeof buffer->properties);
    if (buffer->flags & CL_MEM_COPY_HOST_PTR)
        memcpy(buffer->data, host_ptr, buffer->size);
    bool wants_address = buffer->properties[1];
    if (!host_ptr && !wants_address) /* a write through an address would go unseen */
        lw_track_writes(buffer);
    return wants_address ? lw_addressed_add(buffer) : CL_SUCCESS;
}

static cl_int create_buffer(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags, size_t size,
                            void *host_ptr, cl_mem *made) {
    cl_int error;
    if ((error = lw_check_creation(context, NULL, flags)) || (error = check_properties(context, properties)))
        return error;
    if (!size || size > context->max_allocation)
        return lw_fail(context, CL_INVALID_BUFFER_SIZE, "a buffer has from 1 to %lu bytes, not %zu",
                       context->max_allocation, size);
    if ((error = lw_check_host_pointer(context, flags, host_ptr)))
        return error;
    lw_allocation shared;
    if (flags & CL_MEM_USE_HOST_PTR && lw_find_allocation(&context->allocations, host_ptr, &shared) &&
        size > lw_bytes_from(&shared, host_ptr))
        return lw_fail(context, CL_INVALID_BUFFER_SIZE, "%zu bytes pass the end of the shared allocation", size);
    cl_mem buffer;
    error = lw_memory_create(context, CL_MEM_OBJECT_BUFFER, flags ? flags : CL_MEM_READ_WRITE, size, host_ptr, &buffer);
    if (error)
        return error;
    error = fill_new_buffer(buffer, properties, host_ptr);
    if (error)
        lw_release(buffer);
    else
        *made = buffer;
    return error;
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                    size_t size, void *host_ptr, cl_int *errcode_ret) {
    cl_mem buffer = NULL;
    cl_int error = create_buffer(context, properties, flags, size, host_ptr, &buffer);
    return lw_result(buffer, error, errcode_ret);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr, cl_int *errcode_ret) {
    return clCreateBufferWithProperties(context, NULL, flags, size, host_ptr, errcode_ret);
}

cl_int lw_check_span(cl_mem buffer, size_t offset, size_t size) {
    if (offset > buffer->size || size > buffer->size - offset)
        return lw_fail(buffer->context, CL_INVALID_VALUE, "%zu bytes at offset %zu pass the end of a %zu-byte buffer",
                       size, offset, buffer->size);
    return CL_SUCCESS;
}

static cl_int create_sub_buffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type,
                                const cl_buffer_region *region, cl_mem *made) {
    if (!lw_is(buffer, LW_MEMORY))
        return lw_bad_handle(buffer, CL_INVALID_MEM_OBJECT);
    cl_context context = buffer->context;
    if (!lw_is_buffer(buffer) || buffer->parent)
        return lw_fail(context, CL_INVALID_MEM_OBJECT, "only a whole buffer can have sub-buffers");
    cl_int error;
    if ((error = lw_check_creation(context, NULL, flags)) || (error = lw_inherit_flags(buffer, &flags)))
        return error;
    if (type != CL_BUFFER_CREATE_TYPE_REGION || !region)
        return lw_fail(context, CL_INVALID_VALUE, "a sub-buffer needs CL_BUFFER_CREATE_TYPE_REGION and a region");
    if ((error = lw_check_span(buffer, region->origin, region->size)))
        return error;
    if (!region->size)
        return lw_fail(context, CL_INVALID_BUFFER_SIZE, "the region is empty");
    if (region->origin % LW_BLOCK_ALIGNMENT)
        return lw_fail(context, CL_MISALIGNED_SUB_BUFFER_OFFSET, "origin %zu is no multiple of %d bytes",
                       region->origin, LW_BLOCK_ALIGNMENT);
    return lw_memory_create_view(buffer, CL_MEM_OBJECT_BUFFER, flags, region->origin, region->size, made);
}

cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type buffer_create_type,
                         const void *buffer_create_info, cl_int *errcode_ret) {
    cl_mem view = NULL;
    cl_int error = create_sub_buffer(buffer, flags, buffer_create_type, buffer_create_info, &view);
    return lw_result(view, error, errcode_ret);
}

static cl_int check_buffer(const lw_order *order, cl_mem buffer, size_t offset, size_t size) {
    cl_int error = lw_check_use(order, buffer, lw_is_buffer(buffer));
    return error ? error : lw_check_span(buffer, offset, size);
}

static cl_int read_or_write(const lw_order *order, cl_command_type type, cl_mem buffer, size_t offset, size_t size,
                            const void *ptr) {
    bool reads = type == CL_COMMAND_READ_BUFFER;
    cl_int error;
    if ((error = check_buffer(order, buffer, offset, size)) || (error = lw_check_host_access(buffer, reads, !reads)))
        return error;
    if (!ptr)
        return lw_fail(buffer->context, CL_INVALID_VALUE, "the pointer to the host's memory is NULL");
    lw_place host = lw_place_at(ptr), device = {.memory = buffer, .offset = offset};
    return lw_copy_with_pointers(order, type, reads ? host : device, reads ? device : host, (size_t[]){size, 1, 1});
}

cl_int clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read, size_t offset,
                           size_t size, void *ptr, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                           cl_event *event) {
    return read_or_write(LW_ORDER(blocking_read), CL_COMMAND_READ_BUFFER, buffer, offset, size, ptr);
}

cl_int clEnqueueWriteBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write, size_t offset,
                            size_t size, const void *ptr, cl_uint num_events_in_wait_list,
                            const cl_event *event_wait_list, cl_event *event) {
    return read_or_write(LW_ORDER(blocking_write), CL_COMMAND_WRITE_BUFFER, buffer, offset, size, ptr);
}

cl_int lw_copy_buffer(const lw_order *order, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                      size_t size) {
    lw_place source = {.memory = from, .offset = from_offset}, target = {.memory = to, .offset = to_offset};
    const size_t box[3] = {size, 1, 1};
    cl_int error;
    if ((error = check_buffer(order, from, from_offset, size)) || (error = check_buffer(order, to, to_offset, size)) ||
        (error = lw_check_no_overlap(to->context, source, target, box)))
        return error;
    return lw_submit(order, CL_COMMAND_COPY_BUFFER, lw_copy_work(target, source, box));
}

cl_int clEnqueueCopyBuffer(cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer, size_t src_offset,
                           size_t dst_offset, size_t size, cl_uint num_events_in_wait_list,
                           const cl_event *event_wait_list, cl_event *event) {
    return lw_copy_buffer(LW_ORDER(false), src_buffer, dst_buffer, src_offset, dst_offset, size);
}

cl_int lw_check_pattern(cl_context context, const void *pattern, size_t pattern_size, size_t offset, size_t size) {
    if (!pattern)
        return lw_fail(context, CL_INVALID_VALUE, "the pattern is NULL");
    if (!pattern_size || pattern_size > sizeof(cl_long16) || lw_has_several_bits(pattern_size))
        return lw_fail(context, CL_INVALID_VALUE, "a pattern's size is a power of two up to 128, not %zu",
                       pattern_size);
    if (offset % pattern_size || size % pattern_size)
        return lw_fail(context, CL_INVALID_VALUE, "the start and the size must be multiples of the pattern's %zu bytes",
                       pattern_size);
    return CL_SUCCESS;
}

cl_int lw_fill_buffer(const lw_order *order, cl_mem buffer, const void *pattern, size_t pattern_size, size_t offset,
                      size_t size) {
    cl_int error;
    if ((error = check_buffer(order, buffer, offset, size)) ||
        (error = lw_check_pattern(buffer->context, pattern, pattern_size, offset, size)))
        return error;
    lw_place target = {.memory = buffer, .offset = offset};
    return lw_submit(order, CL_COMMAND_FILL_BUFFER,
                     lw_fill_work(target, (size_t[]){size, 1, 1}, pattern, pattern_size));
}

cl_int clEnqueueFillBuffer(cl_command_queue command_queue, cl_mem buffer, const void *pattern, size_t pattern_size,
                           size_t offset, size_t size, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                           cl_event *event) {
    return lw_fill_buffer(LW_ORDER(false), buffer, pattern, pattern_size, offset, size);
}

void *clEnqueueMapBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_map, cl_map_flags map_flags,
                         size_t offset, size_t size, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                         cl_event *event, cl_int *errcode_ret) {
    const lw_order *order = LW_ORDER(blocking_map);
    cl_int error = check_buffer(order, buffer, offset, size);
    if (!error && !size)
        error = lw_fail(buffer->context, CL_INVALID_VALUE, "the span to map is empty");
    if (error)
        return lw_result(NULL, error, errcode_ret);
    char *pointer = buffer->data + offset;
    return lw_result(pointer, lw_enqueue_map(order, CL_COMMAND_MAP_BUFFER, buffer, map_flags, pointer, size),
                     errcode_ret);
}
