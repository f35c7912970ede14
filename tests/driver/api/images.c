/* The host's side of images, samplers and pipes. */
#include "driver/api/fixture.h"

#include <stdint.h>
#include <string.h>

static const cl_image_format bytes_format = {CL_R, CL_UNSIGNED_INT8};
static const size_t zero[3];

static cl_mem make_image(const lw_test_cl *cl, cl_image_format format, cl_image_desc desc, void *contents) {
    cl_int status;
    cl_mem image = clCreateImage(cl->context, contents ? CL_MEM_COPY_HOST_PTR : 0, &format, &desc, contents, &status);
    REQUIRE_CL(status);
    return image;
}

static const char *text_of(const lw_test_cl *cl, cl_mem image, const size_t region[3]) {
    static char text[64];
    memset(text, 0, sizeof text);
    CHECK_CL(clEnqueueReadImage(cl->queue, image, CL_TRUE, zero, region, 0, 0, text, NO_EVENTS));
    return text;
}

TEST(a_bad_image_is_refused) {
    lw_test_cl cl = open_fixture();
    cl_int status;
    cl_image_desc plain = {CL_MEM_OBJECT_IMAGE2D, 4, .image_height = 4};
    cl_image_desc huge = {CL_MEM_OBJECT_IMAGE2D, SIZE_MAX, .image_height = SIZE_MAX};
    cl_image_desc pitched = {CL_MEM_OBJECT_IMAGE2D, 4, 4, .image_row_pitch = SIZE_MAX / 2 + 1};
    char host[16];
    CHECK_NOT_MADE(clCreateImage(cl.context, 0, &bytes_format, &huge, NULL, &status), CL_INVALID_IMAGE_SIZE,
                   "no device");
    CHECK_NOT_MADE(clCreateImage(cl.context, CL_MEM_COPY_HOST_PTR, &bytes_format, &pitched, host, &status),
                   CL_INVALID_IMAGE_DESCRIPTOR, "row pitch");
    CHECK_NOT_MADE(clCreateImage(cl.context, 0, &(cl_image_format){CL_R, CL_UNORM_SHORT_565}, &plain, NULL, &status),
                   CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "channel order");
    cl_mem image = make_image(&cl, bytes_format, plain, NULL);
    CHECK_REFUSED(clEnqueueReadImage(cl.queue, image, CL_TRUE, (size_t[]){SIZE_MAX, 0, 0}, (size_t[]){2, 1, 1}, 0, 0,
                                     host, NO_EVENTS),
                  CL_INVALID_VALUE, "leaves the image");
    CHECK_REFUSED(clEnqueueReadBuffer(cl.queue, image, CL_TRUE, 0, 4, host, NO_EVENTS), CL_INVALID_MEM_OBJECT,
                  "an image");
    CHECK_CL(clReleaseMemObject(image));
    lw_test_close(&cl);
}

TEST(regions_move_between_images_of_different_types) {
    lw_test_cl cl = open_fixture();
    cl_mem layers = make_image(&cl, bytes_format,
                               (cl_image_desc){CL_MEM_OBJECT_IMAGE1D_ARRAY, 3, .image_array_size = 2,
                                               .image_row_pitch = 4, .image_slice_pitch = 8},
                               "abc.....def.....");
    cl_mem volume = make_image(&cl, bytes_format, (cl_image_desc){CL_MEM_OBJECT_IMAGE3D, 3, 2, .image_depth = 2}, NULL);
    cl_mem buffer = lw_test_buffer(&cl, 4, "wxyz");
    const size_t whole[3] = {3, 2, 2};
    CHECK_STRING(text_of(&cl, layers, (size_t[]){3, 2, 1}), "abcdef");
    CHECK_CL(clEnqueueFillImage(cl.queue, volume, (cl_uint[]){'-', 0, 0, 0}, zero, whole, NO_EVENTS));
    CHECK_CL(clEnqueueCopyImage(cl.queue, layers, volume, (size_t[]){1, 1, 0}, (size_t[]){0, 1, 1}, (size_t[]){2, 1, 1},
                                NO_EVENTS));
    CHECK_CL(
        clEnqueueCopyBufferToImage(cl.queue, buffer, volume, 0, (size_t[]){2, 0, 0}, (size_t[]){1, 2, 2}, NO_EVENTS));
    CHECK_STRING(text_of(&cl, volume, whole), "--w--x--yefz");
    size_t row_pitch, slice_pitch;
    char *mapped = clEnqueueMapImage(cl.queue, volume, CL_TRUE, CL_MAP_READ, (size_t[]){1, 0, 0}, (size_t[]){2, 2, 2},
                                     &row_pitch, &slice_pitch, NO_EVENTS, NULL);
    REQUIRE(mapped);
    CHECK_EQUAL(mapped[row_pitch + slice_pitch], 'f');
    CHECK_CL(clEnqueueUnmapMemObject(cl.queue, volume, mapped, NO_EVENTS));
    CHECK_CL(clReleaseMemObject(layers));
    CHECK_CL(clReleaseMemObject(volume));
    CHECK_CL(clReleaseMemObject(buffer));
    lw_test_close(&cl);
}

TEST(an_image_shares_its_buffers_bytes) {
    lw_test_cl cl = open_fixture();
    cl_mem buffer = lw_test_buffer(&cl, 8, "abcdefgh");
    cl_image_desc desc = {CL_MEM_OBJECT_IMAGE2D, 3, 2, .image_row_pitch = 4, .buffer = buffer};
    cl_mem image = make_image(&cl, bytes_format, desc, NULL);
    CHECK_CL(clEnqueueFillBuffer(cl.queue, buffer, "X", 1, 5, 1, NO_EVENTS));
    cl_int status;
    desc.image_height = 3;
    CHECK_NOT_MADE(clCreateImage(cl.context, 0, &bytes_format, &desc, NULL, &status), CL_INVALID_IMAGE_DESCRIPTOR,
                   "its buffer has 8");
    CHECK_CL(clReleaseMemObject(buffer));
    CHECK_STRING(text_of(&cl, image, (size_t[]){3, 2, 1}), "abceXg");
    CHECK_CL(clReleaseMemObject(image));
    lw_test_close(&cl);
}

TEST(one_kernel_meets_many_formats_and_samplers) {
    const char *source = "kernel void k(read_only image1d_t image, sampler_t sampler, global uint *out) {\n"
                         "    *out = read_imageui(image, sampler, 5).x;\n"
                         "}";
    static const cl_channel_order orders[] = {CL_R, CL_RG, CL_RGBA};
    static const cl_channel_type types[] = {CL_UNSIGNED_INT8, CL_UNSIGNED_INT16, CL_UNSIGNED_INT32};
    lw_test_cl cl = open_fixture();
    cl_kernel kernel = lw_test_kernel(&cl, source, NULL, "k");
    cl_mem out = lw_test_buffer(&cl, sizeof(cl_uint), NULL);
    SET_ARGUMENT(kernel, 2, out);
    for (cl_uint i = 0; i < 18; i++) {
        cl_image_format format = {orders[i / 6], types[i / 2 % 3]};
        cl_mem image = make_image(&cl, format, (cl_image_desc){CL_MEM_OBJECT_IMAGE1D, .image_width = 2}, NULL);
        cl_sampler sampler = clCreateSampler(cl.context, CL_FALSE, i % 2 ? CL_ADDRESS_CLAMP : CL_ADDRESS_CLAMP_TO_EDGE,
                                             CL_FILTER_NEAREST, NULL);
        CHECK_CL(
            clEnqueueFillImage(cl.queue, image, (cl_uint[]){i + 1, 99, 99, 99}, zero, (size_t[]){2, 1, 1}, NO_EVENTS));
        SET_ARGUMENT(kernel, 0, image);
        SET_ARGUMENT(kernel, 1, sampler);
        lw_test_launch(&cl, kernel, 1, 0);
        cl_uint result;
        lw_test_read(&cl, out, sizeof result, &result);
        CHECK_EQUAL(result, i % 2 ? 0 : i + 1);
        CHECK_CL(clReleaseSampler(sampler));
        CHECK_CL(clReleaseMemObject(image));
    }
    CHECK_REFUSED(clSetKernelArg(kernel, 1, sizeof(cl_sampler), NULL), CL_INVALID_SAMPLER, "NULL");
    CHECK_REFUSED(clSetKernelArg(kernel, 0, sizeof out, &out), CL_INVALID_MEM_OBJECT, "another kind");
    CHECK_CL(clReleaseKernel(kernel));
    CHECK_CL(clReleaseMemObject(out));
    lw_test_close(&cl);
}

TEST(a_pipe_knows_its_size) {
    lw_test_cl cl = open_fixture();
    cl_int status;
    CHECK_NOT_MADE(clCreatePipe(cl.context, 0, 0, 4, NULL, &status), CL_INVALID_PIPE_SIZE, "packet");
    CHECK_NOT_MADE(clCreatePipe(cl.context, 0, 65536, UINT32_MAX, NULL, &status), CL_MEM_OBJECT_ALLOCATION_FAILURE,
                   "limit");
    cl_mem pipe = clCreatePipe(cl.context, 0, 12, 5, NULL, &status);
    REQUIRE_CL(status);
    CHECK_EQUAL(QUERY(cl_uint, clGetPipeInfo, pipe, CL_PIPE_PACKET_SIZE), 12);
    CHECK_EQUAL(QUERY(cl_uint, clGetPipeInfo, pipe, CL_PIPE_MAX_PACKETS), 5);
    CHECK_CL(clReleaseMemObject(pipe));
    lw_test_close(&cl);
}
