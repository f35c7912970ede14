/* Commands that fail after their enqueue has succeeded. Each TEST checks which call tells of it, on Lanework. */
#include "support/memory.h"
#include "support/opencl.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static lw_test_cl cl;
static cl_kernel kernel;
static cl_mem buffer;

/* From its second launch on, the kernel finds no room for the buffer of its printf. */
static void set_up(void) {
    setenv("LANEWORK_THREADS", "1", 1);
    cl = lw_test_open();
    kernel = lw_test_kernel(&cl, "kernel void k(global int *x) { if (*x) printf(\"%d\", *x); }", NULL, "k");
    buffer = lw_test_buffer(&cl, sizeof(cl_int), &(cl_int){0});
    SET_ARGUMENT(kernel, 0, buffer);
    lw_test_launch(&cl, kernel, 1, 1);
    lw_test_leave_room(8 << 20);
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

static void *keep_finishing(void *is_over) {
    cl_command_queue idle = clCreateCommandQueueWithProperties(cl.context, cl.device, NULL, NULL);
    while (!*(atomic_bool *)is_over)
        CHECK_CL(clFinish(idle));
    return NULL;
}

/* The tracer looks at every queue's commands in whichever thread has just waited. */
TEST(told_while_another_thread_waits) {
    set_up();
    atomic_bool is_over = false;
    pthread_t thread;
    pthread_attr_t small_stack;
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, 1 << 20);
    REQUIRE(pthread_create(&thread, &small_stack, keep_finishing, &is_over) == 0);
    for (int round = 0; round < 2000 && !lw_test_failures(); round++) {
        launch(NULL, NULL);
        CHECK_STATUS(clFinish(cl.queue), CL_OUT_OF_RESOURCES);
    }
    is_over = true;
    pthread_join(thread, NULL);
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
