/* Buffers that kernels reach by their addresses, in a context of all the devices. */
#include "driver/cuda/fixture.h"

enum { COUNT = 1000, SIZE = COUNT * sizeof(int), MOST_DEVICES = 3 };

static cl_ulong address_for(const rig *self, cl_mem buffer, cl_command_queue queue) {
    cl_device_id devices[MOST_DEVICES], wanted = QUERY(cl_device_id, clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
    cl_ulong addresses[MOST_DEVICES];
    REQUIRE_CL(clGetContextInfo(self->cl.context, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL));
    REQUIRE_CL(clGetMemObjectInfo(buffer, CL_MEM_DEVICE_ADDRESS_EXT, sizeof addresses, addresses, NULL));
    size_t index = 0;
    while (devices[index] != wanted)
        index++;
    return addresses[index];
}

static void add_one(cl_command_queue queue, cl_kernel kernel) {
    SET_ARGUMENT(kernel, 1, (int){1});
    CHECK_CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){COUNT - 1}, NULL, NO_EVENTS));
    CHECK_CL(clFinish(queue));
}

TEST(a_buffer_follows_its_pointers_and_their_declarations_from_device_to_device) {
    static const int zeros[COUNT];
    rig self = open_rig();
    const cl_command_queue route[] = {self.cl.queue, self.cpu_queue, self.other_queue, self.cl.queue};
    cl_mem buffer = addressed_buffer(&self.cl, SIZE, zeros);
    for (size_t i = 0; i < LW_COUNT(route); i++) {
        CHECK_CL(set_device_pointer(&self.cl, self.add, 0, address_for(&self, buffer, route[i]) + sizeof(int)));
        add_one(route[i], self.add);
    }
    CHECK_EQUAL(count_equal(self.cpu_queue, buffer, COUNT, 4), COUNT - 1);
    for (size_t i = 0; i < LW_COUNT(route); i++) {
        cl_ulong inside = address_for(&self, buffer, route[i]) + sizeof(int);
        cl_mem link = lw_test_buffer(&self.cl, sizeof inside, &inside);
        SET_ARGUMENT(self.add_through, 0, link);
        CHECK_CL(clSetKernelExecInfo(self.add_through, CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT, sizeof inside, &inside));
        add_one(route[i], self.add_through);
        CHECK_CL(clReleaseMemObject(link));
    }
    CHECK_EQUAL(count_equal(self.cpu_queue, buffer, COUNT, 8), COUNT - 1);
    CHECK_CL(clReleaseMemObject(buffer));
    close_rig(&self);
}

TEST(a_buffer_with_an_address_is_refused_at_once_where_the_card_has_no_room) {
    static const cl_mem_properties properties[] = {CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_TRUE, 0};
    rig self = open_one_card_rig();
    size_t size = QUERY(cl_ulong, clGetDeviceInfo, self.cl.device, CL_DEVICE_GLOBAL_MEM_SIZE) / 8 * 5;
    cl_mem first = addressed_buffer(&self.cl, size, NULL);
    cl_int status;
    CHECK(!clCreateBufferWithProperties(self.cl.context, properties, 0, size, NULL, &status));
    CHECK_STATUS(status, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    CHECK_CL(clReleaseMemObject(first));
    close_rig(&self);
}
