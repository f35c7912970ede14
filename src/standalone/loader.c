/* A libOpenCL.so.1 for one driver, the one in OCL_ICD_FILENAMES. `lanework run` offers it to programs on a machine that
 * has no loader. */
#include "base/icd_table.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static const lw_icd_table *dispatch;

__attribute__((constructor)) static void open_driver(void) {
    const char *path = getenv("OCL_ICD_FILENAMES");
    void *driver = path ? dlopen(path, RTLD_NOW) : NULL;
    void *(*find)(const char *) = driver ? dlsym(driver, "clGetExtensionFunctionAddress") : NULL;
    clIcdGetPlatformIDsKHR_fn list_platforms = find ? find("clIcdGetPlatformIDsKHR") : NULL;
    cl_platform_id platform;
    if (list_platforms && list_platforms(1, &platform, NULL) == CL_SUCCESS)
        dispatch = *(const lw_icd_table **)platform;
}

static const lw_icd_table *driver(void) {
    if (!dispatch) {
        fputs("lanework: OCL_ICD_FILENAMES names no driver that loads; start this program with `lanework run`\n",
              stderr);
        exit(EXIT_FAILURE);
    }
    return dispatch;
}

#define LW_CORE_ENTRY(result, name, parameters, arguments) \
    result name parameters {                               \
        return driver()->named.name arguments;             \
    }
#define LW_SHARING_ENTRY LW_CORE_ENTRY
#include "base/entry_points.def"

/* ocl-icd also exports these four. */
#define FORWARD(name, parameters, arguments)   \
    cl_int name parameters {                   \
        return driver()->named.name arguments; \
    }
FORWARD(clCreateSubDevicesEXT,
        (cl_device_id in_device, const cl_device_partition_property_ext *properties, cl_uint num_entries,
         cl_device_id *out_devices, cl_uint *num_devices),
        (in_device, properties, num_entries, out_devices, num_devices))
FORWARD(clRetainDeviceEXT, (cl_device_id device), (device))
FORWARD(clReleaseDeviceEXT, (cl_device_id device), (device))
FORWARD(clGetKernelSubGroupInfoKHR,
        (cl_kernel in_kernel, cl_device_id in_device, cl_kernel_sub_group_info param_name, size_t input_value_size,
         const void *input_value, size_t param_value_size, void *param_value, size_t *param_value_size_ret),
        (in_kernel, in_device, param_name, input_value_size, input_value, param_value_size, param_value,
         param_value_size_ret))

cl_int clGetKernelSuggestedLocalWorkSize(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                         const size_t *offset, const size_t *global, size_t *suggested) {
    return driver()->suggest_local_work_size(queue, kernel, dimensions, offset, global, suggested);
}
