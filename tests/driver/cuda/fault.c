/* A kernel that faults. */
#include "driver/cuda/fixture.h"

static void check_left_out_of_new_contexts(cl_device_id card) {
    cl_int status;
    CHECK(!clCreateContext(NULL, 1, &card, NULL, NULL, &status));
    CHECK_STATUS(status, CL_DEVICE_NOT_AVAILABLE);
    cl_context rest = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, &status);
    REQUIRE_CL(status);
    CHECK(!clCreateCommandQueueWithProperties(rest, card, NULL, &status));
    CHECK_STATUS(status, CL_INVALID_DEVICE);
    CHECK_CL(clReleaseContext(rest));
}

static void check_cpu_gets_shared_memory(const rig *self) {
    int *shared = clSVMAlloc(self->cl.context, CL_MEM_READ_WRITE, sizeof *shared, 0);
    REQUIRE(shared);
    CHECK_CL(clEnqueueSVMMemcpy(self->cpu_queue, CL_TRUE, shared, &(int){7}, sizeof *shared, NO_EVENTS));
    CHECK_EQUAL(*shared, 7);
    clSVMFree(self->cl.context, shared);
}

TEST(a_fault_is_an_error_with_a_reason_and_the_cpu_goes_on) {
    rig self = open_rig();
    cl_mem buffer = zeroed_buffer(&self, 64);
    cl_event faulty;
    CHECK_CL(clSetKernelArg(self.fault, 0, sizeof(cl_mem), NULL));
    CHECK_CL(clEnqueueNDRangeKernel(self.cl.queue, self.fault, 1, NULL, &(size_t){64}, NULL, 0, NULL, &faulty));
    while (status_of(faulty) > CL_COMPLETE)
        continue;
    CHECK_EQUAL(status_of(faulty), CL_OUT_OF_RESOURCES);
    CHECK_CONTAINS(latest_reason(), "kernel 'fault'");
    CHECK_CONTAINS(latest_reason(), "illegal memory access");
    CHECK_STATUS(clFinish(self.cl.queue), CL_OUT_OF_RESOURCES);
    CHECK_STATUS(clEnqueueMarkerWithWaitList(self.cl.queue, NO_EVENTS), CL_OUT_OF_RESOURCES);
    CHECK_CONTAINS(latest_reason(), "has faulted");
    CHECK(!QUERY(cl_bool, clGetDeviceInfo, self.cl.device, CL_DEVICE_AVAILABLE));
    check_left_out_of_new_contexts(self.cl.device);
    enqueue_add(&self, self.cpu_queue, buffer, 64, 9, NULL, NULL);
    CHECK_EQUAL(count_equal(self.cpu_queue, buffer, 64, 9), 64);
    check_cpu_gets_shared_memory(&self);
    CHECK_CL(clReleaseEvent(faulty) | clReleaseMemObject(buffer));
    close_rig(&self);
}
