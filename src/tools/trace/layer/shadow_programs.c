/* Shadows what each program was made from. Included files are read when it is built, since they may not last. */
#include "base/hash.h"
#include "base/map.h"
#include "base/why.h"
#include "base/wire.h"
#include "tools/trace/capture/source.h"
#include "tools/trace/layer/shadow.h"

#include <string.h>

/* What a program is for one device. The device NULL has its specialization constants. */
typedef struct {
    lw_text units; /* encoded; empty where some part came from a binary */
    lw_text link_options, constants;
} recipe;

static lw_map recipes; /* by program and device, and by the hash of each binary that the program has fetched */

static cl_device_id parent_of(cl_device_id device) {
    cl_device_id parent = NULL;
    LW_ASK(clGetDeviceInfo, device, CL_DEVICE_PARENT_DEVICE, parent);
    return parent;
}

/* A sub-device that is not among the program's devices stands for the ancestor that is. */
static uint64_t key_of(cl_program program, cl_device_id device) {
    lw_text devices = lw_devices_of_build(NULL, program);
    cl_device_id listed = device;
    while (listed && !memmem(lw_text_string(&devices), devices.size, &listed, sizeof listed))
        listed = parent_of(listed);
    lw_text_free(&devices);
    return lw_hash_of((void *[]){program, listed ? listed : device}, 2 * sizeof(void *)).low;
}

static void append(lw_text *text, const lw_text *more) {
    lw_text_append(text, more->data, more->size);
}

static void free_recipe(recipe *recipe) {
    lw_text_free(&recipe->units);
    lw_text_free(&recipe->link_options);
    lw_text_free(&recipe->constants);
}

static recipe copy_recipe(const recipe *original) {
    recipe copy = {0};
    append(&copy.units, &original->units);
    append(&copy.link_options, &original->link_options);
    append(&copy.constants, &original->constants);
    return copy;
}

static recipe recall_key(uint64_t key) {
    lw_lock_layer();
    const recipe *kept = lw_map_get(&recipes, key);
    recipe copy = kept ? copy_recipe(kept) : (recipe){0};
    lw_unlock_layer();
    return copy;
}

/* A sub-device that has no build of its own runs its parent's. */
static recipe recall(cl_program program, cl_device_id device) {
    recipe copy = recall_key(key_of(program, device));
    cl_device_id parent = device && !copy.units.size ? parent_of(device) : NULL;
    if (!parent)
        return copy;
    free_recipe(&copy);
    return recall(program, parent);
}

static void remember_key(uint64_t key, recipe new_recipe) {
    lw_lock_layer();
    recipe *kept = lw_map_obtain(&recipes, key, sizeof *kept);
    free_recipe(kept ? kept : &new_recipe);
    if (kept)
        *kept = new_recipe;
    lw_unlock_layer();
}

static void remember(cl_program program, cl_device_id device, recipe new_recipe) {
    remember_key(key_of(program, device), new_recipe);
}

static void remember_for_each(const lw_traced_call *build, cl_program program, const recipe *each) {
    lw_text devices = lw_devices_of_build(build, program);
    for (size_t i = 0; i < devices.size / sizeof(cl_device_id); i++)
        remember(program, ((cl_device_id *)devices.data)[i], copy_recipe(each));
    lw_text_free(&devices);
}

static void inline_includes(const lw_traced_call *call, const lw_text *source, lw_saved_unit *unit) {
    size_t count = call->id == LW_clCompileProgram ? call->arguments[4] : 0;
    lw_header *headers = calloc(count + 1, sizeof *headers);
    if (!headers)
        return;
    for (size_t i = 0; i < count; i++) {
        headers[i].name = LW_ARGUMENT(call, 6, const char **)[i];
        headers[i].source = lw_program_source(LW_ARGUMENT(call, 5, cl_program *)[i]);
    }
    lw_inline_includes(source->data, lw_text_string(&unit->options), headers, count, &unit->code);
    for (size_t i = 0; i < count; i++)
        lw_text_free(&headers[i].source);
    free(headers);
}

static void after_compiling(const lw_traced_call *call) {
    cl_program program = LW_ARGUMENT(call, 0, cl_program);
    recipe compiled = {0};
    lw_saved_unit unit = {.options = lw_with_added_options(LW_ARGUMENT(call, 3, const char *)),
                          .constants = recall(program, NULL).constants};
    lw_text source = lw_program_source(program);
    unit.kind = source.size ? LW_UNIT_SOURCE : LW_UNIT_IL;
    if (source.size)
        inline_includes(call, &source, &unit);
    else
        LW_QUERY_BYTES(&unit.code, clGetProgramInfo, program, CL_PROGRAM_IL);
    if (unit.code.size) { /* a binary keeps what it was given at its creation */
        lw_write_unit(&compiled.units, &unit);
        remember_for_each(call, program, &compiled);
    }
    free_recipe(&compiled);
    lw_text_free(&source);
    lw_text_free(&unit.code);
    lw_text_free(&unit.options);
    lw_text_free(&unit.constants);
}

static recipe link_recipes(const lw_traced_call *call, cl_device_id device) {
    recipe linked = {0};
    bool complete = true;
    for (size_t i = 0; i < call->arguments[4]; i++) {
        recipe input = recall(LW_ARGUMENT(call, 5, cl_program *)[i], device);
        complete &= input.units.size > 0;
        append(&linked.units, &input.units);
        free_recipe(&input);
    }
    if (!complete)
        lw_text_free(&linked.units);
    else if (call->arguments[3])
        lw_text_add(&linked.link_options, LW_ARGUMENT(call, 3, const char *));
    return linked;
}

static void after_linking(const lw_traced_call *call) {
    lw_text devices = lw_devices_of_build(call, (cl_program)call->result);
    for (size_t i = 0; i < devices.size / sizeof(cl_device_id); i++) {
        cl_device_id device = ((cl_device_id *)devices.data)[i];
        remember((cl_program)call->result, device, link_recipes(call, device));
    }
    lw_text_free(&devices);
}

static void after_specializing(const lw_traced_call *call) {
    cl_program program = LW_ARGUMENT(call, 0, cl_program);
    recipe recipe = recall(program, NULL);
    lw_write_u32(&recipe.constants, call->arguments[1]);
    lw_write_bytes(&recipe.constants, (lw_bytes){LW_ARGUMENT(call, 3, const char *), call->arguments[2]});
    remember(program, NULL, recipe);
}

/* An earlier program may have had the same address. */
static void after_creating(cl_program program) {
    remember(program, NULL, (recipe){0});
    remember_for_each(NULL, program, &(recipe){0});
}

/* Some programs build a source only to fetch its binary, and run a program that they make of that. */
static void after_fetching_binaries(cl_program program, const char *const *binaries) {
    lw_text devices = lw_devices_of_build(NULL, program), sizes = {0};
    LW_QUERY_BYTES(&sizes, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    for (size_t i = 0; i < LW_MIN(devices.size / sizeof(cl_device_id), sizes.size / sizeof(size_t)); i++) {
        size_t size = ((size_t *)sizes.data)[i];
        if (binaries[i] && size)
            remember_key(lw_hash_of(binaries[i], size).low, recall(program, ((cl_device_id *)devices.data)[i]));
    }
    lw_text_free(&devices);
    lw_text_free(&sizes);
}

static void after_loading_binaries(const lw_traced_call *call) {
    for (size_t i = 0; i < call->arguments[1]; i++) {
        lw_hash hash = lw_hash_of(LW_ARGUMENT(call, 4, const char **)[i], LW_ARGUMENT(call, 3, const size_t *)[i]);
        remember((cl_program)call->result, LW_ARGUMENT(call, 2, const cl_device_id *)[i], recall_key(hash.low));
    }
}

void lw_shadow_program_call(const lw_traced_call *call) {
    if (call->id == LW_clBuildProgram || call->id == LW_clCompileProgram)
        after_compiling(call);
    else if (call->id == LW_clLinkProgram)
        after_linking(call);
    else if (call->id == LW_clSetProgramSpecializationConstant)
        after_specializing(call);
    else if (strcmp(lw_functions[call->id].result_type, "cl_program") == 0)
        after_creating((cl_program)call->result);
    else if (lw_fetches_binaries(call))
        after_fetching_binaries(LW_ARGUMENT(call, 0, cl_program), LW_ARGUMENT(call, 3, const char **));
    if (call->id == LW_clCreateProgramWithBinary)
        after_loading_binaries(call);
}

/* Appends a unit with the binary for one of the program's devices. */
static void write_binary_unit(cl_program program, cl_device_id device, lw_text *units) {
    lw_text devices = {0}, sizes = {0};
    LW_QUERY_BYTES(&devices, clGetProgramInfo, program, CL_PROGRAM_DEVICES);
    LW_QUERY_BYTES(&sizes, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    size_t count = LW_MIN(devices.size / sizeof device, sizes.size / sizeof(size_t)), chosen = 0;
    char **binaries = calloc(count + 1, sizeof *binaries);
    bool allocated = binaries && count;
    for (size_t i = 0; allocated && i < count; i++) {
        allocated = (binaries[i] = malloc(((size_t *)sizes.data)[i] + 1)) != NULL;
        chosen = ((cl_device_id *)devices.data)[i] == device ? i : chosen;
    }
    if (allocated && !clGetProgramInfo(program, CL_PROGRAM_BINARIES, count * sizeof *binaries, binaries, NULL))
        lw_write_unit(units,
                      &(lw_saved_unit){.kind = LW_UNIT_BINARY,
                                       .code = {.data = binaries[chosen], .size = ((size_t *)sizes.data)[chosen]}});
    for (size_t i = 0; binaries && i < count; i++)
        free(binaries[i]);
    free(binaries);
    lw_text_free(&devices);
    lw_text_free(&sizes);
}

bool lw_recall_program(cl_program program, cl_device_id device, lw_capture *capture, lw_text *why) {
    recipe recipe = recall(program, device);
    if (!recipe.units.size)
        write_binary_unit(program, device, &recipe.units);
    append(&capture->link_options, &recipe.link_options);
    bool recalled = recipe.units.size && lw_read_units(capture, &recipe.units);
    free_recipe(&recipe);
    return recalled || lw_refuse(why, "its program has neither a source nor a binary");
}
