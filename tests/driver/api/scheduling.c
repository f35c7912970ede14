/* Who runs commands: the waiting thread, the workers, and many of the application's threads at once. */
#include "driver/api/fixture.h"

#include <pthread.h>

/* With `goal` groups each waits for the others, which ends well only if they run at the same time. */
static const char meeting[] = "kernel void meet(volatile global int *counts, int goal) {\n"
                              "    if (get_local_id(0)) return;\n"
                              "    atomic_inc(&counts[0]);\n"
                              "    for (uint spins = 0; counts[0] < goal && spins < 4000000000u; spins++) {}\n"
                              "    if (counts[0] >= goal) atomic_inc(&counts[1]);\n"
                              "}";

typedef struct {
    lw_test_cl cl;
    cl_kernel kernel;
    atomic_int *counts;
} gathering;

static gathering open_gathering(void) {
    gathering own = {.cl = open_fixture()};
    own.kernel = lw_test_kernel(&own.cl, meeting, NULL, "meet");
    own.counts = clSVMAlloc(own.cl.context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 2 * sizeof(int), 0);
    REQUIRE_CL(clSetKernelArgSVMPointer(own.kernel, 0, own.counts));
    return own;
}

static void launch(gathering *own, size_t groups, int goal) {
    own->counts[0] = own->counts[1] = 0;
    SET_ARGUMENT(own->kernel, 1, goal);
    REQUIRE_CL(clEnqueueNDRangeKernel(own->cl.queue, own->kernel, 1, NULL, &groups, &(size_t){1}, NO_EVENTS));
}

static void teach_that_it_is_short(gathering *own, size_t groups) {
    for (int i = 0; i < 50; i++) {
        launch(own, groups, 0);
        CHECK_CL(clFinish(own->cl.queue));
    }
}

static void close_gathering(gathering *own) {
    CHECK_CL(clFinish(own->cl.queue));
    clSVMFree(own->cl.context, own->counts);
    CHECK_CL(clReleaseKernel(own->kernel));
    lw_test_close(&own->cl);
}

TEST(a_few_long_groups_get_every_thread_even_when_they_used_to_be_short) {
    gathering own = open_gathering();
    for (int round = 0; round < 2; round++) {
        launch(&own, 4, 4);
        CHECK_CL(clFinish(own.cl.queue));
        CHECK_EQUAL(own.counts[1], 4);
        teach_that_it_is_short(&own, 4);
    }
    close_gathering(&own);
}

TEST(work_goes_on_with_every_thread_while_the_host_does_not_wait) {
    gathering own = open_gathering();
    for (int goal = 1; goal <= 4; goal += 3) {
        teach_that_it_is_short(&own, 4);
        launch(&own, 4, goal);
        CHECK(await_count(&own.counts[1], 4));
        CHECK_CL(clFinish(own.cl.queue));
    }
    close_gathering(&own);
}

TEST(a_running_kernel_detains_neither_its_enqueue_nor_another_queue) {
    gathering own = open_gathering();
    teach_that_it_is_short(&own, 1);
    launch(&own, 1, 2);
    cl_command_queue other = open_queue(&own.cl, 0);
    char copy[4] = "";
    CHECK_CL(clEnqueueSVMMemcpy(other, CL_TRUE, copy, "abc", sizeof copy, NO_EVENTS));
    CHECK_STRING(copy, "abc");
    own.counts[0]++;
    CHECK_CL(clFinish(own.cl.queue));
    CHECK_EQUAL(own.counts[1], 1);
    CHECK_CL(clReleaseCommandQueue(other));
    close_gathering(&own);
}

enum { THREADS = 4, ROUNDS = 200, ITEMS = 20000 };

typedef struct {
    lw_test_cl cl;
    cl_kernel shared_kernel;
} crowd;

static void *enqueue_many(void *argument) {
    const crowd *all = argument;
    cl_command_queue own = open_queue(&all->cl, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    for (size_t round = 0; round < ROUNDS; round++) {
        cl_event first, second;
        size_t items = round % 10 ? 64 : ITEMS;
        REQUIRE_CL(clEnqueueNDRangeKernel(own, all->shared_kernel, 1, NULL, &items, NULL, 0, NULL, &first));
        REQUIRE_CL(
            clEnqueueNDRangeKernel(all->cl.queue, all->shared_kernel, 1, NULL, &items, NULL, 1, &first, &second));
        if (round % 3 == 0)
            CHECK_CL(clWaitForEvents(1, &second));
        if (round % 7 == 0)
            CHECK_CL(clFinish(own));
        CHECK_CL(clReleaseEvent(first));
        CHECK_CL(clReleaseEvent(second));
    }
    CHECK_CL(clReleaseCommandQueue(own));
    return NULL;
}

TEST(threads_share_a_queue_and_a_kernel) {
    crowd all = {.cl = open_fixture()};
    all.shared_kernel = lw_test_kernel(&all.cl, "kernel void k(global int *total) { atomic_inc(total); }", NULL, "k");
    int total = 0;
    cl_mem buffer = lw_test_buffer(&all.cl, sizeof total, &total);
    SET_ARGUMENT(all.shared_kernel, 0, buffer);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        REQUIRE(!pthread_create(&threads[i], NULL, enqueue_many, &all));
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    lw_test_read(&all.cl, buffer, sizeof total, &total);
    CHECK_EQUAL(total, THREADS * 2 * (ROUNDS / 10) * (ITEMS + 9 * 64));
    CHECK_CL(clReleaseKernel(all.shared_kernel));
    CHECK_CL(clReleaseMemObject(buffer));
    lw_test_close(&all.cl);
}
