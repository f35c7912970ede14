/* What needs a card that runs PTX. */
#include "driver/cuda/fixture.h"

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
