/* Very many commands, queues, maps and callbacks at once. Only the cost tells a search from a look-up, so each case
 * has a budget of CPU time for an item: some twenty times what it needs, and a fraction of what searching takes. */
#include "driver/api/fixture.h"

#include <stdlib.h>
#include <time.h>

enum { CROWD = 200000, MICROSECONDS_PER_ITEM = 50 };

static void *items[CROWD];

/* More would keep the lists of ready commands short. */
__attribute__((constructor)) static void use_one_thread(void) {
    setenv("LANEWORK_THREADS", "1", 1);
}

static void check_cost(clock_t start) {
    double each = (double)(clock() - start) / CLOCKS_PER_SEC * 1e6 / CROWD;
    CHECK_THAT(each < MICROSECONDS_PER_ITEM, "an item costs %.1f microseconds", each);
}

/* Visits every index once, in no order that a list would favour. */
static size_t scattered(size_t index) {
    return index * 7919 % CROWD;
}

static cl_event mark_byte(cl_command_queue queue, char *byte, cl_event gate) {
    cl_event event;
    REQUIRE_CL(clEnqueueSVMMemFill(queue, byte, "x", 1, 1, 1, &gate, &event));
    return event;
}

TEST(ready_commands_in_two_out_of_order_queues) {
    SKIP_ON_GPU("system memory");
    static char bytes[CROWD];
    lw_test_cl cl = open_fixture();
    cl_command_queue queues[2];
    for (int i = 0; i < 2; i++)
        queues[i] = open_queue(&cl, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    clock_t start = clock();
    cl_event gate = user_event(&cl);
    for (size_t i = 0; i < CROWD; i++)
        items[i] = mark_byte(queues[i % 2], &bytes[i], gate);
    CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    for (size_t i = 1; i < CROWD / 2; i += 2) {
        REQUIRE_CL(clWaitForEvents(1, (cl_event[]){items[i]}));
        REQUIRE(bytes[i] == 'x');
    }
    CHECK_CL(clFinish(queues[1]) | clFinish(queues[0]));
    check_cost(start);
    for (size_t i = 0; i < CROWD; i++)
        REQUIRE(bytes[i] == 'x' && !clReleaseEvent(items[i]));
    CHECK_CL(clReleaseEvent(gate) | clReleaseCommandQueue(queues[0]) | clReleaseCommandQueue(queues[1]));
    lw_test_close(&cl);
}

TEST(busy_queues) {
    SKIP_ON_GPU("queues without a thread");
    static char bytes[CROWD];
    static cl_event gates[CROWD];
    lw_test_cl cl = open_fixture();
    clock_t start = clock();
    for (size_t i = 0; i < CROWD; i++) {
        items[i] = open_queue(&cl, 0);
        gates[i] = user_event(&cl);
        CHECK_CL(clReleaseEvent(mark_byte(items[i], &bytes[i], gates[i])));
    }
    for (size_t i = 0; i < CROWD; i++)
        REQUIRE_CL(clSetUserEventStatus(gates[scattered(i)], CL_COMPLETE));
    for (size_t i = 0; i < CROWD; i++) {
        REQUIRE_CL(clFinish(items[i]));
        REQUIRE(bytes[i] == 'x');
        CHECK_CL(clReleaseCommandQueue(items[i]) | clReleaseEvent(gates[i]));
    }
    check_cost(start);
    lw_test_close(&cl);
}

TEST(maps_of_one_buffer_with_each_pointer_twice) {
    lw_test_cl cl = open_fixture();
    cl_mem buffer = lw_test_buffer(&cl, CROWD, NULL);
    clock_t start = clock();
    for (size_t i = 0; i < CROWD; i++) {
        items[i] = clEnqueueMapBuffer(cl.queue, buffer, CL_FALSE, CL_MAP_READ, i / 2, 1, NO_EVENTS, NULL);
        REQUIRE(QUERY(cl_uint, clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT) == i + 1);
    }
    for (size_t i = 0; i < CROWD; i++)
        REQUIRE_CL(clEnqueueUnmapMemObject(cl.queue, buffer, items[scattered(i)], NO_EVENTS));
    CHECK_CL(clFinish(cl.queue));
    if (!lw_test_is_on_gpu())
        check_cost(start);
    CHECK_REFUSED(clEnqueueUnmapMemObject(cl.queue, buffer, items[0], NO_EVENTS), CL_INVALID_VALUE, "not a current");
    CHECK_EQUAL(QUERY(cl_uint, clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), 0);
    for (size_t i = 0; i < 100; i++) /* which the buffer frees */
        CHECK(clEnqueueMapBuffer(cl.queue, buffer, CL_TRUE, CL_MAP_READ, i / 2, 1, NO_EVENTS, NULL));
    CHECK_CL(clReleaseMemObject(buffer));
    lw_test_close(&cl);
}

static void CL_CALLBACK count_call(cl_event event, cl_int status, void *count) {
    (void)event, (void)status;
    ++*(atomic_int *)count;
}

TEST(callbacks_of_one_event) {
    lw_test_cl cl = open_fixture();
    atomic_int count = 0;
    cl_event event = user_event(&cl);
    clock_t start = clock();
    for (size_t i = 0; i < CROWD; i++)
        REQUIRE_CL(clSetEventCallback(event, i % 2 ? CL_RUNNING : CL_COMPLETE, count_call, &count));
    CHECK_CL(clSetUserEventStatus(event, CL_COMPLETE));
    REQUIRE(await_count(&count, CROWD));
    check_cost(start);
    CHECK_CL(clReleaseEvent(event));
    lw_test_close(&cl);
}
