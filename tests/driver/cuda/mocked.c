/* What only the mock can show: what the driver asks of CUDA, and what it does while the card is busy. */
#include "base/compile_listener.h"
#include "driver/cuda/fixture.h"
#include "driver/cuda/mock.h"
#include "support/command_buffer.h"

#include <stdlib.h>
#include <string.h>

enum { COUNT = 1 << 16, SIZE = COUNT * sizeof(int) };
enum { LAUNCH_OUT_OF_RESOURCES = 701, SHARING_SERVER_ENDED_US = 810 };

TEST(bytes_move_only_when_a_device_lacks_them) {
    rig self = open_rig();
    cl_mem buffer = zeroed_buffer(&self, COUNT);
    mock.copied_bytes = 0;
    for (int i = 0; i < 3; i++)
        enqueue_add(&self, self.cl.queue, buffer, COUNT, 1, NULL, NULL);
    CHECK_CL(clFinish(self.cl.queue));
    CHECK_EQUAL(mock.copied_bytes, SIZE);
    CHECK_EQUAL(count_equal(self.cpu_queue, buffer, 10, 3), 10);
    CHECK_EQUAL(count_equal(self.cpu_queue, buffer, 10, 3), 10);
    CHECK_EQUAL(mock.copied_bytes, SIZE + 10 * sizeof(int));
    CHECK_CL(clReleaseMemObject(buffer));
    close_rig(&self);
}

TEST(a_kernel_that_only_reads_leaves_the_cards_copy_valid) {
    rig self = open_rig();
    cl_mem buffer = zeroed_buffer(&self, COUNT), sum = zeroed_buffer(&self, 1);
    const char *source = "global int *next(global int *p) { return p + 1; }\n"
                         "kernel void read(global int *x, global int *sum) {\n"
                         "    for (global int *p = x; p < x + 3; p = next(p)) *sum += *p + vload2(0, p).y;\n"
                         "}";
    lw_test_cl cpu = self.cl;
    REQUIRE_CL(clGetDeviceIDs(cpu.platform, CL_DEVICE_TYPE_CPU, 1, &cpu.device, NULL));
    cl_kernel reader = lw_test_kernel(&cpu, source, "", "read");
    SET_ARGUMENT(reader, 0, buffer);
    SET_ARGUMENT(reader, 1, sum);
    enqueue_add(&self, self.cl.queue, buffer, COUNT, 1, NULL, NULL);
    CHECK_CL(clFinish(self.cl.queue));
    CHECK_CL(clEnqueueNDRangeKernel(self.cpu_queue, reader, 1, NULL, &(size_t){1}, NULL, NO_EVENTS));
    CHECK_EQUAL(count_equal(self.cpu_queue, sum, 1, 6), 1);
    mock.copied_bytes = 0;
    enqueue_add(&self, self.cl.queue, buffer, COUNT, 1, NULL, NULL);
    CHECK_CL(clFinish(self.cl.queue));
    CHECK_EQUAL(mock.copied_bytes, 0);
    CHECK_CL(clReleaseKernel(reader) | clReleaseMemObject(buffer) | clReleaseMemObject(sum));
    close_rig(&self);
}

TEST(no_enqueue_waits_for_a_kernel_and_copies_pass_it) {
    static int pageable[COUNT];
    rig self = open_rig();
    cl_command_queue copies = open_queue(&self.cl, 0);
    cl_mem busy = zeroed_buffer(&self, COUNT), idle = zeroed_buffer(&self, COUNT);
    cl_event read;
    mock.is_stalled = true;
    enqueue_add(&self, self.cl.queue, busy, COUNT, 7, NULL, NULL);
    CHECK_CL(clEnqueueReadBuffer(self.cl.queue, busy, CL_FALSE, 0, SIZE, pageable, 0, NULL, &read));
    CHECK_EQUAL(count_equal(copies, idle, COUNT, 0), COUNT);
    CHECK_EQUAL(status_of(read), CL_SUBMITTED);
    mock.is_stalled = false;
    CHECK_CL(clWaitForEvents(1, &read));
    CHECK_EQUAL(pageable[COUNT - 1], 7);
    CHECK_CL(clReleaseEvent(read) | clReleaseMemObject(busy) | clReleaseMemObject(idle));
    CHECK_CL(clReleaseCommandQueue(copies));
    close_rig(&self);
}

TEST(allocated_host_memory_is_pinned_while_its_buffer_lives) {
    rig self = open_rig();
    cl_mem staging = clCreateBuffer(self.cl.context, CL_MEM_ALLOC_HOST_PTR, SIZE, NULL, NULL);
    void *mapped = clEnqueueMapBuffer(self.cl.queue, staging, CL_TRUE, CL_MAP_READ, 0, SIZE, NO_EVENTS, NULL);
    CHECK_EQUAL(mock.pinned_blocks, 1);
    cl_event gate = user_event(&self.cl);
    CHECK_CL(clEnqueueUnmapMemObject(self.cl.queue, staging, mapped, 1, &gate, NULL));
    CHECK_CL(clReleaseMemObject(staging));
    CHECK_EQUAL(mock.pinned_blocks, 1);
    CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK_CL(clFinish(self.cl.queue));
    CHECK_EQUAL(mock.pinned_blocks, 0);
    CHECK_CL(clReleaseEvent(gate));
    close_rig(&self);
}

TEST(a_map_for_reading_sends_nothing_to_the_card) {
    rig self = open_rig();
    cl_mem buffer = zeroed_buffer(&self, COUNT);
    mock.copied_bytes = 0;
    void *mapped = clEnqueueMapBuffer(self.cl.queue, buffer, CL_TRUE, CL_MAP_READ, 0, SIZE, NO_EVENTS, NULL);
    CHECK_CL(clEnqueueUnmapMemObject(self.cl.queue, buffer, mapped, NO_EVENTS));
    CHECK_CL(clFinish(self.cl.queue));
    CHECK_EQUAL(mock.copied_bytes, 0);
    CHECK_CL(clReleaseMemObject(buffer));
    close_rig(&self);
}

TEST(a_command_buffer_runs_as_a_graph) {
    rig self = open_rig();
    cl_mem buffer = zeroed_buffer(&self, COUNT);
    lw_test_recorder recorder = lw_test_find_recorder(self.cl.platform);
    void *recording = recorder.create(1, &self.cl.queue, NULL, NULL);
    SET_ARGUMENT(self.add, 0, buffer);
    for (int amount = 1; amount <= 2; amount++) {
        SET_ARGUMENT(self.add, 1, amount);
        CHECK_CL(recorder.launch(recording, NULL, NULL, self.add, 1, NULL, &(size_t){COUNT}, NULL, NO_EVENTS, NULL));
    }
    CHECK_CL(recorder.finalize(recording));
    mock.grids = mock.graph_launches = 0;
    for (int i = 0; i < 5; i++)
        CHECK_CL(recorder.enqueue(0, NULL, recording, NO_EVENTS));
    CHECK_EQUAL(count_equal(self.cl.queue, buffer, COUNT, 15), COUNT);
    CHECK_EQUAL(mock.grids, 2);
    CHECK_EQUAL(mock.graph_launches, 5);
    CHECK_CL(recorder.release(recording) | clReleaseMemObject(buffer));
    close_rig(&self);
}

TEST(a_launch_that_cuda_refuses_at_once_fails_its_enqueue) {
    rig self = open_rig();
    cl_mem buffer = zeroed_buffer(&self, COUNT);
    cl_event event = NULL;
    SET_ARGUMENT(self.add, 0, buffer);
    SET_ARGUMENT(self.add, 1, (int){1});
    mock.refusal = LAUNCH_OUT_OF_RESOURCES;
    for (int wants_event = 0; wants_event < 2; wants_event++)
        CHECK_STATUS(clEnqueueNDRangeKernel(self.cl.queue, self.add, 1, NULL, &(size_t){COUNT}, NULL, 0, NULL,
                                            wants_event ? &event : NULL),
                     CL_OUT_OF_RESOURCES);
    mock.refusal = 0;
    CHECK(!event);
    CHECK_EQUAL(count_equal(self.cl.queue, buffer, COUNT, 0), COUNT);
    CHECK_CL(clReleaseMemObject(buffer));
    close_rig(&self);
}

static void fail_after_the_enqueue(const rig *self, cl_mem buffer, cl_event *event) {
    cl_event gate = user_event(&self->cl);
    enqueue_add(self, self->cl.queue, buffer, COUNT, 1, gate, event);
    mock.refusal = LAUNCH_OUT_OF_RESOURCES;
    CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE) | clReleaseEvent(gate));
    mock.refusal = 0;
}

TEST(a_later_failure_shows_in_its_event_or_else_in_the_queues_next_wait) {
    rig self = open_rig();
    cl_mem buffer = zeroed_buffer(&self, COUNT);
    cl_event event;
    int first;
    fail_after_the_enqueue(&self, buffer, NULL);
    CHECK_STATUS(clFinish(self.cl.queue), CL_OUT_OF_RESOURCES);
    CHECK_CL(clFinish(self.cl.queue));
    fail_after_the_enqueue(&self, buffer, NULL);
    CHECK_STATUS(clEnqueueReadBuffer(self.cl.queue, buffer, CL_TRUE, 0, sizeof first, &first, NO_EVENTS),
                 CL_OUT_OF_RESOURCES);
    fail_after_the_enqueue(&self, buffer, &event);
    CHECK_CL(clFinish(self.cl.queue));
    CHECK_STATUS(status_of(event), CL_OUT_OF_RESOURCES);
    CHECK_CL(clReleaseEvent(event) | clReleaseMemObject(buffer));
    close_rig(&self);
}

static cl_int read_behind(const rig *self, cl_mem buffer, cl_event wait) {
    return clEnqueueReadBuffer(self->cl.queue, buffer, CL_TRUE, 0, sizeof(int), &(int){0}, 1, &wait, NULL);
}

TEST(a_call_that_fails_for_its_own_reason_leaves_an_earlier_failure_to_the_next_wait) {
    rig self = open_rig();
    cl_mem buffer = zeroed_buffer(&self, COUNT);
    cl_event cancelled = user_event(&self.cl);
    CHECK_CL(clSetUserEventStatus(cancelled, CL_INVALID_VALUE));
    fail_after_the_enqueue(&self, buffer, NULL);
    CHECK_STATUS(read_behind(&self, buffer, cancelled), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    CHECK_STATUS(clFinish(self.cl.queue), CL_OUT_OF_RESOURCES);
    fail_after_the_enqueue(&self, buffer, NULL);
    mock.refusal = LAUNCH_OUT_OF_RESOURCES;
    CHECK_STATUS(clEnqueueNDRangeKernel(self.cl.queue, self.add, 1, NULL, &(size_t){COUNT}, NULL, NO_EVENTS),
                 CL_OUT_OF_RESOURCES);
    mock.refusal = 0;
    CHECK_STATUS(clFinish(self.cl.queue), CL_OUT_OF_RESOURCES);
    CHECK_CL(clReleaseEvent(cancelled) | clReleaseMemObject(buffer));
    close_rig(&self);
}

TEST(what_the_program_knows_of_fails_no_later_wait) {
    rig self = open_rig();
    cl_mem buffer = zeroed_buffer(&self, COUNT);
    const cl_command_queue queues[] = {self.cl.queue, self.cpu_queue};
    for (size_t i = 0; i < LW_COUNT(queues); i++) {
        cl_event gate = user_event(&self.cl);
        enqueue_add(&self, queues[i], buffer, COUNT, 1, gate, NULL);
        void *mapped = clEnqueueMapBuffer(queues[i], buffer, CL_FALSE, CL_MAP_WRITE, 0, SIZE, 1, &gate, NULL, NULL);
        CHECK_CL(clEnqueueUnmapMemObject(queues[i], buffer, mapped, 1, &gate, NULL));
        CHECK_CL(clSetUserEventStatus(gate, CL_OUT_OF_RESOURCES) | clReleaseEvent(gate));
        CHECK_CL(clFinish(queues[i]));
        CHECK_EQUAL(count_equal(queues[i], buffer, COUNT, 0), COUNT);
    }
    mock.failure = LAUNCH_OUT_OF_RESOURCES;
    CHECK_STATUS(clEnqueueReadBuffer(self.cl.queue, buffer, CL_TRUE, 0, sizeof(int), &(int){0}, NO_EVENTS),
                 CL_OUT_OF_RESOURCES);
    mock.failure = 0;
    CHECK_CL(clFinish(self.cl.queue));
    CHECK_CL(clReleaseMemObject(buffer));
    close_rig(&self);
}

/* All of them are on the card before the first fails. */
TEST(a_failure_reaches_the_commands_that_wait_for_it) {
    rig self = open_rig();
    const cl_command_queue queues[] = {self.cl.queue, open_queue(&self.cl, 0)};
    cl_mem buffer = zeroed_buffer(&self, COUNT);
    for (size_t i = 0; i < LW_COUNT(queues); i++) {
        cl_event failing, marker, read;
        int untouched = -1;
        mock.is_stalled = true;
        enqueue_add(&self, self.cl.queue, buffer, COUNT, 1, NULL, &failing);
        CHECK_CL(clEnqueueMarkerWithWaitList(queues[i], 1, &failing, &marker));
        CHECK_CL(clEnqueueReadBuffer(queues[i], buffer, CL_FALSE, 0, sizeof untouched, &untouched, 1, &marker, &read));
        mock.kernel_failure = LAUNCH_OUT_OF_RESOURCES;
        mock.is_stalled = false;
        CHECK_STATUS(clWaitForEvents(1, &read), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        CHECK_STATUS(status_of(failing), CL_OUT_OF_RESOURCES);
        CHECK_STATUS(status_of(marker), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        CHECK_EQUAL(untouched, -1);
        CHECK_CL(clReleaseEvent(failing) | clReleaseEvent(marker) | clReleaseEvent(read));
    }
    CHECK_CL(clReleaseMemObject(buffer) | clReleaseCommandQueue(queues[1]));
    close_rig(&self);
}

TEST(a_command_that_is_submitted_after_its_wait_list_failed_does_not_run) {
    rig self = open_rig();
    const cl_command_queue queues[] = {self.cl.queue, open_queue(&self.cl, 0)};
    cl_mem buffer = zeroed_buffer(&self, COUNT), untouched = zeroed_buffer(&self, COUNT);
    for (size_t i = 0; i < LW_COUNT(queues); i++) {
        cl_event waits[2] = {user_event(&self.cl)}, follower;
        mock.is_stalled = true;
        enqueue_add(&self, self.cl.queue, buffer, COUNT, 1, NULL, &waits[1]);
        SET_ARGUMENT(self.add, 0, untouched);
        CHECK_CL(clEnqueueNDRangeKernel(queues[i], self.add, 1, NULL, &(size_t){COUNT}, NULL, 2, waits, &follower));
        mock.kernel_failure = LAUNCH_OUT_OF_RESOURCES;
        mock.is_stalled = false;
        CHECK_STATUS(clWaitForEvents(1, &waits[1]), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        CHECK_CL(clSetUserEventStatus(waits[0], CL_COMPLETE) | clFinish(queues[i]));
        CHECK_STATUS(status_of(follower), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        CHECK_EQUAL(count_equal(queues[i], untouched, COUNT, 0), COUNT);
        CHECK_CL(clReleaseEvent(waits[0]) | clReleaseEvent(waits[1]) | clReleaseEvent(follower));
    }
    CHECK_CL(clReleaseMemObject(buffer) | clReleaseMemObject(untouched) | clReleaseCommandQueue(queues[1]));
    close_rig(&self);
}

/* Whether the launch is gathered depends on the host's speed. If it is not, its enqueue gets the error. */
TEST(a_gathered_launch_that_is_refused_fails_alone) {
    enum { LAUNCHES = 1000, REFUSED_AMOUNT = 5000 };
    rig self = open_rig();
    cl_command_queue queue = open_queue(&self.cl, 0);
    cl_mem buffer = zeroed_buffer(&self, 1);
    cl_event earlier, later, follower;
    int errors = 0;
    mock.refused_amount = REFUSED_AMOUNT;
    mock.is_stalled = true;
    enqueue_add(&self, queue, buffer, 1, 1, NULL, &earlier);
    for (int i = 0; i <= LAUNCHES; i++) {
        SET_ARGUMENT(self.add, 1, (int){i == LAUNCHES - 100 ? REFUSED_AMOUNT : 1});
        errors += clEnqueueNDRangeKernel(queue, self.add, 1, NULL, &(size_t){1}, NULL, NO_EVENTS) != CL_SUCCESS;
    }
    enqueue_add(&self, queue, buffer, 1, 1, earlier, &later);
    enqueue_add(&self, self.cl.queue, buffer, 1, 1, later, &follower);
    mock.is_stalled = false;
    CHECK_CL(clWaitForEvents(3, (cl_event[]){earlier, later, follower}));
    errors += clFinish(queue) != CL_SUCCESS;
    mock.refused_amount = 0;
    CHECK_EQUAL(errors, 1);
    CHECK_EQUAL(count_equal(queue, buffer, 1, LAUNCHES + 3), 1);
    CHECK_CL(clReleaseEvent(earlier) | clReleaseEvent(later) | clReleaseEvent(follower));
    CHECK_CL(clReleaseMemObject(buffer) | clReleaseCommandQueue(queue));
    close_rig(&self);
}

TEST(a_command_behind_a_healthy_event_of_the_card_does_not_wait_for_the_host) {
    rig self = open_rig();
    cl_command_queue queue = open_queue(&self.cl, 0);
    cl_mem buffer = zeroed_buffer(&self, COUNT);
    cl_event first;
    mock.grids = 0;
    mock.is_stalled = true;
    enqueue_add(&self, self.cl.queue, buffer, COUNT, 1, NULL, &first);
    enqueue_add(&self, queue, buffer, COUNT, 1, first, NULL);
    CHECK_EQUAL(mock.grids, 2);
    mock.is_stalled = false;
    CHECK_EQUAL(count_equal(queue, buffer, COUNT, 2), COUNT);
    CHECK_CL(clReleaseEvent(first) | clReleaseMemObject(buffer) | clReleaseCommandQueue(queue));
    close_rig(&self);
}

static bool survives(const rig *self, int failure) {
    cl_event marker;
    mock.failure = failure;
    REQUIRE_CL(clEnqueueMarkerWithWaitList(self->other_queue, 0, NULL, &marker));
    CHECK_STATUS(clWaitForEvents(1, &marker), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    mock.failure = 0;
    CHECK_CL(clReleaseEvent(marker));
    cl_device_id card = QUERY(cl_device_id, clGetCommandQueueInfo, self->other_queue, CL_QUEUE_DEVICE);
    return QUERY(cl_bool, clGetDeviceInfo, card, CL_DEVICE_AVAILABLE);
}

/* This ends the use of the second card. */
TEST(a_card_is_lost_only_to_an_error_that_cuda_keeps) {
    rig self = open_rig();
    CHECK(survives(&self, LAUNCH_OUT_OF_RESOURCES));
    CHECK(!survives(&self, SHARING_SERVER_ENDED_US));
    close_rig(&self);
}

static atomic_int waited_count, hot_count;

static void count_compilation(const lw_compilation *compilation) {
    if (compilation->kernel && !compilation->has_failed)
        ++*(strcmp(compilation->reason, "hot") ? &waited_count : &hot_count);
}

TEST(group_sizes_share_their_code_until_one_proves_hot) {
    setenv("LANEWORK_CACHE", "off", 1);
    rig self = open_rig();
    lw_compile_listener_setter *set_listener =
        clGetExtensionFunctionAddressForPlatform(self.cl.platform, LW_SET_COMPILE_LISTENER_NAME);
    set_listener(count_compilation);
    cl_mem buffer = zeroed_buffer(&self, COUNT);
    int total = 0;
    for (size_t count = 64; count < 74; count++, total++)
        enqueue_add(&self, self.cl.queue, buffer, count, 1, NULL, NULL);
    CHECK_EQUAL(waited_count, 2);
    for (int rounds_left = 100; rounds_left; rounds_left -= hot_count > 0, total++) {
        enqueue_add(&self, self.cl.queue, buffer, 70, 1, NULL, NULL);
        CHECK_CL(clFinish(self.cl.queue));
    }
    CHECK_EQUAL(count_equal(self.cl.queue, buffer, 64, total), 64);
    CHECK_EQUAL(waited_count, 2);
    set_listener(NULL);
    CHECK_CL(clReleaseMemObject(buffer));
    close_rig(&self);
    unsetenv("LANEWORK_CACHE");
}
