/* Handles, reference counts, queries, contexts, queues and sub-devices. */
#include "driver/api/fixture.h"

#include <CL/cl_gl.h>
#include <string.h>

TEST(a_null_or_wrong_handle_is_refused_and_the_program_goes_on) {
    lw_test_cl cl = open_fixture();
    cl_mem buffer = lw_test_buffer(&cl, sizeof(int), NULL);
    int value = 0;
    size_t one = 1;
    CHECK_STATUS(clFinish((cl_command_queue)cl.context), CL_INVALID_COMMAND_QUEUE);
    CHECK_STATUS(clRetainContext((cl_context)cl.queue), CL_INVALID_CONTEXT);
    CHECK_STATUS(clReleaseMemObject((cl_mem)cl.queue), CL_INVALID_MEM_OBJECT);
    CHECK_STATUS(clSetKernelArg((cl_kernel)buffer, 0, sizeof value, &value), CL_INVALID_KERNEL);
    CHECK_STATUS(clWaitForEvents(1, (cl_event *)&buffer), CL_INVALID_EVENT);
    CHECK_REFUSED(clEnqueueReadBuffer(cl.queue, NULL, CL_TRUE, 0, 4, &value, NO_EVENTS), CL_INVALID_MEM_OBJECT, "NULL");
    CHECK_REFUSED(clEnqueueNDRangeKernel(cl.queue, (cl_kernel)buffer, 1, NULL, &one, NULL, NO_EVENTS),
                  CL_INVALID_KERNEL, "a memory object");
    CHECK_REFUSED(clEnqueueMarkerWithWaitList(cl.queue, 1, (cl_event *)&cl.context, NULL), CL_INVALID_EVENT_WAIT_LIST,
                  "a context");

    cl_kernel kernel = lw_test_kernel(&cl, "kernel void k(global int *p) { *p = 7; }", NULL, "k");
    SET_ARGUMENT(kernel, 0, buffer);
    lw_test_launch(&cl, kernel, 1, 0);
    lw_test_read(&cl, buffer, sizeof value, &value);
    CHECK_EQUAL(value, 7);
    CHECK_CL(clReleaseKernel(kernel));
    CHECK_CL(clReleaseMemObject(buffer));
    lw_test_close(&cl);
}

TEST(a_handle_that_was_just_released_is_refused) {
    lw_test_cl cl = open_fixture();
    cl_mem buffer = lw_test_buffer(&cl, 4, NULL);
    CHECK_CL(clReleaseMemObject(buffer));
    CHECK_STATUS(clReleaseMemObject(buffer), CL_INVALID_MEM_OBJECT);
    CHECK_REFUSED(clEnqueueFillBuffer(cl.queue, buffer, "x", 1, 0, 4, NO_EVENTS), CL_INVALID_MEM_OBJECT, "released");
    lw_test_close(&cl);
}

static void CL_CALLBACK note_memory(cl_mem memory, void *log) {
    (void)memory;
    strncat(log, "m", 2);
}

static void CL_CALLBACK note_memory_again(cl_mem memory, void *log) {
    (void)memory;
    strncat(log, "M", 2);
}

static void CL_CALLBACK note_context(cl_context context, void *log) {
    (void)context;
    strncat(log, "c", 2);
}

TEST(an_object_lives_while_a_command_uses_it) {
    lw_test_cl cl = open_fixture();
    char log[8] = "";
    cl_mem buffer = lw_test_buffer(&cl, 4, NULL);
    cl_event gate = user_event(&cl);
    CHECK_CL(clSetMemObjectDestructorCallback(buffer, note_memory, log));
    CHECK_CL(clSetMemObjectDestructorCallback(buffer, note_memory_again, log));
    CHECK_CL(clEnqueueFillBuffer(cl.queue, buffer, "x", 1, 0, 4, 1, &gate, NULL));
    CHECK_EQUAL(QUERY(cl_uint, clGetMemObjectInfo, buffer, CL_MEM_REFERENCE_COUNT), 1);
    CHECK_CL(clReleaseMemObject(buffer));
    CHECK_STATUS(clReleaseMemObject(buffer), CL_INVALID_MEM_OBJECT);
    CHECK_STRING(log, "");
    CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK_CL(clFinish(cl.queue));
    CHECK_STRING(log, "Mm");
    CHECK_CL(clReleaseEvent(gate));
    lw_test_close(&cl);
}

TEST(a_mapped_buffer_lives_until_its_unmap_has_run) {
    static const cl_map_flags flags[] = {CL_MAP_READ, CL_MAP_WRITE};
    lw_test_cl cl = open_fixture();
    for (size_t i = 0; i < LW_COUNT(flags); i++) {
        char log[8] = "", seen[4] = "";
        cl_mem staging = lw_test_buffer(&cl, 4, "abc"), target = lw_test_buffer(&cl, 4, NULL);
        cl_event gate = user_event(&cl);
        CHECK_CL(clSetMemObjectDestructorCallback(staging, note_memory, log));
        char *mapped = clEnqueueMapBuffer(cl.queue, staging, CL_TRUE, flags[i], 0, 4, NO_EVENTS, NULL);
        CHECK_CL(clEnqueueWriteBuffer(cl.queue, target, CL_FALSE, 0, 4, mapped, 1, &gate, NULL));
        CHECK_CL(clEnqueueUnmapMemObject(cl.queue, staging, mapped, NO_EVENTS));
        CHECK_CL(clReleaseMemObject(staging));
        CHECK_STRING(log, "");
        CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
        lw_test_read(&cl, target, sizeof seen, seen);
        CHECK(!memcmp(seen, "abc", sizeof seen));
        CHECK_STRING(log, "m");
        CHECK_CL(clReleaseEvent(gate) | clReleaseMemObject(target));
    }
    lw_test_close(&cl);
}

TEST(a_context_outlives_its_objects) {
    lw_test_cl cl = open_fixture();
    char log[8] = "";
    cl_mem buffer = lw_test_buffer(&cl, 4, NULL);
    CHECK_CL(clSetContextDestructorCallback(cl.context, note_context, log));
    CHECK_CL(clSetMemObjectDestructorCallback(buffer, note_memory, log));
    lw_test_close(&cl);
    CHECK_STRING(log, "");
    CHECK_CL(clReleaseMemObject(buffer));
    CHECK_STRING(log, "mc");
}

TEST(every_core_query_of_a_device_has_an_answer) {
    lw_test_cl cl = open_fixture();
    for (cl_device_info name = CL_DEVICE_TYPE; name <= CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED; name++) {
        size_t size = 0;
        char answer[8192];
        if (!CHECK_THAT(!clGetDeviceInfo(cl.device, name, 0, NULL, &size), "query 0x%x", name))
            continue;
        CHECK_CL(clGetDeviceInfo(cl.device, name, sizeof answer, answer, NULL));
        if (size)
            CHECK_STATUS(clGetDeviceInfo(cl.device, name, size - 1, answer, NULL), CL_INVALID_VALUE);
    }
    CHECK_STATUS(clGetDeviceInfo(cl.device, 0x0fff, 0, NULL, &(size_t){0}), CL_INVALID_VALUE);
    CHECK(QUERY(cl_platform_id, clGetDeviceInfo, cl.device, CL_DEVICE_PLATFORM) == cl.platform);
    lw_test_close(&cl);
}

TEST(a_context_checks_and_keeps_its_properties) {
    lw_test_cl cl = open_fixture();
    cl_context_properties platform = (cl_context_properties)cl.platform, kept[3];
    cl_context_properties good[] = {CL_CONTEXT_PLATFORM, platform, 0};
    cl_context_properties twice[] = {CL_CONTEXT_PLATFORM, platform, CL_CONTEXT_PLATFORM, platform, 0};
    cl_device_id devices[] = {cl.device, cl.device};
    cl_int status;
    CHECK(!clCreateContext(twice, 1, devices, NULL, NULL, &status));
    CHECK_STATUS(status, CL_INVALID_PROPERTY);
    CHECK(!clCreateContextFromType(good, CL_DEVICE_TYPE_ACCELERATOR, NULL, NULL, &status));
    CHECK_STATUS(status, CL_DEVICE_NOT_FOUND);
    cl_context context = clCreateContext(good, 2, devices, NULL, NULL, &status);
    REQUIRE_CL(status);
    CHECK_EQUAL(QUERY(cl_uint, clGetContextInfo, context, CL_CONTEXT_NUM_DEVICES), 1);
    CHECK_CL(clGetContextInfo(context, CL_CONTEXT_PROPERTIES, sizeof kept, kept, NULL));
    CHECK(!memcmp(kept, good, sizeof good));

    cl_mem foreign = clCreateBuffer(context, 0, 4, NULL, &status);
    CHECK_REFUSED(clEnqueueFillBuffer(cl.queue, foreign, "x", 1, 0, 4, NO_EVENTS), CL_INVALID_CONTEXT,
                  "another context");
    CHECK_CL(clReleaseMemObject(foreign));
    CHECK_CL(clReleaseContext(context));
    lw_test_close(&cl);
}

TEST(what_the_driver_lacks_is_an_error) {
    lw_test_cl cl = open_fixture();
    cl_int status;
    cl_queue_properties on_device[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                                       0};
    CHECK_NOT_MADE(clCreateCommandQueueWithProperties(cl.context, cl.device, on_device, &status),
                   CL_INVALID_QUEUE_PROPERTIES, "queues of its own");
    CHECK(!clCreateFromGLBuffer(cl.context, 0, 1, &status));
    CHECK_STATUS(status, CL_INVALID_OPERATION);
    CHECK_STATUS(clEnqueueAcquireGLObjects(cl.queue, 0, NULL, NO_EVENTS), CL_INVALID_OPERATION);
    CHECK_STATUS(clCreateSubDevicesEXT(cl.device, NULL, 0, NULL, NULL), CL_INVALID_OPERATION);
    CHECK(!clGetExtensionFunctionAddressForPlatform(cl.platform, "clNoSuchFunctionKHR"));
    lw_test_close(&cl);
}

TEST(a_sub_device_runs_what_was_built_for_its_parent) {
    SKIP_ON_GPU("sub-devices");
    lw_test_cl cl = open_fixture();
    cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 3, 0, 0};
    cl_device_partition_property too_many[] = {CL_DEVICE_PARTITION_BY_COUNTS, 2, 3, 0, 0};
    cl_device_partition_property equally[] = {CL_DEVICE_PARTITION_EQUALLY, 2, 0};
    cl_device_id parts[2];
    cl_uint count = 0;
    CHECK_STATUS(clCreateSubDevices(cl.device, too_many, 2, parts, NULL), CL_INVALID_DEVICE_PARTITION_COUNT);
    CHECK_STATUS(clCreateSubDevices(cl.device, (cl_device_partition_property[]){CL_DEVICE_PARTITION_EQUALLY, 4, 0}, 2,
                                    parts, NULL),
                 CL_DEVICE_PARTITION_FAILED);
    CHECK_STATUS(clCreateSubDevices(cl.device, (cl_device_partition_property[]){CL_DEVICE_PARTITION_EQUALLY, 5, 0}, 2,
                                    parts, NULL),
                 CL_INVALID_DEVICE_PARTITION_COUNT);
    CHECK_CL(clCreateSubDevices(cl.device, equally, 0, NULL, &count));
    CHECK_EQUAL(count, 2);
    REQUIRE_CL(clCreateSubDevices(cl.device, counts, 2, parts, NULL));
    CHECK_EQUAL(QUERY(cl_uint, clGetDeviceInfo, parts[1], CL_DEVICE_MAX_COMPUTE_UNITS), 3);
    CHECK(QUERY(cl_device_id, clGetDeviceInfo, parts[0], CL_DEVICE_PARENT_DEVICE) == cl.device);

    cl_kernel kernel = lw_test_kernel(&cl, "kernel void k(global int *p) { atomic_inc(p); }", NULL, "k");
    int total = 0;
    cl_mem buffer = lw_test_buffer(&cl, sizeof total, &total);
    SET_ARGUMENT(kernel, 0, buffer);
    for (int i = 0; i < 2; i++) {
        lw_test_cl part = {cl.platform, parts[i], cl.context, NULL};
        part.queue = open_queue(&part, 0);
        CHECK_CL(clReleaseDevice(parts[i]));
        lw_test_launch(&part, kernel, 5000, 0);
        CHECK_CL(clReleaseCommandQueue(part.queue));
    }
    lw_test_read(&cl, buffer, sizeof total, &total);
    CHECK_EQUAL(total, 10000);
    CHECK_CL(clReleaseKernel(kernel));
    CHECK_CL(clReleaseMemObject(buffer));
    lw_test_close(&cl);
}

TEST(a_build_for_a_device_counts_for_its_parts_in_the_same_context) {
    SKIP_ON_GPU("sub-devices");
    lw_test_cl cl = open_fixture();
    cl_device_id devices[3] = {[2] = cl.device};
    REQUIRE_CL(clCreateSubDevices(cl.device, (cl_device_partition_property[]){CL_DEVICE_PARTITION_EQUALLY, 2, 0}, 2,
                                  devices, NULL));
    cl_context context = clCreateContext(NULL, 3, devices, NULL, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &(const char *){"kernel void k(void) {}"}, NULL, NULL);
    CHECK_CL(clBuildProgram(program, 1, &cl.device, NULL, NULL, NULL));
    CHECK_EQUAL(QUERY(cl_int, clGetProgramBuildInfo, program, devices[0], CL_PROGRAM_BUILD_STATUS), CL_BUILD_SUCCESS);
    CHECK_CL(clReleaseProgram(program));
    CHECK_CL(clReleaseContext(context));
    CHECK_CL(clReleaseDevice(devices[0]));
    CHECK_CL(clReleaseDevice(devices[1]));
    lw_test_close(&cl);
}
