/* Code that is made while the application goes on. A kernel tells which code runs it by the address of a constant, and
 * the listener can hold a compilation up. */
#include "base/compile_listener.h"
#include "driver/api/fixture.h"
#include "support/command_buffer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The first code to run is slow, unless it is told to hurry. Each work-item adds its neighbour's id to its own cell. */
static const char source[] =
    "constant int anchor = 1;\n"
    "uint start(volatile global ulong *codes, int rounds) {\n"
    "    ulong own = (ulong)&anchor;\n"
    "    if (!codes[0]) codes[0] = own;\n"
    "    if (codes[0] != own) codes[1] = own;\n"
    "    uint id = get_global_id(1) * get_global_size(0) + get_global_id(0), noise = id;\n"
    "    for (int i = 0; codes[0] == own && i < rounds; i++) noise = noise * noise + 1;\n"
    "    if (rounds && noise == 3) codes[2] = noise;\n"
    "    return id;\n"
    "}\n"
    "kernel void alone(global ulong *codes, global uint *cells, int rounds, local uint *unused) {\n"
    "    uint id = start(codes, rounds);\n"
    "    cells[id] += id ^ 1;\n"
    "}\n"
    "kernel void together(global ulong *codes, global uint *cells, int rounds, local uint *given) {\n"
    "    local uint own[64];\n"
    "    uint t = get_local_id(0), id = start(codes, rounds), kept[40];\n"
    "    for (int i = 0; i < 40; i++) kept[(i + t) % 40] = id;\n"
    "    given[t] = id;\n"
    "    own[t] = 5;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    cells[id] += given[t ^ 1] + own[t ^ 1] - 5 + kept[t % 40] - id;\n"
    "}\n";

enum { GROUP = 64, SLOW = 50000 };

static atomic_int quick_count, hot_count, other_count;
static const char *_Atomic held_up; /* the kernel or the reason whose compilations do not end */

static void hear_of(const lw_compilation *compilation) {
    if (!compilation->kernel || compilation->has_failed)
        return;
    bool is_hot = !strcmp(compilation->reason, "hot");
    CHECK(compilation->is_background || !is_hot);
    if (is_hot)
        hot_count++;
    else if (compilation->is_quick)
        quick_count++;
    else
        other_count++;
    for (const char *held;
         (held = held_up) && (!strcmp(held, compilation->kernel) || !strcmp(held, compilation->reason));)
        usleep(1000);
}

__attribute__((constructor)) static void choose_settings(void) {
    setenv("LANEWORK_QUICK_CODE", "always", 1);
    setenv("LANEWORK_CACHE", "off", 1);
}

typedef struct {
    lw_test_cl cl;
    cl_kernel kernel;
    cl_mem codes, cells;
    size_t size[2];
    unsigned launch_count;
} subject;

static subject open_subject(const char *name, size_t width, size_t height) {
    subject s = {open_fixture(), .size = {width, height}};
    void *found = clGetExtensionFunctionAddressForPlatform(s.cl.platform, LW_SET_COMPILE_LISTENER_NAME);
    ((lw_compile_listener_setter *)found)(hear_of);
    s.kernel = lw_test_kernel(&s.cl, source, NULL, name);
    void *zeros = calloc(width * height, sizeof(cl_ulong));
    s.codes = lw_test_buffer(&s.cl, 3 * sizeof(cl_ulong), zeros);
    s.cells = lw_test_buffer(&s.cl, width * height * sizeof(cl_uint), zeros);
    free(zeros);
    SET_ARGUMENT(s.kernel, 0, s.codes);
    SET_ARGUMENT(s.kernel, 1, s.cells);
    CHECK_CL(clSetKernelArg(s.kernel, 2, sizeof(int), &(int){0}));
    CHECK_CL(clSetKernelArg(s.kernel, 3, GROUP * sizeof(cl_uint), NULL));
    return s;
}

static void reset_counts(void) {
    quick_count = hot_count = other_count = 0;
}

static void enqueue(subject *s, int rounds, cl_event gate) {
    bool has_groups = s->size[0] % GROUP == 0;
    SET_ARGUMENT(s->kernel, 2, rounds);
    CHECK_CL(clEnqueueNDRangeKernel(s->cl.queue, s->kernel, 2, NULL, s->size, has_groups ? (size_t[]){GROUP, 1} : NULL,
                                    gate != NULL, gate ? &gate : NULL, NULL));
    s->launch_count++;
}

static bool has_run_other_code(const subject *s) {
    cl_ulong codes[2];
    lw_test_read(&s->cl, s->codes, sizeof codes, codes);
    return codes[1];
}

static void run_until_hot(subject *s) {
    while (!hot_count) {
        enqueue(s, SLOW, NULL);
        CHECK_CL(clFinish(s->cl.queue));
    }
}

static void run_until_replaced(subject *s) {
    do
        enqueue(s, SLOW, NULL);
    while (!has_run_other_code(s));
}

static void check_and_close(subject *s) {
    size_t count = s->size[0] * s->size[1], wrong = 0;
    cl_uint *cells = malloc(count * sizeof *cells);
    lw_test_read(&s->cl, s->cells, count * sizeof *cells, cells);
    for (size_t i = 0; i < count; i++)
        wrong += cells[i] != (cl_uint)((i ^ 1) * s->launch_count);
    CHECK_EQUAL(wrong, 0);
    free(cells);
    CHECK_CL(clReleaseKernel(s->kernel));
    CHECK_CL(clReleaseMemObject(s->codes));
    CHECK_CL(clReleaseMemObject(s->cells));
    lw_test_close(&s->cl);
}

TEST(a_launch_that_was_enqueued_on_quick_code_starts_on_the_best) {
    SKIP_ON_GPU("choice of code after the enqueue");
    reset_counts();
    subject s = open_subject("together", GROUP, 16);
    cl_command_queue first_queue = s.cl.queue, second_queue = open_queue(&s.cl, 0);
    cl_event gate = user_event(&s.cl);
    enqueue(&s, 0, NULL);
    CHECK(!has_run_other_code(&s));
    enqueue(&s, 0, gate);
    s.cl.queue = second_queue;
    run_until_replaced(&s);
    CHECK_CL(clEnqueueFillBuffer(second_queue, s.codes, "", 1, sizeof(cl_ulong), sizeof(cl_ulong), NO_EVENTS));
    CHECK(!has_run_other_code(&s));
    CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    s.cl.queue = first_queue;
    CHECK(has_run_other_code(&s));
    CHECK(quick_count == 1 && hot_count && !other_count);
    CHECK_CL(clReleaseEvent(gate));
    CHECK_CL(clReleaseCommandQueue(second_queue));
    check_and_close(&s);
}

/* On its first code alone, each would take about a minute. */
TEST(one_long_launch_ends_on_the_best_code) {
    SKIP_ON_GPU("choice of code after the enqueue");
    subject subjects[] = {open_subject("alone", 2002, 2001), open_subject("alone", 4000002, 1),
                          open_subject("together", 2048, 2001)};
    for (subject *s = subjects; s < subjects + LW_COUNT(subjects); s++) {
        enqueue(s, SLOW, NULL);
        CHECK(has_run_other_code(s));
        check_and_close(s);
    }
}

TEST(a_command_buffer_is_recorded_with_the_best_code) {
    SKIP_ON_GPU("quick code for tests");
    reset_counts();
    subject s = open_subject("together", GROUP, 1);
    enqueue(&s, 0, NULL);
    lw_test_recorder recorder = lw_test_find_recorder(s.cl.platform);
    void *recording = recorder.create(1, &s.cl.queue, NULL, NULL);
    CHECK_CL(recorder.launch(recording, NULL, NULL, s.kernel, 2, NULL, s.size, s.size, 0, NULL, NULL, NULL));
    CHECK_CL(recorder.finalize(recording));
    CHECK(quick_count == 1 && other_count + hot_count == 1);
    CHECK_CL(recorder.enqueue(0, NULL, recording, NO_EVENTS));
    s.launch_count++;
    CHECK_CL(recorder.release(recording));
    check_and_close(&s);
}

TEST(kernels_are_compiled_side_by_side) {
    SKIP_ON_GPU("enqueue before there is code");
    reset_counts();
    subject first = open_subject("together", GROUP, 4), second = open_subject("alone", GROUP, 4);
    held_up = "together";
    enqueue(&first, 0, NULL);
    enqueue(&first, 0, NULL);
    enqueue(&second, 0, NULL);
    CHECK(await_count(&quick_count, 2));
    check_and_close(&second);
    held_up = NULL;
    check_and_close(&first);
    CHECK_EQUAL(quick_count, 2);
}

TEST(a_program_is_released_while_its_better_code_is_being_made) {
    SKIP_ON_GPU("quick code for tests");
    reset_counts();
    subject s = open_subject("alone", GROUP, 16);
    held_up = "hot";
    run_until_hot(&s);
    CHECK(!has_run_other_code(&s));
    check_and_close(&s);
    held_up = NULL;
}

#ifndef __SANITIZE_THREAD__ /* which starts no thread in such a child */
static void check_child_gets_best_code(subject *s) {
    pid_t child = fork();
    held_up = NULL;
    if (!child) {
        alarm(100);
        s->cl.queue = open_queue(&s->cl, 0);
        run_until_replaced(s);
        _exit(lw_test_failures() > 0);
    }
    int status = -1;
    CHECK_EQUAL(waitpid(child, &status, 0), child);
    CHECK_EQUAL(status, 0);
}

TEST(a_child_of_fork_makes_the_code_that_its_parent_was_making) {
    SKIP_ON_GPU("use in a child of fork");
    reset_counts();
    subject s = open_subject("alone", GROUP, 16);
    held_up = "first launch";
    enqueue(&s, 0, NULL);
    CHECK(await_count(&quick_count, 1));
    check_child_gets_best_code(&s);
    held_up = "hot";
    run_until_hot(&s);
    check_child_gets_best_code(&s);
    run_until_replaced(&s);
    check_and_close(&s);
}
#endif
