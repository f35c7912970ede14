/* A tour is taken again and again, each time in a new process, with a later allocation made to fail. It must give the
 * right result or an error, and the next tour must work. This program's own malloc and mmap stand in for libc's. */
#include "base/status.h"
#include "stress/tour.h"

#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

enum { SURVIVED = 10, NEVER_FAILED, PATIENCE_SECONDS = 240 };

static atomic_long countdown; /* the allocation that takes it to zero fails */
static bool keeps_failing;

static bool fails(void) {
    long left = countdown;
    while (left > 0 && !atomic_compare_exchange_weak(&countdown, &left, left == 1 ? -1 : left - 1))
        continue;
    bool failing = left == 1 || (left < 0 && keeps_failing);
    errno = failing ? ENOMEM : errno;
    return failing;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name): libc's names */
void *__libc_malloc(size_t size), *__libc_calloc(size_t count, size_t size), *__libc_realloc(void *block, size_t size),
    *__libc_memalign(size_t alignment, size_t size);

EXPORTED void *malloc(size_t size) {
    return fails() ? NULL : __libc_malloc(size);
}

EXPORTED void *calloc(size_t count, size_t size) {
    return fails() ? NULL : __libc_calloc(count, size);
}

EXPORTED void *realloc(void *block, size_t size) {
    return fails() ? NULL : __libc_realloc(block, size);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size) {
    return fails() ? NULL : __libc_memalign(alignment, size);
}

EXPORTED int posix_memalign(void **block, size_t alignment, size_t size) {
    void *made = aligned_alloc(alignment, size);
    *block = made ? made : *block;
    return made ? 0 : ENOMEM;
}

EXPORTED void *mmap(void *address, size_t size, int protection, int flags, int descriptor, off_t offset) {
    return fails() ? MAP_FAILED : (void *)syscall(SYS_mmap, address, size, protection, flags, descriptor, offset);
}
/* NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */

static int tour_with_failure(long ordinal) {
    const char *call;
    int earlier_failures = lw_test_failures();
    alarm(PATIENCE_SECONDS);
    countdown = ordinal;
    cl_int status = lw_take_tour((lw_tour_plan){0}, &call);
    bool has_failed = atomic_exchange(&countdown, 0) < 0;
    CHECK_THAT(status == CL_SUCCESS || status == CL_OUT_OF_HOST_MEMORY || status == CL_OUT_OF_RESOURCES ||
                   status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
               "%s gave %s", call, lw_status_name(status));
    unsetenv("LANEWORK_CACHE"); /* `make stress` turns it off, to reach the calls of the compiler too */
    status = lw_take_tour((lw_tour_plan){0}, &call);
    CHECK_THAT(status == CL_SUCCESS, "afterwards, %s gave %s", call, lw_status_name(status));
    return lw_test_failures() > earlier_failures ? EXIT_FAILURE : has_failed ? SURVIVED : NEVER_FAILED;
}

static int in_a_child(long ordinal) {
    pid_t child = fork();
    if (child == 0)
        _exit(tour_with_failure(ordinal));
    int status;
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

static void fail_each_allocation(void) {
    REQUIRE_CL(clGetPlatformIDs(0, NULL, &(cl_uint){0})); /* the loader is not on trial */
    REQUIRE(in_a_child(0) == NEVER_FAILED);
    long ordinal = 1;
    for (int ending; (ending = in_a_child(ordinal)) != NEVER_FAILED; ordinal++)
        CHECK_THAT(ending == SURVIVED, "when allocation %ld fails, the tour ends with %d", ordinal, ending);
    fprintf(stderr, "a tour makes fewer than %ld allocations\n", ordinal);
    CHECK(ordinal > 50);
}

TEST(one_allocation_fails) {
    keeps_failing = false;
    fail_each_allocation();
}

TEST(every_allocation_fails_from_some_point_on) {
    keeps_failing = true;
    fail_each_allocation();
}

TEST(an_unmap_that_fails_can_be_tried_again) {
    keeps_failing = true;
    lw_test_cl cl = lw_test_open();
    cl_mem buffer = lw_test_buffer(&cl, 64, NULL);
    void *mapped = clEnqueueMapBuffer(cl.queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, 64, 0, NULL, NULL, NULL);
    cl_event event;
    cl_int status = CL_OUT_OF_HOST_MEMORY;
    long ordinal = 0;
    while (status == CL_OUT_OF_HOST_MEMORY) {
        countdown = ++ordinal;
        status = clEnqueueUnmapMemObject(cl.queue, buffer, mapped, 0, NULL, &event);
        countdown = 0;
    }
    REQUIRE_CL(status);
    CHECK(ordinal > 1);
    CHECK_STATUS(clEnqueueUnmapMemObject(cl.queue, buffer, mapped, 0, NULL, NULL), CL_INVALID_VALUE);
    CHECK_CL(clFinish(cl.queue) | clReleaseEvent(event) | clReleaseMemObject(buffer));
    lw_test_close(&cl);
}
