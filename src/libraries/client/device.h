/* Finding devices of any vendor, and building programs for them. Open the loader first. */
#pragma once

#include "base/text.h"
#include "libraries/client/loader.h"

enum { LW_MAX_PLATFORMS = 64, LW_MAX_DEVICES = 256 };

typedef struct {
    cl_platform_id platform;
    cl_device_id id;
    cl_device_type type;
    char platform_name[128], name[256];
} lw_client_device;

void lw_describe_device(cl_platform_id platform, cl_device_id id, lw_client_device *device);

/* Every device of every platform, in the order and with the numbers (from 0) that `lanework devices` shows. */
size_t lw_list_devices(lw_client_device devices[LW_MAX_DEVICES]);

/* A selector is a device's number, "cpu", "gpu", or a part of "PLATFORM: DEVICE" in any case. NULL matches all. */
bool lw_device_matches(const lw_client_device *device, size_t number, const char *selector);

/* The first device that matches. Without a selector, the first GPU, or else the first device. */
bool lw_find_device(const char *selector, lw_client_device *device);

/* Appends the reason why nothing was found, and returns false. */
bool lw_explain_no_device(const char *selector, lw_text *why);

/* "CPU", "GPU", "accelerator" or "custom". */
const char *lw_device_type_name(cl_device_type type);

/* These append the answer to a query for a string, or nothing if it fails. */
void lw_platform_string(cl_platform_id platform, cl_platform_info query, lw_text *value);
void lw_device_string(cl_device_id device, cl_device_info query, lw_text *value);

/* The answer to a query for an unsigned integer of any size, or 0 if it fails. */
cl_ulong lw_device_number(cl_device_id device, cl_device_info query);

/* NULL on failure, with the status and the build log appended to `log`. */
cl_program lw_build_source(cl_context context, cl_device_id device, const char *source, const char *options,
                           lw_text *log);
