/* A driver with an awkward name, which goes wrong as BROKEN_DRIVER says: "crashes", "hangs", "exits" or "fails" when a
 * context is made, or "crashes-early" when its devices are listed. */
#include <CL/cl_icd.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

static const cl_icd_dispatch dispatch;
static const cl_icd_dispatch *platform = &dispatch, *device = &dispatch;

static bool is_told(const char *fault) {
    const char *chosen = getenv("BROKEN_DRIVER");
    return chosen && strcmp(chosen, fault) == 0;
}

static cl_int answer(const void *bytes, size_t size, size_t room, void *value, size_t *size_out) {
    if (value && room < size)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, bytes, size);
    if (size_out)
        *size_out = size;
    return CL_SUCCESS;
}

static cl_int list_one(const void *object, void *objects, cl_uint *count) {
    if (count)
        *count = 1;
    return answer(&object, sizeof object, sizeof object, objects, NULL);
}

static cl_int get_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
    return list_one(&platform, room ? platforms : NULL, count);
}

static cl_int get_platform_info(cl_platform_id id, cl_platform_info query, size_t room, void *value, size_t *size) {
    (void)id;
    const char *text = query == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd"
                       : query == CL_PLATFORM_VERSION  ? "OpenCL 1.2 "
                                                       : "Broken";
    return answer(text, strlen(text) + 1, room, value, size);
}

static cl_int get_devices(cl_platform_id id, cl_device_type type, cl_uint room, cl_device_id *devices, cl_uint *count) {
    (void)id;
    if (is_told("crashes-early"))
        raise(SIGSEGV);
    return type & CL_DEVICE_TYPE_GPU ? list_one(&device, room ? devices : NULL, count) : CL_DEVICE_NOT_FOUND;
}

static cl_int get_device_info(cl_device_id id, cl_device_info query, size_t room, void *value, size_t *size) {
    (void)id;
    static const char name[] = " <img src=x> \"caf\xe9\" ";
    if (query == CL_DEVICE_TYPE)
        return answer(&(cl_device_type){CL_DEVICE_TYPE_GPU}, sizeof(cl_device_type), room, value, size);
    return query == CL_DEVICE_NAME ? answer(name, sizeof name, room, value, size) : CL_INVALID_VALUE;
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *), void *data,
                                 cl_int *status) {
    (void)properties, (void)count, (void)devices, (void)notify, (void)data;
    puts("a driver's chatter");
    fflush(stdout);
    if (is_told("crashes"))
        raise(SIGSEGV);
    if (is_told("hangs"))
        sleep(60);
    if (is_told("exits"))
        exit(EXIT_SUCCESS);
    *status = CL_DEVICE_NOT_AVAILABLE;
    return NULL;
}

static const cl_icd_dispatch dispatch = {
    .clGetPlatformInfo = get_platform_info,
    .clGetDeviceIDs = get_devices,
    .clGetDeviceInfo = get_device_info,
    .clCreateContext = create_context,
};

EXPORT void *clGetExtensionFunctionAddress(const char *name) {
    if (strcmp(name, "clGetPlatformInfo") == 0)
        return get_platform_info;
    return strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? get_platforms : NULL;
}
