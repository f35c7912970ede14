/* Bytes on their way between the host and the cards. */
#include "driver/cuda/fixture.h"

#include <stdlib.h>
#include <string.h>

TEST(a_buffer_follows_its_commands_from_device_to_device) {
    enum { COUNT = 40000 };
    rig self = open_rig();
    cl_mem buffer = zeroed_buffer(&self, COUNT);
    const cl_command_queue route[] = {self.cl.queue, self.cpu_queue, self.other_queue, self.cl.queue, self.cpu_queue};
    cl_event events[1 + LW_COUNT(route)] = {0};
    for (size_t i = 0; i < LW_COUNT(route); i++)
        enqueue_add(&self, route[i], buffer, COUNT, 1 << i, events[i], &events[i + 1]);
    CHECK_CL(clWaitForEvents(1, &events[LW_COUNT(route)]));
    for (size_t i = 0; i < LW_COUNT(route); i++) {
        CHECK_EQUAL(count_equal(route[i], buffer, COUNT, 31), COUNT);
        CHECK_CL(clReleaseEvent(events[i + 1]));
    }
    CHECK_CL(clReleaseMemObject(buffer));
    close_rig(&self);
}

TEST(one_sub_buffer_is_mapped_while_the_gpu_writes_its_sibling) {
    enum { HALF = 64, SIZE = HALF * sizeof(int) };
    rig self = open_rig();
    cl_command_queue queue = self.cl.queue;
    cl_mem whole = zeroed_buffer(&self, 2 * HALF);
    cl_mem low = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, SIZE}, NULL);
    cl_mem high = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){SIZE, SIZE}, NULL);
    enqueue_add(&self, queue, whole, 2 * HALF, 1, NULL, NULL);
    int *mapped = clEnqueueMapBuffer(queue, low, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, SIZE, NO_EVENTS, NULL);
    REQUIRE(mapped);
    enqueue_add(&self, queue, high, HALF, 5, NULL, NULL);
    for (int i = 0; i < HALF; i++)
        mapped[i] += 5;
    CHECK_CL(clEnqueueUnmapMemObject(queue, low, mapped, NO_EVENTS));
    CHECK_EQUAL(count_equal(queue, whole, 2 * HALF, 6), 2 * HALF);
    CHECK_CL(clReleaseMemObject(low) | clReleaseMemObject(high) | clReleaseMemObject(whole));
    close_rig(&self);
}

enum { ROW = 128, ROWS = 6, SLICES = 4, BYTES = ROW * ROWS * SLICES };

static size_t below(size_t limit) {
    return (size_t)random() % limit;
}

static void write_a_box(cl_command_queue queue, cl_mem buffer, char *model, const char *noise) {
    size_t at[3] = {below(ROW), below(ROWS), below(SLICES)};
    size_t size[3] = {1 + below(ROW - at[0]), 1 + below(ROWS - at[1]), 1 + below(SLICES - at[2])};
    CHECK_CL(clEnqueueWriteBufferRect(queue, buffer, CL_FALSE, at, (size_t[3]){0}, size, ROW, ROW * ROWS, 0, 0, noise,
                                      NO_EVENTS));
    for (size_t row = 0; row < size[1] * size[2]; row++)
        memcpy(model + at[0] + ROW * (at[1] + row % size[1] + ROWS * (at[2] + row / size[1])), noise + row * size[0],
               size[0]);
}

static void fill_a_span(cl_command_queue queue, cl_mem buffer, char *model, const char *noise) {
    size_t unit = 1 << below(8), first = below(BYTES / unit), count = 1 + below(BYTES / unit - first);
    CHECK_CL(clEnqueueFillBuffer(queue, buffer, noise, unit, first * unit, count * unit, NO_EVENTS));
    for (size_t i = first; i < first + count; i++)
        memcpy(model + i * unit, noise, unit);
}

static void copy_a_span(cl_command_queue queue, cl_mem buffer, char *model, const char *noise) {
    (void)noise;
    size_t size = 1 + below(BYTES / 4), from = below(BYTES / 4), to = BYTES / 2 + below(BYTES / 4);
    CHECK_CL(clEnqueueCopyBuffer(queue, buffer, buffer, from, to, size, NO_EVENTS));
    memcpy(model + to, model + from, size);
}

static void map_a_span(cl_command_queue queue, cl_mem buffer, char *model, const char *noise) {
    size_t first = below(BYTES), size = 1 + below(BYTES - first);
    cl_map_flags flags = below(2) ? CL_MAP_WRITE : CL_MAP_WRITE_INVALIDATE_REGION;
    char *mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, first, size, NO_EVENTS, NULL);
    REQUIRE(mapped);
    CHECK(flags != CL_MAP_WRITE || !memcmp(mapped, model + first, size));
    memcpy(mapped, memcpy(model + first, noise, size), size);
    CHECK_CL(clEnqueueUnmapMemObject(queue, buffer, mapped, NO_EVENTS));
}

TEST(transfers_on_any_devices_agree_with_a_model) {
    void (*const changes[])(cl_command_queue, cl_mem, char *, const char *) = {write_a_box, fill_a_span, copy_a_span,
                                                                               map_a_span};
    static char model[BYTES], noise[BYTES], seen[BYTES];
    rig self = open_rig();
    const cl_command_queue queues[] = {self.cl.queue, self.cpu_queue, self.other_queue};
    cl_mem buffer = lw_test_buffer(&self.cl, BYTES, model);
    for (int round = 0; round < 300; round++) {
        for (size_t i = 0; i < BYTES; i++)
            noise[i] = (char)random();
        cl_command_queue queue = queues[below(LW_COUNT(queues))];
        changes[below(LW_COUNT(changes))](queue, buffer, model, noise);
        CHECK_CL(clFinish(queue));
        size_t first = below(BYTES), size = 1 + below(BYTES - first);
        CHECK_CL(clEnqueueReadBuffer(queues[below(LW_COUNT(queues))], buffer, CL_TRUE, first, size, seen, NO_EVENTS));
        REQUIRE(!memcmp(seen, model + first, size));
    }
    CHECK_CL(clReleaseMemObject(buffer));
    close_rig(&self);
}

/* The rest of the box's rows has to come from the card, into the very memory that is written from. */
TEST(a_box_is_written_from_the_buffers_own_host_pointer) {
    enum { SIDE = 8, COUNT = SIDE * SIDE, PITCH = SIDE * sizeof(int) };
    const size_t origin[3] = {2 * sizeof(int), 1}, region[3] = {3 * sizeof(int), 4, 1};
    rig self = open_rig();
    const cl_command_queue queues[] = {self.cl.queue, self.cpu_queue, self.other_queue};
    for (size_t i = 0; i < LW_COUNT(queues); i++) {
        int own[COUNT] = {0};
        cl_mem buffer = clCreateBuffer(self.cl.context, CL_MEM_USE_HOST_PTR, sizeof own, own, NULL);
        enqueue_add(&self, self.cl.queue, buffer, COUNT, 1, NULL, NULL);
        CHECK_CL(clFinish(self.cl.queue));
        for (int n = 0; n < 12; n++)
            own[(1 + n / 3) * SIDE + 2 + n % 3] = 7;
        CHECK_CL(clEnqueueWriteBufferRect(queues[i], buffer, CL_TRUE, origin, origin, region, PITCH, 0, PITCH, 0, own,
                                          NO_EVENTS));
        CHECK_EQUAL(count_equal(self.cl.queue, buffer, COUNT, 7), 12);
        CHECK_EQUAL(count_equal(self.cl.queue, buffer, COUNT, 1), COUNT - 12);
        CHECK_CL(clReleaseMemObject(buffer));
    }
    close_rig(&self);
}

TEST(a_fill_of_an_image_covers_its_box_and_no_more) {
    enum { SIDE = 7 };
    static cl_uint4 texels[SIDE][SIDE][SIDE];
    rig self = open_rig();
    cl_image_desc cube = {CL_MEM_OBJECT_IMAGE3D, SIDE, SIDE, .image_depth = SIDE};
    cl_mem image = clCreateImage(self.cl.context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_RGBA, CL_UNSIGNED_INT32},
                                 &cube, texels, NULL);
    CHECK_CL(clEnqueueFillImage(self.cl.queue, image, (cl_uint[]){1, 2, 3, 4}, (size_t[]){1, 2, 3}, (size_t[]){5, 3, 3},
                                NO_EVENTS));
    CHECK_CL(clEnqueueReadImage(self.cl.queue, image, CL_TRUE, (size_t[3]){0}, (size_t[]){SIDE, SIDE, SIDE}, 0, 0,
                                texels, NO_EVENTS));
    for (int i = 0; i < SIDE * SIDE * SIDE; i++) {
        int x = i % SIDE, y = i / SIDE % SIDE, z = i / SIDE / SIDE;
        bool is_inside = x >= 1 && x < 6 && y >= 2 && y < 5 && z >= 3 && z < 6;
        CHECK_EQUAL(texels[z][y][x].s[i % 4], is_inside ? 1 + i % 4 : 0);
    }
    CHECK_CL(clReleaseMemObject(image));
    close_rig(&self);
}

TEST(shared_memory_and_a_buffer_over_it_are_the_same_bytes) {
    enum { COUNT = 100, SIZE = COUNT * sizeof(int) };
    rig self = open_rig();
    cl_command_queue queue = self.cl.queue;
    int *shared = clSVMAlloc(self.cl.context, CL_MEM_READ_WRITE, SIZE, 0);
    REQUIRE(shared);
    cl_mem buffer = clCreateBuffer(self.cl.context, CL_MEM_USE_HOST_PTR, SIZE, shared, NULL);
    CHECK_CL(clEnqueueSVMMemFill(queue, shared, &(int){1}, sizeof(int), SIZE, NO_EVENTS));
    enqueue_add(&self, queue, buffer, COUNT, 2, NULL, NULL);
    CHECK_CL(clSetKernelArgSVMPointer(self.add, 0, shared + 1));
    CHECK_CL(clEnqueueNDRangeKernel(queue, self.add, 1, NULL, &(size_t){COUNT - 1}, NULL, NO_EVENTS));
    CHECK_CL(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, shared, SIZE, NO_EVENTS));
    CHECK_EQUAL(shared[0], 3);
    CHECK_EQUAL(shared[COUNT - 1], 5);
    CHECK_CL(clEnqueueSVMUnmap(queue, shared, NO_EVENTS));
    CHECK_CL(clReleaseMemObject(buffer));
    CHECK_CL(clEnqueueSVMFree(queue, 1, (void **)&shared, NULL, NULL, NO_EVENTS));
    CHECK_CL(clFinish(queue));
    close_rig(&self);
}

TEST(a_buffer_may_take_most_of_the_card_and_a_second_one_is_refused) {
    rig self = open_rig();
    size_t size = QUERY(cl_ulong, clGetDeviceInfo, self.cl.device, CL_DEVICE_GLOBAL_MEM_SIZE) / 4096 * 2560;
    cl_mem first = lw_test_buffer(&self.cl, size, NULL), second = lw_test_buffer(&self.cl, size, NULL);
    int last = 0;
    CHECK_CL(clEnqueueFillBuffer(self.cl.queue, first, &(int){0x01010101}, sizeof last, size - 4096, 4096, NO_EVENTS));
    SET_ARGUMENT(self.add, 0, first);
    SET_ARGUMENT(self.add, 1, (int){1});
    CHECK_CL(clEnqueueNDRangeKernel(self.cl.queue, self.add, 1, &(size_t){size / sizeof last - 1}, &(size_t){1}, NULL,
                                    NO_EVENTS));
    CHECK_CL(clEnqueueReadBuffer(self.cl.queue, first, CL_TRUE, size - sizeof last, sizeof last, &last, NO_EVENTS));
    CHECK_EQUAL(last, 0x01010102);
    CHECK_STATUS(clEnqueueWriteBuffer(self.cl.queue, second, CL_FALSE, 0, sizeof last, &last, NO_EVENTS),
                 CL_MEM_OBJECT_ALLOCATION_FAILURE);
    CHECK_CONTAINS(latest_reason(), " free");
    CHECK_CL(clReleaseMemObject(first));
    CHECK_CL(clEnqueueWriteBuffer(self.cl.queue, second, CL_TRUE, 0, sizeof last, &last, NO_EVENTS));
    CHECK_CL(clReleaseMemObject(second));
    close_rig(&self);
}
