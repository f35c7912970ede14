/* Launches, their order, their events and their times. */
#include "driver/cuda/fixture.h"

enum { COUNT = 1000 };

TEST(every_work_item_of_an_awkward_range_runs_once) {
    static const size_t ranges[][4] = {{1009, 1}, {1000, 7, 64, 4}, {1, 70000, 1, 1}, {3, 1009}};
    rig self = open_rig();
    for (size_t i = 0; i < LW_COUNT(ranges); i++) {
        const size_t *global = ranges[i], *local = ranges[i] + 2, count = global[0] * global[1];
        cl_mem buffer = zeroed_buffer(&self, count + 64);
        SET_ARGUMENT(self.add, 0, buffer);
        SET_ARGUMENT(self.add, 1, (int){3});
        CHECK_CL(clEnqueueNDRangeKernel(self.cl.queue, self.add, 2, NULL, global, *local ? local : NULL, NO_EVENTS));
        CHECK_EQUAL(count_equal(self.cl.queue, buffer, count + 64, 3), count);
        CHECK_CL(clReleaseMemObject(buffer));
    }
    close_rig(&self);
}

static cl_ulong time_of(cl_event event, cl_profiling_info moment) {
    return QUERY(cl_ulong, clGetEventProfilingInfo, event, moment);
}

TEST(events_order_two_queues_of_a_card_and_so_do_their_times) {
    enum { LAUNCHES = 40 };
    rig self = open_rig();
    cl_command_queue flagged = open_queue(&self.cl, CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem buffer = zeroed_buffer(&self, COUNT);
    cl_event events[1 + LAUNCHES] = {user_event(&self.cl)};
    for (int i = 0; i < LAUNCHES; i++)
        enqueue_add(&self, i % 3 ? flagged : self.cl.queue, buffer, COUNT, 1, events[i], &events[i + 1]);
    CHECK_EQUAL(status_of(events[1]), CL_QUEUED);
    CHECK_CL(clSetUserEventStatus(events[0], CL_COMPLETE));
    CHECK_CL(clWaitForEvents(1, &events[LAUNCHES]));
    for (int i = 1; i <= LAUNCHES; i++) {
        CHECK_EQUAL(status_of(events[i]), CL_COMPLETE);
        cl_ulong start = time_of(events[i], CL_PROFILING_COMMAND_START);
        CHECK(time_of(events[i], CL_PROFILING_COMMAND_SUBMIT) <= start);
        CHECK(start < time_of(events[i], CL_PROFILING_COMMAND_END));
        CHECK(i == 1 || time_of(events[i - 1], CL_PROFILING_COMMAND_END) <= start);
    }
    CHECK_EQUAL(count_equal(flagged, buffer, COUNT, LAUNCHES), COUNT);
    for (int i = 0; i <= LAUNCHES; i++)
        CHECK_CL(clReleaseEvent(events[i]));
    CHECK_CL(clReleaseMemObject(buffer) | clReleaseCommandQueue(flagged));
    close_rig(&self);
}

TEST(nothing_runs_behind_a_failed_event) {
    rig self = open_rig();
    const cl_command_queue route[] = {self.cl.queue, self.cl.queue, self.other_queue, self.cpu_queue, self.cl.queue};
    cl_mem buffer = zeroed_buffer(&self, COUNT);
    cl_event events[1 + LW_COUNT(route)] = {user_event(&self.cl)};
    for (size_t i = 0; i < LW_COUNT(route); i++)
        enqueue_add(&self, route[i], buffer, COUNT, 1, events[i], &events[i + 1]);
    CHECK_CL(clSetUserEventStatus(events[0], CL_INVALID_VALUE) | clReleaseEvent(events[0]));
    CHECK_EQUAL(count_equal(self.cl.queue, buffer, COUNT, 0), COUNT);
    for (size_t i = 1; i < LW_COUNT(events); i++) {
        CHECK_STATUS(status_of(events[i]), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        CHECK_CL(clReleaseEvent(events[i]));
    }
    CHECK_CL(clReleaseMemObject(buffer));
    close_rig(&self);
}

static void CL_CALLBACK count_completion(cl_event event, cl_int status, void *counter) {
    (void)event;
    *(atomic_int *)counter += status == CL_COMPLETE;
}

TEST(commands_finish_though_nobody_waits) {
    static int values[COUNT];
    static atomic_int completions;
    rig self = open_rig();
    cl_mem buffer = zeroed_buffer(&self, COUNT);
    cl_event read;
    for (int i = 0; i < 600; i++)
        enqueue_add(&self, self.cl.queue, buffer, COUNT, 1, NULL, NULL);
    CHECK_CL(clEnqueueReadBuffer(self.cl.queue, buffer, CL_FALSE, 0, sizeof values, values, 0, NULL, &read));
    enqueue_add(&self, self.cl.queue, buffer, COUNT, 1, NULL, NULL);
    CHECK_CL(clSetEventCallback(read, CL_COMPLETE, count_completion, &completions));
    CHECK(await_count(&completions, 1));
    CHECK_EQUAL(values[COUNT - 1], 600);
    CHECK_EQUAL(count_equal(self.cl.queue, buffer, COUNT, 601), COUNT);
    CHECK_CL(clReleaseEvent(read) | clReleaseMemObject(buffer));
    close_rig(&self);
}

/* The launches differ in their buffers, ranges and amounts, and a copy now and then must find the earlier ones done. */
TEST(a_burst_of_launches_keeps_its_order_and_its_arguments) {
    enum { LAUNCHES = 1500, COPY_EVERY = 397, LAST_COPY = 3 * COPY_EVERY };
    rig self = open_rig();
    cl_command_queue queue = open_queue(&self.cl, 0);
    cl_mem buffers[] = {zeroed_buffer(&self, 512), zeroed_buffer(&self, 512)}, copy = zeroed_buffer(&self, 512);
    int sums[2] = {0}, copied = 0;
    for (int i = 0; i < LAUNCHES; i++) {
        enqueue_add(&self, queue, buffers[i % 2], 256 << i % 2, i, NULL, NULL);
        sums[i % 2] += i;
        if (i % COPY_EVERY == 0)
            CHECK_CL(clEnqueueCopyBuffer(queue, buffers[1], copy, 0, 0, 512 * sizeof(int), NO_EVENTS));
        copied = i == LAST_COPY ? sums[1] : copied;
    }
    CHECK_CL(clFinish(queue));
    CHECK_EQUAL(count_equal(queue, buffers[0], 512, sums[0]), 256);
    CHECK_EQUAL(count_equal(queue, buffers[1], 512, sums[1]), 512);
    CHECK_EQUAL(count_equal(queue, copy, 512, copied), 512);
    CHECK_CL(clReleaseMemObject(buffers[0]) | clReleaseMemObject(buffers[1]) | clReleaseMemObject(copy));
    CHECK_CL(clReleaseCommandQueue(queue));
    close_rig(&self);
}

TEST(a_launch_that_asks_for_too_much_is_refused) {
    rig self = open_rig();
    const char *source = "kernel void k(local char *a, local char *b) { a[0] = b[get_local_id(0)]; }";
    cl_kernel kernel = lw_test_kernel(&self.cl, source, NULL, "k");
    size_t limit = QUERY(cl_ulong, clGetDeviceInfo, self.cl.device, CL_DEVICE_LOCAL_MEM_SIZE);
    CHECK_CL(clSetKernelArg(kernel, 0, 1, NULL) | clSetKernelArg(kernel, 1, limit - 1, NULL));
    CHECK_STATUS(clEnqueueNDRangeKernel(self.cl.queue, kernel, 1, NULL, &(size_t){1}, NULL, NO_EVENTS),
                 CL_OUT_OF_RESOURCES);
    CHECK_CONTAINS(latest_reason(), "local memory");
    CHECK_CL(clReleaseKernel(kernel));
    close_rig(&self);
}
