/* The driver as a guest in someone else's process. The tests run in this order, and the first needs a fresh process. */
#include "driver/api/fixture.h"

#include "base/text.h"

#include <glob.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>
#include <xmmintrin.h>

/* Folds a number from the status of each thread but the first. */
static size_t fold_other_threads(const char *field, int base, unsigned long long *all_bits, unsigned long long *sum) {
    glob_t paths;
    REQUIRE(!glob("/proc/self/task/*/status", 0, NULL, &paths));
    char own[64], line[256];
    snprintf(own, sizeof own, "/proc/self/task/%d/status", getpid());
    *all_bits = ULLONG_MAX;
    *sum = 0;
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        FILE *file = strcmp(paths.gl_pathv[i], own) ? fopen(paths.gl_pathv[i], "r") : NULL;
        while (file && fgets(line, sizeof line, file)) {
            if (!lw_starts_with(line, field))
                continue;
            unsigned long long value = strtoull(line + strlen(field), NULL, base);
            *all_bits &= value;
            *sum += value;
        }
        if (file)
            fclose(file);
    }
    size_t count = paths.gl_pathc - 1;
    globfree(&paths);
    return count;
}

static unsigned long long count_switches(void) {
    unsigned long long bits, asked, forced;
    fold_other_threads("voluntary_ctxt_switches:", 10, &bits, &asked);
    fold_other_threads("nonvoluntary_ctxt_switches:", 10, &bits, &forced);
    return asked + forced;
}

static bool sums_a_range(void) {
    enum { ITEMS = 1 << 20 };
    lw_test_cl cl = open_fixture();
    cl_kernel kernel = lw_test_kernel(&cl, "kernel void k(global int *total) { atomic_inc(total); }", NULL, "k");
    int total = 0;
    cl_mem buffer = lw_test_buffer(&cl, sizeof total, &total);
    SET_ARGUMENT(kernel, 0, buffer);
    lw_test_launch(&cl, kernel, ITEMS, 0);
    lw_test_read(&cl, buffer, sizeof total, &total);
    CHECK_CL(clReleaseKernel(kernel));
    CHECK_CL(clReleaseMemObject(buffer));
    lw_test_close(&cl);
    return total == ITEMS;
}

TEST(threads_start_at_the_first_launch_with_signals_blocked) {
    unsigned long long blocked, sum;
    lw_test_cl cl = open_fixture();
    CHECK_EQUAL(fold_other_threads("SigBlk:", 16, &blocked, &sum), 0);
    CHECK_EQUAL(waitpid(-1, NULL, WNOHANG), -1);
    CHECK(sums_a_range());
    size_t count = fold_other_threads("SigBlk:", 16, &blocked, &sum);
    CHECK(count >= 1 && count <= 4);
    static const int signals[] = {SIGINT, SIGTERM, SIGCHLD, SIGALRM, SIGUSR1, SIGPIPE};
    for (size_t i = 0; i < LW_COUNT(signals); i++)
        CHECK(blocked >> (signals[i] - 1) & 1);
    lw_test_close(&cl);
}

TEST(no_signal_gets_a_handler_and_no_compiler_is_loaded) {
    CHECK(sums_a_range());
    for (int number = 1; number < 32; number++) {
        struct sigaction action;
        CHECK(!sigaction(number, NULL, &action) && (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN));
    }
    FILE *maps = fopen("/proc/self/maps", "r");
    REQUIRE(maps);
    for (char line[PATH_MAX]; fgets(line, sizeof line, maps);)
        CHECK_THAT(!strstr(line, "libLLVM") && !strstr(line, "libstdc++"), "%s", line);
    fclose(maps);
}

TEST(an_idle_driver_comes_to_rest) {
    CHECK(sums_a_range());
    bool has_rested = false;
    for (int tries = 0; tries < 100 && !has_rested; tries++) {
        unsigned long long before = count_switches();
        usleep(100 * 1000);
        has_rested = count_switches() == before;
    }
    CHECK(has_rested);
}

TEST(a_kernel_has_its_own_floating_point_mode) {
    const char *source = "kernel void k(global float *p) { p[0] = p[0] + p[1]; p[2] *= p[3]; p[4] = p[3] / p[4]; }";
    lw_test_cl cl = open_fixture();
    cl_kernel kernel = lw_test_kernel(&cl, source, NULL, "k");
    const float inputs[] = {1, 0x1p-30F, 0x1p-126F, 0.5F, 0};
    float results[5];
    cl_mem buffer = lw_test_buffer(&cl, sizeof inputs, inputs);
    SET_ARGUMENT(kernel, 0, buffer);
    lw_test_launch(&cl, kernel, 1, 0);
    unsigned original = _mm_getcsr();
    unsigned odd = (original | _MM_ROUND_UP | _MM_FLUSH_ZERO_ON) & ~(_MM_MASK_DIV_ZERO | _MM_EXCEPT_MASK);
    for (int round = 0; round < 30; round++) {
        CHECK_CL(clEnqueueWriteBuffer(cl.queue, buffer, CL_TRUE, 0, sizeof inputs, inputs, NO_EVENTS));
        _mm_setcsr(odd);
        lw_test_launch(&cl, kernel, 1, 0);
        unsigned after = _mm_getcsr();
        _mm_setcsr(original);
        CHECK_EQUAL(after, odd);
        lw_test_read(&cl, buffer, sizeof results, results);
        CHECK(results[0] == 1 && results[2] == 0x1p-127F && results[4] > 1e38F);
    }
    CHECK_CL(clReleaseKernel(kernel));
    CHECK_CL(clReleaseMemObject(buffer));
    lw_test_close(&cl);
}

static void *run_with_deep_frames(void *unused) {
    const char *source = "kernel void k(global int *p) {\n"
                         "    volatile int a[9000], b[9000], c[9000], d[9000];\n"
                         "    for (int i = 0; i < 9000; i++) a[i] = b[i] = c[i] = d[i] = i + get_global_id(0);\n"
                         "    p[get_global_id(0)] = a[1] + b[2] + c[3] + d[999];\n"
                         "}";
    lw_test_cl cl = open_fixture();
    cl_kernel kernel = lw_test_kernel(&cl, source, NULL, "k");
    int results[64];
    cl_mem buffer = lw_test_buffer(&cl, sizeof results, NULL);
    SET_ARGUMENT(kernel, 0, buffer);
    for (int round = 0; round < 10; round++)
        lw_test_launch(&cl, kernel, round % 2 ? 64 : 1, 0); /* a lone work-item keeps its arrays on the stack */
    lw_test_read(&cl, buffer, sizeof results, results);
    CHECK_EQUAL(results[63], 1005 + 4 * 63);
    CHECK_CL(clReleaseKernel(kernel));
    CHECK_CL(clReleaseMemObject(buffer));
    lw_test_close(&cl);
    return unused;
}

TEST(a_thread_with_a_tiny_stack_builds_and_runs_a_large_kernel) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    REQUIRE(!pthread_attr_setstacksize(&attributes, 64 << 10));
    REQUIRE(!pthread_create(&thread, &attributes, run_with_deep_frames, NULL));
    CHECK(!pthread_join(thread, NULL));
    pthread_attr_destroy(&attributes);
}

static void run_as_coroutine(void) {
    run_with_deep_frames(NULL);
}

TEST(a_coroutine_with_a_tiny_stack_builds_and_runs_a_large_kernel) {
    enum { GUARD = 1 << 20, SIZE = 48 << 10 };
    char *memory = mmap(NULL, GUARD + SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(memory != MAP_FAILED && !mprotect(memory + GUARD, SIZE, PROT_READ | PROT_WRITE));
    ucontext_t caller, coroutine;
    REQUIRE(!getcontext(&coroutine));
    coroutine.uc_stack = (stack_t){.ss_sp = memory + GUARD, .ss_size = SIZE};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, run_as_coroutine, 0);
    CHECK(!swapcontext(&caller, &coroutine));
    munmap(memory, GUARD + SIZE);
}

static char *own_stack;
static size_t own_stack_size;
static atomic_int stops, stops_elsewhere;

/* What a garbage collector does: it stops a thread with a signal, and scans from the handler's frame upwards. */
static void look_at_stack(int number) {
    stops_elsewhere += (uintptr_t)&number - (uintptr_t)own_stack >= own_stack_size;
    stops++;
}

static void *keep_stopping(void *thread) {
    while (stops < 200) {
        pthread_kill(*(pthread_t *)thread, SIGUSR1);
        usleep(200);
    }
    return NULL;
}

TEST(a_waiting_thread_never_leaves_its_own_stack) {
    const char *source = "kernel void k(global uint *p) {\n"
                         "    volatile uint a[WORDS], b[WORDS], c[WORDS], d[WORDS];\n"
                         "    for (int i = 0; i < WORDS; i++) a[i] = b[i] = c[i] = d[i] = i + get_global_id(0);\n"
                         "    p[get_global_id(0)] = a[0] + b[1] + c[2] + d[3];\n"
                         "}";
    static const char *const options[] = {"-DWORDS=4", "-DWORDS=1000", "-DWORDS=4000", "-DWORDS=16000"};
    pthread_t self = pthread_self(), collector;
    pthread_attr_t attributes;
    REQUIRE(!pthread_getattr_np(self, &attributes));
    REQUIRE(!pthread_attr_getstack(&attributes, (void **)&own_stack, &own_stack_size));
    pthread_attr_destroy(&attributes);
    signal(SIGUSR1, look_at_stack);
    lw_test_cl cl = open_fixture();
    cl_uint results[1024];
    cl_mem buffer = lw_test_buffer(&cl, sizeof results, NULL);
    for (size_t i = 0; i < LW_COUNT(options); i++) {
        cl_kernel kernel = lw_test_kernel(&cl, source, options[i], "k");
        SET_ARGUMENT(kernel, 0, buffer);
        lw_test_launch(&cl, kernel, 1, 0);
        lw_test_launch(&cl, kernel, LW_COUNT(results), 0);
        stops = 0;
        REQUIRE(!pthread_create(&collector, NULL, keep_stopping, &self));
        while (stops < 200) {
            lw_test_launch(&cl, kernel, 1, 0);
            lw_test_launch(&cl, kernel, LW_COUNT(results), 0);
        }
        pthread_join(collector, NULL);
        lw_test_read(&cl, buffer, sizeof results, results);
        CHECK_EQUAL(results[LW_COUNT(results) - 1], 6 + 4 * (LW_COUNT(results) - 1));
        CHECK_CL(clReleaseKernel(kernel));
    }
    CHECK_EQUAL(stops_elsewhere, 0);
    signal(SIGUSR1, SIG_DFL);
    CHECK_CL(clReleaseMemObject(buffer));
    lw_test_close(&cl);
}

static void *keep_launching(void *should_stop) {
    while (!*(atomic_bool *)should_stop)
        CHECK(sums_a_range());
    return NULL;
}

TEST(a_child_of_fork_runs_kernels_while_its_parent_does) {
    atomic_bool should_stop = false;
    pthread_t thread;
    REQUIRE(!pthread_create(&thread, NULL, keep_launching, &should_stop));
    for (int round = 0; round < 20; round++) {
        pid_t child = fork();
        if (!child) {
            alarm(60);
            _exit(sums_a_range() ? 0 : 1);
        }
        int status = -1;
        CHECK_EQUAL(waitpid(child, &status, 0), child);
        CHECK_EQUAL(status, 0);
    }
    should_stop = true;
    pthread_join(thread, NULL);
}

typedef struct {
    lw_test_cl cl;
    cl_mem buffer;
    cl_event gate, done, running, ready, gated;
    atomic_int started, may_end, failures_heard;
} inheritance;

static void CL_CALLBACK run_until_told(void *payload) {
    inheritance *all = *(inheritance **)payload;
    all->started++;
    CHECK(await_count(&all->may_end, 1));
}

static void CL_CALLBACK count_failure(cl_event event, cl_int status, void *count) {
    (void)event;
    *(atomic_int *)count += status < 0;
}

static void use_inheritance(inheritance *all, int first_call) {
    cl_command_queue queue = all->cl.queue;
    if (first_call == 0)
        CHECK_STATUS(clWaitForEvents(1, &all->running), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    else if (first_call == 1)
        CHECK_EQUAL(status_of(all->ready), CL_OUT_OF_RESOURCES);
    else if (first_call == 2)
        CHECK_CL(clEnqueueMarkerWithWaitList(queue, NO_EVENTS));
    if (first_call != 3)
        CHECK_STATUS(clFinish(queue), CL_OUT_OF_RESOURCES);
    CHECK_CL(clSetUserEventStatus(all->gate, CL_COMPLETE));
    if (first_call == 3)
        CHECK_STATUS(clFinish(queue), CL_OUT_OF_RESOURCES);
    CHECK_EQUAL(status_of(all->done), CL_COMPLETE);
    CHECK_EQUAL(status_of(all->gated), CL_OUT_OF_RESOURCES);
    CHECK(await_count(&all->failures_heard, 1));

    char bytes[3];
    CHECK_CL(clEnqueueFillBuffer(queue, all->buffer, "n", 1, 0, 1, NO_EVENTS));
    CHECK_CL(clFinish(queue));
    lw_test_read(&all->cl, all->buffer, sizeof bytes, bytes);
    CHECK_STRING(bytes, "n-");
}

/* Every thread is kept at work, so that one command is ready and has none. */
TEST(commands_that_are_unfinished_at_a_fork_fail_in_the_child) {
    SKIP_ON_GPU("use in a child of fork");
    enum { THREADS = 4 };
    inheritance all = {.cl = open_fixture()}, *address = &all;
    CHECK_CL(clReleaseCommandQueue(all.cl.queue));
    cl_command_queue queue = all.cl.queue = open_queue(&all.cl, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    all.buffer = lw_test_buffer(&all.cl, 3, "--");
    all.gate = user_event(&all.cl);
    CHECK_CL(clEnqueueMarkerWithWaitList(queue, 0, NULL, &all.done));
    for (int i = 0; i < THREADS; i++) {
        cl_event *event = i ? NULL : &all.running;
        CHECK_CL(clEnqueueNativeKernel(queue, run_until_told, &address, sizeof(void *), 0, NULL, NULL, 0, NULL, event));
    }
    REQUIRE(await_count(&all.started, THREADS));
    CHECK_CL(clEnqueueFillBuffer(queue, all.buffer, "r", 1, 0, 1, 0, NULL, &all.ready));
    CHECK_CL(clEnqueueFillBuffer(queue, all.buffer, "g", 1, 1, 1, 1, &all.gate, &all.gated));
    CHECK_CL(clSetEventCallback(all.gated, CL_COMPLETE, count_failure, &all.failures_heard));
    for (int first_call = 0; first_call < 4; first_call++) {
        pid_t child = fork();
        if (!child) {
            alarm(20);
            use_inheritance(&all, first_call);
            _exit(lw_test_failures() > 0);
        }
        int status = -1;
        CHECK_EQUAL(waitpid(child, &status, 0), child);
        CHECK_EQUAL(status, 0);
    }
    all.may_end = 1;
    CHECK_CL(clSetUserEventStatus(all.gate, CL_COMPLETE));
    CHECK_CL(clFinish(queue));
    char bytes[3];
    lw_test_read(&all.cl, all.buffer, sizeof bytes, bytes);
    CHECK_STRING(bytes, "rg");
    CHECK_CL(clReleaseEvent(all.gate) | clReleaseEvent(all.done) | clReleaseEvent(all.running));
    CHECK_CL(clReleaseEvent(all.ready) | clReleaseEvent(all.gated) | clReleaseMemObject(all.buffer));
    lw_test_close(&all.cl);
}
