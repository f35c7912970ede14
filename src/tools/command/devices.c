/* `lanework devices`: every platform and device that the loader finds. */
#include "libraries/client/device.h"
#include "tools/command/cli.h"

#include <CL/cl_ext.h>

static bool wants_json;

typedef struct {
    cl_platform_id platforms[LW_MAX_PLATFORMS];
    lw_client_device devices[LW_MAX_DEVICES];
    size_t platform_count, device_count;
} inventory;

typedef struct {
    const char *key;
    cl_uint query;
} field;

static const field platform_strings[] = {
    {"name", CL_PLATFORM_NAME},
    {"vendor", CL_PLATFORM_VENDOR},
    {"version", CL_PLATFORM_VERSION},
};

static const field device_strings[] = {
    {"vendor", CL_DEVICE_VENDOR},
    {"version", CL_DEVICE_VERSION},
    {"driver_version", CL_DRIVER_VERSION},
    {"extensions", CL_DEVICE_EXTENSIONS},
};

static const field device_numbers[] = {
    {"compute_units", CL_DEVICE_MAX_COMPUTE_UNITS},     {"clock_mhz", CL_DEVICE_MAX_CLOCK_FREQUENCY},
    {"global_memory_bytes", CL_DEVICE_GLOBAL_MEM_SIZE}, {"local_memory_bytes", CL_DEVICE_LOCAL_MEM_SIZE},
    {"max_group_size", CL_DEVICE_MAX_WORK_GROUP_SIZE},
};

static const field device_features[] = {
    {"fp16", CL_DEVICE_HALF_FP_CONFIG},
    {"fp64", CL_DEVICE_DOUBLE_FP_CONFIG},
    {"images", CL_DEVICE_IMAGE_SUPPORT},
    {"svm", CL_DEVICE_SVM_CAPABILITIES},
};

static void write_device(lw_json *json, const lw_client_device *device, size_t number) {
    lw_json_begin_object(json, NULL);
    lw_json_unsigned(json, "number", number);
    lw_json_string(json, "name", device->name);
    lw_json_string(json, "type", lw_device_type_name(device->type));
    for (size_t i = 0; i < LW_COUNT(device_strings); i++) {
        lw_text value = {0};
        lw_device_string(device->id, device_strings[i].query, &value);
        lw_json_string(json, device_strings[i].key, lw_text_string(&value));
        lw_text_free(&value);
    }
    for (size_t i = 0; i < LW_COUNT(device_numbers); i++)
        lw_json_unsigned(json, device_numbers[i].key, lw_device_number(device->id, device_numbers[i].query));
    for (size_t i = 0; i < LW_COUNT(device_features); i++)
        lw_json_bool(json, device_features[i].key, lw_device_number(device->id, device_features[i].query));
    lw_json_end_object(json);
}

static void write_platform(lw_json *json, const inventory *found, cl_platform_id platform) {
    lw_json_begin_object(json, NULL);
    for (size_t i = 0; i < LW_COUNT(platform_strings); i++) {
        lw_text value = {0};
        lw_platform_string(platform, platform_strings[i].query, &value);
        lw_json_string(json, platform_strings[i].key, lw_text_string(&value));
        lw_text_free(&value);
    }
    lw_json_begin_array(json, "devices");
    for (size_t i = 0; i < found->device_count; i++)
        if (found->devices[i].platform == platform)
            write_device(json, &found->devices[i], i);
    lw_json_end_array(json);
    lw_json_end_object(json);
}

static lw_text as_json(const inventory *found) {
    lw_json json = {0};
    lw_json_begin_object(&json, NULL);
    lw_json_begin_array(&json, "platforms");
    for (size_t i = 0; i < found->platform_count; i++)
        write_platform(&json, found, found->platforms[i]);
    lw_json_end_array(&json);
    lw_json_end_object(&json);
    return json.text;
}

static void describe_device(lw_text *text, const lw_client_device *device, size_t number) {
    unsigned units = lw_device_number(device->id, CL_DEVICE_MAX_COMPUTE_UNITS);
    double gibibytes = (double)lw_device_number(device->id, CL_DEVICE_GLOBAL_MEM_SIZE) / (1 << 30);
    lw_text_format(text, "  %zu  %s\n     %s, %u compute unit%s, %.1f GiB", number, device->name,
                   lw_device_type_name(device->type), units, units == 1 ? "" : "s", gibibytes);
    for (size_t i = 0; i < LW_COUNT(device_features); i++)
        if (lw_device_number(device->id, device_features[i].query))
            lw_text_format(text, ", %s", device_features[i].key);
    lw_text_add(text, "\n");
}

static void describe_platform(lw_text *text, const inventory *found, cl_platform_id platform) {
    lw_platform_string(platform, CL_PLATFORM_NAME, text);
    lw_text_add(text, " (");
    lw_platform_string(platform, CL_PLATFORM_VERSION, text);
    lw_text_add(text, ")\n");
    size_t size_without_devices = text->size;
    for (size_t i = 0; i < found->device_count; i++)
        if (found->devices[i].platform == platform)
            describe_device(text, &found->devices[i], i);
    if (text->size == size_without_devices)
        lw_text_add(text, "  no devices\n");
}

static lw_text as_text(const inventory *found) {
    lw_text text = {0};
    for (size_t i = 0; i < found->platform_count; i++)
        describe_platform(&text, found, found->platforms[i]);
    return text;
}

static int run(int count, char **operands) {
    (void)count;
    (void)operands;
    static inventory found;
    cl_uint platform_count = 0;
    bool opened = lw_cli_check_loader() && lw_cli_open_loader();
    if (opened && clGetPlatformIDs(LW_MAX_PLATFORMS, found.platforms, &platform_count) == CL_SUCCESS) {
        found.platform_count = LW_MIN(platform_count, LW_MAX_PLATFORMS);
        found.device_count = lw_list_devices(found.devices);
    }
    lw_text report = wants_json ? as_json(&found) : as_text(&found);
    int status = lw_cli_print(&report);
    if (opened && found.device_count == 0)
        return lw_cli_fail("found no OpenCL device; `lanework doctor` says why");
    return opened ? status : LW_EXIT_FAILED;
}

const lw_subcommand lw_devices_subcommand = {
    .name = "devices",
    .summary = "list every OpenCL platform and device",
    .options = (const lw_option[]){{"json", .help = "report as JSON", .flag = &wants_json}, {0}},
    .run = run,
};
