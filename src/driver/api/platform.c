/* The platform, and the list of its devices. */
#include "driver/api/platform.h"
#include "base/os/library.h"

#include "base/settings.h"
#include "driver/api/common.h"
#include "driver/runtime/kinds.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPORTED __attribute__((visibility("default")))

struct _cl_platform_id {
    lw_object object;
};

static struct _cl_platform_id the_platform;

static void open_platform(void) {
    lw_dispatch = lw_make_dispatch_table();
    lw_object_init(&the_platform.object, LW_PLATFORM, NULL);
}

cl_platform_id lw_platform(void) {
    static lw_once once;
    lw_run_once(&once, open_platform);
    return &the_platform;
}

static void complain_of_settings(void) {
    for (lw_setting_id id = 0; id < LW_SETTING_COUNT; id++) {
        lw_text complaint = {0};
        if (!lw_setting_check(id, &complaint))
            lw_fail(NULL, CL_INVALID_VALUE, "%s", lw_text_string(&complaint));
        lw_text_free(&complaint);
    }
}

static void prepare_for_devices(void) {
    lw_platform();
    complain_of_settings();
    for (lw_device_kind *const *kind = lw_device_kinds; *kind; kind++)
        (*kind)->answers_as_gpu = (*kind)->type == CL_DEVICE_TYPE_CPU && lw_setting_number(LW_SETTING_AS_GPU);
}

/* How many of the kind's devices a search for that type finds. They are its first ones. */
static cl_uint count_matches(lw_device_kind *kind, cl_device_type type) {
    bool wants_all = type & (kind->answers_as_gpu ? CL_DEVICE_TYPE_GPU : kind->type);
    bool wants_default = type & CL_DEVICE_TYPE_DEFAULT && kind == lw_device_kinds[0];
    if (!wants_all && !wants_default)
        return 0;
    lw_run_once(&kind->once, kind->open);
    return wants_all ? kind->device_count : LW_MIN(kind->device_count, 1);
}

static void list_matches(lw_device_kind *kind, cl_device_type type, cl_device_id *devices, cl_uint capacity,
                         cl_uint *count) {
    cl_uint matches = count_matches(kind, type);
    for (cl_uint i = 0; i < matches && *count < LW_MOST_DEVICES; i++) {
        if (*count < capacity)
            devices[*count] = kind->devices[i];
        ++*count;
    }
}

cl_int lw_check_platform(cl_platform_id platform) {
    return !platform || platform == lw_platform() ? CL_SUCCESS : lw_bad_handle(platform, CL_INVALID_PLATFORM);
}

cl_int lw_find_devices(cl_device_type type, cl_device_id *devices, cl_uint capacity, cl_uint *count) {
    const cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                 CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
    *count = 0;
    if (!type || (type != CL_DEVICE_TYPE_ALL && type & ~known))
        return lw_fail(NULL, CL_INVALID_DEVICE_TYPE, "0x%lx is no type of device", type);
    static lw_once once;
    lw_run_once(&once, prepare_for_devices);
    for (lw_device_kind *const *kind = lw_device_kinds; *kind; kind++)
        if (!(*kind)->answers_as_gpu)
            list_matches(*kind, type, devices, capacity, count);
    /* Most programs take the first GPU, which should be a real one if there is any. */
    for (lw_device_kind *const *kind = lw_device_kinds; *kind; kind++)
        if ((*kind)->answers_as_gpu)
            list_matches(*kind, type, devices, capacity, count);
    return *count ? CL_SUCCESS : lw_fail(NULL, CL_DEVICE_NOT_FOUND, "no device is of type 0x%lx", type);
}

static bool is_listed(const lw_feature *feature, unsigned targets, bool extensions) {
    for (lw_target target = 0; target < LW_TARGET_COUNT; target++)
        if (targets >> target & 1 && !lw_feature_is_on(feature, target))
            return false;
    return extensions == (feature->kind != LW_LANGUAGE_FEATURE);
}

static cl_int answer_text(const lw_query *query, lw_text *text, size_t terminator_size) {
    cl_int error = text->failed ? lw_no_host_memory(NULL)
                                : lw_answer_bytes(query, lw_text_string(text), text->size + terminator_size);
    lw_text_free(text);
    return error;
}

cl_int lw_answer_extension_names(const lw_query *query, unsigned targets) {
    lw_text names = {0};
    for (size_t i = 0; i < lw_feature_count; i++)
        if (is_listed(&lw_features[i], targets, true))
            lw_text_format(&names, "%s%s", names.size ? " " : "", lw_features[i].name);
    return answer_text(query, &names, 1);
}

cl_int lw_answer_features(const lw_query *query, unsigned targets, bool extensions) {
    lw_text list = {0};
    for (size_t i = 0; i < lw_feature_count; i++) {
        if (!is_listed(&lw_features[i], targets, extensions))
            continue;
        cl_name_version entry = {.version = lw_features[i].version};
        snprintf(entry.name, sizeof entry.name, "%s", lw_features[i].name);
        lw_text_append(&list, &entry, sizeof entry);
    }
    return answer_text(query, &list, 0);
}

cl_version lw_numeric_version(lw_target target) {
    unsigned version = lw_opencl_version(target);
    return CL_MAKE_VERSION(version / 100, version / 10 % 10, 0);
}

cl_version lw_platform_version(void) {
    cl_version newest = 0;
    for (lw_target target = 0; target < LW_TARGET_COUNT; target++) {
        cl_version version = lw_numeric_version(target);
        newest = LW_MAX(newest, version);
    }
    return newest;
}

cl_int lw_answer_version(const lw_query *query, cl_version version, const char *suffix) {
    lw_text text = {0};
    lw_text_format(&text, "OpenCL %u.%u %s", CL_VERSION_MAJOR(version), CL_VERSION_MINOR(version), suffix);
    return answer_text(query, &text, 1);
}

/* Loaders ask for the extensions of every platform, which must not open any device: so a platform's extensions are
 * those of every kind of device that it might have. */
EXPORTED cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name, size_t param_value_size,
                                  void *param_value, size_t *param_value_size_ret) {
    const unsigned every_target = (1 << LW_TARGET_COUNT) - 1;
    cl_int error = lw_check_platform(platform);
    if (error)
        return error;
    const lw_query *query = &(lw_query){NULL, param_name, param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_PLATFORM_PROFILE:
        return lw_answer_string(query, "FULL_PROFILE");
    case CL_PLATFORM_VERSION:
        return lw_answer_version(query, lw_platform_version(), "Lanework " LW_VERSION);
    case CL_PLATFORM_NUMERIC_VERSION:
        return lw_answer(query, cl_version, lw_platform_version());
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR:
        return lw_answer_string(query, "Lanework");
    case CL_PLATFORM_EXTENSIONS:
        return lw_answer_extension_names(query, every_target);
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
        return lw_answer_features(query, every_target, true);
    case CL_PLATFORM_HOST_TIMER_RESOLUTION:
        return lw_answer(query, cl_ulong, 1);
    case CL_PLATFORM_ICD_SUFFIX_KHR:
        return lw_answer_string(query, "LANEWORK");
    default:
        return lw_unknown_query(query);
    }
}

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms) {
    if (platforms ? !num_entries : !num_platforms)
        return lw_fail(NULL, CL_INVALID_VALUE, "there is no room for a platform or for their number");
    if (platforms)
        *platforms = lw_platform();
    if (num_platforms)
        *num_platforms = 1;
    return CL_SUCCESS;
}

static bool lies_in_loader(const void *code) {
    const char *path = lw_library_at(code);
    void *library = path ? lw_open_library(path, LW_LIBRARY_LOADED | LW_LIBRARY_LAZY) : NULL;
    void *entry = library ? lw_find_export(library, "clGetPlatformIDs") : NULL;
    return entry && lw_library_at(entry) == path;
}

/* A loader asks once for each place that names this file, and ocl-icd would list the platform as often. A loader that
 * was unloaded and has come back to the same address is another one. */
static bool has_asked_before(const void *caller) {
    static _Atomic(const void *) latest_caller;
    static atomic_ullong latest_unloaded;
    unsigned long long unloaded = lw_count_unloaded_libraries();
    bool is_same_code = atomic_exchange(&latest_caller, caller) == caller;
    bool has_stayed = atomic_exchange(&latest_unloaded, unloaded) == unloaded;
    return is_same_code && has_stayed && lies_in_loader(caller);
}

EXPORTED cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms) {
    if (platforms && has_asked_before(__builtin_return_address(0)))
        return CL_PLATFORM_NOT_FOUND_KHR;
    return clGetPlatformIDs(num_entries, platforms, num_platforms);
}

EXPORTED void *clGetExtensionFunctionAddress(const char *func_name) {
    return func_name ? lw_find_extension_function(func_name) : NULL;
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *func_name) {
    return lw_check_platform(platform) ? NULL : clGetExtensionFunctionAddress(func_name);
}
