/* Opens a device, and moves data through a plan on it. */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "libraries/fft/files/host.h"

#include "base/status.h"
#include "libraries/client/device.h"
#include "libraries/fft/files/files.h"

bool lw_open_fft_host(const char *selector, lw_fft_host *host, lw_text *why) {
    lw_client_device found;
    *host = (lw_fft_host){0};
    if (!lw_find_device(selector, &found))
        return lw_explain_no_device(selector, why);
    cl_int status;
    host->device = found.id;
    host->has_double = lw_device_number(found.id, CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
    host->context = clCreateContext(NULL, 1, &found.id, NULL, NULL, &status);
    if (status == CL_SUCCESS)
        host->queue = clCreateCommandQueue(host->context, found.id, 0, &status);
    return status == CL_SUCCESS || lw_refuse(why, "opening %s failed with %s", found.name, lw_status_name(status));
}

void lw_close_fft_host(lw_fft_host *host) {
    lw_fft_clear_cache();
    if (host->queue)
        clReleaseCommandQueue(host->queue);
    if (host->context)
        clReleaseContext(host->context);
}

bool lw_transform_on_host(const lw_fft_host *host, const lw_fft_description *description, const void *input,
                          size_t input_bytes, void *output, size_t output_bytes, lw_text *why) {
    lw_fft_plan *plan;
    if (lw_fft_create(host->context, host->device, description, &plan) != CL_SUCCESS)
        return lw_refuse(why, "%s", lw_fft_error());
    cl_int status;
    cl_mem from = clCreateBuffer(host->context, CL_MEM_COPY_HOST_PTR, input_bytes, (void *)input, &status);
    cl_mem to = from ? clCreateBuffer(host->context, CL_MEM_READ_WRITE, output_bytes, NULL, &status) : NULL;
    bool fine = to || lw_refuse(why, "creating a buffer failed with %s", lw_status_name(status));
    if (fine && lw_fft_enqueue(plan, host->queue, from, to, 0, NULL, NULL) != CL_SUCCESS)
        fine = lw_refuse(why, "%s", lw_fft_error());
    if (fine && (status = clEnqueueReadBuffer(host->queue, to, CL_TRUE, 0, output_bytes, output, 0, NULL, NULL)))
        fine = lw_refuse(why, "the transform failed with %s", lw_status_name(status));
    if (from)
        clReleaseMemObject(from);
    if (to)
        clReleaseMemObject(to);
    lw_fft_destroy(plan);
    return fine;
}
