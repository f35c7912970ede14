/* What precedes a first launch: its bytes, its stacks and its program's variables. */
#include "driver/cuda/fixture.h"
#include "driver/cuda/mock.h"

enum { COUNT = 1 << 16, SIZE = COUNT * sizeof(int) };

static cl_ulong microseconds_of(cl_event event) {
    CHECK_CL(clWaitForEvents(1, &event));
    cl_ulong start = QUERY(cl_ulong, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START);
    cl_ulong end = QUERY(cl_ulong, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END);
    CHECK_CL(clReleaseEvent(event));
    return (end - start) / 1000;
}

/* The mock's clock counts steps and bytes. */
TEST(the_time_of_a_move_counts_for_a_migration_and_not_for_a_launch_or_a_copy) {
    enum { MOVE_MICROSECONDS = SIZE / MOCK_BYTES_A_MICROSECOND };
    rig self = open_rig();
    cl_mem buffers[] = {zeroed_buffer(&self, COUNT), zeroed_buffer(&self, COUNT), zeroed_buffer(&self, COUNT)};
    cl_event event;
    enqueue_add(&self, self.cl.queue, buffers[0], COUNT, 1, NULL, &event);
    CHECK(microseconds_of(event) < MOVE_MICROSECONDS);
    CHECK_CL(clEnqueueCopyBuffer(self.cl.queue, buffers[1], buffers[0], 0, 0, SIZE, 0, NULL, &event));
    CHECK(microseconds_of(event) < 2 * MOVE_MICROSECONDS);
    CHECK_CL(clEnqueueMigrateMemObjects(self.cl.queue, 1, &buffers[2], 0, 0, NULL, &event));
    CHECK(microseconds_of(event) >= MOVE_MICROSECONDS);
    for (size_t i = 0; i < LW_COUNT(buffers); i++)
        CHECK_CL(clReleaseMemObject(buffers[i]));
    close_rig(&self);
}

TEST(stacks_grow_before_a_first_launch_and_never_shrink) {
    static const int needs[] = {2000, 9000, 100}, limits[] = {2000, 9000, 9000};
    for (size_t i = 0; i < LW_COUNT(needs); i++) {
        rig self = open_one_card_rig();
        cl_mem buffer = zeroed_buffer(&self, 1);
        mock.kernel_stack_size = needs[i];
        enqueue_add(&self, self.cl.queue, buffer, 1, 1, NULL, NULL);
        CHECK_EQUAL(count_equal(self.cl.queue, buffer, 1, 1), 1);
        CHECK_EQUAL(mock.stack_limit, limits[i]);
        CHECK_CL(clReleaseMemObject(buffer));
        close_rig(&self);
    }
    CHECK_EQUAL(mock.stack_growths, 0);
}

TEST(variables_may_start_with_any_kind_of_pointer) {
    const char *source =
        "global struct ring { global struct ring *next; } self = {&self};\n"
        "global int *global nowhere = NULL;\n"
        "global int *global made_up = (global int *)(int *)64;\n"
        "kernel void add(global int *x, int amount) { *x += nowhere || !made_up || !self.next ? 0 : amount; }";
    rig self = open_one_card_rig();
    cl_kernel kernel = lw_test_kernel(&self.cl, source, "-cl-std=CL2.0", "add");
    cl_mem buffer = zeroed_buffer(&self, 1);
    SET_ARGUMENT(kernel, 0, buffer);
    SET_ARGUMENT(kernel, 1, (int){4});
    lw_test_launch(&self.cl, kernel, 1, 1);
    CHECK_EQUAL(count_equal(self.cl.queue, buffer, 1, 4), 1);
    CHECK_CL(clReleaseKernel(kernel) | clReleaseMemObject(buffer));
    close_rig(&self);
}

TEST(variables_are_loaded_and_constructed_once_and_each_kernel_that_names_them_is_linked) {
    const char *source = "struct counter { int n; counter() { n = 3; } };\n"
                         "global counter total;\n"
                         "kernel void first(global int *x, int amount) { *x = total.n++; }\n"
                         "kernel void second(global int *x, int amount) { *x = total.n; }\n"
                         "kernel void third(global int *x, int amount) { *x = amount; }\n";
    static const char *const names[] = {"first", "second", "first", "third"};
    rig self = open_one_card_rig();
    cl_mem buffer = zeroed_buffer(&self, 1);
    cl_program program = clCreateProgramWithSource(self.cl.context, 1, &source, NULL, NULL);
    REQUIRE_CL(clBuildProgram(program, 0, NULL, "-cl-std=CLC++", NULL, NULL));
    int modules_before = mock.modules;
    mock.links = mock.constructions = 0;
    for (size_t i = 0; i < LW_COUNT(names); i++) {
        cl_kernel kernel = clCreateKernel(program, names[i], NULL);
        SET_ARGUMENT(kernel, 0, buffer);
        SET_ARGUMENT(kernel, 1, (int){1});
        lw_test_launch(&self.cl, kernel, 1, 1);
        CHECK_CL(clReleaseKernel(kernel));
    }
    CHECK_EQUAL(mock.constructions, 1);
    CHECK_EQUAL(mock.links, 4); /* the variables, their constructor, and two kernels */
    CHECK_CL(clReleaseProgram(program) | clReleaseMemObject(buffer));
    CHECK_EQUAL(mock.modules, modules_before);
    close_rig(&self);
}
