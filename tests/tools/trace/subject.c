/* A program whose OpenCL calls are known. Each TEST is a way to behave, and the argument chooses one. */
#include "base/file.h"
#include "base/icd_table.h"
#include "support/check.h"

#include <CL/cl_layer.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { COUNT = 1024, THREADS = 4 };

static const char *source =
    "#ifndef STEP\n#define STEP 1\n#endif\n"
    "kernel void add(global int *x) { x[get_global_id(0)] += STEP; x[1024] = get_local_size(0); }";
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_kernel kernel;
static cl_mem buffer;
static cl_int numbers[COUNT + 1];

static void build(void) {
    program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    REQUIRE_CL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
}

static void set_up(void) {
    cl_platform_id platform;
    cl_int status;
    REQUIRE_CL(clGetPlatformIDs(1, &platform, NULL));
    REQUIRE_CL(
        clGetDeviceIDs(platform, getenv("WANTS_GPU") ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    build();
    kernel = clCreateKernel(program, "add", NULL);
    buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers, &status);
    REQUIRE_CL(status);
    REQUIRE_CL(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
}

static void tear_down(void) {
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}

static void launch(const cl_event *wait, cl_event *event) {
    REQUIRE_CL(
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){COUNT}, &(size_t){8}, wait != NULL, wait, event));
}

static void read_back(void) {
    REQUIRE_CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof numbers, numbers, 0, NULL, NULL));
}

static long repeats(void) {
    const char *text = getenv("REPEATS");
    return text ? strtol(text, NULL, 10) : 1000;
}

TEST(tidy) {
    set_up();
    for (int i = 0; i < 5; i++)
        launch(NULL, NULL);
    read_back();
    printf("sum %d in groups of %d\n", numbers[7], numbers[COUNT]);
    tear_down();
}

TEST(varied) {
    set_up();
    launch(NULL, NULL);
    REQUIRE_CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){COUNT}, &(size_t){16}, 0, NULL, NULL));
    read_back();
    tear_down();
}

/* It goes on until the driver says on standard error, which is a file, that the kernel was hot. */
TEST(heated) {
    set_up();
    for (bool is_hot = false; !is_hot;) {
        for (int i = 0; i < 1000; i++)
            launch(NULL, NULL);
        read_back();
        lw_text said = {0};
        is_hot = lw_file_read(getenv("ERRORS"), SIZE_MAX, &said) && strstr(lw_text_string(&said), "(hot)");
        lw_text_free(&said);
    }
    tear_down();
}

TEST(careless) {
    set_up();
    for (int i = 0; i < 3; i++)
        build();
    cl_event event;
    for (int i = 0; i < 30; i++) {
        launch(NULL, &event);
        read_back();
    }
    clSetKernelArg(kernel, 9, sizeof buffer, &buffer);
    source = "kernel void broken(void) { int x = \"</script><b>\" + missing; }";
    clBuildProgram(clCreateProgramWithSource(context, 1, &source, NULL, NULL), 0, NULL, NULL, NULL, NULL);
    clRetainMemObject(buffer);
    tear_down();
    exit(3);
}

TEST(curious) {
    set_up();
    char name[256];
    size_t sizes[3];
    cl_uint units;
    cl_command_queue_properties properties;
    cl_event event;
    cl_ulong time;
    clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL);
    clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL);
    clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sizes, sizes, NULL);
    printf("%s, %u units, items %zu %zu %zu\n", name, units, sizes[0], sizes[1], sizes[2]);
    launch(NULL, &event);
    clFinish(queue);
    CHECK_CL(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL));
    CHECK_EQUAL(properties, 0);
    CHECK_STATUS(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL),
                 CL_PROFILING_INFO_NOT_AVAILABLE);
}

TEST(gated) {
    set_up();
    cl_event gate = clCreateUserEvent(context, NULL);
    launch(&gate, NULL);
    clSetUserEventStatus(gate, CL_COMPLETE);
    read_back();
    CHECK_EQUAL(numbers[0], 1);
}

/* Has a callback run inside clBuildProgram. A context's report of an error does; a build's own callback need not. */
static void fail_build_with(void (*report)(const char *, const void *, size_t, void *)) {
    cl_context reporting = clCreateContext(NULL, 1, &device, report, NULL, NULL);
    clBuildProgram(clCreateProgramWithSource(reporting, 1, &source, NULL, NULL), 0, NULL, "-no-such-option", NULL,
                   NULL);
}

static void crash(const char *message, const void *details, size_t size, void *nothing) {
    (void)message, (void)details, (void)size, (void)nothing;
    kill(getpid(), SIGKILL);
    pause();
}

TEST(crashing) {
    set_up();
    launch(NULL, NULL);
    clFinish(queue);
    cl_event gate = clCreateUserEvent(context, NULL);
    launch(&gate, NULL);
    fail_build_with(crash);
    pause();
}

static void *ask_repeatedly(void *unused) {
    cl_uint units;
    for (long i = repeats(); i > 0; i--)
        clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL);
    return unused;
}

static void crash_after_other_calls(const char *message, const void *details, size_t size, void *nothing) {
    ask_repeatedly(NULL);
    for (int i = 0; i < 600; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, ask_repeatedly, NULL);
        pthread_join(thread, NULL);
    }
    crash(message, details, size, nothing);
}

TEST(nested) {
    set_up();
    printf("%d", getpid());
    fflush(stdout);
    fail_build_with(crash_after_other_calls);
}

TEST(linking) {
    set_up();
    const char *sources[] = {"void one(void); kernel void k() { one(); }",
                             "void two(void); kernel void k() { two(); }"};
    for (size_t i = 0; i < LW_COUNT(sources); i++) {
        cl_program object = clCreateProgramWithSource(context, 1, &sources[i], NULL, NULL);
        REQUIRE_CL(clCompileProgram(object, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
        clLinkProgram(context, 0, NULL, NULL, 1, &object, NULL, NULL, NULL);
    }
}

TEST(viewing) {
    set_up();
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE1D_BUFFER, COUNT, .mem_object = buffer};
    REQUIRE(clCreateImage(context, 0, &(cl_image_format){CL_R, CL_FLOAT}, &shape, NULL, NULL));
}

TEST(many_queues) {
    set_up();
    for (long i = repeats(); i > 0; i--) {
        clReleaseCommandQueue(queue);
        queue = clCreateCommandQueue(context, device, 0, NULL);
        launch(NULL, NULL);
        clFinish(queue);
    }
    tear_down();
}

TEST(crowded) {
    set_up();
    pid_t child = fork();
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, ask_repeatedly, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    if (child == 0)
        _exit(0);
    waitpid(child, NULL, 0);
}

/* Does a loader's part, since the system's may know fewer entries than the driver has. */
TEST(loading) {
    enum { ENTRIES = sizeof(lw_icd_table) / sizeof(void *) };
    void *driver = dlopen(getenv("DRIVER"), RTLD_NOW), *layer = dlopen(getenv("OPENCL_LAYERS"), RTLD_NOW);
    REQUIRE(driver && layer);
    void *(*find)(const char *) = dlsym(driver, "clGetExtensionFunctionAddress");
    cl_platform_id platform;
    REQUIRE_CL(((clIcdGetPlatformIDsKHR_fn)find("clIcdGetPlatformIDsKHR"))(1, &platform, NULL));
    const cl_icd_dispatch *target = *(const cl_icd_dispatch **)platform, *table;
    cl_uint count;
    REQUIRE_CL(((pfn_clInitLayer)dlsym(layer, "clInitLayer"))(ENTRIES, target, &count, &table));
    REQUIRE(count == ENTRIES);
    void *const *own = (void *const *)target, *const *traced = (void *const *)table;
    for (size_t slot = 0; slot < ENTRIES; slot++)
        CHECK_THAT(!own[slot] || (traced[slot] && traced[slot] != own[slot]), "slot %zu is not traced", slot);
    ((const lw_icd_table *)table)->suggest_local_work_size(NULL, NULL, 1, NULL, &(size_t){COUNT}, NULL);
}

static double time_each(void (*action)(void)) {
    struct timespec start, end;
    long count = repeats();
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (long i = 1; i <= count; i++) {
        action();
        if (i % 1000 == 0)
            clFinish(queue);
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    return ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) / (double)count;
}

static void set_argument(void) {
    clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
}

static void launch_one_group(void) {
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){8}, &(size_t){8}, 0, NULL, NULL);
}

/* Run with and without the tracer, this shows what it adds to a call. */
TEST(timed) {
    set_up();
    launch_one_group();
    printf("clSetKernelArg %.0f ns\n", time_each(set_argument));
    printf("clEnqueueNDRangeKernel %.0f ns\n", time_each(launch_one_group));
    tear_down();
}
