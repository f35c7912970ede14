/* Building, compiling and linking a program: one request to the compiler for each device, or less. */
#include "driver/runtime/compiler.h"
#include "driver/runtime/device.h"
#include "driver/runtime/error.h"
#include "driver/runtime/program.h"

#include <stdlib.h>

static const struct {
    const char *verb;
    cl_int failure, bad_options;
} kinds[] = {
    [LW_REQUEST_BUILD] = {"build", CL_BUILD_PROGRAM_FAILURE, CL_INVALID_BUILD_OPTIONS},
    [LW_REQUEST_COMPILE] = {"compile", CL_COMPILE_PROGRAM_FAILURE, CL_INVALID_COMPILER_OPTIONS},
    [LW_REQUEST_LINK] = {"link", CL_LINK_PROGRAM_FAILURE, CL_INVALID_LINKER_OPTIONS},
};

/* What an order came to for one device. */
typedef struct {
    cl_device_id device;
    cl_int code;
    lw_module *module;
    lw_text log;
} result;

static bool is_ordered(cl_program program, const lw_build_order *order, const lw_device_build *build) {
    for (cl_uint i = 0; i < order->device_count; i++)
        if (lw_program_build_for(program, order->devices[i]) == build)
            return true;
    return !order->devices;
}

/* Returns NULL, or why the program cannot be built now. */
static const char *begin(cl_program program, const lw_build_order *order, lw_text *il) {
    lw_mutex_lock(&program->lock);
    const char *obstacle = program->kernel_count ? "the program still has kernels; release them first" : NULL;
    for (lw_device_build *build = program->builds; build < program->builds + program->device_count; build++)
        if (build->status == CL_BUILD_IN_PROGRESS && is_ordered(program, order, build))
            obstacle = "another build of the program for the same device is under way";
    if (!obstacle) {
        lw_text_append(il, program->specialized.data, program->specialized.size);
        for (lw_device_build *build = program->builds; build < program->builds + program->device_count; build++)
            if (is_ordered(program, order, build))
                build->status = CL_BUILD_IN_PROGRESS;
    }
    lw_mutex_unlock(&program->lock);
    return obstacle;
}

static void take_module(result *result, lw_bytes bytes, cl_int failure) {
    const char *flaw;
    result->module = lw_module_create(bytes, &flaw);
    result->code = result->module ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    if (flaw) {
        result->code = failure;
        lw_text_format(&result->log, "error: cannot use the compiler's output: %s\n", flaw);
    }
}

static void ask(const lw_build_order *order, lw_request request, result *result) {
    lw_outcome outcome = {0};
    request.target = result->device->target;
    request.options = order->options;
    bool done = lw_compile(&request, kinds[request.kind].verb, &outcome);
    lw_text_append(&result->log, outcome.log.data, outcome.log.size);
    if (done)
        take_module(result, outcome.reply.output, kinds[order->kind].failure);
    else if (outcome.is_out_of_memory)
        result->code = CL_OUT_OF_HOST_MEMORY;
    else if (outcome.reply.status == LW_REPLY_BAD_OPTIONS)
        result->code = kinds[order->kind].bad_options;
    else
        result->code = kinds[order->kind].failure;
    lw_outcome_free(&outcome);
}

static void from_source(const lw_build_order *order, const lw_text *source, result *result) {
    lw_input *inputs = calloc((size_t)order->input_count + 1, sizeof *inputs);
    if (inputs && !source->failed) {
        inputs[0] = (lw_input){"<source>", lw_bytes_of_text(source)};
        for (cl_uint i = 0; i < order->input_count; i++)
            inputs[i + 1] = (lw_input){order->header_names[i], lw_bytes_of_text(&order->inputs[i]->source)};
        ask(order, (lw_request){.kind = order->kind, .inputs = inputs, .input_count = order->input_count + 1}, result);
    }
    free(inputs);
}

static void from_binary(const lw_build_order *order, lw_module *module, result *result) {
    lw_input input = {"the binary", lw_bytes_of_text(&module->bytes)};
    if (module->binary.type == LW_BINARY_EXECUTABLE)
        take_module(result, input.bytes, CL_INVALID_BINARY); /* a copy, whose variables start afresh */
    else
        ask(order, (lw_request){.kind = LW_REQUEST_LINK, .inputs = &input, .input_count = 1}, result);
}

/* Where no input has anything for the device, it gets nothing, and that is no failure. */
static void from_objects(const lw_build_order *order, result *result) {
    lw_input *inputs = calloc(order->input_count, sizeof *inputs);
    lw_module **modules = calloc(order->input_count, sizeof *modules);
    cl_uint count = 0;
    for (cl_uint i = 0; inputs && modules && i < order->input_count; i++) {
        lw_module *module = lw_program_module(order->inputs[i], result->device);
        if (module && module->binary.type != LW_BINARY_EXECUTABLE) {
            inputs[count] = (lw_input){"the programs", lw_bytes_of_text(&module->bytes)};
            modules[count++] = module;
        } else {
            lw_module_release(module);
        }
    }
    if (count)
        ask(order, (lw_request){.kind = LW_REQUEST_LINK, .inputs = inputs, .input_count = count}, result);
    else if (inputs && modules)
        result->code = CL_SUCCESS;
    while (count)
        lw_module_release(modules[--count]);
    free(modules);
    free(inputs);
}

/* Devices of one target share a module and its code, but each has its own variables. */
static void from_twin(const result *twin, result *result) {
    lw_text_append(&result->log, twin->log.data, twin->log.size);
    result->code = twin->code;
    if (twin->module && twin->module->binary.flags & LW_BINARY_HAS_VARIABLES)
        take_module(result, lw_bytes_of_text(&twin->module->bytes), CL_OUT_OF_HOST_MEMORY);
    else
        result->module = lw_module_retain(twin->module);
}

static void publish(cl_program program, lw_device_build *build, const lw_build_order *order, const result *result) {
    lw_mutex_lock(&program->lock);
    lw_module *old = NULL;
    if (result->module || program->origin != LW_FROM_BINARY) {
        old = build->module;
        build->module = lw_module_retain(result->module);
    }
    if (result->code)
        build->status = CL_BUILD_ERROR;
    else
        build->status = result->module ? CL_BUILD_SUCCESS : CL_BUILD_NONE;
    lw_text_free(&build->options);
    lw_text_add(&build->options, order->options);
    lw_text_free(&build->log);
    lw_text_append(&build->log, result->log.data, result->log.size);
    lw_mutex_unlock(&program->lock);
    lw_module_release(old);
}

static void free_result(result *result) {
    lw_module_release(result->module);
    lw_text_free(&result->log);
}

/* Returns the first failure, whose log it adds to `log`. */
static cl_int build_each(cl_program program, const lw_build_order *order, const lw_text *source, lw_text *log) {
    cl_int code = CL_SUCCESS;
    result previous = {0};
    for (lw_device_build *build = program->builds; build < program->builds + program->device_count; build++) {
        if (!is_ordered(program, order, build))
            continue;
        result current = {.device = build->device, .code = CL_OUT_OF_HOST_MEMORY};
        if (order->kind == LW_REQUEST_LINK)
            from_objects(order, &current);
        else if (program->origin == LW_FROM_BINARY)
            from_binary(order, build->module, &current);
        else if (previous.device && previous.device->target == build->device->target)
            from_twin(&previous, &current);
        else
            from_source(order, source, &current);
        publish(program, build, order, &current);
        if (current.code && !code) {
            code = current.code;
            lw_text_add(log, lw_text_string(&current.log));
        }
        free_result(&previous);
        previous = current;
    }
    free_result(&previous);
    return code;
}

cl_int lw_program_build(cl_program program, const lw_build_order *order, bool *began) {
    lw_text il = {0}, log = {0};
    const char *obstacle = begin(program, order, &il);
    *began = !obstacle;
    if (obstacle)
        return lw_fail(program->context, CL_INVALID_OPERATION, "%s", obstacle);
    cl_int code = build_each(program, order, il.size || il.failed ? &il : &program->source, &log);
    if (code == CL_OUT_OF_HOST_MEMORY)
        lw_no_host_memory(program->context);
    else if (code)
        lw_fail(program->context, code, "the program does not %s:\n%s", kinds[order->kind].verb, lw_text_string(&log));
    lw_text_free(&log);
    lw_text_free(&il);
    return code;
}
