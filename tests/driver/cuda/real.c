/* What needs a card that runs PTX. */
#include "driver/cuda/fixture.h"

#include <string.h>

TEST(a_kernel_can_use_all_of_local_memory) {
    const char *source = "kernel void k(global int *out, local int *all, int count) {\n"
                         "    for (int i = get_local_id(0); i < count; i += get_local_size(0))\n"
                         "        all[i] = i;\n"
                         "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                         "    out[get_local_id(0)] = all[count - 1 - get_local_id(0)] + get_local_id(0);\n"
                         "}\n";
    rig self = open_rig();
    cl_kernel kernel = lw_test_kernel(&self.cl, source, NULL, "k");
    int count = (int)(QUERY(cl_ulong, clGetDeviceInfo, self.cl.device, CL_DEVICE_LOCAL_MEM_SIZE) / sizeof(int));
    cl_mem out = zeroed_buffer(&self, 1024);
    SET_ARGUMENT(kernel, 0, out);
    CHECK_CL(clSetKernelArg(kernel, 1, count * sizeof(int), NULL));
    SET_ARGUMENT(kernel, 2, count);
    lw_test_launch(&self.cl, kernel, 1024, 1024);
    CHECK_EQUAL(count_equal(self.cl.queue, out, 1024, count - 1), 1024);
    CHECK_CL(clReleaseKernel(kernel) | clReleaseMemObject(out));
    close_rig(&self);
}

TEST(a_kernel_that_prints_keeps_its_place_in_the_queue) {
    rig self = open_rig();
    const char *source = "kernel void k(global int *x) { *x *= 3; printf(\"%d\\n\", *x); }";
    cl_kernel kernel = lw_test_kernel(&self.cl, source, NULL, "k");
    cl_mem out = zeroed_buffer(&self, 1);
    SET_ARGUMENT(kernel, 0, out);
    enqueue_add(&self, self.cl.queue, out, 1, 2, NULL, NULL);
    CHECK_CL(clEnqueueNDRangeKernel(self.cl.queue, kernel, 1, NULL, &(size_t){1}, NULL, NO_EVENTS));
    enqueue_add(&self, self.cl.queue, out, 1, 1, NULL, NULL);
    CHECK_EQUAL(count_equal(self.cl.queue, out, 1, 7), 1);
    CHECK_CL(clReleaseKernel(kernel) | clReleaseMemObject(out));
    close_rig(&self);
}

TEST(atomics_work_on_every_kind_of_unified_memory) {
    enum { ITEMS = 1 << 14 };
    const char *source = "kernel void k(global int *x, int amount) { atomic_add(x + get_global_id(0) % 3, amount); }";
    rig self = open_rig();
    FIND(self, clHostMemAllocINTEL);
    FIND(self, clDeviceMemAllocINTEL);
    FIND(self, clSharedMemAllocINTEL);
    cl_kernel kernel = lw_test_kernel(&self.cl, source, NULL, "k");
    int sums[3];
    void *kinds[] = {clHostMemAllocINTEL(self.cl.context, NULL, sizeof sums, 0, NULL),
                     clDeviceMemAllocINTEL(self.cl.context, self.cl.device, NULL, sizeof sums, 0, NULL),
                     clSharedMemAllocINTEL(self.cl.context, self.cl.device, NULL, sizeof sums, 0, NULL)};
    for (size_t i = 0; i < LW_COUNT(kinds); i++) {
        CHECK_CL(clEnqueueSVMMemFill(self.cl.queue, kinds[i], "", 1, sizeof sums, NO_EVENTS));
        CHECK_CL(launch_on_pointer(self.cl.queue, kernel, kinds[i], 3 * ITEMS, 2));
        CHECK_CL(clEnqueueSVMMemcpy(self.cl.queue, CL_TRUE, sums, kinds[i], sizeof sums, NO_EVENTS));
        CHECK_EQUAL(count_in(sums, 3, 2 * ITEMS), 3);
    }
    CHECK_CL(clReleaseKernel(kernel));
    close_rig(&self);
}

/* Each step reads what the one before wrote, and adds one. */
TEST(a_filter_sees_what_was_written_just_before_on_any_queue) {
    enum { SIDE = 32, STEPS = 300 };
    const char *source = "const sampler_t smooth = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;\n"
                         "#define AT (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0)\n"
                         "#define FROM (31.75f - convert_float4(AT))\n"
                         "kernel void flat(read_only image2d_t in, write_only image2d_t out) {\n"
                         "    write_imagef(out, AT.xy, read_imagef(in, smooth, FROM.xy) + 1.0f / 65535);\n"
                         "}\n"
                         "kernel void deep(read_only image3d_t in, write_only image3d_t out) {\n"
                         "    write_imagef(out, AT, read_imagef(in, smooth, FROM) + 1.0f / 65535);\n"
                         "}\n";
    static uint16_t texels[SIDE * SIDE * SIDE];
    rig self = open_one_card_rig();
    cl_command_queue queues[] = {open_queue(&self.cl, 0), self.cl.queue};
    for (int is_deep = 0; is_deep < 2; is_deep++) {
        const size_t size[3] = {SIDE, SIDE, is_deep ? SIDE : 1};
        cl_kernel kernel = lw_test_kernel(&self.cl, source, "-cl-std=CL3.0", is_deep ? "deep" : "flat");
        cl_image_desc shape = {is_deep ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D, SIDE, SIDE,
                               .image_depth = SIDE};
        cl_mem images[2];
        memset(texels, 0, sizeof texels);
        for (int i = 0; i < 2; i++)
            images[i] = clCreateImage(self.cl.context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_R, CL_UNORM_INT16},
                                      &shape, texels, NULL);
        for (int step = 0; step < STEPS; step++) {
            cl_command_queue queue = queues[step / 101 % 2];
            SET_ARGUMENT(kernel, 0, images[step % 2]);
            SET_ARGUMENT(kernel, 1, images[1 - step % 2]);
            CHECK_CL(clEnqueueNDRangeKernel(queue, kernel, 3, NULL, size, NULL, NO_EVENTS));
            if (step % 101 == 100)
                CHECK_CL(clFinish(queue));
        }
        CHECK_CL(clEnqueueReadImage(queues[0], images[0], CL_TRUE, (size_t[3]){0}, size, 0, 0, texels, NO_EVENTS));
        size_t right = 0;
        for (size_t i = 0; i < LW_COUNT(texels); i++)
            right += texels[i] == STEPS;
        CHECK_EQUAL(right, size[0] * size[1] * size[2]);
        CHECK_CL(clReleaseKernel(kernel) | clReleaseMemObject(images[0]) | clReleaseMemObject(images[1]));
    }
    CHECK_CL(clReleaseCommandQueue(queues[0]));
    close_rig(&self);
}

TEST(inline_ptx_runs) {
    const char *source = "kernel void k(global int *out) { asm(\"mov.u32 %0, WARP_SZ;\" : \"=r\"(*out)); }";
    rig self = open_rig();
    cl_kernel kernel = lw_test_kernel(&self.cl, source, "-cl-nv-maxrregcount=32", "k");
    cl_mem out = zeroed_buffer(&self, 1);
    SET_ARGUMENT(kernel, 0, out);
    lw_test_launch(&self.cl, kernel, 1, 1);
    int warp_size = (int)QUERY(cl_uint, clGetDeviceInfo, self.cl.device, CL_DEVICE_WARP_SIZE_NV);
    CHECK_EQUAL(count_equal(self.cl.queue, out, 1, warp_size), 1);
    CHECK_CL(clReleaseKernel(kernel) | clReleaseMemObject(out));
    close_rig(&self);
}
