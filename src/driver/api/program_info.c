/* Queries of programs and their builds. An answer is copied under the program's lock and given after it, since a
 * failure runs the application's callback. */
#include "driver/api/program.h"
#include "driver/api/query.h"
#include "driver/runtime/kernel.h"

#include <string.h>

#define add_value(text, type, value) lw_text_append(text, &(type){value}, sizeof(type))

static void add_string(lw_text *answer, const lw_text *string) {
    lw_text_append(answer, lw_text_string(string), string->size + 1);
}

static cl_int describe_executable(cl_program program, cl_program_info name, lw_text *answer) {
    const lw_module *module = NULL;
    for (cl_uint i = 0; !module && i < program->device_count; i++)
        module = lw_build_executable(&program->builds[i]);
    if (!module)
        return CL_INVALID_PROGRAM_EXECUTABLE;
    const lw_binary *binary = &module->binary;
    if (name == CL_PROGRAM_NUM_KERNELS) {
        size_t count = 0;
        for (uint32_t i = 0; i < binary->kernel_count; i++)
            count += lw_kernel_is_common(program, &binary->kernels[i]);
        add_value(answer, size_t, count);
    } else if (name == CL_PROGRAM_KERNEL_NAMES) {
        for (uint32_t i = 0; i < binary->kernel_count; i++)
            if (lw_kernel_is_common(program, &binary->kernels[i]))
                lw_text_format(answer, "%s%s", answer->size ? ";" : "", binary->kernels[i].name);
        add_value(answer, char, '\0');
    } else {
        add_value(answer, cl_bool,
                  name == CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT && binary->flags & LW_BINARY_HAS_CONSTRUCTORS);
    }
    return CL_SUCCESS;
}

static cl_int describe_program(cl_program program, cl_program_info name, lw_text *answer) {
    const lw_device_build *first = program->builds, *end = first + program->device_count;
    switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT:
        add_value(answer, cl_uint, lw_reference_count(program));
        return CL_SUCCESS;
    case CL_PROGRAM_CONTEXT:
        add_value(answer, cl_context, program->context);
        return CL_SUCCESS;
    case CL_PROGRAM_NUM_DEVICES:
        add_value(answer, cl_uint, program->device_count);
        return CL_SUCCESS;
    case CL_PROGRAM_DEVICES:
        for (const lw_device_build *build = first; build < end; build++)
            add_value(answer, cl_device_id, build->device);
        return CL_SUCCESS;
    case CL_PROGRAM_SOURCE:
        add_string(answer, program->origin == LW_FROM_SOURCE ? &program->source : &(lw_text){0});
        return CL_SUCCESS;
    case CL_PROGRAM_IL:
        lw_text_append(answer, program->source.data, program->origin == LW_FROM_IL ? program->source.size : 0);
        return CL_SUCCESS;
    case CL_PROGRAM_BINARY_SIZES:
        for (const lw_device_build *build = first; build < end; build++)
            add_value(answer, size_t, build->module ? build->module->bytes.size : 0);
        return CL_SUCCESS;
    case CL_PROGRAM_NUM_KERNELS:
    case CL_PROGRAM_KERNEL_NAMES:
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
        return describe_executable(program, name, answer);
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_int describe_build(const lw_device_build *build, cl_program_build_info name, lw_text *answer) {
    switch (name) {
    case CL_PROGRAM_BUILD_STATUS:
        add_value(answer, cl_build_status, build->status);
        return CL_SUCCESS;
    case CL_PROGRAM_BUILD_OPTIONS:
        add_string(answer, &build->options);
        return CL_SUCCESS;
    case CL_PROGRAM_BUILD_LOG:
        add_string(answer, &build->log);
        return CL_SUCCESS;
    case CL_PROGRAM_BINARY_TYPE:
        add_value(answer, cl_program_binary_type, build->module ? build->module->binary.type : 0);
        return CL_SUCCESS;
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
        add_value(answer, size_t, build->module ? build->module->binary.variables_size : 0);
        return CL_SUCCESS;
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_int give(const lw_query *query, cl_int code, lw_text *answer) {
    if (code == CL_INVALID_VALUE)
        code = lw_unknown_query(query);
    else if (code)
        code = lw_fail(query->context, code, "the program has not been built for any device");
    else if (answer->failed)
        code = lw_no_host_memory(query->context);
    else
        code = lw_answer_bytes(query, lw_text_string(answer), answer->size);
    lw_text_free(answer);
    return code;
}

/* The application passes in the places to copy to. */
static cl_int give_binaries(cl_program program, const lw_query *query) {
    size_t size = program->device_count * sizeof(unsigned char *);
    unsigned char **places = query->value;
    if (places && query->capacity < size)
        return lw_fail(program->context, CL_INVALID_VALUE, "the binaries need %u pointers", program->device_count);
    lw_mutex_lock(&program->lock);
    for (cl_uint i = 0; places && i < program->device_count; i++)
        if (places[i] && program->builds[i].module)
            memcpy(places[i], program->builds[i].module->bytes.data, program->builds[i].module->bytes.size);
    lw_mutex_unlock(&program->lock);
    if (query->size_ret)
        *query->size_ret = size;
    return CL_SUCCESS;
}

cl_int clGetProgramInfo(cl_program program, cl_program_info param_name, size_t param_value_size, void *param_value,
                        size_t *param_value_size_ret) {
    if (!lw_is(program, LW_PROGRAM))
        return lw_bad_handle(program, CL_INVALID_PROGRAM);
    lw_query query = {program->context, param_name, param_value_size, param_value, param_value_size_ret};
    if (param_name == CL_PROGRAM_BINARIES)
        return give_binaries(program, &query);
    lw_text answer = {0};
    lw_mutex_lock(&program->lock);
    cl_int code = describe_program(program, param_name, &answer);
    lw_mutex_unlock(&program->lock);
    return give(&query, code, &answer);
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info param_name,
                             size_t param_value_size, void *param_value, size_t *param_value_size_ret) {
    if (!lw_is(program, LW_PROGRAM))
        return lw_bad_handle(program, CL_INVALID_PROGRAM);
    if (!lw_is(device, LW_DEVICE) || !lw_program_build_for(program, device))
        return lw_fail(program->context, CL_INVALID_DEVICE, "the device is none of the program's");
    lw_query query = {program->context, param_name, param_value_size, param_value, param_value_size_ret};
    lw_text answer = {0};
    lw_mutex_lock(&program->lock);
    cl_int code = describe_build(lw_program_build_in_effect(program, device), param_name, &answer);
    lw_mutex_unlock(&program->lock);
    return give(&query, code, &answer);
}
