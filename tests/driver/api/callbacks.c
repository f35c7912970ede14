/* Callbacks of every kind that take the program's lock, block, or start long chains. */
#include "driver/api/fixture.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHAIN = 100000 };

/* It checks for errors, so a callback on the thread that holds it fails the test and does not hang it. */
static pthread_mutex_t program_lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;

static void count_under_lock(void *count) {
    if (CHECK_EQUAL(pthread_mutex_lock(&program_lock), 0))
        pthread_mutex_unlock(&program_lock);
    ++*(atomic_int *)count;
}

static void CL_CALLBACK lock_for_event(cl_event event, cl_int status, void *count) {
    (void)event, (void)status;
    count_under_lock(count);
}

static void CL_CALLBACK lock_for_memory(cl_mem memory, void *count) {
    CHECK_EQUAL(QUERY(size_t, clGetMemObjectInfo, memory, CL_MEM_SIZE), 4);
    count_under_lock(count);
}

static void CL_CALLBACK lock_for_context(cl_context context, void *count) {
    (void)context;
    count_under_lock(count);
}

static void CL_CALLBACK lock_for_program(cl_program program, void *count) {
    (void)program;
    count_under_lock(count);
}

static void CL_CALLBACK lock_for_free(cl_command_queue queue, cl_uint length, void *pointers[], void *count) {
    CHECK_EQUAL(length, 1);
    clSVMFree(QUERY(cl_context, clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT), pointers[0]);
    count_under_lock(count);
}

static void CL_CALLBACK count_event(cl_event event, cl_int status, void *count) {
    (void)event, (void)status;
    ++*(atomic_int *)count;
}

static void lock_program(void) {
    REQUIRE(!pthread_mutex_lock(&program_lock));
}

static void unlock_and_expect(atomic_int *count, int calls) {
    CHECK_EQUAL(*count, 0);
    pthread_mutex_unlock(&program_lock);
    REQUIRE(await_count(count, calls));
    CHECK_EQUAL(*count, calls);
}

static cl_event enqueue_fill(cl_command_queue queue, cl_mem buffer, cl_event after) {
    cl_event event;
    REQUIRE_CL(clEnqueueFillBuffer(queue, buffer, "x", 1, 0, 4, !!after, after ? &after : NULL, &event));
    return event;
}

static void CL_CALLBACK write_slowly(cl_event event, cl_int status, void *descriptor) {
    (void)event, (void)status;
    usleep(50 * 1000);
    CHECK_EQUAL(write(*(int *)descriptor, "x", 1), 1);
}

/* It comes first, since TSan allows no threads in the child of a process that has some. */
TEST(a_callback_that_is_due_runs_before_the_process_ends) {
    static int ends[2];
    REQUIRE(!pipe(ends));
    fflush(NULL);
    pid_t child = fork();
    if (!child) {
        static lw_test_cl cl;
        static cl_event event;
        cl = open_fixture();
        event = user_event(&cl);
        CHECK_CL(clSetEventCallback(event, CL_COMPLETE, write_slowly, &ends[1]));
        CHECK_CL(clSetUserEventStatus(event, CL_COMPLETE));
        exit(0);
    }
    close(ends[1]);
    CHECK_EQUAL(read(ends[0], &(char){0}, 1), 1);
    close(ends[0]);
    CHECK_EQUAL(waitpid(child, NULL, 0), child);
}

TEST(an_events_callback_takes_a_lock_that_the_program_holds) {
    lw_test_cl cl = open_fixture();
    cl_mem buffer = lw_test_buffer(&cl, 4, NULL);
    for (cl_int status = CL_COMPLETE; status <= CL_SUBMITTED; status++) {
        atomic_int count = 0;
        lock_program();
        cl_event gate = user_event(&cl), fill = enqueue_fill(cl.queue, buffer, gate);
        CHECK_CL(clSetEventCallback(gate, status, lock_for_event, &count));
        CHECK_CL(clSetEventCallback(fill, status, lock_for_event, &count));
        CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
        CHECK_CL(clWaitForEvents(1, &fill));
        CHECK_CL(clSetEventCallback(fill, status, lock_for_event, &count));
        lw_test_read(&cl, buffer, 1, &(char){0});
        CHECK_CL(clFinish(cl.queue) | clReleaseEvent(gate) | clReleaseEvent(fill));
        unlock_and_expect(&count, 3);
    }
    CHECK_CL(clReleaseMemObject(buffer));
    lw_test_close(&cl);
}

TEST(a_destructor_takes_a_lock_that_the_program_holds) {
    lw_test_cl cl = open_fixture();
    atomic_int count = 0;
    cl_mem idle = lw_test_buffer(&cl, 4, NULL), used = lw_test_buffer(&cl, 4, NULL);
    CHECK_CL(clSetMemObjectDestructorCallback(idle, lock_for_memory, &count));
    CHECK_CL(clSetMemObjectDestructorCallback(used, lock_for_memory, &count));
    CHECK_CL(clSetContextDestructorCallback(cl.context, lock_for_context, &count));
    lock_program();
    cl_event gate = user_event(&cl), fill = enqueue_fill(cl.queue, used, gate);
    CHECK_CL(clReleaseMemObject(idle) | clReleaseMemObject(used));
    CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK_CL(clFinish(cl.queue) | clReleaseEvent(gate) | clReleaseEvent(fill));
    lw_test_close(&cl);
    unlock_and_expect(&count, 3);
}

TEST(a_builds_callback_takes_a_lock_that_the_program_holds) {
    lw_test_cl cl = open_fixture();
    atomic_int count = 0;
    const char *source = "kernel void k(void) {}";
    cl_program program = clCreateProgramWithSource(cl.context, 1, &source, NULL, NULL);
    lock_program();
    CHECK_CL(clBuildProgram(program, 0, NULL, NULL, lock_for_program, &count));
    CHECK_CL(clCompileProgram(program, 0, NULL, NULL, 0, NULL, NULL, lock_for_program, &count));
    cl_program linked = clLinkProgram(cl.context, 0, NULL, NULL, 1, &program, lock_for_program, &count, NULL);
    CHECK_CL(clReleaseProgram(program) | clReleaseProgram(linked));
    unlock_and_expect(&count, 3);
    lw_test_close(&cl);
}

TEST(a_free_function_takes_a_lock_and_runs_only_if_its_command_succeeds) {
    lw_test_cl cl = open_fixture();
    atomic_int count = 0;
    void *pointer = clSVMAlloc(cl.context, 0, 64, 0);
    cl_event gate = user_event(&cl);
    lock_program();
    CHECK_CL(clEnqueueSVMFree(cl.queue, 1, &pointer, lock_for_free, &count, 1, &gate, NULL));
    CHECK_CL(clEnqueueSVMFree(cl.queue, 1, &pointer, lock_for_free, &count, NO_EVENTS));
    CHECK_CL(clSetUserEventStatus(gate, -1));
    CHECK_CL(clFinish(cl.queue) | clReleaseEvent(gate));
    unlock_and_expect(&count, 1);
    lw_test_close(&cl);
}

static void CL_CALLBACK lock_for_overflow(const char *reason, const void *data, size_t size, void *count) {
    (void)data, (void)size;
    CHECK_CONTAINS(reason, "kernel 'chatter' printed more");
    count_under_lock(count);
}

TEST(the_context_hears_when_printf_overflows) {
    const char *source = "kernel void chatter(void) { printf(\"%v16lu\", (ulong16)(0)); }";
    lw_test_cl plain = open_fixture(), cl = plain;
    atomic_int count = 0;
    cl.context = clCreateContext(NULL, 1, &cl.device, lock_for_overflow, &count, NULL);
    cl.queue = open_queue(&cl, 0);
    cl_kernel kernel = lw_test_kernel(&cl, source, NULL, "chatter");
    size_t room = QUERY(size_t, clGetDeviceInfo, cl.device, CL_DEVICE_PRINTF_BUFFER_SIZE);
    fflush(stdout);
    int output = dup(STDOUT_FILENO), nowhere = open("/dev/null", O_WRONLY);
    REQUIRE(output >= 0 && nowhere >= 0 && dup2(nowhere, STDOUT_FILENO) >= 0);
    lock_program();
    lw_test_launch(&cl, kernel, 1, 0);
    lw_test_launch(&cl, kernel, room / sizeof(cl_ulong16) + 1, 0);
    unlock_and_expect(&count, 1);
    REQUIRE(dup2(output, STDOUT_FILENO) >= 0 && !close(output) && !close(nowhere));
    CHECK_CL(clReleaseKernel(kernel));
    lw_test_close(&cl);
    lw_test_close(&plain);
}

TEST(blocked_callbacks_hold_up_only_the_later_statuses_of_their_own_event) {
    enum { BLOCKED = 8 };
    lw_test_cl cl = open_fixture();
    atomic_int blocked = 0, free_to_run = 0;
    cl_mem buffer = lw_test_buffer(&cl, 4, NULL);
    lock_program();
    for (int i = 0; i < BLOCKED; i++) {
        cl_event fill = enqueue_fill(cl.queue, buffer, NULL);
        CHECK_CL(clSetEventCallback(fill, CL_RUNNING, lock_for_event, &blocked));
        CHECK_CL(clSetEventCallback(fill, CL_RUNNING, count_event, &free_to_run));
        CHECK_CL(clSetEventCallback(fill, CL_COMPLETE, count_event, &blocked));
        CHECK_CL(clReleaseEvent(fill));
    }
    CHECK(await_count(&free_to_run, BLOCKED));
    CHECK_CL(clFinish(cl.queue));
    unlock_and_expect(&blocked, 2 * BLOCKED);
    CHECK_CL(clReleaseMemObject(buffer));
    lw_test_close(&cl);
}

static atomic_int links;

static void CL_CALLBACK set_next(cl_event event, cl_int status, void *next) {
    if (next)
        CHECK_CL(clSetUserEventStatus(next, status));
    CHECK_CL(clReleaseEvent(event));
    links++;
}

static void CL_CALLBACK register_again(cl_event event, cl_int status, void *unused) {
    if (++links < CHAIN)
        CHECK_CL(clSetEventCallback(event, status, register_again, unused));
}

static void CL_CALLBACK release_next(cl_mem memory, void *next) {
    (void)memory;
    if (next)
        CHECK_CL(clReleaseMemObject(next));
    links++;
}

/* Under the sanitizers a chain may take longer than one await_count allows. */
static void await_chain(void) {
    for (int goal = CHAIN / 10; goal <= CHAIN; goal += CHAIN / 10)
        REQUIRE(await_count(&links, goal));
    links = 0;
}

TEST(long_chains_of_callbacks_end) {
    lw_test_cl cl = open_fixture();
    cl_event event = NULL;
    cl_mem buffer = NULL;
    for (int i = 0; i < CHAIN; i++) {
        cl_event earlier = user_event(&cl);
        REQUIRE_CL(clSetEventCallback(earlier, CL_COMPLETE, set_next, event));
        event = earlier;
        cl_mem owner = lw_test_buffer(&cl, 4, NULL);
        REQUIRE_CL(clSetMemObjectDestructorCallback(owner, release_next, buffer));
        buffer = owner;
    }
    CHECK_CL(clRetainEvent(event));
    CHECK_CL(clSetUserEventStatus(event, CL_COMPLETE));
    await_chain();
    CHECK_CL(clSetEventCallback(event, CL_COMPLETE, register_again, NULL));
    await_chain();
    CHECK_CL(clReleaseMemObject(buffer));
    await_chain();
    CHECK_CL(clReleaseEvent(event));
    lw_test_close(&cl);
}
