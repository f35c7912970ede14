/* A driver with one device, for Linux and Windows. A test makes it misbehave by writing lines of KEY=VALUE over
 * `settings` in its own copy of the library. */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#define open_library(name) LoadLibraryA(name)
#else
#include <dlfcn.h>
#define EXPORT __attribute__((visibility("default")))
#define open_library(name) dlopen(name, RTLD_LAZY)
#endif

#pragma GCC diagnostic ignored "-Wunused-parameter"

char settings[1024] = "MOCK SETTINGS";

/* NULL when it is not set. Valid until the next call. */
static const char *setting(const char *key) {
    static char value[sizeof settings];
    char pattern[64];
    int length = snprintf(pattern, sizeof pattern, "\n%s=", key);
    const char *found = strstr(settings, pattern);
    if (found)
        snprintf(value, sizeof value, "%.*s", (int)strcspn(found + length, "\n"), found + length);
    return found ? value : NULL;
}

static bool is_set_to(const char *key, const char *value) {
    const char *actual = setting(key);
    return actual && strcmp(actual, value) == 0;
}

static void reach(const char *step) {
    static volatile int *volatile nowhere;
    if (setting("says"))
        fprintf(stderr, "%s\n", setting("says"));
    if (is_set_to("crashes", step))
        *nowhere = 1;
    if (is_set_to("exits", step))
        exit(0);
    while (is_set_to("hangs", step))
        sleep(1);
    while (is_set_to("babbles", step))
        puts("still here");
}

__attribute__((constructor)) static void load(void) {
    reach("loading");
}

static bool can_reach_device(void) {
    if (setting("no_devices") || (setting("needs_variable") && !getenv(setting("needs_variable"))))
        return false;
    if (setting("hidden_by") && getenv(setting("hidden_by")))
        return false;
    return !setting("needs_file") || access(setting("needs_file"), R_OK | W_OK) == 0;
}

/* The platform, the device and everything made from them are this one object. */
static const cl_icd_dispatch dispatch;
static const cl_icd_dispatch *object = &dispatch;

static void *create(cl_int *status) {
    if (status)
        *status = CL_SUCCESS;
    return &object;
}

static cl_int answer(const void *value, size_t length, size_t size, void *out, size_t *size_out) {
    if (out && size < length)
        return CL_INVALID_VALUE;
    if (out)
        memcpy(out, value, length);
    if (size_out)
        *size_out = length;
    return CL_SUCCESS;
}

static cl_int CL_API_CALL list_platforms(cl_uint capacity, cl_platform_id *platforms, cl_uint *count) {
    reach("listing");
    if (setting("no_platform") && !can_reach_device())
        return CL_PLATFORM_NOT_FOUND_KHR;
    if (platforms)
        *platforms = create(NULL);
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

static cl_int CL_API_CALL platform_info(cl_platform_id platform, cl_platform_info query, size_t size, void *out,
                                        size_t *size_out) {
    const char *value = query == CL_PLATFORM_EXTENSIONS ? (setting("no_extension") ? "" : "cl_khr_icd")
                        : query == CL_PLATFORM_VERSION  ? "OpenCL 1.2"
                                                        : setting("name");
    return answer(value, strlen(value) + 1, size, out, size_out);
}

static cl_int CL_API_CALL list_devices(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                                       cl_device_id *devices, cl_uint *count) {
    if (count)
        *count = can_reach_device();
    if (devices)
        *devices = create(NULL);
    return can_reach_device() ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static cl_int CL_API_CALL device_info(cl_device_id device, cl_device_info query, size_t size, void *out,
                                      size_t *size_out) {
    const char *gpu = setting("gpu");
    cl_uint vendor = gpu ? strtoul(gpu, NULL, 16) : 0;
    cl_device_type type = gpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
    if (query == CL_DEVICE_TYPE)
        return answer(&type, sizeof type, size, out, size_out);
    if (query == CL_DEVICE_VENDOR_ID)
        return answer(&vendor, sizeof vendor, size, out, size_out);
    return query == CL_DEVICE_NAME ? answer("Mock device", sizeof "Mock device", size, out, size_out)
                                   : CL_INVALID_VALUE;
}

static cl_context CL_API_CALL create_context(const cl_context_properties *properties, cl_uint count,
                                             const cl_device_id *devices,
                                             void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *),
                                             void *data, cl_int *status) {
    return create(status);
}

static cl_command_queue CL_API_CALL create_queue(cl_context context, cl_device_id device,
                                                 cl_command_queue_properties properties, cl_int *status) {
    return create(status);
}

static cl_program CL_API_CALL create_program(cl_context context, cl_uint count, const char **strings,
                                             const size_t *lengths, cl_int *status) {
    return create(status);
}

static cl_int CL_API_CALL build(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                                void(CL_CALLBACK *notify)(cl_program, void *), void *data) {
    reach("building");
    return setting("compiler") && !open_library(setting("compiler")) ? CL_BUILD_PROGRAM_FAILURE : CL_SUCCESS;
}

static cl_int CL_API_CALL build_info(cl_program program, cl_device_id device, cl_program_build_info query, size_t size,
                                     void *out, size_t *size_out) {
    const char *log = setting("log");
    return log ? answer(log, strlen(log) + 1, size, out, size_out) : CL_INVALID_VALUE;
}

static cl_kernel CL_API_CALL create_kernel(cl_program program, const char *name, cl_int *status) {
    return create(status);
}

static cl_mem CL_API_CALL create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                                        cl_int *status) {
    return create(status);
}

static cl_int CL_API_CALL set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    return CL_SUCCESS;
}

static cl_int CL_API_CALL launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                                 const size_t *global, const size_t *local, cl_uint wait_count, const cl_event *waits,
                                 cl_event *event) {
    return CL_SUCCESS;
}

/* What the doctor's kernel computes. */
static cl_int CL_API_CALL read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
                                      void *out, cl_uint wait_count, const cl_event *waits, cl_event *event) {
    for (cl_uint i = 0; i < size / sizeof i; i++)
        ((cl_uint *)out)[i] = i * i + i / 2 + 7 + (i == 200 && setting("wrong"));
    return CL_SUCCESS;
}

static cl_int CL_API_CALL release(void *handle) {
    return CL_SUCCESS;
}

static const cl_icd_dispatch dispatch = {
    .clGetPlatformInfo = platform_info,
    .clGetDeviceIDs = list_devices,
    .clGetDeviceInfo = device_info,
    .clCreateContext = create_context,
    .clCreateCommandQueue = create_queue,
    .clCreateProgramWithSource = create_program,
    .clBuildProgram = build,
    .clGetProgramBuildInfo = build_info,
    .clCreateKernel = create_kernel,
    .clCreateBuffer = create_buffer,
    .clSetKernelArg = set_argument,
    .clEnqueueNDRangeKernel = launch,
    .clEnqueueReadBuffer = read_buffer,
    .clReleaseContext = (void *)release,
    .clReleaseCommandQueue = (void *)release,
    .clReleaseProgram = (void *)release,
    .clReleaseKernel = (void *)release,
    .clReleaseMemObject = (void *)release,
};

EXPORT void *CL_API_CALL clGetExtensionFunctionAddress(const char *func_name) {
    if (strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0)
        return (void *)list_platforms;
    return strcmp(func_name, "clGetPlatformInfo") == 0 && !setting("khronos_only") ? (void *)platform_info : NULL;
}
