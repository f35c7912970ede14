/* Coarse-grained shared virtual memory, in a context of one card and in one of all the devices. */
#include "driver/cuda/fixture.h"

enum { COUNT = 5000, SIZE = COUNT * sizeof(int) };

static void in_both_contexts(void (*test)(const rig *self)) {
    rig rigs[] = {open_one_card_rig(), open_rig()};
    for (size_t i = 0; i < LW_COUNT(rigs); i++) {
        test(&rigs[i]);
        close_rig(&rigs[i]);
    }
}

static void map(const rig *self, cl_map_flags flags, void *start, size_t size) {
    REQUIRE_CL(clEnqueueSVMMap(self->cl.queue, CL_TRUE, flags, start, size, NO_EVENTS));
}

static void unmap(const rig *self, void *start) {
    REQUIRE_CL(clEnqueueSVMUnmap(self->cl.queue, start, NO_EVENTS));
}

static void set_all(int *values, size_t count, int value) {
    for (size_t i = 0; i < count; i++)
        values[i] = value;
}

static int *new_integers(const rig *self, size_t count, int value) {
    int *shared = clSVMAlloc(self->cl.context, CL_MEM_READ_WRITE, count * sizeof *shared, 0);
    REQUIRE(shared);
    map(self, CL_MAP_WRITE_INVALIDATE_REGION, shared, count * sizeof *shared);
    set_all(shared, count, value);
    unmap(self, shared);
    return shared;
}

static size_t count_mapped(const rig *self, int *shared, size_t count, int value) {
    map(self, CL_MAP_READ, shared, count * sizeof *shared);
    size_t equal = count_in(shared, count, value);
    unmap(self, shared);
    return equal;
}

static void pass_between_devices(const rig *self) {
    static const size_t counts[] = {1, 1023, 1024, COUNT, 3 << 18};
    const cl_command_queue route[] = {self->cl.queue, self->cpu_queue, self->other_queue};
    earn_porters(self);
    for (size_t i = 0; i < LW_COUNT(counts); i++) {
        int *shared = new_integers(self, counts[i], 100);
        CHECK_CL(clFinish(self->cl.queue));
        for (int step = 0; step < 3; step++) {
            CHECK_CL(launch_on_pointer(route[step], self->add, shared, counts[i], 1) | clFinish(route[step]));
            CHECK_EQUAL(count_mapped(self, shared, counts[i], 101 + step), counts[i]);
        }
        clSVMFree(self->cl.context, shared);
    }
}

TEST(the_host_and_each_device_see_what_the_others_wrote_to_shared_memory) {
    in_both_contexts(pass_between_devices);
}

static void follow_stored_pointer(const rig *self) {
    int *target = new_integers(self, COUNT, 5);
    int **link = clSVMAlloc(self->cl.context, CL_MEM_READ_WRITE, sizeof *link, 0);
    map(self, CL_MAP_WRITE, link, sizeof *link);
    *link = target + 10;
    unmap(self, link);
    CHECK_CL(launch_on_pointer(self->cl.queue, self->add_through, link, 20, 1) | clFinish(self->cl.queue));
    CHECK_CL(clSetKernelExecInfo(self->add_through, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof target, &target));
    CHECK_CL(launch_on_pointer(self->cpu_queue, self->add_through, link, 20, 2) | clFinish(self->cpu_queue));
    CHECK_EQUAL(count_mapped(self, target + 10, 20, 8), 20);
    CHECK_EQUAL(count_mapped(self, target, COUNT, 5), COUNT - 20);
}

TEST(a_pointer_that_is_stored_in_shared_memory_works_whether_it_is_declared_or_not) {
    in_both_contexts(follow_stored_pointer);
}

static void map_parts(const rig *self) {
    enum { HALF = COUNT / 2 };
    int *shared = new_integers(self, COUNT, 1);
    map(self, CL_MAP_WRITE, shared, SIZE / 2);
    set_all(shared, HALF, 7);
    CHECK_CL(launch_on_pointer(self->cl.queue, self->add, shared + HALF, HALF, 6));
    CHECK_EQUAL(count_mapped(self, shared + HALF, HALF, 7), HALF);
    map(self, CL_MAP_WRITE, shared, SIZE / 2);
    CHECK_EQUAL(count_in(shared, HALF, 7), HALF);
    unmap(self, shared);
    shared[0] = 8;
    unmap(self, shared);
    unmap(self, shared); /* once too often */
    CHECK_EQUAL(count_mapped(self, shared, COUNT, 7), COUNT - 1);
    CHECK_EQUAL(count_mapped(self, shared, 1, 8), 1);
}

TEST(a_map_of_shared_memory_leaves_other_parts_and_earlier_maps_alone) {
    in_both_contexts(map_parts);
}

static void use_as_host_pointer(const rig *self) {
    cl_command_queue queue = self->cl.queue;
    int *shared = new_integers(self, COUNT, 1);
    cl_mem buffer = zeroed_buffer(self, COUNT);
    for (int is_mapped = 0; is_mapped < 2; is_mapped++) {
        if (is_mapped) {
            map(self, CL_MAP_WRITE, shared, SIZE);
            set_all(shared, COUNT, 11);
        }
        CHECK_CL(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, SIZE, shared, NO_EVENTS));
        enqueue_add(self, queue, buffer, COUNT, 1, NULL, NULL);
        CHECK_CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, SIZE - 8, shared + 1, NO_EVENTS));
        if (is_mapped) {
            CHECK_EQUAL(count_in(shared, COUNT, 12), COUNT - 2);
            unmap(self, shared);
        }
        CHECK_EQUAL(count_mapped(self, shared, COUNT, is_mapped ? 12 : 2), COUNT - 2);
    }
    CHECK_CL(clReleaseMemObject(buffer));
}

TEST(shared_memory_serves_as_the_host_pointer_of_a_copy_whether_it_is_mapped_or_not) {
    in_both_contexts(use_as_host_pointer);
}

TEST(a_copy_past_the_end_of_shared_memory_on_the_card_is_refused) {
    rig self = open_one_card_rig();
    int *shared = new_integers(&self, COUNT, 1);
    cl_mem buffer = zeroed_buffer(&self, COUNT);
    CHECK_STATUS(clEnqueueReadBuffer(self.cl.queue, buffer, CL_TRUE, 0, SIZE, shared + 1, NO_EVENTS), CL_INVALID_VALUE);
    CHECK_CONTAINS(latest_reason(), "pass the end of their allocation");
    CHECK_CL(clReleaseMemObject(buffer));
    close_rig(&self);
}

TEST(mapped_shared_memory_is_ordinary_memory_to_another_context) {
    static int plain[COUNT];
    rig self = open_one_card_rig(), other = open_rig();
    int *shared = new_integers(&self, COUNT, 1);
    map(&self, CL_MAP_WRITE, shared, SIZE);
    set_all(shared, COUNT, 2);
    cl_mem over = clCreateBuffer(other.cl.context, CL_MEM_USE_HOST_PTR, SIZE, shared, NULL);
    enqueue_add(&other, other.other_queue, over, COUNT, 1, NULL, NULL);
    CHECK_EQUAL(count_equal(other.other_queue, over, COUNT, 3), COUNT);
    CHECK_CL(clEnqueueWriteBuffer(other.other_queue, over, CL_TRUE, 0, sizeof(int), shared + 1, NO_EVENTS));
    CHECK_CL(clEnqueueReadBuffer(other.other_queue, over, CL_TRUE, 0, SIZE, shared, NO_EVENTS));
    CHECK_CL(clEnqueueSVMMemcpy(other.cl.queue, CL_TRUE, plain, shared, SIZE, NO_EVENTS));
    CHECK_EQUAL(plain[0], 2);
    CHECK_EQUAL(count_in(plain, COUNT, 3), COUNT - 1);
    CHECK_CL(clReleaseMemObject(over));
    close_rig(&other);
    close_rig(&self);
}

static void use_through_buffer(const rig *self) {
    enum { SKIPPED = 64, REST = COUNT - SKIPPED, REST_SIZE = REST * sizeof(int) };
    cl_command_queue queue = self->cl.queue;
    int *shared = new_integers(self, COUNT, 1);
    cl_mem buffer = clCreateBuffer(self->cl.context, CL_MEM_USE_HOST_PTR, REST_SIZE, shared + SKIPPED, NULL);
    enqueue_add(self, queue, buffer, REST, 1, NULL, NULL);
    int *mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, REST_SIZE, NO_EVENTS, NULL);
    REQUIRE(mapped == shared + SKIPPED);
    CHECK_EQUAL(count_in(mapped, REST, 2), REST);
    set_all(mapped, REST, 3);
    CHECK_CL(clEnqueueUnmapMemObject(queue, buffer, mapped, NO_EVENTS));
    CHECK_CL(clEnqueueMigrateMemObjects(queue, 1, &buffer, CL_MIGRATE_MEM_OBJECT_HOST, NO_EVENTS));
    CHECK_CL(launch_on_pointer(queue, self->add, shared, COUNT, 1));
    CHECK_CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, REST_SIZE, mapped, NO_EVENTS));
    CHECK_EQUAL(count_in(mapped, REST, 4), REST);
    CHECK_CL(clReleaseMemObject(buffer));
    CHECK_EQUAL(count_mapped(self, shared, COUNT, 2), SKIPPED);
}

TEST(a_buffer_over_part_of_shared_memory_maps_the_same_bytes) {
    in_both_contexts(use_through_buffer);
}

static void allocate_neighbours(const rig *self) {
    enum { NEIGHBOURS = 24 };
    int *shared[NEIGHBOURS];
    for (int i = 0; i < NEIGHBOURS; i++)
        shared[i] = new_integers(self, 1 + 200 * i, i);
    CHECK_CL(clFinish(self->cl.queue));
    for (int i = 0; i < NEIGHBOURS; i += 2)
        clSVMFree(self->cl.context, shared[i]);
    for (int i = 1; i < NEIGHBOURS; i += 2)
        CHECK_EQUAL(count_mapped(self, shared[i], 1 + 200 * i, i), 1 + 200 * i);
    for (cl_uint alignment = 1; alignment <= 1 << 20; alignment *= 4) {
        char *aligned = clSVMAlloc(self->cl.context, CL_MEM_READ_WRITE, SIZE, alignment);
        CHECK(aligned && (uintptr_t)aligned % alignment == 0);
        CHECK_CL(clEnqueueSVMMemFill(self->cl.queue, aligned, &(int){9}, sizeof(int), SIZE, NO_EVENTS));
        CHECK_EQUAL(count_mapped(self, (int *)aligned, COUNT, 9), COUNT);
    }
}

TEST(shared_allocations_keep_their_alignment_and_outlive_their_neighbours) {
    in_both_contexts(allocate_neighbours);
}
