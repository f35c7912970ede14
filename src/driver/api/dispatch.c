/* The table that loaders call through, and the functions that applications ask for by name. */
#include "base/icd_table.h"
#include "driver/api/platform.h"
#include "driver/runtime/compiler.h"
#include "driver/runtime/error.h"

#include <string.h>

static cl_int refuse_sharing(const char *name, cl_int *errcode_ret) {
    cl_int error =
        lw_fail(NULL, CL_INVALID_OPERATION, "%s needs sharing with OpenGL or EGL, which no device has", name);
    lw_result(NULL, error, errcode_ret);
    return error;
}

/* Loaders export these whatever the driver has, so they must fail and not crash. A function that makes an object has
 * a parameter that hides this constant. */
static cl_int *const errcode_ret = NULL;

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#define LW_CORE_ENTRY(type, name, parameters, arguments)
#define LW_SHARING_ENTRY(type, name, parameters, arguments)     \
    type name parameters {                                      \
        cl_int error = refuse_sharing(#name, errcode_ret);      \
        return _Generic((type)0, cl_int: error, default: NULL); \
    }
#include "base/entry_points.def"

static cl_int refuse_fission(cl_device_id device, const cl_device_partition_property_ext *properties, cl_uint capacity,
                             cl_device_id *devices, cl_uint *count) {
    return lw_fail(NULL, CL_INVALID_OPERATION, "no device has cl_ext_device_fission; clCreateSubDevices does its job");
}
#pragma GCC diagnostic pop

static lw_icd_table table = {{
#define LW_CORE_ENTRY(type, name, parameters, arguments) .name = (name),
#define LW_SHARING_ENTRY LW_CORE_ENTRY
#include "base/entry_points.def" // NOLINT(readability-duplicate-include)
    .clCreateSubDevicesEXT = refuse_fission,
    .clRetainDeviceEXT = clRetainDevice,
    .clReleaseDeviceEXT = clReleaseDevice,
    .clGetKernelSubGroupInfoKHR = clGetKernelSubGroupInfo,
}};

#define OWN(name) {#name, (void *)(name)}
#define ALIAS(name, function) {#name, (void *)(function)}

static const lw_named_function extension_functions[] = {
    OWN(clIcdGetPlatformIDsKHR),
    OWN(clGetPlatformInfo), /* ocl-icd asks for it in this way */
    OWN(clGetKernelSuggestedLocalWorkSizeKHR),
    ALIAS(clCreateCommandQueueWithPropertiesKHR, clCreateCommandQueueWithProperties),
    ALIAS(clCreateProgramWithILKHR, clCreateProgramWithIL),
    ALIAS(clGetKernelSubGroupInfoKHR, clGetKernelSubGroupInfo),
    OWN(clSetKernelArgDevicePointerEXT),
    OWN(clHostMemAllocINTEL),
    OWN(clDeviceMemAllocINTEL),
    OWN(clSharedMemAllocINTEL),
    OWN(clMemFreeINTEL),
    OWN(clMemBlockingFreeINTEL),
    OWN(clGetMemAllocInfoINTEL),
    ALIAS(clSetKernelArgMemPointerINTEL, clSetKernelArgSVMPointer),
    OWN(clEnqueueMemFillINTEL),
    OWN(clEnqueueMemsetINTEL),
    OWN(clEnqueueMemcpyINTEL),
    OWN(clEnqueueMigrateMemINTEL),
    OWN(clEnqueueMemAdviseINTEL),
    {LW_SET_COMPILE_LISTENER_NAME, (void *)lw_set_compile_listener},
    {0},
};

const void *lw_make_dispatch_table(void) {
    table.suggest_local_work_size = clGetKernelSuggestedLocalWorkSizeKHR;
    return &table;
}

static void *find_function(const lw_named_function *row, const char *name) {
    while (row->name && strcmp(row->name, name))
        row++;
    return row->function;
}

void *lw_find_extension_function(const char *name) {
    void *function = find_function(extension_functions, name);
    return function ? function : find_function(lw_command_buffer_functions, name);
}
