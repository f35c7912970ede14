/* What the tests of the API share. */
#include "driver/api/fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static _Thread_local char latest_reason[512];

static void CL_CALLBACK hear(const char *reason, const void *data, size_t size, void *user_data) {
    (void)data, (void)size, (void)user_data;
    snprintf(latest_reason, sizeof latest_reason, "%s", reason);
}

const char *take_reason(void) {
    static _Thread_local char taken[sizeof latest_reason];
    memcpy(taken, latest_reason, sizeof taken);
    *latest_reason = 0;
    return taken;
}

__attribute__((constructor)) static void choose_threads(void) {
    setenv("LANEWORK_THREADS", "4", 0);
}

lw_test_cl open_fixture(void) {
    lw_test_cl cl = lw_test_open();
    CHECK_CL(clReleaseCommandQueue(cl.queue));
    CHECK_CL(clReleaseContext(cl.context));
    cl_int status;
    cl.context = clCreateContext(NULL, 1, &cl.device, hear, NULL, &status);
    REQUIRE_CL(status);
    cl.queue = open_queue(&cl, CL_QUEUE_PROFILING_ENABLE);
    return cl;
}

cl_command_queue open_queue(const lw_test_cl *cl, cl_command_queue_properties flags) {
    cl_int status;
    cl_command_queue queue = clCreateCommandQueue(cl->context, cl->device, flags, &status);
    REQUIRE_CL(status);
    return queue;
}

cl_int status_of(cl_event event) {
    return QUERY(cl_int, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

cl_event user_event(const lw_test_cl *cl) {
    cl_int status;
    cl_event event = clCreateUserEvent(cl->context, &status);
    REQUIRE_CL(status);
    return event;
}

bool await_count(const atomic_int *counter, int goal) {
    for (int tries = 0; *counter < goal && tries < 10000; tries++)
        usleep(1000);
    return *counter >= goal;
}

cl_mem addressed_buffer(const lw_test_cl *cl, size_t size, const void *contents) {
    static const cl_mem_properties properties[] = {CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_TRUE, 0};
    cl_int status;
    cl_mem buffer = clCreateBufferWithProperties(cl->context, properties, contents ? CL_MEM_COPY_HOST_PTR : 0, size,
                                                 (void *)contents, &status);
    REQUIRE_CL(status);
    return buffer;
}

cl_int set_device_pointer(const lw_test_cl *cl, cl_kernel kernel, cl_uint index, cl_ulong address) {
    cl_int (*set)(cl_kernel, cl_uint, cl_ulong) =
        clGetExtensionFunctionAddressForPlatform(cl->platform, "clSetKernelArgDevicePointerEXT");
    REQUIRE(set);
    return set(kernel, index, address);
}
