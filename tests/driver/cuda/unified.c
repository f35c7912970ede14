/* cl_intel_unified_shared_memory, in a context of all the devices. */
#include "driver/cuda/fixture.h"

enum { COUNT = 5000, SIZE = COUNT * sizeof(int) };

TEST(a_card_reports_what_it_can_do_with_unified_memory) {
    rig self = open_rig();
    cl_bitfield in_turn = CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL;
    cl_device_id card = self.cl.device;
    CHECK_EQUAL(QUERY(cl_bitfield, clGetDeviceInfo, card, CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL), in_turn);
    CHECK_EQUAL(QUERY(cl_bitfield, clGetDeviceInfo, card, CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL), in_turn);
    CHECK_EQUAL(QUERY(cl_bitfield, clGetDeviceInfo, card, CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL), 0);
    close_rig(&self);
}

TEST(host_and_shared_allocations_need_no_map_on_any_device) {
    rig self = open_rig();
    FIND(self, clHostMemAllocINTEL);
    FIND(self, clSharedMemAllocINTEL);
    FIND(self, clMemBlockingFreeINTEL);
    const cl_command_queue route[] = {self.cl.queue, self.cpu_queue, self.other_queue};
    int *kinds[] = {clHostMemAllocINTEL(self.cl.context, NULL, SIZE, 0, NULL),
                    clSharedMemAllocINTEL(self.cl.context, self.cl.device, NULL, SIZE, 0, NULL),
                    clSharedMemAllocINTEL(self.cl.context, NULL, NULL, SIZE, 0, NULL)};
    for (size_t i = 0; i < LW_COUNT(kinds); i++) {
        REQUIRE(kinds[i]);
        for (int step = 0; step < 3; step++) {
            kinds[i][COUNT - 1] = step;
            CHECK_CL(launch_on_pointer(route[step], self.add, kinds[i], COUNT, 10) | clFinish(route[step]));
            CHECK_EQUAL(kinds[i][COUNT - 1], step + 10);
        }
        CHECK_CL(clMemBlockingFreeINTEL(self.cl.context, kinds[i]));
    }
    close_rig(&self);
}

TEST(device_allocations_are_filled_copied_and_found_through_pointers) {
    static int plain[COUNT];
    rig self = open_rig();
    FIND(self, clDeviceMemAllocINTEL);
    FIND(self, clHostMemAllocINTEL);
    FIND(self, clEnqueueMemFillINTEL);
    FIND(self, clEnqueueMemcpyINTEL);
    FIND(self, clGetMemAllocInfoINTEL);
    FIND(self, clMemBlockingFreeINTEL);
    cl_context context = self.cl.context;
    cl_command_queue queue = self.cl.queue;
    int *first = clDeviceMemAllocINTEL(context, self.cl.device, NULL, SIZE, 0, NULL);
    int *second = clDeviceMemAllocINTEL(context, self.cl.device, NULL, SIZE, 4096, NULL);
    int **link = clHostMemAllocINTEL(context, NULL, sizeof *link, 0, NULL);
    REQUIRE(first && second && link);
    CHECK(QUERY(void *, clGetMemAllocInfoINTEL, context, second + 7, CL_MEM_ALLOC_BASE_PTR_INTEL) == second);
    *link = second;
    CHECK_CL(clEnqueueMemFillINTEL(queue, first, &(int){1}, sizeof(int), SIZE, NO_EVENTS));
    CHECK_CL(clEnqueueMemcpyINTEL(queue, CL_FALSE, first + 1, &(int){5}, sizeof(int), NO_EVENTS));
    CHECK_CL(launch_on_pointer(queue, self.add, first, COUNT, 1));
    CHECK_CL(clEnqueueMemcpyINTEL(queue, CL_FALSE, second, first, SIZE, NO_EVENTS));
    CHECK_CL(launch_on_pointer(queue, self.add_through, link, COUNT, 1));
    CHECK_CL(clEnqueueMemcpyINTEL(queue, CL_FALSE, plain, second, SIZE, NO_EVENTS));
    CHECK_CL(clMemBlockingFreeINTEL(context, second));
    CHECK_EQUAL(plain[1], 7);
    CHECK_EQUAL(count_in(plain, COUNT, 3), COUNT - 1);
    close_rig(&self);
}

TEST(a_device_allocation_is_refused_to_the_host_and_to_other_devices) {
    rig self = open_rig();
    FIND(self, clDeviceMemAllocINTEL);
    cl_device_id cpu = QUERY(cl_device_id, clGetCommandQueueInfo, self.cpu_queue, CL_QUEUE_DEVICE);
    int *on_card = clDeviceMemAllocINTEL(self.cl.context, self.cl.device, NULL, SIZE, 0, NULL), plain;
    int *on_cpu = clDeviceMemAllocINTEL(self.cl.context, cpu, NULL, SIZE, 0, NULL);
    CHECK_STATUS(launch_on_pointer(self.cl.queue, self.add, on_cpu, 1, 1), CL_INVALID_OPERATION);
    CHECK_STATUS(launch_on_pointer(self.cpu_queue, self.add, on_card, 1, 1), CL_INVALID_OPERATION);
    CHECK_CONTAINS(latest_reason(), "cannot reach device memory");
    CHECK_STATUS(clEnqueueSVMMemcpy(self.cpu_queue, CL_TRUE, &plain, on_card, sizeof plain, NO_EVENTS),
                 CL_INVALID_OPERATION);
    CHECK_STATUS(clEnqueueSVMMemFill(self.cpu_queue, on_card, "", 1, SIZE, NO_EVENTS), CL_INVALID_OPERATION);
    CHECK_STATUS(clEnqueueSVMMap(self.cl.queue, CL_TRUE, 0, on_card, SIZE, NO_EVENTS), CL_INVALID_OPERATION);
    CHECK_CONTAINS(latest_reason(), "cannot map");
    close_rig(&self);
}
