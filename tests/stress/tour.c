/* The tour's stops. Each returns false at the first failure, and whatever exists by then is released at the end. */
#include "stress/tour.h"

#include "support/command_buffer.h"

#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 64, COUNT = SIDE * SIDE, BYTES = COUNT * sizeof(int), GROUP = 32, MOST_EVENTS = 8 };

const char lw_tour_source[] =
    "kernel void reverse(global int *values, local int *shared, int step) {\n"
    "    shared[get_local_id(0)] = values[get_global_id(0)];\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    values[get_global_id(0)] = shared[get_local_size(0) - 1 - get_local_id(0)] + step;\n"
    "}\n"
    "kernel void sample(read_only image2d_t image, sampler_t sampler, global int *values) {\n"
    "    int i = get_global_id(0), side = get_image_width(image);\n"
    "    values[i] = read_imagei(image, sampler, (int2)(i % side, i / side)).x;\n"
    "}\n"
    "kernel void send(write_only pipe int queue, global int *values) { write_pipe(queue, values); }\n"
    "kernel void receive(read_only pipe int queue, global int *values) { read_pipe(queue, values + 1); }\n";

typedef struct {
    lw_tour_plan plan;
    cl_int status;
    const char *failed_call;
    cl_platform_id platform;
    cl_device_id device, part;
    cl_context context;
    cl_command_queue queue;
    cl_program object, linked, program;
    cl_kernel original, reverse, sample, send, receive;
    cl_mem buffer, half, image, pipe;
    cl_sampler sampler;
    cl_event gate, events[MOST_EVENTS];
    size_t event_count;
    int *shared;
    lw_test_recorder recorder;
    void *recording;
    unsigned char *binary;
    int values[COUNT], results[COUNT];
} tour;

static bool note(tour *trip, cl_int status, const char *call) {
    trip->status = status;
    trip->failed_call = status == CL_SUCCESS ? NULL : call;
    return status == CL_SUCCESS;
}

#define CALL(function, ...) note(trip, function(__VA_ARGS__), #function)
#define MAKE(field, function, ...) \
    (trip->field = function(__VA_ARGS__, &trip->status), note(trip, trip->status, #function))
#define SET(kernel, index, value) CALL(clSetKernelArg, trip->kernel, index, sizeof(value), &(value))
#define ALLOCATE(field, call) ((trip->field = (call)) || note(trip, CL_OUT_OF_HOST_MEMORY, #call))

/* Queues may be out of order, so each command waits for the one before. */
#define ENQUEUE(function, ...)                                                                                 \
    (CALL(function, __VA_ARGS__, 1, &trip->events[trip->event_count - 1], &trip->events[trip->event_count]) && \
     advance(trip))

static bool advance(tour *trip) {
    if (++trip->event_count < MOST_EVENTS)
        return true;
    while (trip->event_count > 1)
        CHECK_CL(clReleaseEvent(trip->events[--trip->event_count - 1]));
    trip->events[0] = trip->events[MOST_EVENTS - 1];
    return true;
}

static bool open_context(tour *trip) {
    const cl_device_partition_property one_unit[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0};
    cl_uint most_parts = 0;
    if (!CALL(clGetPlatformIDs, 1, &trip->platform, NULL) ||
        !CALL(clGetDeviceIDs, trip->platform, CL_DEVICE_TYPE_CPU, 1, &trip->device, NULL) ||
        !CALL(clGetDeviceInfo, trip->device, CL_DEVICE_PARTITION_MAX_SUB_DEVICES, sizeof most_parts, &most_parts, NULL))
        return false;
    if (trip->plan.context)
        return CALL(clRetainContext, trip->context = trip->plan.context);
    if (most_parts > 1 && trip->plan.seed % 3 == 0 &&
        !CALL(clCreateSubDevices, trip->device, one_unit, 1, &trip->part, NULL))
        return false;
    trip->device = trip->part ? trip->part : trip->device;
    return MAKE(context, clCreateContext, NULL, 1, &trip->device, NULL, NULL);
}

static bool open_queue(tour *trip) {
    cl_queue_properties order = trip->plan.seed % 2 ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0;
    const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, order | CL_QUEUE_PROFILING_ENABLE, 0};
    if (trip->plan.queue)
        return CALL(clRetainCommandQueue, trip->queue = trip->plan.queue);
    return MAKE(queue, clCreateCommandQueueWithProperties, trip->context, trip->device, properties);
}

/* From source to an object, to an executable, to a binary, and back. */
static bool build_program(tour *trip) {
    if (trip->plan.program)
        return CALL(clRetainProgram, trip->program = trip->plan.program);
    char options[64];
    size_t size = 0;
    snprintf(options, sizeof options, "-cl-std=CL3.0 -DEDITION=%d", trip->plan.edition);
    return MAKE(object, clCreateProgramWithSource, trip->context, 1, (const char *[]){lw_tour_source}, NULL) &&
           CALL(clCompileProgram, trip->object, 0, NULL, options, 0, NULL, NULL, NULL, NULL) &&
           MAKE(linked, clLinkProgram, trip->context, 0, NULL, "", 1, &trip->object, NULL, NULL) &&
           CALL(clGetProgramInfo, trip->linked, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) &&
           ALLOCATE(binary, malloc(size)) &&
           CALL(clGetProgramInfo, trip->linked, CL_PROGRAM_BINARIES, sizeof trip->binary, &trip->binary, NULL) &&
           MAKE(program, clCreateProgramWithBinary, trip->context, 1, &trip->device, &size,
                (const unsigned char **)&trip->binary, NULL) &&
           CALL(clBuildProgram, trip->program, 0, NULL, "", NULL, NULL);
}

static void ignore_event(cl_event event, cl_int status, void *unused) {
    (void)event;
    (void)status;
    (void)unused;
}

static void ignore_memory(cl_mem memory, void *unused) {
    (void)memory;
    (void)unused;
}

static bool make_objects(tour *trip) {
    const cl_image_format format = {CL_R, CL_SIGNED_INT32};
    const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, .image_width = SIDE, .image_height = SIDE};
    const cl_sampler_properties plain[] = {CL_SAMPLER_NORMALIZED_COORDS, CL_FALSE, 0};
    return MAKE(original, clCreateKernel, trip->program, "reverse") &&
           MAKE(sample, clCreateKernel, trip->program, "sample") && MAKE(send, clCreateKernel, trip->program, "send") &&
           MAKE(receive, clCreateKernel, trip->program, "receive") &&
           MAKE(buffer, clCreateBuffer, trip->context, CL_MEM_READ_WRITE, (size_t)2 * BYTES, NULL) &&
           MAKE(half, clCreateSubBuffer, trip->buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
                &(cl_buffer_region){BYTES, BYTES}) &&
           CALL(clSetMemObjectDestructorCallback, trip->half, ignore_memory, NULL) &&
           MAKE(image, clCreateImage, trip->context, CL_MEM_READ_WRITE, &format, &shape, NULL) &&
           MAKE(sampler, clCreateSamplerWithProperties, trip->context, plain) &&
           MAKE(pipe, clCreatePipe, trip->context, 0, sizeof(int), 4, NULL) &&
           ALLOCATE(shared, clSVMAlloc(trip->context, CL_MEM_READ_WRITE, BYTES, 0)) &&
           MAKE(gate, clCreateUserEvent, trip->context) &&
           CALL(clRetainEvent, trip->events[trip->event_count++] = trip->gate) &&
           CALL(clSetKernelArg, trip->original, 1, GROUP * sizeof(int), NULL) && SET(original, 2, trip->plan.seed) &&
           MAKE(reverse, clCloneKernel, trip->original);
}

static bool launch(tour *trip, cl_kernel kernel, size_t items) {
    return ENQUEUE(clEnqueueNDRangeKernel, trip->queue, kernel, 1, NULL, &items, &(size_t){LW_MIN(items, GROUP)});
}

static bool open_gate(tour *trip) {
    cl_event gate = trip->gate;
    trip->gate = NULL;
    return CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE)) && CHECK_CL(clReleaseEvent(gate));
}

/* The values pass through a sub-buffer, an image and shared memory, and each group of them is reversed twice. */
static bool move_values(tour *trip) {
    const size_t origin[3] = {0}, region[] = {SIDE, SIDE, 1};
    return ENQUEUE(clEnqueueWriteBuffer, trip->queue, trip->half, CL_FALSE, 0, BYTES, trip->values) &&
           SET(reverse, 0, trip->half) && launch(trip, trip->reverse, COUNT) &&
           CALL(clSetEventCallback, trip->events[trip->event_count - 1], CL_COMPLETE, ignore_event, NULL) &&
           ENQUEUE(clEnqueueCopyBufferToImage, trip->queue, trip->buffer, trip->image, BYTES, origin, region) &&
           open_gate(trip) && SET(sample, 0, trip->image) && SET(sample, 1, trip->sampler) &&
           CALL(clSetKernelArgSVMPointer, trip->sample, 2, trip->shared) && launch(trip, trip->sample, COUNT) &&
           CALL(clSetKernelArgSVMPointer, trip->reverse, 0, trip->shared) && launch(trip, trip->reverse, COUNT) &&
           ENQUEUE(clEnqueueSVMMemcpy, trip->queue, CL_TRUE, trip->results, trip->shared, BYTES);
}

static bool check_values(const tour *trip) {
    int wrong = 0;
    for (int i = 0; i < COUNT; i++)
        wrong += trip->results[i] != trip->values[i] + 2 * trip->plan.seed;
    return CHECK_EQUAL(wrong, 0);
}

static bool fill_by_recording(tour *trip) {
    trip->recorder = lw_test_find_recorder(trip->platform);
    return MAKE(recording, trip->recorder.create, 1, &trip->queue, NULL) &&
           CALL(trip->recorder.fill, trip->recording, NULL, NULL, trip->buffer, &trip->plan.seed, sizeof(int), 0,
                sizeof(int), 0, NULL, NULL, NULL) &&
           CALL(trip->recorder.finalize, trip->recording) && ENQUEUE(trip->recorder.enqueue, 0, NULL, trip->recording);
}

static bool pass_through_pipe(tour *trip) {
    return SET(send, 0, trip->pipe) && SET(send, 1, trip->buffer) && launch(trip, trip->send, 1) &&
           SET(receive, 0, trip->pipe) && SET(receive, 1, trip->buffer) && launch(trip, trip->receive, 1);
}

static bool check_by_map(tour *trip) {
    int *mapped = clEnqueueMapBuffer(trip->queue, trip->buffer, CL_TRUE, CL_MAP_READ, 0, 2 * sizeof(int), 1,
                                     &trip->events[trip->event_count - 1], NULL, &trip->status);
    return note(trip, trip->status, "clEnqueueMapBuffer") && CHECK_EQUAL(mapped[1], trip->plan.seed) &&
           ENQUEUE(clEnqueueUnmapMemObject, trip->queue, trip->buffer, mapped);
}

#define RELEASE(function, ...)                                        \
    do {                                                              \
        void *objects[] = {__VA_ARGS__};                              \
        for (size_t i = 0; i < LW_COUNT(objects); i++)                \
            CHECK_CL(objects[i] ? function(objects[i]) : CL_SUCCESS); \
    } while (0)

/* Parents go first, since their children must keep them alive. */
static void end_tour(tour *trip) {
    if (trip->gate)
        open_gate(trip);
    if (trip->event_count)
        clWaitForEvents(1, &trip->events[trip->event_count - 1]);
    if (trip->status != CL_SUCCESS && trip->queue)
        clFinish(trip->queue);
    if (trip->shared)
        clSVMFree(trip->context, trip->shared);
    RELEASE(clReleaseDevice, trip->part);
    RELEASE(clReleaseContext, trip->context);
    RELEASE(clReleaseCommandQueue, trip->queue);
    RELEASE(clReleaseProgram, trip->object, trip->linked, trip->program);
    RELEASE(clReleaseMemObject, trip->buffer, trip->half, trip->image, trip->pipe);
    RELEASE(clReleaseSampler, trip->sampler);
    RELEASE(clReleaseKernel, trip->original, trip->reverse, trip->sample, trip->send, trip->receive);
    RELEASE(trip->recorder.release, trip->recording);
    while (trip->event_count)
        CHECK_CL(clReleaseEvent(trip->events[--trip->event_count]));
    free(trip->binary);
}

cl_int lw_take_tour(lw_tour_plan plan, const char **failed_call) {
    tour trip = {.plan = plan};
    for (int i = 0; i < COUNT; i++)
        trip.values[i] = i * 7 + plan.seed;
    bool done = open_context(&trip) && open_queue(&trip) && build_program(&trip) && make_objects(&trip) &&
                move_values(&trip) && check_values(&trip) && fill_by_recording(&trip) && pass_through_pipe(&trip) &&
                check_by_map(&trip);
    end_tour(&trip);
    *failed_call = done ? NULL : trip.failed_call;
    return trip.status;
}

long lw_stress_amount(const char *variable, long fallback) {
    const char *text = getenv(variable);
    return text && *text ? strtol(text, NULL, 10) : fallback;
}
