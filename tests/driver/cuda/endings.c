/* The end of a process, or of its use of a card. Each test runs in a child, so that CUDA starts anew. */
#include "driver/cuda/fixture.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COUNT = 1 << 16, LAUNCHES = 200, SKIPPED = 77 };

static rig self;
static cl_mem buffer;
static bool works_in_destructor;
static int earlier_failures; /* those of the parent */

static void leave_work_in_flight(void) {
    static int pageable[COUNT];
    self = open_rig();
    buffer = zeroed_buffer(&self, COUNT);
    for (int i = 0; i < LAUNCHES; i++) {
        enqueue_add(&self, self.cl.queue, buffer, COUNT, 1, NULL, NULL);
        CHECK_CL(clEnqueueReadBuffer(self.cl.queue, buffer, CL_FALSE, 0, sizeof pageable, pageable, NO_EVENTS));
    }
    CHECK_CL(clFlush(self.cl.queue));
}

/* The new range needs new machine code. */
static void work_late(void) {
    static int round;
    if (!buffer)
        return;
    size_t count = 96 / ++round;
    enqueue_add(&self, self.cl.queue, buffer, count, 1, NULL, NULL);
    CHECK_EQUAL(count_equal(self.cl.queue, buffer, COUNT, LAUNCHES + round), count);
    if (lw_test_failures() > earlier_failures)
        _exit(1);
}

static void release_late(void) {
    if (!buffer)
        return;
    work_late();
    CHECK_CL(clReleaseMemObject(buffer));
    close_rig(&self);
    if (lw_test_failures() > earlier_failures)
        _exit(1);
}

__attribute__((destructor)) static void destruct(void) {
    if (works_in_destructor)
        release_late();
}

static void check_child(void (*run)(void)) {
    fflush(NULL);
    pid_t child = fork();
    if (!child) {
        earlier_failures = lw_test_failures();
        alarm(60);
        setenv("CUDA_CACHE_DISABLE", "1", true);
        run();
        exit(lw_test_failures() > earlier_failures);
    }
    int status;
    REQUIRE(waitpid(child, &status, 0) == child);
    if (WIFEXITED(status) && WEXITSTATUS(status) == SKIPPED)
        lw_test_skip("this machine has no GPU");
    CHECK_EQUAL(status, 0);
}

static void end_in_handler(void) {
    atexit(release_late);
    atexit(work_late);
    leave_work_in_flight();
}

static void end_in_destructor(void) {
    works_in_destructor = true;
    atexit(work_late);
    leave_work_in_flight();
}

static void CL_CALLBACK exit_now(cl_event event, cl_int status, void *unused) {
    (void)event, (void)unused;
    exit(status != CL_COMPLETE);
}

static void end_in_callback(void) {
    cl_event marker;
    end_in_handler();
    CHECK_CL(clEnqueueMarkerWithWaitList(self.cl.queue, 0, NULL, &marker));
    CHECK_CL(clSetEventCallback(marker, CL_COMPLETE, exit_now, NULL) | clFlush(self.cl.queue));
    for (;;)
        pause();
}

static void fail_late(void) {
    if (buffer && clEnqueueReadBuffer(self.cl.queue, buffer, CL_TRUE, 0, sizeof(int), &(int){0}, NO_EVENTS) !=
                      CL_OUT_OF_RESOURCES)
        _exit(1);
}

/* CUDA then ends between the two handlers, for the host as for us. */
static void end_after_the_host_started_cuda(void) {
    atexit(fail_late);
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    int (*start)(unsigned flags) = library ? dlsym(library, "cuInit") : NULL;
    if (start)
        start(0);
    self = open_rig();
    buffer = zeroed_buffer(&self, COUNT);
    enqueue_add(&self, self.cl.queue, buffer, COUNT, 1, NULL, NULL);
}

static void follow_a_fault(void) {
    self = open_rig();
    int *shared = clSVMAlloc(self.cl.context, CL_MEM_READ_WRITE, sizeof *shared, 0);
    REQUIRE(shared);
    *shared = 0;
    const cl_command_queue queues[] = {self.cl.queue, open_queue(&self.cl, 0), self.cpu_queue};
    cl_event gate = user_event(&self.cl), faulty, followers[LW_COUNT(queues)];
    CHECK_CL(clSetKernelArg(self.fault, 0, sizeof(cl_mem), NULL) | clSetKernelArgSVMPointer(self.add, 0, shared));
    SET_ARGUMENT(self.add, 1, (int){1});
    CHECK_CL(clEnqueueNDRangeKernel(self.cl.queue, self.fault, 1, NULL, &(size_t){64}, NULL, 1, &gate, &faulty));
    for (size_t i = 0; i < LW_COUNT(queues); i++)
        CHECK_CL(clEnqueueNDRangeKernel(queues[i], self.add, 1, NULL, &(size_t){1}, NULL, 1, &faulty, &followers[i]));
    CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    for (size_t i = 0; i < LW_COUNT(queues); i++)
        CHECK_STATUS(clWaitForEvents(1, &followers[i]), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    CHECK_EQUAL(*shared, 0);
}

static void use_the_parents_card(void) {
    CHECK_STATUS(clEnqueueReadBuffer(self.cl.queue, buffer, CL_TRUE, 0, sizeof(int), &(int){0}, NO_EVENTS),
                 CL_OUT_OF_RESOURCES);
    CHECK(!clCreateCommandQueueWithProperties(self.cl.context, self.cl.device, NULL, NULL));
    CHECK_CONTAINS(latest_reason(), "child of fork");
    CHECK_CL(clReleaseMemObject(buffer));
    close_rig(&self);
}

static void fork_beside_a_card(void) {
    self = open_rig();
    buffer = zeroed_buffer(&self, COUNT);
    enqueue_add(&self, self.cl.queue, buffer, COUNT, 1, NULL, NULL);
    CHECK_EQUAL(count_equal(self.cl.queue, buffer, COUNT, 1), COUNT);
    check_child(use_the_parents_card);
    CHECK_EQUAL(count_equal(self.cl.queue, buffer, COUNT, 1), COUNT);
}

TEST(a_child_of_fork_gets_errors_and_its_parent_goes_on) {
    check_child(fork_beside_a_card);
}

/* It would take minutes, and the alarm comes before that. */
static void leave_a_long_kernel(void) {
    const char *source = "kernel void add(volatile global int *x, int amount) { for (long i = 0; i < 1L << 29 && *x != "
                         "amount; i++) {} }";
    self = open_rig();
    buffer = zeroed_buffer(&self, 1);
    cl_kernel kernel = lw_test_kernel(&self.cl, source, NULL, "add");
    SET_ARGUMENT(kernel, 0, buffer);
    SET_ARGUMENT(kernel, 1, (int){1});
    CHECK_CL(clEnqueueNDRangeKernel(self.cl.queue, kernel, 1, NULL, &(size_t){1}, NULL, NO_EVENTS));
    CHECK_CL(clFlush(self.cl.queue));
}

TEST(an_exit_does_not_wait_for_a_kernel) {
    check_child(leave_a_long_kernel);
}

TEST(nothing_runs_behind_a_kernel_that_faults) {
    check_child(follow_a_fault);
}

TEST(a_call_after_the_hosts_cuda_has_shut_down_is_an_error) {
    check_child(end_after_the_host_started_cuda);
}

TEST(a_process_exits_with_work_in_flight) {
    check_child(leave_work_in_flight);
}

TEST(an_exit_handler_that_is_older_than_the_driver_uses_the_card) {
    check_child(end_in_handler);
}

TEST(a_destructor_uses_the_card) {
    check_child(end_in_destructor);
}

TEST(a_callback_exits_and_a_handler_uses_the_card) {
    check_child(end_in_callback);
}
