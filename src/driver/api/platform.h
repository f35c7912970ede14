/* The one platform. */
#pragma once

#include "driver/api/query.h"
#include "driver/runtime/device.h"

enum { LW_MOST_DEVICES = 64 };

/* Accepts NULL, which means ours. */
cl_int lw_check_platform(cl_platform_id platform);
cl_platform_id lw_platform(void);

/* Opens the kinds of device that the type names. Stores the first `capacity` devices of that type, and counts them all.
 */
cl_int lw_find_devices(cl_device_type type, cl_device_id *devices, cl_uint capacity, cl_uint *count);

/* The extensions, or the OpenCL C features, that every target in the mask has: as one string or as cl_name_version. */
cl_int lw_answer_extension_names(const lw_query *query, unsigned targets);
cl_int lw_answer_features(const lw_query *query, unsigned targets, bool extensions);

/* The version of OpenCL that the target has. The platform has the newest of these. */
cl_version lw_numeric_version(lw_target target);
cl_version lw_platform_version(void);
/* A version in words, with `suffix` after them. */
cl_int lw_answer_version(const lw_query *query, cl_version version, const char *suffix);

/* The queries of a device that extensions add. */
cl_int lw_answer_device_extension(const lw_query *query, cl_device_id device);
cl_int lw_answer_spirv_instruction_sets(const lw_query *query, cl_device_id device);
cl_int lw_answer_spirv_extensions(const lw_query *query, cl_device_id device);
cl_int lw_answer_spirv_capabilities(const lw_query *query, cl_device_id device);

/* src/driver/api/dispatch.c makes the table that loaders call through, and knows the extensions' functions. */
const void *lw_make_dispatch_table(void); /* called once */
void *lw_find_extension_function(const char *name);

typedef struct {
    const char *name; /* NULL ends a list */
    void *function;
} lw_named_function;

extern const lw_named_function lw_command_buffer_functions[];
