/* The functions of cl_khr_command_buffer as in revision 0.9.8, which is newer than some headers. */
#pragma once

#include <CL/cl.h>

#define LW_RECORDER(...) \
    (void *, cl_command_queue, const cl_properties *, __VA_ARGS__, cl_uint, const cl_uint *, cl_uint *, void *)

typedef struct {
    void *(*create)(cl_uint, const cl_command_queue *, const cl_properties *, cl_int *);
    cl_int (*finalize)(void *), (*release)(void *);
    cl_int (*enqueue)(cl_uint, cl_command_queue *, void *, cl_uint, const cl_event *, cl_event *);
    cl_int(*fill) LW_RECORDER(cl_mem, const void *, size_t, size_t, size_t);
    cl_int(*launch) LW_RECORDER(cl_kernel, cl_uint, const size_t *, const size_t *, const size_t *);
} lw_test_recorder;

static inline lw_test_recorder lw_test_find_recorder(cl_platform_id platform) {
    return (lw_test_recorder){
        .create = clGetExtensionFunctionAddressForPlatform(platform, "clCreateCommandBufferKHR"),
        .finalize = clGetExtensionFunctionAddressForPlatform(platform, "clFinalizeCommandBufferKHR"),
        .release = clGetExtensionFunctionAddressForPlatform(platform, "clReleaseCommandBufferKHR"),
        .enqueue = clGetExtensionFunctionAddressForPlatform(platform, "clEnqueueCommandBufferKHR"),
        .fill = clGetExtensionFunctionAddressForPlatform(platform, "clCommandFillBufferKHR"),
        .launch = clGetExtensionFunctionAddressForPlatform(platform, "clCommandNDRangeKernelKHR"),
    };
}
