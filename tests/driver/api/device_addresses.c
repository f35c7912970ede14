/* cl_ext_buffer_device_address, in a context of one device. */
#include "driver/api/fixture.h"

#include <string.h>

enum { COUNT = 256, SIZE = COUNT * sizeof(int) };

static cl_ulong address_of(cl_mem buffer) {
    return QUERY(cl_ulong, clGetMemObjectInfo, buffer, CL_MEM_DEVICE_ADDRESS_EXT);
}

TEST(a_kernel_finds_a_buffer_and_its_sub_buffer_at_their_addresses) {
    lw_test_cl cl = open_fixture();
    cl_kernel kernel = lw_test_kernel(&cl, "kernel void k(global ulong *p) { *p = (ulong)p; }", NULL, "k");
    cl_mem whole = addressed_buffer(&cl, SIZE, NULL);
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){128, 8}, NULL);
    CHECK_EQUAL(address_of(part), address_of(whole) + 128);
    const cl_mem buffers[] = {part, whole};
    for (size_t i = 0; i < LW_COUNT(buffers); i++) {
        cl_ulong seen = 0;
        SET_ARGUMENT(kernel, 0, buffers[i]);
        lw_test_launch(&cl, kernel, 1, 1);
        CHECK_CL(clEnqueueReadBuffer(cl.queue, buffers[i], CL_TRUE, 0, sizeof seen, &seen, NO_EVENTS));
        CHECK_EQUAL(seen, address_of(buffers[i]));
        CHECK_CL(clReleaseMemObject(buffers[i]));
    }
    CHECK_CL(clReleaseKernel(kernel));
    lw_test_close(&cl);
}

TEST(a_device_pointer_may_overlap_a_buffer_argument_and_an_unused_one_may_be_anything) {
    const char *source = "kernel void k(global int *start, global int *inside, global int *unused, int back) {\n"
                         "    start[1] = 1, inside[-back] = 2, start[0] = start[1];\n"
                         "}";
    lw_test_cl cl = open_fixture();
    cl_kernel kernel = lw_test_kernel(&cl, source, NULL, "k");
    cl_mem buffer = addressed_buffer(&cl, SIZE, NULL);
    static const int places[] = {1, 9, COUNT};
    for (size_t i = 0; i < LW_COUNT(places); i++) {
        int first = 0;
        SET_ARGUMENT(kernel, 0, buffer);
        CHECK_CL(set_device_pointer(&cl, kernel, 1, address_of(buffer) + places[i] * sizeof(int)));
        CHECK_CL(set_device_pointer(&cl, kernel, 2, i == 1 ? 0xbad0 : 0));
        SET_ARGUMENT(kernel, 3, (int){places[i] - 1});
        lw_test_launch(&cl, kernel, 1, 1);
        CHECK_CL(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, sizeof first, &first, NO_EVENTS));
        CHECK_EQUAL(first, 2);
    }
    CHECK_CL(clReleaseKernel(kernel) | clReleaseMemObject(buffer));
    lw_test_close(&cl);
}

static void CL_CALLBACK count_destruction(cl_mem buffer, void *counter) {
    (void)buffer;
    ++*(atomic_int *)counter;
}

TEST(a_launch_keeps_the_buffers_that_its_pointers_and_its_declarations_name) {
    const char *source = "kernel void k(global ulong *link, global int *out) { *out = *(global int *)*link; }";
    lw_test_cl cl = open_fixture();
    cl_kernel original = lw_test_kernel(&cl, source, NULL, "k");
    cl_mem target = addressed_buffer(&cl, sizeof(int), &(int){42}), out = lw_test_buffer(&cl, sizeof(int), NULL);
    cl_ulong address = address_of(target);
    cl_mem link = addressed_buffer(&cl, sizeof address, &address);
    CHECK_CL(set_device_pointer(&cl, original, 0, address_of(link)));
    SET_ARGUMENT(original, 1, out);
    CHECK_CL(clSetKernelExecInfo(original, CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT, sizeof address, &address));
    cl_kernel kernel = clCloneKernel(original, NULL);
    atomic_int destroyed = 0;
    int seen = 0;
    cl_event gate = user_event(&cl);
    CHECK_CL(clSetMemObjectDestructorCallback(target, count_destruction, &destroyed));
    CHECK_CL(clSetMemObjectDestructorCallback(link, count_destruction, &destroyed));
    CHECK_CL(clEnqueueTask(cl.queue, kernel, 1, &gate, NULL));
    CHECK_CL(clReleaseMemObject(target) | clReleaseMemObject(link));
    CHECK_EQUAL(destroyed, 0);
    CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK_CL(clEnqueueReadBuffer(cl.queue, out, CL_TRUE, 0, sizeof seen, &seen, NO_EVENTS));
    CHECK_EQUAL(seen, 42);
    CHECK(await_count(&destroyed, 2));
    CHECK_CL(clReleaseEvent(gate) | clReleaseKernel(kernel) | clReleaseKernel(original) | clReleaseMemObject(out));
    lw_test_close(&cl);
}

TEST(a_buffer_over_shared_memory_has_its_address) {
    static const cl_mem_properties properties[] = {CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_TRUE, 0};
    lw_test_cl cl = open_fixture();
    char *shared = clSVMAlloc(cl.context, CL_MEM_READ_WRITE, SIZE, 0);
    cl_mem buffer = clCreateBufferWithProperties(cl.context, properties, CL_MEM_USE_HOST_PTR, 8, shared + 128, NULL);
    CHECK_EQUAL(address_of(buffer), (uintptr_t)shared + 128);
    cl_mem_properties kept[4];
    size_t size = 0;
    CHECK_CL(clGetMemObjectInfo(buffer, CL_MEM_PROPERTIES, sizeof kept, kept, &size));
    CHECK(size == sizeof properties && !memcmp(kept, properties, size));
    CHECK_CL(clReleaseMemObject(buffer));
    clSVMFree(cl.context, shared);
    lw_test_close(&cl);
}

TEST(misuse_of_device_addresses_is_refused) {
    enum { NAME = CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT };
    static const cl_mem_properties twice[] = {NAME, 1, NAME, 1, 0}, neither[] = {NAME, 2, 0}, off[] = {NAME, 0, 0};
    lw_test_cl cl = open_fixture();
    cl_int status;
    cl_ulong address = 0;
    CHECK_NOT_MADE(clCreateBufferWithProperties(cl.context, twice, 0, 8, NULL, &status), CL_INVALID_PROPERTY, "twice");
    CHECK_NOT_MADE(clCreateBufferWithProperties(cl.context, neither, 0, 8, NULL, &status), CL_INVALID_PROPERTY,
                   "true or false");
    cl_mem plain = clCreateBufferWithProperties(cl.context, off, 0, 8, NULL, NULL);
    CHECK_REFUSED(clGetMemObjectInfo(plain, CL_MEM_DEVICE_ADDRESS_EXT, sizeof address, &address, NULL),
                  CL_INVALID_OPERATION, "not made with");
    cl_kernel kernel = lw_test_kernel(&cl, "kernel void k(ulong a, local int *b, constant int *c) {}", NULL, "k");
    for (cl_uint index = 0; index < 4; index++)
        CHECK_REFUSED(set_device_pointer(&cl, kernel, index, 0), CL_INVALID_ARG_INDEX, "kernel 'k'");
    CHECK_REFUSED(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT, 4, &address), CL_INVALID_VALUE,
                  "wrong size");
    CHECK_CL(clReleaseKernel(kernel) | clReleaseMemObject(plain));
    lw_test_close(&cl);
}
