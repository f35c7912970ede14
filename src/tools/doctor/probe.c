/* Lists platforms and devices, and runs a small kernel on each. The process ends straight afterwards, so only what
 * holds a device's memory is released. */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS /* clCreateCommandQueue is the one that every driver has */
#include "tools/doctor/probe.h"
#include "base/os/library.h"
#include "base/status.h"
#include "tools/doctor/system.h"

#include <CL/cl_icd.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PLATFORMS = 64, MOST_DEVICES = 256, ITEM_COUNT = 256, LONGEST_ANSWER = 1 << 16 };

static const char *const source = "kernel void check(global uint *out) {\n"
                                  "    uint i = get_global_id(0);\n"
                                  "    out[i] = i * i + (uint)(i * 0.5f) + 7;\n"
                                  "}\n";

static cl_uint expected_at(cl_uint i) {
    return i * i + i / 2 + 7;
}

/* The loader, when it is what is being tried. */
static void *loader;

/* Every OpenCL object starts with its driver's table of functions. */
static const cl_icd_dispatch *driver;

/* A build's reasons are in its log. */
static _Atomic bool is_building;

static void *loader_function(const char *name) {
    return loader ? lw_find_export(loader, name) : NULL;
}

#define CALL(function) \
    (loader_function(#function) ? (__typeof__(&(function)))loader_function(#function) : driver->function)

LW_PRINTF(2, 3) static void say(lw_probe_record record, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    printf("\n%c%c%s\n", LW_RECORD_MARK, record, lw_vphrase(format, arguments));
    va_end(arguments);
    fflush(stdout);
}

static bool succeeded(const char *call, cl_int status) {
    if (status != CL_SUCCESS)
        say(LW_RECORD_FAILED_CALL, "%s returned %s (%d)", call, lw_status_name(status), (int)status);
    return status == CL_SUCCESS;
}

static const char *platform_string(cl_platform_id platform, cl_platform_info query) {
    char answer[LONGEST_ANSWER] = "";
    CALL(clGetPlatformInfo)(platform, query, sizeof answer - 1, answer, NULL);
    return lw_visible(answer);
}

static void print_build_log(cl_program program, cl_device_id device) {
    char log[LONGEST_ANSWER] = "";
    CALL(clGetProgramBuildInfo)(program, device, CL_PROGRAM_BUILD_LOG, sizeof log - 1, log, NULL);
    puts(log);
}

static cl_kernel build_kernel(cl_context context, cl_device_id device) {
    say(LW_RECORD_STEP, "building a kernel");
    cl_int status;
    cl_program program = CALL(clCreateProgramWithSource)(context, 1, (const char *[]){source}, NULL, &status);
    if (!succeeded("clCreateProgramWithSource", status))
        return NULL;
    is_building = true;
    status = CALL(clBuildProgram)(program, 1, &device, "", NULL, NULL);
    is_building = false;
    if (status != CL_SUCCESS)
        print_build_log(program, device);
    if (!succeeded("clBuildProgram", status))
        return NULL;
    cl_kernel kernel = CALL(clCreateKernel)(program, "check", &status);
    CALL(clReleaseProgram)(program);
    return succeeded("clCreateKernel", status) ? kernel : NULL;
}

static void check_results(const cl_uint *results) {
    for (cl_uint i = 0; i < ITEM_COUNT; i++) {
        if (results[i] != expected_at(i)) {
            say(LW_RECORD_WRONG, "work-item %u gave %u instead of %u", i, results[i], expected_at(i));
            return;
        }
    }
    say(LW_RECORD_RIGHT, "%s", "");
}

static void run_kernel(cl_context context, cl_command_queue queue, cl_kernel kernel) {
    say(LW_RECORD_STEP, "running a kernel");
    cl_uint results[ITEM_COUNT] = {0};
    size_t size = ITEM_COUNT;
    cl_int status;
    cl_mem buffer = CALL(clCreateBuffer)(context, CL_MEM_COPY_HOST_PTR, sizeof results, results, &status);
    if (!succeeded("clCreateBuffer", status))
        return;
    if (succeeded("clSetKernelArg", CALL(clSetKernelArg)(kernel, 0, sizeof buffer, &buffer)) &&
        succeeded("clEnqueueNDRangeKernel",
                  CALL(clEnqueueNDRangeKernel)(queue, kernel, 1, NULL, &size, NULL, 0, NULL, NULL)) &&
        succeeded("clEnqueueReadBuffer",
                  CALL(clEnqueueReadBuffer)(queue, buffer, CL_TRUE, 0, sizeof results, results, 0, NULL, NULL)))
        check_results(results);
    CALL(clReleaseMemObject)(buffer);
}

/* Some drivers say here why a call failed. */
static void CL_CALLBACK print_reason(const char *reason, const void *details, size_t size, void *unused) {
    (void)details;
    (void)size;
    (void)unused;
    if (!is_building)
        puts(reason);
}

static void try_device(cl_platform_id platform, cl_device_id device) {
    say(LW_RECORD_STEP, "making a context");
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    cl_int status;
    cl_context context = CALL(clCreateContext)(properties, 1, &device, print_reason, NULL, &status);
    if (!succeeded("clCreateContext", status))
        return;
    cl_command_queue queue = CALL(clCreateCommandQueue)(context, device, 0, &status);
    if (succeeded("clCreateCommandQueue", status)) {
        cl_kernel kernel = build_kernel(context, device);
        if (kernel) {
            run_kernel(context, queue, kernel);
            CALL(clReleaseKernel)(kernel);
        }
        CALL(clReleaseCommandQueue)(queue);
    }
    CALL(clReleaseContext)(context);
}

/* Returns whether the device takes OpenCL C, which custom devices and FPGAs do not. */
static bool describe_device(cl_device_id device) {
    char name[1024] = "";
    cl_device_type type = 0;
    cl_uint vendor = 0;
    cl_bool has_compiler = CL_TRUE;
    CALL(clGetDeviceInfo)(device, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
    CALL(clGetDeviceInfo)(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    CALL(clGetDeviceInfo)(device, CL_DEVICE_VENDOR_ID, sizeof vendor, &vendor, NULL);
    CALL(clGetDeviceInfo)(device, CL_DEVICE_COMPILER_AVAILABLE, sizeof has_compiler, &has_compiler, NULL);
    const char *kind = type & CL_DEVICE_TYPE_GPU ? "GPU" : type & CL_DEVICE_TYPE_CPU ? "CPU" : "accelerator";
    say(LW_RECORD_DEVICE, "%s\t%u\t%s", kind, vendor, lw_visible(name));
    return has_compiler || (type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_CPU));
}

/* ocl-icd asks more of a driver than Khronos's loader does, unless it is told not to. */
static bool is_strict(const lw_probe_request *request) {
    return !request->is_loader && !request->as_khronos && !getenv("OCL_ICD_ASSUME_ICD_EXTENSION");
}

static void try_platform(cl_platform_id platform, const lw_probe_request *request) {
    say(LW_RECORD_STEP, "listing devices");
    driver = *(const cl_icd_dispatch **)platform;
    if (is_strict(request) && !strstr(platform_string(platform, CL_PLATFORM_EXTENSIONS), "cl_khr_icd")) {
        say(LW_RECORD_NOT_A_DRIVER, "does not report the extension cl_khr_icd, which ocl-icd requires");
        return;
    }
    say(LW_RECORD_PLATFORM, "%s\t%s", platform_string(platform, CL_PLATFORM_NAME),
        platform_string(platform, CL_PLATFORM_VERSION));
    cl_device_id devices[MOST_DEVICES];
    cl_uint count = 0;
    if (!succeeded("clGetDeviceIDs", CALL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, &count)))
        return;
    for (cl_uint i = 0; i < LW_MIN(count, MOST_DEVICES); i++)
        if (describe_device(devices[i]) && request->runs_kernels)
            try_device(platform, devices[i]);
}

typedef cl_int(CL_API_CALL *platform_lister)(cl_uint, cl_platform_id *, cl_uint *);

static platform_lister find_lister(void *library, const lw_probe_request *request) {
    if (loader)
        return loader_function("clGetPlatformIDs");
    void *(CL_API_CALL * find_extension)(const char *) = lw_find_export(library, "clGetExtensionFunctionAddress");
    if (!find_extension) {
        say(LW_RECORD_NOT_A_DRIVER, "does not export clGetExtensionFunctionAddress");
        return NULL;
    }
    void *lister = find_extension("clIcdGetPlatformIDsKHR");
    if (!lister && !request->as_khronos)
        lister = lw_find_export(library, "clIcdGetPlatformIDsKHR");
    if (!lister) {
        say(LW_RECORD_NOT_A_DRIVER, "does not provide clIcdGetPlatformIDsKHR");
    } else if (is_strict(request) && !find_extension("clGetPlatformInfo") &&
               !lw_find_export(library, "clGetPlatformInfo")) {
        say(LW_RECORD_NOT_A_DRIVER, "does not export clGetPlatformInfo, which ocl-icd requires");
        return NULL;
    }
    return lister;
}

static void try_library(void *library, const lw_probe_request *request) {
    say(LW_RECORD_STEP, "listing platforms");
    loader = request->is_loader ? library : NULL;
    platform_lister list_platforms = find_lister(library, request);
    cl_platform_id platforms[MOST_PLATFORMS] = {0};
    cl_uint count = 0;
    if (!list_platforms || !succeeded("clGetPlatformIDs", list_platforms(0, NULL, &count)) || !count)
        return;
    count = LW_MIN(count, MOST_PLATFORMS);
    if (!succeeded("clGetPlatformIDs", list_platforms(count, platforms, NULL)))
        return;
    for (cl_uint i = 0; i < count; i++)
        if (platforms[i])
            try_platform(platforms[i], request);
}

void lw_probe_library(const lw_probe_request *request) {
    say(LW_RECORD_STEP, "loading");
    void *library = lw_open_probed_library(request);
    if (library)
        try_library(library, request);
    else
        say(LW_RECORD_UNLOADABLE, "%s", lw_visible(lw_library_failure()));
    say(LW_RECORD_END, "%s", "");
}
