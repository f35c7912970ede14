/* Builds the programs of captures. */
#include "tools/trace/capture/player.h"

#include "base/hash.h"
#include "base/why.h"
#include "base/wire.h"
#include "tools/trace/query.h"

#include <string.h>

typedef struct {
    cl_program program;
    lw_text failure;
} built_program;

static const char *const vendor_options[] = {"-cl-nv-", "-cl-intel-", "-cl-amd-", "-cl-arm-", "-cl-qcom-"};

bool lw_player_open(lw_player *player, const lw_client_device *device, lw_text *why) {
    *player = (lw_player){.device = *device};
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)device->platform, 0};
    cl_int status;
    player->context = clCreateContext(properties, 1, &device->id, NULL, NULL, &status);
    if (player->context)
        player->queue = clCreateCommandQueue(player->context, device->id, CL_QUEUE_PROFILING_ENABLE, &status);
    return lw_succeeded(status, "open the device", why);
}

void lw_player_close(lw_player *player) {
    size_t position = 0;
    for (built_program *built; (built = lw_map_next(&player->programs, &position));) {
        if (built->program)
            clReleaseProgram(built->program);
        lw_text_free(&built->failure);
    }
    lw_map_free_with_items(&player->programs);
    if (player->queue)
        clReleaseCommandQueue(player->queue);
    if (player->context)
        clReleaseContext(player->context);
}

lw_saved_unit *lw_kernel_unit(const lw_capture *capture) {
    for (uint32_t i = 0; i < capture->unit_count; i++) {
        const char *code = lw_text_string(&capture->units[i].code), *keyword = strstr(code, "kernel");
        if (keyword && strstr(keyword, lw_text_string(&capture->kernel)))
            return &capture->units[i];
    }
    return capture->units;
}

/* One vendor's own options mean nothing to another. Argument information gives the names and types in reports. */
static lw_text options_for(const lw_player *player, const lw_capture *capture, const lw_saved_unit *unit) {
    lw_text options = {0};
    lw_text_format(&options, "%s -cl-kernel-arg-info", lw_text_string(&unit->options));
    bool moved = strcmp(lw_text_string(&capture->platform), player->device.platform_name) != 0;
    for (size_t i = 0; moved && !options.failed && i < LW_COUNT(vendor_options); i++)
        for (char *option; (option = strstr(options.data, vendor_options[i]));)
            memset(option, ' ', strcspn(option, " "));
    return options;
}

static cl_program create_from_il(const lw_player *player, const lw_saved_unit *unit, cl_int *status) {
    lw_text versions = {0};
    lw_device_string(player->device.id, CL_DEVICE_IL_VERSION, &versions);
    *status = CL_INVALID_OPERATION;
    cl_program program =
        versions.size ? clCreateProgramWithIL(player->context, unit->code.data, unit->code.size, status) : NULL;
    lw_text_free(&versions);
    for (lw_reader reader = {.rest = lw_bytes_of_text(&unit->constants)}; program && reader.rest.size;) {
        uint32_t id = lw_read_u32(&reader);
        lw_bytes value = lw_read_bytes(&reader);
        if (reader.failed)
            break;
        clSetProgramSpecializationConstant(program, id, value.size, value.data);
    }
    return program;
}

static cl_program create_unit(const lw_player *player, const lw_capture *capture, const lw_saved_unit *unit,
                              const char *addition, lw_text *why) {
    const char *strings[] = {lw_text_string(&unit->code), unit == lw_kernel_unit(capture) ? addition : ""};
    cl_int status = CL_SUCCESS;
    cl_program program = NULL;
    if (unit->kind == LW_UNIT_SOURCE)
        program = clCreateProgramWithSource(player->context, *strings[1] ? 2 : 1, strings, NULL, &status);
    else if (unit->kind == LW_UNIT_IL)
        program = create_from_il(player, unit, &status);
    else if (strcmp(lw_text_string(&capture->platform), player->device.platform_name) == 0)
        program = clCreateProgramWithBinary(player->context, 1, &player->device.id, &unit->code.size,
                                            (const unsigned char **)strings, NULL, &status);
    else
        lw_refuse(why, "the kernel was loaded from a binary, which only %s can run",
                  lw_text_string(&capture->platform));
    lw_succeeded(status, unit->kind == LW_UNIT_IL ? "load SPIR-V on this device" : "load the program", why);
    return program;
}

static bool is_linked(const lw_capture *capture) {
    return capture->unit_count > 1 || (capture->link_options.size && capture->units->kind != LW_UNIT_BINARY);
}

/* Returns the program, or else releases it and tells its log. */
static cl_program if_built(const lw_player *player, cl_program program, cl_int status, lw_text *why) {
    if (lw_succeeded(status, "build the program", why))
        return program;
    if (program) {
        lw_text_add(why, "\n");
        LW_QUERY_TEXT(why, clGetProgramBuildInfo, program, player->device.id, CL_PROGRAM_BUILD_LOG);
        clReleaseProgram(program);
    }
    return NULL;
}

static cl_program build_unit(const lw_player *player, const lw_capture *capture, const lw_saved_unit *unit,
                             const char *addition, lw_text *why) {
    cl_program program = create_unit(player, capture, unit, addition, why);
    if (!program)
        return NULL;
    lw_text options = options_for(player, capture, unit);
    const cl_device_id *device = &player->device.id;
    cl_int status = is_linked(capture)
                        ? clCompileProgram(program, 1, device, lw_text_string(&options), 0, NULL, NULL, NULL, NULL)
                        : clBuildProgram(program, 1, device, lw_text_string(&options), NULL, NULL);
    lw_text_free(&options);
    return if_built(player, program, status, why);
}

static cl_program link_units(const lw_player *player, const lw_capture *capture, const char *addition, lw_text *why) {
    cl_program *objects = calloc(capture->unit_count, sizeof *objects), program = NULL;
    uint32_t count = 0;
    while (objects && count < capture->unit_count &&
           (objects[count] = build_unit(player, capture, &capture->units[count], addition, why)))
        count++;
    if (count == capture->unit_count) {
        cl_int status;
        program = clLinkProgram(player->context, 1, &player->device.id, lw_text_string(&capture->link_options), count,
                                objects, NULL, NULL, &status);
        program = if_built(player, program, status, why);
    }
    while (count > 0)
        clReleaseProgram(objects[--count]);
    free(objects);
    return program;
}

static uint64_t key_of(const lw_capture *capture, const char *addition) {
    lw_text all = {0};
    for (uint32_t i = 0; i < capture->unit_count; i++)
        lw_write_unit(&all, &capture->units[i]);
    lw_text_format(&all, "%s\n%s", lw_text_string(&capture->link_options), addition);
    uint64_t key = lw_hash_of(lw_text_string(&all), all.size).low;
    lw_text_free(&all);
    return key;
}

cl_program lw_player_build(lw_player *player, const lw_capture *capture, const char *addition, lw_text *why) {
    built_program *built = lw_map_obtain(&player->programs, key_of(capture, addition), sizeof *built);
    if (!built) {
        lw_refuse(why, "out of memory");
        return NULL;
    }
    if (!built->program && !built->failure.size)
        built->program = is_linked(capture) ? link_units(player, capture, addition, &built->failure)
                                            : build_unit(player, capture, capture->units, addition, &built->failure);
    lw_text_add(why, lw_text_string(&built->failure));
    return built->program;
}
