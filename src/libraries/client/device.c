/* Finding devices of any vendor, and building programs for them. */
#include "libraries/client/device.h"

#include "base/why.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void add_and_free(lw_text *text, char *string, cl_int status) {
    if (status == CL_SUCCESS)
        lw_text_add(text, string);
    free(string);
}

void lw_platform_string(cl_platform_id platform, cl_platform_info query, lw_text *value) {
    size_t size = 0;
    char *string = clGetPlatformInfo(platform, query, 0, NULL, &size) == CL_SUCCESS ? calloc(size + 1, 1) : NULL;
    if (string)
        add_and_free(value, string, clGetPlatformInfo(platform, query, size, string, NULL));
}

void lw_device_string(cl_device_id device, cl_device_info query, lw_text *value) {
    size_t size = 0;
    char *string = clGetDeviceInfo(device, query, 0, NULL, &size) == CL_SUCCESS ? calloc(size + 1, 1) : NULL;
    if (string)
        add_and_free(value, string, clGetDeviceInfo(device, query, size, string, NULL));
}

static void add_build_log(cl_program program, cl_device_id device, lw_text *log) {
    size_t size = 0;
    cl_int status = clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *string = status == CL_SUCCESS ? calloc(size + 1, 1) : NULL;
    if (string)
        add_and_free(log, string, clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, string, NULL));
}

cl_ulong lw_device_number(cl_device_id device, cl_device_info query) {
    union {
        cl_uint narrow;
        cl_ulong wide;
    } value = {.wide = 0};
    size_t size = 0;
    if (clGetDeviceInfo(device, query, sizeof value, &value, &size) != CL_SUCCESS)
        return 0;
    return size == sizeof value.narrow ? value.narrow : value.wide;
}

/* Vendors pad their names with spaces. */
static void take_trimmed(char *name, size_t capacity, lw_text *text) {
    const char *start = lw_text_string(text) + strspn(lw_text_string(text), " ");
    int length = (int)strlen(start);
    while (length > 0 && start[length - 1] == ' ')
        length--;
    snprintf(name, capacity, "%.*s", length, start);
    lw_text_free(text);
}

void lw_describe_device(cl_platform_id platform, cl_device_id id, lw_client_device *device) {
    *device = (lw_client_device){.platform = platform, .id = id, .type = lw_device_number(id, CL_DEVICE_TYPE)};
    lw_text name = {0};
    lw_platform_string(platform, CL_PLATFORM_NAME, &name);
    take_trimmed(device->platform_name, sizeof device->platform_name, &name);
    lw_device_string(id, CL_DEVICE_NAME, &name);
    take_trimmed(device->name, sizeof device->name, &name);
}

size_t lw_list_devices(lw_client_device devices[LW_MAX_DEVICES]) {
    cl_platform_id platforms[LW_MAX_PLATFORMS];
    cl_uint platform_count = 0;
    if (clGetPlatformIDs(LW_MAX_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        return 0;
    size_t count = 0;
    for (cl_uint p = 0; p < LW_MIN(platform_count, LW_MAX_PLATFORMS); p++) {
        cl_device_id ids[LW_MAX_DEVICES];
        cl_uint id_count = 0;
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, LW_MAX_DEVICES, ids, &id_count) != CL_SUCCESS)
            continue;
        for (cl_uint d = 0; d < id_count && count < LW_MAX_DEVICES; d++)
            lw_describe_device(platforms[p], ids[d], &devices[count++]);
    }
    return count;
}

const char *lw_device_type_name(cl_device_type type) {
    if (type & CL_DEVICE_TYPE_GPU)
        return "GPU";
    if (type & CL_DEVICE_TYPE_CPU)
        return "CPU";
    return type & CL_DEVICE_TYPE_ACCELERATOR ? "accelerator" : "custom";
}

bool lw_device_matches(const lw_client_device *device, size_t number, const char *selector) {
    if (!selector)
        return true;
    if (*selector && !selector[strspn(selector, "0123456789")])
        return strtoull(selector, NULL, 10) == number;
    if (strcasecmp(selector, "cpu") == 0 || strcasecmp(selector, "gpu") == 0)
        return strcasecmp(selector, lw_device_type_name(device->type)) == 0;
    char full_name[sizeof device->platform_name + sizeof device->name + 2];
    snprintf(full_name, sizeof full_name, "%s: %s", device->platform_name, device->name);
    return strcasestr(full_name, selector) != NULL;
}

bool lw_find_device(const char *selector, lw_client_device *device) {
    if (!selector && lw_find_device("gpu", device))
        return true;
    lw_client_device devices[LW_MAX_DEVICES];
    size_t count = lw_list_devices(devices);
    for (size_t i = 0; i < count; i++) {
        if (lw_device_matches(&devices[i], i, selector)) {
            *device = devices[i];
            return true;
        }
    }
    return false;
}

bool lw_explain_no_device(const char *selector, lw_text *why) {
    if (selector)
        return lw_refuse(why, "no device matches '%s'; `lanework devices` lists them", selector);
    return lw_refuse(why, "found no OpenCL device; `lanework doctor` says why");
}

cl_program lw_build_source(cl_context context, cl_device_id device, const char *source, const char *options,
                           lw_text *log) {
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    if (!program) {
        lw_text_format(log, "clCreateProgramWithSource returned %s\n", lw_status_name(status));
        return NULL;
    }
    status = clBuildProgram(program, 1, &device, options, NULL, NULL);
    if (status == CL_SUCCESS)
        return program;
    lw_text_format(log, "clBuildProgram returned %s\n", lw_status_name(status));
    add_build_log(program, device, log);
    clReleaseProgram(program);
    return NULL;
}
