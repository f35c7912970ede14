/* Reading, writing and copying rectangles of buffers. */
#include "driver/api/memory.h"

static cl_int check_region(cl_context context, const size_t *region) {
    if (!region || !region[0] || !region[1] || !region[2])
        return lw_fail(context, CL_INVALID_VALUE, "the region is %s", region ? "empty" : "NULL");
    return CL_SUCCESS;
}

/* False if the offset does not fit a size_t. */
static bool offset_of(const lw_place *place, size_t x, size_t y, size_t z, size_t *offset) {
    return !__builtin_mul_overflow(y, place->row_pitch, &y) && !__builtin_mul_overflow(z, place->slice_pitch, &z) &&
           !__builtin_add_overflow(x, y, offset) && !__builtin_add_overflow(*offset, z, offset);
}

/* Where the rectangle has no buffer, the place counts from address 0. */
static cl_int locate(cl_context context, lw_rectangle rectangle, const size_t *region, lw_place *place) {
    const size_t *origin = rectangle.origin;
    if (!origin)
        return lw_fail(context, CL_INVALID_VALUE, "an origin is NULL");
    *place = (lw_place){.memory = rectangle.buffer, .row_pitch = rectangle.row_pitch ? rectangle.row_pitch : region[0]};
    size_t slice_size, size;
    bool fits = offset_of(place, 0, region[1], 0, &slice_size);
    place->slice_pitch = rectangle.slice_pitch || !fits ? rectangle.slice_pitch : slice_size;
    if (!fits || !offset_of(place, origin[0], origin[1], origin[2], &place->offset) ||
        !offset_of(place, region[0], region[1] - 1, region[2] - 1, &size) || place->offset > SIZE_MAX - size)
        return lw_fail(context, CL_INVALID_VALUE, "the rectangle's offsets overflow");
    if (place->row_pitch < region[0])
        return lw_fail(context, CL_INVALID_VALUE, "a row pitch of %zu is less than the region's %zu bytes",
                       place->row_pitch, region[0]);
    if (place->slice_pitch < slice_size || place->slice_pitch % place->row_pitch)
        return lw_fail(context, CL_INVALID_VALUE, "a slice pitch of %zu is not %zu or more whole rows of %zu bytes",
                       place->slice_pitch, region[1], place->row_pitch);
    return rectangle.buffer ? lw_check_span(rectangle.buffer, place->offset, size) : CL_SUCCESS;
}

/* The rows of each box rise in address, so the two lists of rows can be merged. */
cl_int lw_check_no_overlap(cl_context context, lw_place a, lw_place b, const size_t size[3]) {
    if (a.memory && b.memory && a.memory->root != b.memory->root)
        return CL_SUCCESS;
    const lw_transfer both = {a, b, {size[0], size[1], size[2]}};
    size_t rows = size[1] * size[2];
    for (size_t row_a = 0, row_b = 0; row_a < rows && row_b < rows;) {
        uintptr_t start_a = (uintptr_t)lw_row_address(&both, &a, row_a);
        uintptr_t start_b = (uintptr_t)lw_row_address(&both, &b, row_b);
        if (LW_MAX(start_a, start_b) - LW_MIN(start_a, start_b) < size[0])
            return lw_fail(context, CL_MEM_COPY_OVERLAP, "the source and the destination share bytes");
        ++*(start_a < start_b ? &row_a : &row_b);
    }
    return CL_SUCCESS;
}

static cl_int read_or_write(const lw_order *order, cl_command_type type, lw_rectangle in_buffer, lw_rectangle in_host,
                            const size_t *region, const void *ptr) {
    cl_mem buffer = in_buffer.buffer;
    bool reads = type == CL_COMMAND_READ_BUFFER_RECT;
    lw_place device, host;
    cl_int error;
    if ((error = lw_check_use(order, buffer, lw_is_buffer(buffer))) ||
        (error = check_region(buffer->context, region)) ||
        (error = locate(buffer->context, in_buffer, region, &device)) ||
        (error = locate(buffer->context, in_host, region, &host)) ||
        (error = lw_check_host_access(buffer, reads, !reads)))
        return error;
    if (!ptr)
        return lw_fail(buffer->context, CL_INVALID_VALUE, "the pointer to the host's memory is NULL");
    host.offset += (uintptr_t)ptr;
    return lw_copy_with_pointers(order, type, reads ? host : device, reads ? device : host, region);
}

cl_int clEnqueueReadBufferRect(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                               const size_t *buffer_origin, const size_t *host_origin, const size_t *region,
                               size_t buffer_row_pitch, size_t buffer_slice_pitch, size_t host_row_pitch,
                               size_t host_slice_pitch, void *ptr, cl_uint num_events_in_wait_list,
                               const cl_event *event_wait_list, cl_event *event) {
    return read_or_write(LW_ORDER(blocking_read), CL_COMMAND_READ_BUFFER_RECT,
                         (lw_rectangle){buffer, buffer_origin, buffer_row_pitch, buffer_slice_pitch},
                         (lw_rectangle){NULL, host_origin, host_row_pitch, host_slice_pitch}, region, ptr);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write,
                                const size_t *buffer_origin, const size_t *host_origin, const size_t *region,
                                size_t buffer_row_pitch, size_t buffer_slice_pitch, size_t host_row_pitch,
                                size_t host_slice_pitch, const void *ptr, cl_uint num_events_in_wait_list,
                                const cl_event *event_wait_list, cl_event *event) {
    return read_or_write(LW_ORDER(blocking_write), CL_COMMAND_WRITE_BUFFER_RECT,
                         (lw_rectangle){buffer, buffer_origin, buffer_row_pitch, buffer_slice_pitch},
                         (lw_rectangle){NULL, host_origin, host_row_pitch, host_slice_pitch}, region, ptr);
}

cl_int lw_copy_rectangle(const lw_order *order, lw_rectangle from, lw_rectangle to, const size_t *region) {
    cl_int error;
    if ((error = lw_check_use(order, from.buffer, lw_is_buffer(from.buffer))) ||
        (error = lw_check_use(order, to.buffer, lw_is_buffer(to.buffer))))
        return error;
    cl_context context = order->queue->context;
    lw_place source, target;
    if ((error = check_region(context, region)) || (error = locate(context, from, region, &source)) ||
        (error = locate(context, to, region, &target)))
        return error;
    if (from.buffer == to.buffer && source.row_pitch != target.row_pitch && source.slice_pitch != target.slice_pitch)
        return lw_fail(context, CL_INVALID_VALUE, "a copy within one buffer must keep its pitches");
    if ((error = lw_check_no_overlap(context, source, target, region)))
        return error;
    return lw_submit(order, CL_COMMAND_COPY_BUFFER_RECT, lw_copy_work(target, source, region));
}

cl_int clEnqueueCopyBufferRect(cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer,
                               const size_t *src_origin, const size_t *dst_origin, const size_t *region,
                               size_t src_row_pitch, size_t src_slice_pitch, size_t dst_row_pitch,
                               size_t dst_slice_pitch, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                               cl_event *event) {
    return lw_copy_rectangle(LW_ORDER(false), (lw_rectangle){src_buffer, src_origin, src_row_pitch, src_slice_pitch},
                             (lw_rectangle){dst_buffer, dst_origin, dst_row_pitch, dst_slice_pitch}, region);
}
