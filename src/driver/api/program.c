/* Making programs from source, IL and binaries, and counting their references. */
#include "driver/api/program.h"

#include "abi/spirv.h"
#include "base/text_file.h"
#include "driver/api/common.h"

#include <string.h>

cl_int lw_check_program_devices(cl_context context, cl_uint count, const cl_device_id *devices) {
    if (!devices != !count)
        return lw_fail(context, CL_INVALID_VALUE, "the list of devices is %s, but its length is %u",
                       devices ? "given" : "null", count);
    for (cl_uint i = 0; i < count; i++)
        if (!lw_is(devices[i], LW_DEVICE) || !lw_context_holds(context, devices[i]))
            return lw_fail(context, CL_INVALID_DEVICE, "entry %u of the list is no device of the context", i);
    return CL_SUCCESS;
}

static cl_program refuse(cl_int code, cl_int *errcode_ret) {
    return lw_result(NULL, code, errcode_ret);
}

/* Takes the text over. */
static cl_program create_with_text(cl_context context, lw_program_origin origin, lw_text text, cl_int *errcode_ret) {
    cl_program program =
        text.failed ? NULL : lw_program_create(context, origin, context->devices, context->device_count);
    if (!program) {
        lw_text_free(&text);
        return refuse(lw_no_host_memory(context), errcode_ret);
    }
    program->source = text;
    return lw_result(program, CL_SUCCESS, errcode_ret);
}

/* Programs often give the length of a buffer whose text ends sooner. */
static size_t length_of(const char *string, size_t stated) {
    return stated ? lw_size_before_nul(string, stated) : strlen(string);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings, const size_t *lengths,
                                     cl_int *errcode_ret) {
    if (!lw_is(context, LW_CONTEXT))
        return refuse(lw_bad_handle(context, CL_INVALID_CONTEXT), errcode_ret);
    if (!count || !strings)
        return refuse(lw_fail(context, CL_INVALID_VALUE, "a program needs at least one string"), errcode_ret);
    for (cl_uint i = 0; i < count; i++)
        if (!strings[i])
            return refuse(lw_fail(context, CL_INVALID_VALUE, "string %u of the source is null", i), errcode_ret);
    lw_text source = {0};
    for (cl_uint i = 0; i < count; i++)
        lw_text_append(&source, strings[i], length_of(strings[i], lengths ? lengths[i] : 0));
    return create_with_text(context, LW_FROM_SOURCE, source, errcode_ret);
}

cl_program clCreateProgramWithIL(cl_context context, const void *il, size_t length, cl_int *errcode_ret) {
    if (!lw_is(context, LW_CONTEXT))
        return refuse(lw_bad_handle(context, CL_INVALID_CONTEXT), errcode_ret);
    if (!lw_context_has(context, "cl_khr_il_program"))
        return refuse(lw_fail(context, CL_INVALID_OPERATION, "no device of the context takes SPIR-V"), errcode_ret);
    if (!il || !lw_is_spirv((lw_bytes){il, length}))
        return refuse(lw_fail(context, CL_INVALID_VALUE, "the IL does not begin with SPIR-V's header"), errcode_ret);
    lw_text module = {0};
    lw_text_append(&module, il, length);
    return create_with_text(context, LW_FROM_IL, module, errcode_ret);
}

static cl_int load_binary(cl_program program, cl_uint index, const unsigned char *bytes, size_t size) {
    if (!bytes || !size)
        return lw_fail(program->context, CL_INVALID_VALUE, "binary %u is null or empty", index);
    lw_device_build *build = &program->builds[index];
    const char *flaw;
    build->module = lw_module_create((lw_bytes){(const char *)bytes, size}, &flaw);
    if (build->module && build->module->binary.target != build->device->target)
        flaw = "it was made for another kind of device";
    if (flaw)
        return lw_fail(program->context, CL_INVALID_BINARY, "binary %u cannot be used: %s", index, flaw);
    return build->module ? CL_SUCCESS : lw_no_host_memory(program->context);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint num_devices, const cl_device_id *device_list,
                                     const size_t *lengths, const unsigned char **binaries, cl_int *binary_status,
                                     cl_int *errcode_ret) {
    if (!lw_is(context, LW_CONTEXT))
        return refuse(lw_bad_handle(context, CL_INVALID_CONTEXT), errcode_ret);
    cl_int code = lw_check_program_devices(context, num_devices, device_list);
    if (!code && (!num_devices || !lengths || !binaries))
        code = lw_fail(context, CL_INVALID_VALUE, "the devices, the binaries and their lengths must all be given");
    if (code)
        return refuse(code, errcode_ret);
    cl_program program = lw_program_create(context, LW_FROM_BINARY, device_list, num_devices);
    if (!program)
        return refuse(lw_no_host_memory(context), errcode_ret);
    for (cl_uint i = 0; i < num_devices; i++) {
        cl_int status = load_binary(program, i, binaries[i], lengths[i]);
        code = code ? code : status;
        if (binary_status)
            binary_status[i] = status;
    }
    if (code)
        lw_release(program);
    return lw_result(program, code, errcode_ret);
}

cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint num_devices, const cl_device_id *device_list,
                                             const char *kernel_names, cl_int *errcode_ret) {
    if (!lw_is(context, LW_CONTEXT))
        return refuse(lw_bad_handle(context, CL_INVALID_CONTEXT), errcode_ret);
    cl_int code = lw_check_program_devices(context, num_devices, device_list);
    if (!code)
        code = lw_fail(context, CL_INVALID_VALUE, "no device has a built-in kernel '%s'",
                       kernel_names ? kernel_names : "");
    return refuse(code, errcode_ret);
}

cl_int clRetainProgram(cl_program program) {
    return lw_retain_handle(program, LW_PROGRAM, CL_INVALID_PROGRAM);
}

cl_int clReleaseProgram(cl_program program) {
    return lw_release_handle(program, LW_PROGRAM, CL_INVALID_PROGRAM);
}

cl_int clSetProgramReleaseCallback(cl_program program, void(CL_CALLBACK *pfn_notify)(cl_program, void *),
                                   void *user_data) {
    (void)pfn_notify;
    (void)user_data;
    if (!lw_is(program, LW_PROGRAM))
        return lw_bad_handle(program, CL_INVALID_PROGRAM);
    return lw_fail(program->context, CL_INVALID_OPERATION, "no device runs destructors of program-scope variables");
}

static cl_int specialize(cl_program program, cl_uint id, size_t size, const void *value, size_t *true_size) {
    lw_text *module = &program->specialized;
    if (!module->size) {
        lw_text_free(module);
        lw_text_append(module, program->source.data, program->source.size);
        lw_spirv_to_native(module->data, module->size);
    }
    if (module->failed)
        return CL_OUT_OF_HOST_MEMORY;
    *true_size = lw_spirv_constant_size(lw_bytes_of_text(module), id);
    if (!*true_size || size != *true_size)
        return *true_size ? CL_INVALID_VALUE : CL_INVALID_SPEC_ID;
    lw_spirv_specialize(module->data, module->size, id, value);
    return CL_SUCCESS;
}

cl_int clSetProgramSpecializationConstant(cl_program program, cl_uint spec_id, size_t spec_size,
                                          const void *spec_value) {
    if (!lw_is(program, LW_PROGRAM))
        return lw_bad_handle(program, CL_INVALID_PROGRAM);
    if (!lw_context_has(program->context, "cl_khr_il_program"))
        return lw_fail(program->context, CL_INVALID_OPERATION, "no device of the context takes SPIR-V");
    if (program->origin != LW_FROM_IL)
        return lw_fail(program->context, CL_INVALID_PROGRAM, "the program was not made from SPIR-V");
    if (!spec_value)
        return lw_fail(program->context, CL_INVALID_VALUE, "the constant's value is null");
    size_t true_size = 0;
    lw_mutex_lock(&program->lock);
    cl_int code = specialize(program, spec_id, spec_size, spec_value, &true_size);
    lw_mutex_unlock(&program->lock);
    if (code == CL_INVALID_SPEC_ID)
        return lw_fail(program->context, code, "the module has no specialization constant %u", spec_id);
    if (code == CL_INVALID_VALUE)
        return lw_fail(program->context, code, "constant %u takes %zu bytes, not %zu", spec_id, true_size, spec_size);
    return code ? lw_no_host_memory(program->context) : CL_SUCCESS;
}
