/* Trials of real code, on several threads. Each launch adds to every cell, so a work-item that runs twice, or not at
 * all, or on code for other values, shows. */
#include "base/compile_listener.h"
#include "driver/api/fixture.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char source[] =
    "uint place(int pitch, int rounds, uint none) {\n"
    "    uint id = get_global_id(1) * pitch + get_global_id(0), noise = id;\n"
    "    for (int i = 0; i < rounds; i++) noise = noise * noise + 1;\n"
    "    return id + noise * none;\n"
    "}\n"
    "kernel void alone(global uint *cells, int pitch, int rounds, global uint *none, local uint *unused) {\n"
    "    uint id = place(pitch, rounds, *none);\n"
    "    cells[id] += id ^ 1;\n"
    "}\n"
    "kernel void together(global uint *cells, int pitch, int rounds, global uint *none, local uint *given) {\n"
    "    uint t = get_local_id(1) * 16 + get_local_id(0), id = place(pitch, rounds, *none), kept[20];\n"
    "    for (int i = 0; i < 20; i++) kept[(i + t) % 20] = id;\n"
    "    given[t] = id;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    cells[id] += given[t ^ 1] + kept[t % 20] - id;\n"
    "}\n";

enum { WIDTH = 208, HEIGHT = 76, PITCH = 256, CELLS = PITCH * HEIGHT, GROUP = 64, BRIEF = 20, LONG = 10000 };

static atomic_int challenger_count, trial_count;
static atomic_bool holds_challengers;

static void hear_of(const lw_compilation *compilation) {
    trial_count += compilation->trial_result != NULL;
    if (strcmp(compilation->reason, "to be measured") != 0)
        return;
    CHECK(compilation->is_background && compilation->is_optional);
    challenger_count++;
    while (holds_challengers)
        usleep(1000);
}

__attribute__((constructor)) static void choose_settings(void) {
    setenv("LANEWORK_QUICK_CODE", "off", 1);
    setenv("LANEWORK_CACHE", "off", 1);
}

typedef struct {
    lw_test_cl cl;
    cl_kernel kernel;
    cl_mem cells, none;
    bool has_groups;
    cl_uint expected[CELLS];
} subject;

static subject *open_subject(const char *name, const char *tuning) {
    subject *s = calloc(1, sizeof *s);
    s->cl = open_fixture();
    setenv("LANEWORK_TUNING", tuning, 1);
    void *found = clGetExtensionFunctionAddressForPlatform(s->cl.platform, LW_SET_COMPILE_LISTENER_NAME);
    ((lw_compile_listener_setter *)found)(hear_of);
    challenger_count = trial_count = 0;
    s->kernel = lw_test_kernel(&s->cl, source, NULL, name);
    s->has_groups = strcmp(name, "together") == 0;
    s->cells = lw_test_buffer(&s->cl, sizeof s->expected, s->expected);
    s->none = lw_test_buffer(&s->cl, sizeof(cl_uint), s->expected);
    SET_ARGUMENT(s->kernel, 0, s->cells);
    SET_ARGUMENT(s->kernel, 3, s->none);
    CHECK_CL(clSetKernelArg(s->kernel, 4, GROUP * sizeof(cl_uint), NULL));
    return s;
}

static void enqueue(subject *s, int pitch, int rounds) {
    SET_ARGUMENT(s->kernel, 1, pitch);
    SET_ARGUMENT(s->kernel, 2, rounds);
    const size_t *group = s->has_groups ? (size_t[]){16, 4} : NULL;
    CHECK_CL(clEnqueueNDRangeKernel(s->cl.queue, s->kernel, 2, NULL, (size_t[]){WIDTH, HEIGHT}, group, NO_EVENTS));
    for (int y = 0; y < HEIGHT; y++)
        for (int id = y * pitch; id < y * pitch + WIDTH; id++)
            s->expected[id] += id ^ 1;
}

/* Some are queued while the code changes, and one has another pitch. */
static void launch_until(subject *s, const atomic_int *counter, int goal, int rounds) {
    while (*counter < goal) {
        for (int i = 0; i < 4; i++)
            enqueue(s, PITCH, rounds);
        enqueue(s, WIDTH, 0);
        CHECK_CL(clFinish(s->cl.queue));
    }
}

static void check_cells(const subject *s) {
    static cl_uint cells[CELLS];
    lw_test_read(&s->cl, s->cells, sizeof cells, cells);
    CHECK(memcmp(cells, s->expected, sizeof cells) == 0);
}

static void check_and_close(subject *s) {
    check_cells(s);
    CHECK_CL(clReleaseKernel(s->kernel));
    CHECK_CL(clReleaseMemObject(s->cells));
    CHECK_CL(clReleaseMemObject(s->none));
    lw_test_close(&s->cl);
    free(s);
}

TEST(the_sides_take_turns_at_short_launches_and_share_long_ones) {
    SKIP_ON_GPU("tuning");
    for (int i = 0; i < 4; i++) {
        subject *s = open_subject(i % 2 ? "together" : "alone", "eager");
        launch_until(s, &trial_count, 4, i / 2 ? LONG : BRIEF);
        check_and_close(s);
    }
}

static subject *hold_up_a_challenger(void) {
    subject *s = open_subject("alone", "auto");
    holds_challengers = true;
    launch_until(s, &challenger_count, 1, LONG);
    return s;
}

TEST(launches_do_not_wait_for_a_challenger_and_neither_does_a_release) {
    SKIP_ON_GPU("tuning");
    subject *s = hold_up_a_challenger();
    enqueue(s, PITCH, LONG);
    check_and_close(s);
    holds_challengers = false;
}

#ifndef __SANITIZE_THREAD__ /* which starts no thread in such a child */
TEST(a_child_of_fork_goes_on_tuning) {
    SKIP_ON_GPU("tuning");
    subject *s = hold_up_a_challenger();
    pid_t child = fork();
    holds_challengers = false;
    if (!child) {
        alarm(100);
        s->cl.queue = open_queue(&s->cl, 0);
        launch_until(s, &trial_count, 1, LONG);
        check_cells(s);
        _exit(lw_test_failures() > 0);
    }
    int status = -1;
    CHECK_EQUAL(waitpid(child, &status, 0), child);
    CHECK_EQUAL(status, 0);
    check_and_close(s);
}
#endif
