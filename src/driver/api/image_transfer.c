/* Reading, writing, copying, filling and mapping images. Each becomes a box of bytes, like a buffer's rectangle. */
#include "abi/image.h"
#include "driver/api/memory.h"

#include <string.h>

typedef struct {
    lw_place place;
    size_t size[3];
} box;

/* The layers of a 1-D array are the application's second coordinate and our third. */
static void arrange(cl_mem image, const size_t given[3], size_t arranged[3]) {
    bool swaps = image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    arranged[0] = given[0];
    arranged[1] = given[swaps ? 2 : 1];
    arranged[2] = given[swaps ? 1 : 2];
}

static cl_int locate(const lw_order *order, cl_mem image, const size_t *origin, const size_t *region, box *found) {
    cl_int error = lw_check_use(order, image, lw_is_image(image));
    if (error)
        return error;
    if (!lw_device_has(order->queue->device, "__opencl_c_images"))
        return lw_fail(image->context, CL_INVALID_OPERATION, "the queue's device has no images");
    if (!origin || !region)
        return lw_fail(image->context, CL_INVALID_VALUE, "the origin or the region is NULL");
    const lw_image_description *layout = &image->image.layout;
    const size_t extent[3] = {layout->width, layout->height, layout->depth};
    size_t start[3];
    arrange(image, origin, start);
    arrange(image, region, found->size);
    for (unsigned d = 0; d < 3; d++)
        if (!found->size[d] || start[d] > extent[d] || found->size[d] > extent[d] - start[d])
            return lw_fail(image->context, CL_INVALID_VALUE,
                           "the region of %zu x %zu x %zu at (%zu, %zu, %zu) is empty or leaves the image", region[0],
                           region[1], region[2], origin[0], origin[1], origin[2]);
    found->size[0] *= image->image.texel_size;
    size_t offset = start[0] * image->image.texel_size + start[1] * layout->row_pitch + start[2] * layout->slice_pitch;
    found->place = (lw_place){image, offset, layout->row_pitch, layout->slice_pitch};
    return CL_SUCCESS;
}

static cl_int read_or_write(const lw_order *order, cl_command_type type, cl_mem image, const size_t *origin,
                            const size_t *region, lw_place host) {
    bool reads = type == CL_COMMAND_READ_IMAGE;
    box device;
    cl_int error;
    if ((error = locate(order, image, origin, region, &device)) || (error = lw_check_host_access(image, reads, !reads)))
        return error;
    if (!host.offset)
        return lw_fail(image->context, CL_INVALID_VALUE, "the pointer to the host's memory is NULL");
    if (!host.row_pitch)
        host.row_pitch = device.size[0];
    size_t slice_size;
    bool overflows = __builtin_mul_overflow(host.row_pitch, device.size[1], &slice_size);
    if (!host.slice_pitch || !lw_image_has_slices(image->type))
        host.slice_pitch = slice_size;
    if (overflows || host.row_pitch < device.size[0] || host.slice_pitch < slice_size)
        return lw_fail(image->context, CL_INVALID_VALUE, "pitches of %zu and %zu bytes do not suit the region",
                       host.row_pitch, host.slice_pitch);
    return lw_copy_with_pointers(order, type, reads ? host : device.place, reads ? device.place : host, device.size);
}

cl_int clEnqueueReadImage(cl_command_queue command_queue, cl_mem image, cl_bool blocking_read, const size_t *origin,
                          const size_t *region, size_t row_pitch, size_t slice_pitch, void *ptr,
                          cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event) {
    return read_or_write(LW_ORDER(blocking_read), CL_COMMAND_READ_IMAGE, image, origin, region,
                         (lw_place){NULL, (uintptr_t)ptr, row_pitch, slice_pitch});
}

cl_int clEnqueueWriteImage(cl_command_queue command_queue, cl_mem image, cl_bool blocking_write, const size_t *origin,
                           const size_t *region, size_t input_row_pitch, size_t input_slice_pitch, const void *ptr,
                           cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event) {
    return read_or_write(LW_ORDER(blocking_write), CL_COMMAND_WRITE_IMAGE, image, origin, region,
                         (lw_place){NULL, (uintptr_t)ptr, input_row_pitch, input_slice_pitch});
}

/* In a copy, the layers of a 1-D array stand against the rows of the other image. */
static void count_layers_as_rows(cl_mem image, box *side) {
    if (image->type != CL_MEM_OBJECT_IMAGE1D_ARRAY)
        return;
    side->place.row_pitch = side->place.slice_pitch;
    side->size[1] = side->size[2];
    side->size[2] = 1;
}

cl_int lw_copy_image(const lw_order *order, cl_mem from, cl_mem to, const size_t *from_origin, const size_t *to_origin,
                     const size_t *region) {
    box source, target;
    cl_int error;
    if ((error = locate(order, from, from_origin, region, &source)) ||
        (error = locate(order, to, to_origin, region, &target)))
        return error;
    if (memcmp(&from->image.format, &to->image.format, sizeof(cl_image_format)))
        return lw_fail(to->context, CL_IMAGE_FORMAT_MISMATCH, "the two images have different formats");
    count_layers_as_rows(from, &source);
    count_layers_as_rows(to, &target);
    if ((error = lw_check_no_overlap(to->context, source.place, target.place, target.size)))
        return error;
    return lw_submit(order, CL_COMMAND_COPY_IMAGE, lw_copy_work(target.place, source.place, target.size));
}

cl_int clEnqueueCopyImage(cl_command_queue command_queue, cl_mem src_image, cl_mem dst_image, const size_t *src_origin,
                          const size_t *dst_origin, const size_t *region, cl_uint num_events_in_wait_list,
                          const cl_event *event_wait_list, cl_event *event) {
    return lw_copy_image(LW_ORDER(false), src_image, dst_image, src_origin, dst_origin, region);
}

cl_int lw_copy_image_and_buffer(const lw_order *order, cl_command_type type, cl_mem image, cl_mem buffer,
                                const size_t *origin, const size_t *region, size_t offset) {
    box pixels;
    cl_int error;
    if ((error = lw_check_use(order, buffer, lw_is_buffer(buffer))) ||
        (error = locate(order, image, origin, region, &pixels)))
        return error;
    if (image->type == CL_MEM_OBJECT_IMAGE1D_BUFFER && image->parent == buffer)
        return lw_fail(image->context, CL_INVALID_MEM_OBJECT, "the image is made from that very buffer");
    lw_place packed = {buffer, offset, pixels.size[0], pixels.size[0] * pixels.size[1]};
    if ((error = lw_check_span(buffer, offset, packed.slice_pitch * pixels.size[2])))
        return error;
    bool unpacks = type == CL_COMMAND_COPY_BUFFER_TO_IMAGE;
    return lw_submit(order, type,
                     lw_copy_work(unpacks ? pixels.place : packed, unpacks ? packed : pixels.place, pixels.size));
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue command_queue, cl_mem src_image, cl_mem dst_buffer,
                                  const size_t *src_origin, const size_t *region, size_t dst_offset,
                                  cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event) {
    return lw_copy_image_and_buffer(LW_ORDER(false), CL_COMMAND_COPY_IMAGE_TO_BUFFER, src_image, dst_buffer, src_origin,
                                    region, dst_offset);
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_image,
                                  size_t src_offset, const size_t *dst_origin, const size_t *region,
                                  cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event) {
    return lw_copy_image_and_buffer(LW_ORDER(false), CL_COMMAND_COPY_BUFFER_TO_IMAGE, dst_image, src_buffer, dst_origin,
                                    region, src_offset);
}

cl_int lw_fill_image(const lw_order *order, cl_mem image, const void *color, const size_t *origin,
                     const size_t *region) {
    box target;
    cl_int error = locate(order, image, origin, region, &target);
    if (error)
        return error;
    if (!color)
        return lw_fail(image->context, CL_INVALID_VALUE, "the colour is NULL");
    cl_uint4 texel;
    lw_encode_texel(image->image.layout.format & ~LW_IMAGE_LARGE, color, &texel);
    return lw_submit(order, CL_COMMAND_FILL_IMAGE,
                     lw_fill_work(target.place, target.size, &texel, image->image.texel_size));
}

cl_int clEnqueueFillImage(cl_command_queue command_queue, cl_mem image, const void *fill_color, const size_t *origin,
                          const size_t *region, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                          cl_event *event) {
    return lw_fill_image(LW_ORDER(false), image, fill_color, origin, region);
}

void *clEnqueueMapImage(cl_command_queue command_queue, cl_mem image, cl_bool blocking_map, cl_map_flags map_flags,
                        const size_t *origin, const size_t *region, size_t *image_row_pitch, size_t *image_slice_pitch,
                        cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event,
                        cl_int *errcode_ret) {
    const lw_order *order = LW_ORDER(blocking_map);
    box mapped;
    cl_int error = locate(order, image, origin, region, &mapped);
    if (error)
        return lw_result(NULL, error, errcode_ret);
    bool has_slices = lw_image_has_slices(image->type);
    if (!image_row_pitch || (has_slices && !image_slice_pitch))
        return lw_result(NULL, lw_fail(image->context, CL_INVALID_VALUE, "there is no place for a pitch"), errcode_ret);
    *image_row_pitch = mapped.place.row_pitch;
    if (image_slice_pitch)
        *image_slice_pitch = has_slices ? mapped.place.slice_pitch : 0;
    char *pointer = lw_place_address(&mapped.place);
    size_t rest = image->data + image->size - pointer;
    return lw_result(pointer, lw_enqueue_map(order, CL_COMMAND_MAP_IMAGE, image, map_flags, pointer, rest),
                     errcode_ret);
}
