/* Making images, and asking about them and their formats. */
#include "abi/image.h"
#include "driver/api/memory.h"

#include <stdlib.h>
#include <string.h>

static bool is_image_type(cl_mem_object_type type) {
    return type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

/* Whether the specification allows the pair at all. */
static bool is_well_formed(cl_image_format format) {
    cl_channel_order order = format.image_channel_order;
    cl_channel_type type = format.image_channel_data_type;
    if (order < CL_R || order > CL_ABGR || type < CL_SNORM_INT8 || type > CL_UNORM_INT_101010_2)
        return false;
    bool packs_three = type == CL_UNORM_SHORT_565 || type == CL_UNORM_SHORT_555 || type == CL_UNORM_INT_101010;
    if (packs_three)
        return order == CL_RGB || order == CL_RGBx;
    return type != CL_UNORM_INT_101010_2 || order == CL_RGBA;
}

static bool is_supported(cl_image_format format, cl_mem_flags flags, cl_mem_object_type type) {
    uint32_t code = lw_image_format_code(format);
    if (format.image_channel_order == CL_DEPTH && type != CL_MEM_OBJECT_IMAGE2D && type != CL_MEM_OBJECT_IMAGE2D_ARRAY)
        return false;
    bool must_write = flags & (CL_MEM_WRITE_ONLY | CL_MEM_KERNEL_READ_AND_WRITE);
    return code && (!must_write || lw_image_format_is_writable(code));
}

static cl_int check_format(cl_context context, const cl_image_format *format, cl_mem_flags flags,
                           cl_mem_object_type type) {
    if (!format)
        return lw_fail(context, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the format is NULL");
    if (is_supported(*format, flags, type))
        return CL_SUCCESS;
    return lw_fail(context,
                   is_well_formed(*format) ? CL_IMAGE_FORMAT_NOT_SUPPORTED : CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                   "no such image can have channel order 0x%04x with data type 0x%04x", format->image_channel_order,
                   format->image_channel_data_type);
}

static void read_extent(const cl_image_desc *desc, size_t extent[3]) {
    cl_mem_object_type type = desc->image_type;
    extent[0] = desc->image_width;
    extent[1] = lw_image_has_rows(type) ? desc->image_height : 1;
    extent[2] = type == CL_MEM_OBJECT_IMAGE3D ? desc->image_depth
                : lw_image_has_slices(type)   ? desc->image_array_size
                                              : 1;
}

static bool device_takes(cl_device_id device, cl_mem_object_type type, const size_t extent[3]) {
    const lw_device_facts *facts = &device->facts;
    size_t side = type == CL_MEM_OBJECT_IMAGE3D          ? facts->max_image3d_size
                  : type == CL_MEM_OBJECT_IMAGE1D_BUFFER ? facts->max_image_buffer_size
                                                         : facts->max_image2d_size;
    return lw_device_has(device, "__opencl_c_images") && extent[0] <= side && extent[1] <= side &&
           extent[2] <= (type == CL_MEM_OBJECT_IMAGE3D ? side : facts->max_image_array_size);
}

static cl_int check_extent(cl_context context, cl_mem_object_type type, const size_t extent[3]) {
    for (cl_uint i = 0; extent[0] && extent[1] && extent[2] && i < context->device_count; i++)
        if (device_takes(context->devices[i], type, extent))
            return CL_SUCCESS;
    return lw_fail(context, CL_INVALID_IMAGE_SIZE, "no device takes such an image of %zu x %zu x %zu", extent[0],
                   extent[1], extent[2]);
}

static cl_int check_description(cl_context context, const cl_image_desc *desc) {
    if (!desc || !is_image_type(desc->image_type))
        return lw_fail(context, CL_INVALID_IMAGE_DESCRIPTOR, "the description is NULL or names no type of image");
    if (desc->num_mip_levels || desc->num_samples)
        return lw_fail(context, CL_INVALID_IMAGE_DESCRIPTOR, "images have neither mip levels nor samples");
    cl_mem parent = desc->mem_object;
    bool is_right = desc->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER ? lw_is_buffer(parent) : !parent;
    if (desc->image_type == CL_MEM_OBJECT_IMAGE2D && parent)
        is_right = lw_is_buffer(parent) || (lw_is_image(parent) && parent->type == CL_MEM_OBJECT_IMAGE2D);
    if (!is_right || (parent && parent->context != context))
        return lw_fail(context, CL_INVALID_IMAGE_DESCRIPTOR, "mem_object is not what this type of image is made from");
    return CL_SUCCESS;
}

/* The pitches of the memory that the image is made from. */
static cl_int read_pitches(cl_context context, const cl_image_desc *desc, bool has_memory, size_t texel_size,
                           const size_t extent[3], lw_place *place) {
    size_t slice_pitch = lw_image_has_slices(desc->image_type) ? desc->image_slice_pitch : 0;
    if (!has_memory && (desc->image_row_pitch || slice_pitch))
        return lw_fail(context, CL_INVALID_IMAGE_DESCRIPTOR, "there are pitches, but no memory for them to describe");
    place->row_pitch = desc->image_row_pitch ? desc->image_row_pitch : extent[0] * texel_size;
    if (place->row_pitch < extent[0] * texel_size || place->row_pitch % texel_size ||
        place->row_pitch > context->max_allocation)
        return lw_fail(context, CL_INVALID_IMAGE_DESCRIPTOR, "a row pitch of %zu is not %zu or more whole pixels",
                       place->row_pitch, extent[0]);
    place->slice_pitch = slice_pitch ? slice_pitch : place->row_pitch * extent[1];
    if (place->slice_pitch < place->row_pitch * extent[1] || place->slice_pitch % place->row_pitch)
        return lw_fail(context, CL_INVALID_IMAGE_DESCRIPTOR, "a slice pitch of %zu is not %zu or more whole rows",
                       place->slice_pitch, extent[1]);
    if (place->slice_pitch > context->max_allocation / extent[2])
        return lw_fail(context, CL_MEM_OBJECT_ALLOCATION_FAILURE, "the image is larger than the limit of %lu bytes",
                       context->max_allocation);
    return CL_SUCCESS;
}

static cl_channel_order linear_order(cl_channel_order order) {
    static const cl_channel_order pairs[][2] = {
        {CL_sRGBA, CL_RGBA}, {CL_sBGRA, CL_BGRA}, {CL_sRGB, CL_RGB}, {CL_sRGBx, CL_RGBx}, {CL_DEPTH, CL_R},
    };
    for (size_t i = 0; i < LW_COUNT(pairs); i++)
        if (pairs[i][0] == order)
            return pairs[i][1];
    return order;
}

static cl_int check_parent(cl_mem parent, cl_image_format format, const size_t extent[3], const lw_place *place) {
    const lw_image_facts *image = &parent->image;
    if (lw_is_buffer(parent) && place->slice_pitch > parent->size)
        return lw_fail(parent->context, CL_INVALID_IMAGE_DESCRIPTOR,
                       "the image takes %zu bytes, and its buffer has %zu", place->slice_pitch, parent->size);
    if (lw_is_buffer(parent))
        return CL_SUCCESS;
    if (linear_order(format.image_channel_order) != linear_order(image->format.image_channel_order) ||
        format.image_channel_data_type != image->format.image_channel_data_type)
        return lw_fail(parent->context, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the format does not match the parent's");
    if (extent[0] != (size_t)image->layout.width || extent[1] != (size_t)image->layout.height ||
        place->row_pitch != image->layout.row_pitch)
        return lw_fail(parent->context, CL_INVALID_IMAGE_DESCRIPTOR, "the size does not match the parent's");
    return CL_SUCCESS;
}

static void describe(cl_mem image, cl_image_format format, const size_t extent[3], lw_place place) {
    uint32_t code = lw_image_format_code(format);
    image->image = (lw_image_facts){
        .format = format,
        .texel_size = lw_image_texel_size(code),
        .layout = {code | (image->size > INT32_MAX ? LW_IMAGE_LARGE : 0), (int32_t)extent[0], (int32_t)extent[1],
                   (int32_t)extent[2], place.row_pitch, place.slice_pitch, image->data},
    };
}

static cl_int create_view(cl_mem_flags flags, cl_image_format format, const cl_image_desc *desc, const size_t extent[3],
                          lw_place place, cl_mem *made) {
    cl_mem parent = desc->mem_object;
    if (lw_is_image(parent) && !desc->image_row_pitch)
        place =
            (lw_place){.row_pitch = parent->image.layout.row_pitch, .slice_pitch = parent->image.layout.slice_pitch};
    cl_int error;
    if ((error = lw_inherit_flags(parent, &flags)) || (error = check_parent(parent, format, extent, &place)) ||
        (error = lw_memory_create_view(parent, desc->image_type, flags, 0, place.slice_pitch, made)))
        return error;
    describe(*made, format, extent, place);
    return CL_SUCCESS;
}

static cl_int create_root(cl_context context, cl_mem_flags flags, cl_image_format format, cl_mem_object_type type,
                          const size_t extent[3], lw_place given, cl_mem *made) {
    size_t row_size = extent[0] * lw_image_texel_size(lw_image_format_code(format));
    lw_place own = given;
    if (flags & CL_MEM_COPY_HOST_PTR)
        own = (lw_place){.row_pitch = row_size, .slice_pitch = row_size * extent[1]};
    cl_int error = lw_memory_create(context, type, flags ? flags : CL_MEM_READ_WRITE, own.slice_pitch * extent[2],
                                    (void *)given.offset, made);
    if (error)
        return error;
    describe(*made, format, extent, own);
    own.memory = *made;
    if (flags & CL_MEM_COPY_HOST_PTR)
        lw_copy_rows(&(lw_transfer){own, given, {row_size, extent[1], extent[2]}}, 0, extent[1] * extent[2], 0,
                     row_size);
    return CL_SUCCESS;
}

static cl_int check_has_images(cl_context context) {
    if (!lw_context_has(context, "__opencl_c_images"))
        return lw_fail(context, CL_INVALID_OPERATION, "no device of the context has images");
    return CL_SUCCESS;
}

static cl_int create_image(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                           const cl_image_format *format, const cl_image_desc *desc, void *host_ptr, cl_mem *made) {
    cl_int error;
    if ((error = lw_check_creation(context, properties, flags)) || (error = check_has_images(context)) ||
        (error = check_description(context, desc)) || (error = check_format(context, format, flags, desc->image_type)))
        return error;
    size_t extent[3], texel_size = lw_image_texel_size(lw_image_format_code(*format));
    lw_place place = lw_place_at(host_ptr);
    read_extent(desc, extent);
    if ((error = check_extent(context, desc->image_type, extent)) ||
        (error = lw_check_host_pointer(context, desc->mem_object && !host_ptr ? 0 : flags, host_ptr)) ||
        (error = read_pitches(context, desc, host_ptr || desc->mem_object, texel_size, extent, &place)))
        return error;
    error = desc->mem_object ? create_view(flags, *format, desc, extent, place, made)
                             : create_root(context, flags, *format, desc->image_type, extent, place, made);
    if (!error)
        (*made)->has_properties = properties;
    return error;
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                   const cl_image_format *image_format, const cl_image_desc *image_desc, void *host_ptr,
                                   cl_int *errcode_ret) {
    cl_mem image = NULL;
    cl_int error = create_image(context, properties, flags, image_format, image_desc, host_ptr, &image);
    return lw_result(image, error, errcode_ret);
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
                     const cl_image_desc *image_desc, void *host_ptr, cl_int *errcode_ret) {
    return clCreateImageWithProperties(context, NULL, flags, image_format, image_desc, host_ptr, errcode_ret);
}

/* The older functions have no description, and blame the size for a bad pitch. */
static cl_mem create_old_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                               const cl_image_desc *desc, void *host_ptr, cl_int *errcode_ret) {
    cl_mem image = NULL;
    cl_int error = create_image(context, NULL, flags, format, desc, host_ptr, &image);
    return lw_result(image, error == CL_INVALID_IMAGE_DESCRIPTOR ? CL_INVALID_IMAGE_SIZE : error, errcode_ret);
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format *image_format, size_t image_width,
                       size_t image_height, size_t image_row_pitch, void *host_ptr, cl_int *errcode_ret) {
    cl_image_desc desc = {CL_MEM_OBJECT_IMAGE2D, image_width, image_height, .image_row_pitch = image_row_pitch};
    return create_old_image(context, flags, image_format, &desc, host_ptr, errcode_ret);
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format *image_format, size_t image_width,
                       size_t image_height, size_t image_depth, size_t image_row_pitch, size_t image_slice_pitch,
                       void *host_ptr, cl_int *errcode_ret) {
    cl_image_desc desc = {CL_MEM_OBJECT_IMAGE3D,
                          image_width,
                          image_height,
                          image_depth,
                          .image_row_pitch = image_row_pitch,
                          .image_slice_pitch = image_slice_pitch};
    return create_old_image(context, flags, image_format, &desc, host_ptr, errcode_ret);
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type image_type,
                                  cl_uint num_entries, cl_image_format *image_formats, cl_uint *num_image_formats) {
    cl_int error = lw_check_creation(context, NULL, flags & ~(cl_mem_flags)CL_MEM_KERNEL_READ_AND_WRITE);
    if (error)
        return error;
    if (!is_image_type(image_type))
        return lw_fail(context, CL_INVALID_VALUE, "0x%04x is no type of image", image_type);
    if (image_formats && !num_entries)
        return lw_fail(context, CL_INVALID_VALUE, "there is no room for a format");
    cl_image_format formats[256];
    size_t total = lw_context_has(context, "__opencl_c_images") ? lw_list_image_formats(formats, LW_COUNT(formats)) : 0;
    if (flags & CL_MEM_READ_WRITE)
        flags |= CL_MEM_WRITE_ONLY;
    cl_uint count = 0;
    for (size_t i = 0; i < LW_MIN(total, LW_COUNT(formats)); i++) {
        if (!is_supported(formats[i], flags, image_type))
            continue;
        if (image_formats && count < num_entries)
            image_formats[count] = formats[i];
        count++;
    }
    if (num_image_formats)
        *num_image_formats = count;
    return CL_SUCCESS;
}

cl_int clGetImageInfo(cl_mem image, cl_image_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret) {
    if (!lw_is_image(image))
        return lw_bad_handle(image, CL_INVALID_MEM_OBJECT);
    const lw_image_description *layout = &image->image.layout;
    bool has_slices = lw_image_has_slices(image->type), is_3d = image->type == CL_MEM_OBJECT_IMAGE3D;
    const lw_query *query =
        &(lw_query){image->context, param_name, param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_IMAGE_FORMAT:
        return lw_answer_bytes(query, &image->image.format, sizeof(cl_image_format));
    case CL_IMAGE_ELEMENT_SIZE:
        return lw_answer(query, size_t, image->image.texel_size);
    case CL_IMAGE_ROW_PITCH:
        return lw_answer(query, size_t, layout->row_pitch);
    case CL_IMAGE_SLICE_PITCH:
        return lw_answer(query, size_t, has_slices ? layout->slice_pitch : 0);
    case CL_IMAGE_WIDTH:
        return lw_answer(query, size_t, layout->width);
    case CL_IMAGE_HEIGHT:
        return lw_answer(query, size_t, lw_image_has_rows(image->type) ? layout->height : 0);
    case CL_IMAGE_DEPTH:
        return lw_answer(query, size_t, is_3d ? layout->depth : 0);
    case CL_IMAGE_ARRAY_SIZE:
        return lw_answer(query, size_t, has_slices && !is_3d ? layout->depth : 0);
    case CL_IMAGE_BUFFER:
        return lw_answer(query, cl_mem, lw_is_buffer(image->parent) ? image->parent : NULL);
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES:
        return lw_answer(query, cl_uint, 0);
    default:
        return lw_unknown_query(query);
    }
}
