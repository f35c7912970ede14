/* What the driver takes of a process's memory, address space and mappings. Each case runs in a fresh child. */
#include "api/fixture.h"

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

typedef struct {
    size_t mapped, resident;
} usage;

static usage measure(void) {
    char line[256], *rest;
    FILE *file = fopen("/proc/self/statm", "r");
    REQUIRE(file && fgets(line, sizeof line, file));
    fclose(file);
    size_t mapped = strtoul(line, &rest, 10), resident = strtoul(rest, NULL, 10);
    return (usage){mapped * getpagesize(), resident * getpagesize()};
}

static void leave_room(size_t bytes) {
    rlim_t limit = measure().mapped + bytes;
    REQUIRE(!setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}));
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
    size_t before = measure().resident;
    for (int round = 0; round < 2; round++) {
        fill_and_release(&cl, size, 64 * MIB / size);
        for (int tries = 0; tries < 200 && measure().resident > before + 16 * MIB; tries++)
            usleep(10 * 1000);
        CHECK(measure().resident <= before + 16 * MIB);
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
    leave_room(size / 2 * 3);
    for (size_t part = size / 2; part >= size / 8; part /= 2)
        fill_and_release(&cl, part, size / part);
    void *volatile own = malloc(size);
    CHECK(own);
    free(own);
}

TEST(under_a_limit_on_address_space_released_buffers_make_room_at_once) {
    in_a_child(release_and_allocate, 256 * MIB);
}
