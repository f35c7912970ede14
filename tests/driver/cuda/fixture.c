/* What the tests of the GPU device share. */
#include "driver/cuda/fixture.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static const char source[] = "kernel void add(global int *x, int amount) {\n"
                             "    x[get_global_id(1) * get_global_size(0) + get_global_id(0)] += amount;\n"
                             "}\n"
                             "typedef struct { global int *x; } link;\n"
                             "kernel void add_through(global link *to, int amount) {\n"
                             "    to->x[get_global_id(0)] += amount;\n"
                             "}\n"
                             "kernel void fault(global int *x) { x[get_global_id(0)] = 1; }\n";

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char heard[512];

static void CL_CALLBACK hear(const char *reason, const void *data, size_t size, void *user_data) {
    (void)data, (void)size, (void)user_data;
    pthread_mutex_lock(&lock);
    snprintf(heard, sizeof heard, "%s", reason);
    pthread_mutex_unlock(&lock);
}

const char *latest_reason(void) {
    static char copy[sizeof heard];
    pthread_mutex_lock(&lock);
    snprintf(copy, sizeof copy, "%s", heard);
    pthread_mutex_unlock(&lock);
    return copy;
}

static cl_command_queue queue_on(const rig *self, cl_device_id device) {
    return open_queue(&(lw_test_cl){.context = self->cl.context, .device = device}, CL_QUEUE_PROFILING_ENABLE);
}

static rig open_rig_of(bool is_one_card) {
    rig self = {0};
    cl_device_id devices[3];
    cl_uint count;
    cl_int status;
    REQUIRE_CL(clGetPlatformIDs(1, &self.cl.platform, NULL));
    REQUIRE_CL(clGetDeviceIDs(self.cl.platform, CL_DEVICE_TYPE_ALL, LW_COUNT(devices), devices, &count));
    if (count == 1)
        lw_test_skip("this machine has no GPU");
    count = LW_MIN(count, LW_COUNT(devices));
    count -= !QUERY(cl_bool, clGetDeviceInfo, devices[count - 1], CL_DEVICE_AVAILABLE); /* lost to an earlier test */
    self.cl.device = devices[1];
    if (is_one_card)
        devices[0] = devices[count - 1] = self.cl.device; /* a context ignores duplicates */
    self.cl.context = clCreateContext(NULL, count, devices, hear, NULL, &status);
    REQUIRE_CL(status);
    self.cpu_queue = queue_on(&self, devices[0]);
    self.cl.queue = queue_on(&self, devices[1]);
    self.other_queue = queue_on(&self, devices[count - 1]);
    cl_program program = clCreateProgramWithSource(self.cl.context, 1, &(const char *){source}, NULL, NULL);
    REQUIRE_CL(clBuildProgram(program, 0, NULL, "-cl-std=CL3.0", NULL, NULL));
    REQUIRE(self.add = clCreateKernel(program, "add", NULL));
    REQUIRE(self.add_through = clCreateKernel(program, "add_through", NULL));
    REQUIRE(self.fault = clCreateKernel(program, "fault", NULL));
    CHECK_CL(clReleaseProgram(program));
    return self;
}

rig open_rig(void) {
    return open_rig_of(false);
}

rig open_one_card_rig(void) {
    return open_rig_of(true);
}

void close_rig(rig *self) {
    CHECK_CL(clReleaseKernel(self->add));
    CHECK_CL(clReleaseKernel(self->add_through));
    CHECK_CL(clReleaseKernel(self->fault));
    CHECK_CL(clReleaseCommandQueue(self->cpu_queue));
    CHECK_CL(clReleaseCommandQueue(self->other_queue));
    CHECK_CL(clReleaseCommandQueue(self->cl.queue));
    CHECK_CL(clReleaseContext(self->cl.context));
}

void enqueue_add(const rig *self, cl_command_queue queue, cl_mem buffer, size_t count, int amount, cl_event wait,
                 cl_event *event) {
    SET_ARGUMENT(self->add, 0, buffer);
    SET_ARGUMENT(self->add, 1, amount);
    REQUIRE_CL(clEnqueueNDRangeKernel(queue, self->add, 1, NULL, &count, NULL, !!wait, wait ? &wait : NULL, event));
}

cl_int launch_on_pointer(cl_command_queue queue, cl_kernel kernel, const void *pointer, size_t count, int amount) {
    CHECK_CL(clSetKernelArgSVMPointer(kernel, 0, pointer));
    SET_ARGUMENT(kernel, 1, amount);
    return clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, NO_EVENTS);
}

cl_mem zeroed_buffer(const rig *self, size_t count) {
    int *zeros = calloc(count, sizeof *zeros);
    REQUIRE(zeros);
    cl_mem buffer = lw_test_buffer(&self->cl, count * sizeof *zeros, zeros);
    free(zeros);
    return buffer;
}

size_t count_in(const int *values, size_t count, int value) {
    size_t equal = 0;
    for (size_t i = 0; i < count; i++)
        equal += values[i] == value;
    return equal;
}

size_t count_equal(cl_command_queue queue, cl_mem buffer, size_t count, int value) {
    int *values = calloc(count, sizeof *values);
    REQUIRE(values);
    CHECK_CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, count * sizeof *values, values, NO_EVENTS));
    size_t equal = count_in(values, count, value);
    free(values);
    return equal;
}

void earn_porters(const rig *self) {
    enum { COUNT = 1 << 20, ROUNDS = 32 };
    static bool has_earned;
    if (has_earned)
        return;
    has_earned = true;
    cl_mem buffer = zeroed_buffer(self, COUNT);
    for (int round = 0; round < ROUNDS; round++)
        CHECK_EQUAL(count_equal(self->cl.queue, buffer, COUNT, 0), COUNT);
    CHECK_CL(clReleaseMemObject(buffer));
}
