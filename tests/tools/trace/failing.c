/* Commands that fail after their enqueue has succeeded. Each TEST checks which call tells of it, on Lanework. */
#include "support/opencl.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static lw_test_cl cl;
static cl_kernel kernel;
static cl_mem buffer;

static void leave_little_memory(void) {
    char pages[64] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    REQUIRE(file && fgets(pages, sizeof pages, file));
    fclose(file);
    struct rlimit limit;
    REQUIRE(getrlimit(RLIMIT_AS, &limit) == 0);
    limit.rlim_cur = strtoul(pages, NULL, 10) * getpagesize() + (8 << 20);
    REQUIRE(setrlimit(RLIMIT_AS, &limit) == 0);
}

/* From its second launch on, the kernel finds no room for the buffer of its printf. */
static void set_up(void) {
    setenv("LANEWORK_THREADS", "1", 1);
    cl = lw_test_open();
    kernel = lw_test_kernel(&cl, "kernel void k(global int *x) { if (*x) printf(\"%d\", *x); }", NULL, "k");
    buffer = lw_test_buffer(&cl, sizeof(cl_int), &(cl_int){0});
    SET_ARGUMENT(kernel, 0, buffer);
    lw_test_launch(&cl, kernel, 1, 1);
    leave_little_memory();
}

static void launch(const cl_event *wait, cl_event *event) {
    REQUIRE_CL(
        clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &(size_t){1}, &(size_t){1}, wait != NULL, wait, event));
}

static cl_int read_back(void) {
    return clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, sizeof(cl_int), &(cl_int){0}, 0, NULL, NULL);
}

TEST(told_by_finish) {
    set_up();
    launch(NULL, NULL);
    CHECK_CL(clFinish(clCreateCommandQueueWithProperties(cl.context, cl.device, NULL, NULL)));
    CHECK_STATUS(clFinish(cl.queue), CL_OUT_OF_RESOURCES);
    CHECK_CL(clFinish(cl.queue));
}

TEST(told_by_a_read) {
    set_up();
    launch(NULL, NULL);
    CHECK_STATUS(read_back(), CL_OUT_OF_RESOURCES);
    CHECK_CL(read_back());
}

TEST(told_by_a_map) {
    set_up();
    launch(NULL, NULL);
    cl_int status;
    cl_uint maps;
    CHECK(!clEnqueueMapBuffer(cl.queue, buffer, CL_TRUE, CL_MAP_READ, 0, sizeof(cl_int), 0, NULL, NULL, &status));
    CHECK_STATUS(status, CL_OUT_OF_RESOURCES);
    CHECK_CL(clFinish(cl.queue));
    REQUIRE_CL(clGetMemObjectInfo(buffer, CL_MEM_MAP_COUNT, sizeof maps, &maps, NULL));
    CHECK_EQUAL(maps, 0);
}

TEST(event_released_early) {
    set_up();
    cl_event gate = clCreateUserEvent(cl.context, NULL), event;
    launch(&gate, &event);
    clReleaseEvent(event);
    clSetUserEventStatus(gate, CL_COMPLETE);
    CHECK_STATUS(clFinish(cl.queue), CL_OUT_OF_RESOURCES);
}

TEST(event_released_late) {
    set_up();
    cl_event event;
    launch(NULL, &event);
    CHECK_STATUS(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    clReleaseEvent(event);
    CHECK_CL(clFinish(cl.queue));
}

TEST(event_kept) {
    set_up();
    cl_event event;
    launch(NULL, &event);
    CHECK_CL(clFinish(cl.queue));
}

TEST(gate_failed) {
    set_up();
    cl_event gate = clCreateUserEvent(cl.context, NULL);
    launch(&gate, NULL);
    clSetUserEventStatus(gate, CL_OUT_OF_HOST_MEMORY);
    CHECK_CL(clFinish(cl.queue));
}
