/* A fork under LANEWORK_CHECK, which is read once and so needs a process of its own. */
#include "driver/api/fixture.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* The write through a pointer in memory makes the checker note an object that is no argument. */
static const char source[] = "kernel void k(volatile global int *state, global ulong *link) {\n"
                             "    *(global int *)*link = 1;\n"
                             "    atomic_inc(&state[0]);\n"
                             "    while (!atomic_or(&state[1], 0)) {}\n"
                             "}";

typedef struct {
    lw_test_cl cl;
    atomic_int *state; /* the kernel has started; it may end */
} waiter;

static void *allocate(const lw_test_cl *cl) {
    void *pointer = clSVMAlloc(cl->context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 2 * sizeof(int), 0);
    REQUIRE(pointer);
    return pointer;
}

static waiter start_waiter(void) {
    waiter own = {.cl = open_fixture()};
    own.state = allocate(&own.cl);
    own.state[0] = own.state[1] = 0;
    void **link = allocate(&own.cl);
    *link = allocate(&own.cl);
    cl_kernel kernel = lw_test_kernel(&own.cl, source, NULL, "k");
    REQUIRE_CL(clSetKernelArgSVMPointer(kernel, 0, own.state) | clSetKernelArgSVMPointer(kernel, 1, link));
    REQUIRE_CL(clEnqueueTask(own.cl.queue, kernel, NO_EVENTS));
    CHECK_CL(clReleaseKernel(kernel));
    REQUIRE(await_count(&own.state[0], 1));
    return own;
}

static void finish_waiter(waiter own) {
    own.state[1] = 1;
    CHECK_CL(clFinish(own.cl.queue));
    lw_test_close(&own.cl);
}

TEST(a_child_that_is_forked_during_a_checked_launch_runs_its_own) {
    setenv("LANEWORK_CHECK", "on", 1);
    waiter parents = start_waiter();
    pid_t child = fork();
    if (!child) {
        finish_waiter(start_waiter());
        _exit(lw_test_failures());
    }
    finish_waiter(parents);
    int status = -1;
    CHECK_EQUAL(waitpid(child, &status, 0), child);
    CHECK_EQUAL(status, 0);
}
