/* What the driver takes of a process's memory, address space and mappings. Each case runs in a fresh child. */
#include "driver/api/fixture.h"
#include "support/memory.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define MIB ((size_t)1 << 20)

static void in_a_child(void (*run)(size_t), size_t argument) {
    fflush(NULL);
    pid_t child = fork();
    if (!child) {
        int earlier_failures = lw_test_failures();
        run(argument);
        _exit(lw_test_failures() > earlier_failures);
    }
    int status = -1;
    CHECK_EQUAL(waitpid(child, &status, 0), child);
    CHECK_THAT(status == 0, "with %zu, the child's status is %d", argument, status);
}

/* An object that stays comes after them, so that they are not the end of malloc's heap. */
static void fill_and_release(const lw_test_cl *cl, size_t size, size_t count) {
    cl_mem *buffers = calloc(count, sizeof(cl_mem));
    REQUIRE(buffers);
    for (size_t i = 0; i < count; i++) {
        buffers[i] = lw_test_buffer(cl, size, NULL);
        CHECK_CL(clEnqueueFillBuffer(cl->queue, buffers[i], "x", 1, 0, size, NO_EVENTS));
        CHECK_CL(clFinish(cl->queue));
    }
    lw_test_buffer(cl, 60000, NULL);
    for (size_t i = 0; i < count; i++)
        CHECK_CL(clReleaseMemObject(buffers[i]));
    free(buffers);
}

static void release_and_idle(size_t size) {
    lw_test_cl cl = open_fixture();
    size_t before = lw_test_measure_memory().resident;
    for (int round = 0; round < 2; round++) {
        fill_and_release(&cl, size, 64 * MIB / size);
        for (int tries = 0; tries < 200 && lw_test_measure_memory().resident > before + 16 * MIB; tries++)
            usleep(10 * 1000);
        CHECK(lw_test_measure_memory().resident <= before + 16 * MIB);
    }
}

TEST(released_buffers_go_back_to_the_system) {
    static const size_t sizes[] = {32 * MIB, 2 * MIB, 50000};
    for (size_t i = 0; i < LW_COUNT(sizes); i++)
        in_a_child(release_and_idle, sizes[i]);
}

static void release_and_allocate(size_t size) {
    lw_test_cl cl = open_fixture();
    fill_and_release(&cl, size, 1);
    lw_test_leave_room(size / 2 * 3);
    for (size_t part = size / 2; part >= size / 8; part /= 2)
        fill_and_release(&cl, part, size / part);
    void *volatile own = malloc(size);
    CHECK(own);
    free(own);
}

TEST(under_a_limit_on_address_space_released_buffers_make_room_at_once) {
    in_a_child(release_and_allocate, 256 * MIB);
}

/* The compiler inherits the limit, so that is set once the first launch has its code. */
static void launch_with_little_room(size_t private_words) {
    const char *source = "kernel void k(global uint *p, uint rounds) {\n"
                         "    uint a[WORDS], id = get_global_id(0);\n"
                         "    for (uint i = 0; i < rounds; i++) a[i * 61 % WORDS] = id + i;\n"
                         "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                         "    p[id] = a[(rounds - 1) * 61 % WORDS];\n"
                         "}";
    enum { ITEMS = 4096, GROUP = 64 };
    static cl_uint results[ITEMS];
    char options[32];
    snprintf(options, sizeof options, "-DWORDS=%zu", private_words);
    setenv("LANEWORK_THREADS", "16", 1);
    lw_test_cl cl = open_fixture();
    cl_kernel kernel = lw_test_kernel(&cl, source, options, "k");
    cl_mem buffer = lw_test_buffer(&cl, sizeof results, NULL);
    SET_ARGUMENT(kernel, 0, buffer);
    cl_event gate = user_event(&cl);
    for (cl_uint rounds = 1000; rounds < 1006; rounds++) {
        SET_ARGUMENT(kernel, 1, rounds);
        CHECK_CL(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &(size_t){ITEMS}, &(size_t){GROUP}, 1, &gate, NULL));
        if (rounds == 1000) {
            lw_test_leave_room(60 * MIB);
            CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
        }
        CHECK_CL(clFinish(cl.queue));
        lw_test_read(&cl, buffer, sizeof results, results);
        for (cl_uint i = 0; i < ITEMS; i++)
            REQUIRE(results[i] == i + rounds - 1);
    }
}

TEST(under_a_limit_on_address_space_a_launch_runs_on_the_threads_that_have_room) {
    static const size_t words[] = {16, 20000, 100000, 150000};
    for (size_t i = 0; i < LW_COUNT(words) && !lw_test_is_on_gpu(); i++)
        in_a_child(launch_with_little_room, words[i]);
}

static void work_for_long(size_t threads) {
    char count[32];
    snprintf(count, sizeof count, "%zu", threads);
    setenv("LANEWORK_THREADS", count, 1);
    lw_test_cl cl = open_fixture();
    cl_mem buffer = lw_test_buffer(&cl, 32 * MIB, NULL);
    size_t before = 0;
    for (int round = 0; round < 100; round++) {
        CHECK_CL(clEnqueueFillBuffer(cl.queue, buffer, "x", 1, 0, 32 * MIB, NO_EVENTS));
        CHECK_CL(clFinish(cl.queue));
        if (round == 0) {
            usleep(300 * 1000); /* for the workers to come up */
            before = lw_test_measure_memory().mapped;
        }
    }
    CHECK(lw_test_measure_memory().mapped < before + 128 * MIB);
}

TEST(workers_take_their_address_space_when_they_start) {
    SKIP_ON_GPU("threads");
    in_a_child(work_for_long, 12);
}

static void count_threads_under(size_t limit) {
    unsetenv("LANEWORK_THREADS");
    REQUIRE(!setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}));
    lw_test_cl cl = open_fixture();
    CHECK_EQUAL(QUERY(cl_uint, clGetDeviceInfo, cl.device, CL_DEVICE_MAX_COMPUTE_UNITS), 1);
}

TEST(a_limit_on_address_space_limits_the_threads) {
    SKIP_ON_GPU("threads");
    in_a_child(count_threads_under, 100 * MIB);
    in_a_child(count_threads_under, 250 * MIB);
}

static size_t count_mappings(void) {
    FILE *file = fopen("/proc/self/maps", "r");
    REQUIRE(file);
    size_t count = 0;
    for (int character; (character = fgetc(file)) != EOF;)
        count += character == '\n';
    fclose(file);
    return count;
}

static int run_for_result(const lw_test_cl *cl, cl_kernel kernel, cl_mem buffer) {
    int result;
    SET_ARGUMENT(kernel, 0, buffer);
    lw_test_launch(cl, kernel, 1, 0);
    lw_test_read(cl, buffer, sizeof result, &result);
    return result;
}

/* Every other one is then released, which must not cut the mappings of the rest apart. */
static void keep_programs(size_t count) {
    const char *source = "global int calls; constant int steps[] = {1, 10, 100};\n"
                         "kernel void k(global int *out) { *out = steps[calls++]; }";
    lw_test_cl cl = open_fixture();
    cl_mem buffer = lw_test_buffer(&cl, sizeof(int), NULL);
    cl_kernel *kernels = calloc(count, sizeof(cl_kernel));
    REQUIRE(kernels);
    size_t before = count_mappings();
    for (size_t i = 0; i < count; i++) {
        kernels[i] = lw_test_kernel(&cl, source, "-cl-std=CL3.0", "k");
        REQUIRE(run_for_result(&cl, kernels[i], buffer) == 1);
    }
    for (size_t i = 0; i < count; i += 2)
        CHECK_CL(clReleaseKernel(kernels[i]));
    CHECK_THAT(count_mappings() < before + count / 10, "there are %zu mappings", count_mappings());
    for (size_t i = 1; i < count; i += 2) {
        REQUIRE(run_for_result(&cl, kernels[i], buffer) == 10);
        CHECK_CL(clReleaseKernel(kernels[i]));
    }
    free(kernels);
}

TEST(live_programs_share_their_mappings) {
    in_a_child(keep_programs, 2000);
}
