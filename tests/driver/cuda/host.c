/* Beside a host that uses CUDA itself. */
#include "driver/cuda/driver.h"
#include "driver/cuda/fixture.h"

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

enum { COUNT = 1000, CAPTURE_MODES = 3 };

static void *cuda_function(const char *name) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW), *function = library ? dlsym(library, name) : NULL;
    REQUIRE(function);
    return function;
}

#define CUDA(name, suffix) ((__typeof__(lw_cu.name))cuda_function("cu" #name #suffix))

static void enter_primary_context(void) {
    lw_cu_result (*retain)(lw_cu_context *, int) = cuda_function("cuDevicePrimaryCtxRetain");
    lw_cu_context primary;
    REQUIRE(!retain(&primary, 0));
    REQUIRE(!CUDA(CtxPushCurrent, _v2)(primary));
}

static void leave_primary_context(void) {
    CHECK_EQUAL(CUDA(CtxPopCurrent, _v2)(&(lw_cu_context){0}), 0);
}

static void reset_device(void) {
    lw_cu_result (*reset)(int) = cuda_function("cuDevicePrimaryCtxReset_v2");
    enter_primary_context();
    leave_primary_context();
    CHECK_EQUAL(reset(0), 0);
}

static void CL_CALLBACK count_call(cl_event event, cl_int status, void *counter) {
    (void)event, (void)status;
    ++*(atomic_int *)counter;
}

/* Makes, uses and frees one of everything, and leaves one launch to the driver's own thread. */
static void *use_opencl(void *unused) {
    rig self = open_rig();
    cl_mem buffer = zeroed_buffer(&self, COUNT);
    cl_mem pinned = clCreateBuffer(self.cl.context, CL_MEM_ALLOC_HOST_PTR, 1 << 20, NULL, NULL);
    void *shared = clSVMAlloc(self.cl.context, CL_MEM_READ_WRITE, COUNT, 0);
    CHECK(shared);
    atomic_int calls = 0;
    cl_event launch;
    enqueue_add(&self, self.cl.queue, buffer, COUNT, 3, NULL, &launch);
    CHECK_CL(clSetEventCallback(launch, CL_COMPLETE, count_call, &calls));
    REQUIRE(await_count(&calls, 1));
    CHECK_STATUS(status_of(launch), CL_COMPLETE);
    CHECK_CL(clEnqueueCopyBuffer(self.cl.queue, buffer, pinned, 0, 0, COUNT * sizeof(int), NO_EVENTS));
    CHECK_EQUAL(count_equal(self.cl.queue, pinned, COUNT, 3), COUNT);
    clSVMFree(self.cl.context, shared);
    CHECK_CL(clReleaseEvent(launch) | clReleaseMemObject(buffer) | clReleaseMemObject(pinned));
    close_rig(&self);
    return unused;
}

static void use_opencl_on_another_thread(void) {
    pthread_t thread;
    REQUIRE(!pthread_create(&thread, NULL, use_opencl, NULL));
    pthread_join(thread, NULL);
}

TEST(a_capture_in_any_mode_survives_opencl_on_any_thread) {
    rig self = open_rig();
    lw_cu_stream stream;
    lw_cu_address memory;
    enter_primary_context();
    REQUIRE(!CUDA(StreamCreate, )(&stream, 0) && !CUDA(MemAlloc, _v2)(&memory, COUNT));
    for (int mode = 0; mode < CAPTURE_MODES; mode++) {
        lw_cu_graph graph;
        REQUIRE(!CUDA(StreamBeginCapture, _v2)(stream, mode));
        use_opencl(NULL);
        use_opencl_on_another_thread();
        CHECK_EQUAL(CUDA(MemsetD8Async, )(memory, 0, COUNT, stream), 0);
        if (CHECK_EQUAL(CUDA(StreamEndCapture, )(stream, &graph), 0))
            CUDA(GraphDestroy, )(graph);
    }
    CHECK(!CUDA(StreamDestroy, _v2)(stream) && !CUDA(MemFree, _v2)(memory));
    leave_primary_context();
    close_rig(&self);
}

TEST(a_thread_keeps_its_capture_mode) {
    rig self = open_rig();
    for (int wanted = CAPTURE_MODES - 1; wanted >= 0; wanted--) {
        int mode = wanted;
        CHECK_EQUAL(CUDA(ThreadExchangeStreamCaptureMode, )(&mode), 0);
        use_opencl(NULL);
        mode = 0;
        CHECK_EQUAL(CUDA(ThreadExchangeStreamCaptureMode, )(&mode), 0);
        CHECK_EQUAL(mode, wanted);
    }
    close_rig(&self);
}

TEST(old_and_new_objects_work_after_the_host_resets_the_device) {
    rig self = open_rig();
    cl_mem buffer = zeroed_buffer(&self, COUNT);
    for (int round = 1; round <= 2; round++) {
        enqueue_add(&self, self.cl.queue, buffer, COUNT, 1, NULL, NULL);
        reset_device();
        CHECK_EQUAL(count_equal(self.cl.queue, buffer, COUNT, round), COUNT);
    }
    CHECK_CL(clReleaseMemObject(buffer));
    close_rig(&self);
    reset_device();
    use_opencl(NULL);
}

static void copy_in_cuda(lw_cu_address to, lw_cu_address from, size_t size, lw_cu_stream stream) {
    CHECK_EQUAL(CUDA(MemcpyAsync, )(to, from, size, stream), 0);
    while (CUDA(StreamQuery, )(stream) == LW_CU_NOT_READY)
        continue;
}

TEST(the_host_and_opencl_use_each_others_memory_by_its_address) {
    enum { SIZE = COUNT * sizeof(int) };
    static int values[COUNT] = {[COUNT - 1] = 40};
    rig self = open_one_card_rig();
    cl_mem buffer = addressed_buffer(&self.cl, SIZE, values);
    lw_cu_address ours = QUERY(cl_ulong, clGetMemObjectInfo, buffer, CL_MEM_DEVICE_ADDRESS_EXT), theirs;
    lw_cu_stream stream;
    enter_primary_context();
    REQUIRE(!CUDA(StreamCreate, )(&stream, 0) && !CUDA(MemAlloc, _v2)(&theirs, SIZE));
    SET_ARGUMENT(self.add, 1, (int){1});
    CHECK_CL(set_device_pointer(&self.cl, self.add, 0, theirs));
    for (int round = 1; round <= 2; round++) {
        copy_in_cuda(theirs, ours, SIZE, stream);
        lw_test_launch(&self.cl, self.add, COUNT, 0);
        CHECK_CL(clFinish(self.cl.queue));
        copy_in_cuda(ours, theirs, SIZE, stream);
        int *mapped = clEnqueueMapBuffer(self.cl.queue, buffer, CL_TRUE, CL_MAP_READ, 0, SIZE, NO_EVENTS, NULL);
        CHECK_EQUAL(count_in(mapped, COUNT, round), COUNT - 1);
        CHECK_EQUAL(mapped[COUNT - 1], 40 + round);
        CHECK_CL(clEnqueueUnmapMemObject(self.cl.queue, buffer, mapped, NO_EVENTS));
    }
    CHECK_CL(clEnqueueSVMMemcpy(self.cl.queue, CL_TRUE, values, (void *)theirs, SIZE, NO_EVENTS));
    CHECK_EQUAL(values[COUNT - 1], 42);
    CHECK(!CUDA(StreamDestroy, _v2)(stream) && !CUDA(MemFree, _v2)(theirs));
    leave_primary_context();
    CHECK_CL(clReleaseMemObject(buffer));
    close_rig(&self);
}

static size_t free_bytes(void) {
    size_t available = 0;
    CHECK_EQUAL(CUDA(MemGetInfo, _v2)(&available, &(size_t){0}), 0);
    return available;
}

static bool await_free_bytes(size_t goal) {
    for (int tries = 0; tries < 1000 && free_bytes() < goal; tries++)
        usleep(10 * 1000);
    return free_bytes() >= goal;
}

TEST(the_host_gets_the_memory_of_released_buffers_while_their_queue_lives) {
    rig self = open_rig();
    size_t size = QUERY(cl_ulong, clGetDeviceInfo, self.cl.device, CL_DEVICE_GLOBAL_MEM_SIZE) / 64;
    enter_primary_context();
    for (int round = 0; round < 2; round++) {
        cl_mem buffer = lw_test_buffer(&self.cl, size, NULL);
        CHECK_CL(clEnqueueFillBuffer(self.cl.queue, buffer, "x", 1, 0, size, NO_EVENTS) | clFinish(self.cl.queue));
        size_t while_held = free_bytes();
        CHECK_CL(clReleaseMemObject(buffer));
        CHECK(await_free_bytes(while_held + size / 2));
    }
    leave_primary_context();
    close_rig(&self);
}
