/* The order of commands, user events, callbacks and profiling. */
#include "driver/api/fixture.h"

#include <string.h>

typedef struct {
    char *log;
    char letter;
} entry;

static void CL_CALLBACK append_letter(void *payload) {
    const entry *own = payload;
    strncat(own->log, &own->letter, 1);
}

/* The tests keep these commands in order, so they can share a log. */
static cl_event enqueue_letter(cl_command_queue queue, char *log, char letter, cl_event after) {
    cl_event event;
    REQUIRE_CL(clEnqueueNativeKernel(queue, append_letter, &(entry){log, letter}, sizeof(entry), 0, NULL, NULL, !!after,
                                     after ? &after : NULL, &event));
    return event;
}

static void release_all(size_t count, const cl_event *events) {
    for (size_t i = 0; i < count; i++)
        CHECK_CL(clReleaseEvent(events[i]));
}

TEST(an_in_order_queue_waits_behind_a_blocked_command) {
    SKIP_ON_GPU("native kernels");
    lw_test_cl cl = open_fixture();
    char log[8] = "";
    cl_event gate = user_event(&cl);
    cl_event first = enqueue_letter(cl.queue, log, 'a', gate), second = enqueue_letter(cl.queue, log, 'b', NULL);
    CHECK_CL(clFlush(cl.queue));
    CHECK_EQUAL(status_of(second), CL_QUEUED);
    CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK_REFUSED(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION, "before");
    CHECK_CL(clWaitForEvents(1, &second));
    CHECK_STRING(log, "ab");
    release_all(3, (cl_event[]){gate, first, second});
    lw_test_close(&cl);
}

TEST(an_out_of_order_queue_passes_a_blocked_command_but_not_a_barrier) {
    SKIP_ON_GPU("native kernels");
    lw_test_cl cl = open_fixture();
    cl_command_queue queue = open_queue(&cl, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    char log[8] = "";
    cl_event gate = user_event(&cl), marker;
    cl_event blocked = enqueue_letter(queue, log, 'b', gate);
    CHECK_CL(clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker));
    cl_event passing = enqueue_letter(queue, log, 'a', NULL);
    CHECK_CL(clEnqueueBarrierWithWaitList(queue, NO_EVENTS));
    cl_event last = enqueue_letter(queue, log, 'c', NULL);
    CHECK_CL(clWaitForEvents(1, &passing));
    CHECK_EQUAL(status_of(marker), CL_QUEUED);
    CHECK_EQUAL(status_of(last), CL_QUEUED);
    CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK_CL(clFinish(queue));
    CHECK_STRING(log, "abc");
    CHECK_EQUAL(status_of(marker), CL_COMPLETE);
    release_all(5, (cl_event[]){gate, blocked, marker, passing, last});
    CHECK_CL(clReleaseCommandQueue(queue));
    lw_test_close(&cl);
}

TEST(a_wait_follows_events_into_a_queue_that_was_never_flushed) {
    SKIP_ON_GPU("native kernels");
    lw_test_cl cl = open_fixture();
    cl_command_queue other = open_queue(&cl, 0);
    char log[8] = "";
    cl_event first = enqueue_letter(other, log, 'a', NULL), second = enqueue_letter(cl.queue, log, 'b', first);
    CHECK_CL(clFinish(cl.queue));
    CHECK_STRING(log, "ab");
    CHECK_CL(clReleaseCommandQueue(other));
    release_all(2, (cl_event[]){first, second});
    lw_test_close(&cl);
}

TEST(a_failure_ends_its_followers_and_the_queue_goes_on) {
    SKIP_ON_GPU("native kernels");
    lw_test_cl cl = open_fixture();
    char log[8] = "";
    cl_mem buffer = lw_test_buffer(&cl, 4, NULL);
    cl_event gate = user_event(&cl);
    cl_event first = enqueue_letter(cl.queue, log, 'a', gate), second = enqueue_letter(cl.queue, log, 'b', first);
    cl_event none = NULL;
    cl_event third = enqueue_letter(cl.queue, log, 'c', NULL);
    CHECK_CL(clSetUserEventStatus(gate, -99));
    CHECK_REFUSED(clWaitForEvents(1, &second), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "ended with status");
    CHECK_REFUSED(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, 4, log, 1, &gate, &none),
                  CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "failed");
    CHECK(!none);
    CHECK_EQUAL(status_of(third), CL_COMPLETE);
    CHECK_STRING(log, "c");
    release_all(4, (cl_event[]){gate, first, second, third});
    CHECK_CL(clReleaseMemObject(buffer));
    lw_test_close(&cl);
}

TEST(a_queue_of_either_order_goes_on_behind_a_failed_barrier) {
    lw_test_cl cl = open_fixture();
    for (int is_in_order = 0; is_in_order < 2; is_in_order++) {
        cl_command_queue queue = open_queue(&cl, is_in_order ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
        cl_event gate = user_event(&cl), barrier, behind, waiting;
        REQUIRE_CL(clEnqueueBarrierWithWaitList(queue, 1, &gate, &barrier));
        REQUIRE_CL(clEnqueueMarkerWithWaitList(queue, 0, NULL, &behind));
        REQUIRE_CL(clEnqueueMarkerWithWaitList(queue, 1, &barrier, &waiting));
        CHECK_CL(clSetUserEventStatus(gate, -1));
        CHECK_CL(clFinish(queue));
        CHECK_EQUAL(status_of(behind), CL_COMPLETE);
        CHECK_EQUAL(status_of(waiting), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        release_all(4, (cl_event[]){gate, barrier, behind, waiting});
        CHECK_CL(clReleaseCommandQueue(queue));
    }
    lw_test_close(&cl);
}

TEST(a_long_chain_is_released_without_recursion) {
    lw_test_cl cl = open_fixture();
    cl_event gate = user_event(&cl), previous = gate;
    CHECK_CL(clRetainEvent(gate));
    for (int i = 0; i < 100000; i++) {
        cl_event next;
        REQUIRE_CL(clEnqueueMarkerWithWaitList(cl.queue, 1, &previous, &next));
        REQUIRE_CL(clReleaseEvent(previous));
        previous = next;
    }
    CHECK_CL(clSetUserEventStatus(gate, -1));
    CHECK_EQUAL(status_of(previous), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    release_all(2, (cl_event[]){gate, previous});
    lw_test_close(&cl);
}

typedef struct {
    atomic_int count;
    cl_int statuses[3];
} hearing;

static void CL_CALLBACK hear_status(cl_event event, cl_int status, void *user_data) {
    hearing *heard = user_data;
    CHECK(status_of(event) <= status);
    heard->statuses[heard->count] = status;
    heard->count++;
}

TEST(callbacks_run_in_order_and_without_a_wait) {
    SKIP_ON_GPU("native kernels");
    lw_test_cl cl = open_fixture();
    char log[8] = "";
    hearing heard = {0}, late = {0};
    cl_event gate = user_event(&cl), event = enqueue_letter(cl.queue, log, 'a', gate);
    CHECK_CL(clSetEventCallback(event, CL_COMPLETE, hear_status, &heard));
    CHECK_CL(clSetEventCallback(event, CL_SUBMITTED, hear_status, &heard));
    CHECK_CL(clSetEventCallback(event, CL_RUNNING, hear_status, &heard));
    CHECK_REFUSED(clSetEventCallback(event, CL_QUEUED, hear_status, &heard), CL_INVALID_VALUE, "status 3");
    CHECK_EQUAL(heard.count, 0);
    CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    REQUIRE(await_count(&heard.count, 3));
    CHECK(!memcmp(heard.statuses, (cl_int[]){CL_SUBMITTED, CL_RUNNING, CL_COMPLETE}, sizeof heard.statuses));
    CHECK_CL(clSetEventCallback(event, CL_RUNNING, hear_status, &late));
    CHECK(await_count(&late.count, 1));
    release_all(2, (cl_event[]){gate, event});
    lw_test_close(&cl);
}

typedef struct {
    cl_command_queue queue;
    cl_mem buffer;
    atomic_int rounds;
} relay;

static void CL_CALLBACK enqueue_next(cl_event event, cl_int status, void *user_data) {
    relay *state = user_data;
    CHECK_CL(status);
    CHECK_CL(clReleaseEvent(event));
    if (++state->rounds == 50)
        return;
    REQUIRE_CL(clEnqueueFillBuffer(state->queue, state->buffer, "x", 1, 0, 4, 0, NULL, &event));
    CHECK_CL(clSetEventCallback(event, CL_COMPLETE, enqueue_next, state));
}

TEST(a_callback_may_release_its_event_and_enqueue) {
    lw_test_cl cl = open_fixture();
    relay state = {cl.queue, lw_test_buffer(&cl, 4, NULL), 0};
    cl_event start = user_event(&cl);
    CHECK_CL(clSetEventCallback(start, CL_COMPLETE, enqueue_next, &state));
    CHECK_CL(clSetUserEventStatus(start, CL_COMPLETE));
    REQUIRE(await_count(&state.rounds, 50));
    CHECK_CL(clReleaseMemObject(state.buffer));
    lw_test_close(&cl);
}

TEST(profiling_times_rise_on_the_hosts_clock) {
    lw_test_cl cl = open_fixture();
    cl_mem buffer = lw_test_buffer(&cl, 1 << 20, NULL);
    cl_event gate = user_event(&cl), event;
    cl_ulong time, end;
    CHECK_CL(clGetHostTimer(cl.device, &time));
    CHECK_CL(clEnqueueFillBuffer(cl.queue, buffer, "x", 1, 0, 1 << 20, 1, &gate, &event));
    CHECK_REFUSED(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL),
                  CL_PROFILING_INFO_NOT_AVAILABLE, "not completed");
    CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK_CL(clWaitForEvents(1, &event));
    CHECK_CL(clGetHostTimer(cl.device, &end));
    for (cl_profiling_info name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_COMPLETE; name++) {
        cl_ulong next = QUERY(cl_ulong, clGetEventProfilingInfo, event, name);
        CHECK(time <= next && next <= end);
        time = next;
    }
    release_all(2, (cl_event[]){gate, event});
    CHECK_CL(clReleaseMemObject(buffer));
    lw_test_close(&cl);
}
