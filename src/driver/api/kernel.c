/* Making kernels, and setting their arguments. */
#include "driver/api/kernel.h"

#include "abi/image.h"
#include "driver/api/platform.h"
#include "driver/runtime/program.h"
#include "driver/runtime/sampler.h"

#include <string.h>

cl_kernel clCreateKernel(cl_program program, const char *kernel_name, cl_int *errcode_ret) {
    cl_kernel kernel = NULL;
    cl_int error;
    if (!lw_is(program, LW_PROGRAM))
        error = lw_bad_handle(program, CL_INVALID_PROGRAM);
    else if (!kernel_name)
        error = lw_fail(program->context, CL_INVALID_VALUE, "the kernel's name is NULL");
    else
        error = lw_kernel_create(program, kernel_name, &kernel);
    return lw_result(kernel, error, errcode_ret);
}

static bool is_common(cl_program program, const lw_kernel_info *info) {
    lw_mutex_lock(&program->lock);
    bool common = lw_kernel_is_common(program, info);
    lw_mutex_unlock(&program->lock);
    return common;
}

static cl_int create_every_kernel(cl_program program, cl_uint capacity, cl_kernel *kernels, cl_uint *count) {
    const lw_module *module = lw_program_executable(program, NULL);
    if (!module)
        return lw_fail(program->context, CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built");
    const lw_binary *binary = &module->binary;
    cl_uint total = 0, made = 0;
    for (cl_uint i = 0; i < binary->kernel_count; i++)
        total += is_common(program, &binary->kernels[i]);
    if (kernels && capacity < total)
        return lw_fail(program->context, CL_INVALID_VALUE, "there is room for %u of the program's %u kernels", capacity,
                       total);
    for (cl_uint i = 0; kernels && i < binary->kernel_count; i++) {
        if (!is_common(program, &binary->kernels[i]))
            continue;
        cl_int error = lw_kernel_create(program, binary->kernels[i].name, &kernels[made]);
        if (error) {
            while (made--)
                lw_release(kernels[made]);
            return error;
        }
        made++;
    }
    if (count)
        *count = kernels ? made : total;
    return CL_SUCCESS;
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint num_kernels, cl_kernel *kernels, cl_uint *num_kernels_ret) {
    if (!lw_is(program, LW_PROGRAM))
        return lw_bad_handle(program, CL_INVALID_PROGRAM);
    lw_program_attach_kernel(program);
    cl_int error = create_every_kernel(program, num_kernels, kernels, num_kernels_ret);
    lw_program_detach_kernel(program);
    return error;
}

cl_kernel clCloneKernel(cl_kernel source_kernel, cl_int *errcode_ret) {
    cl_kernel kernel = NULL;
    cl_int error = lw_is(source_kernel, LW_KERNEL) ? lw_kernel_clone(source_kernel, &kernel)
                                                   : lw_bad_handle(source_kernel, CL_INVALID_KERNEL);
    return lw_result(kernel, error, errcode_ret);
}

cl_int clRetainKernel(cl_kernel kernel) {
    return lw_retain_handle(kernel, LW_KERNEL, CL_INVALID_KERNEL);
}

cl_int clReleaseKernel(cl_kernel kernel) {
    return lw_release_handle(kernel, LW_KERNEL, CL_INVALID_KERNEL);
}

cl_int lw_check_argument_index(cl_kernel kernel, cl_uint index) {
    if (!lw_is(kernel, LW_KERNEL))
        return lw_bad_handle(kernel, CL_INVALID_KERNEL);
    if (index >= kernel->info->argument_count)
        return lw_fail(kernel->context, CL_INVALID_ARG_INDEX, "kernel '%s' has %u arguments, so none has index %u",
                       kernel->info->name, kernel->info->argument_count, index);
    return CL_SUCCESS;
}

cl_int lw_refuse_argument(cl_kernel kernel, cl_uint index, cl_int code, const char *complaint) {
    const lw_argument_info *info = &kernel->info->arguments[index];
    return lw_fail(kernel->context, code, "argument %u (%s %s) of kernel '%s' %s", index, info->type_name, info->name,
                   kernel->info->name, complaint);
}

static cl_int set_word(cl_kernel kernel, cl_uint index, uint64_t word, lw_argument argument) {
    memcpy(kernel->values + kernel->info->arguments[index].offset, &word, sizeof word);
    argument.is_set = true;
    kernel->arguments[index] = argument;
    return CL_SUCCESS;
}

static cl_int set_memory(cl_kernel kernel, cl_uint index, cl_mem memory) {
    const lw_argument_info *info = &kernel->info->arguments[index];
    cl_mem_object_type type = info->kind == LW_ARGUMENT_IMAGE  ? info->image_type
                              : info->kind == LW_ARGUMENT_PIPE ? CL_MEM_OBJECT_PIPE
                                                               : CL_MEM_OBJECT_BUFFER;
    if (!memory && type == CL_MEM_OBJECT_BUFFER)
        return set_word(kernel, index, 0, (lw_argument){0});
    if (!lw_is(memory, LW_MEMORY))
        return lw_refuse_argument(kernel, index, CL_INVALID_MEM_OBJECT, "is given no live memory object");
    if (memory->type != type)
        return lw_refuse_argument(kernel, index, CL_INVALID_MEM_OBJECT, "is given another kind of memory object");
    if (memory->context != kernel->context)
        return lw_refuse_argument(kernel, index, CL_INVALID_CONTEXT, "is given an object of another context");
    cl_mem_flags forbidden = info->access_qualifier == CL_KERNEL_ARG_ACCESS_READ_ONLY    ? CL_MEM_WRITE_ONLY
                             : info->access_qualifier == CL_KERNEL_ARG_ACCESS_WRITE_ONLY ? CL_MEM_READ_ONLY
                                                                                         : 0;
    if (info->kind == LW_ARGUMENT_IMAGE && memory->flags & forbidden)
        return lw_refuse_argument(kernel, index, CL_INVALID_ARG_VALUE, "needs access that the image's flags forbid");
    return set_word(kernel, index, 0, (lw_argument){.memory = memory});
}

static cl_int set_sampler(cl_kernel kernel, cl_uint index, cl_sampler sampler) {
    if (!lw_is(sampler, LW_SAMPLER))
        return lw_refuse_argument(kernel, index, CL_INVALID_SAMPLER, "is given no live sampler");
    if (sampler->context != kernel->context)
        return lw_refuse_argument(kernel, index, CL_INVALID_CONTEXT, "is given a sampler of another context");
    return set_word(kernel, index, lw_sampler_bits(sampler->normalized, sampler->addressing, sampler->filter),
                    (lw_argument){0});
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void *arg_value) {
    cl_int error = lw_check_argument_index(kernel, arg_index);
    if (error)
        return error;
    const lw_argument_info *info = &kernel->info->arguments[arg_index];
    if (info->kind == LW_ARGUMENT_LOCAL) {
        if (arg_value)
            return lw_refuse_argument(kernel, arg_index, CL_INVALID_ARG_VALUE, "is local, so it takes only a size");
        if (!arg_size && lw_platform_version() < CL_MAKE_VERSION(3, 1, 0))
            return lw_refuse_argument(kernel, arg_index, CL_INVALID_ARG_SIZE, "is local, and is given no bytes");
        return set_word(kernel, arg_index, arg_size, (lw_argument){0});
    }
    if (!arg_value && info->kind != LW_ARGUMENT_BUFFER)
        return lw_refuse_argument(kernel, arg_index,
                                  info->kind == LW_ARGUMENT_SAMPLER ? CL_INVALID_SAMPLER : CL_INVALID_ARG_VALUE,
                                  "is given NULL");
    if (arg_size != info->size)
        return lw_fail(kernel->context, CL_INVALID_ARG_SIZE,
                       "argument %u (%s %s) of kernel '%s' takes %u bytes, not %zu", arg_index, info->type_name,
                       info->name, kernel->info->name, info->size, arg_size);
    if (info->kind == LW_ARGUMENT_VALUE) {
        memcpy(kernel->values + info->offset, arg_value, arg_size);
        kernel->arguments[arg_index].is_set = true;
        return CL_SUCCESS;
    }
    void *handle = NULL;
    if (arg_value)
        memcpy(&handle, arg_value, sizeof handle);
    return info->kind == LW_ARGUMENT_SAMPLER ? set_sampler(kernel, arg_index, handle)
                                             : set_memory(kernel, arg_index, handle);
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint arg_index, const void *arg_value) {
    cl_int error = lw_check_argument_index(kernel, arg_index);
    if (error)
        return error;
    if (kernel->info->arguments[arg_index].kind != LW_ARGUMENT_BUFFER)
        return lw_refuse_argument(kernel, arg_index, CL_INVALID_ARG_VALUE, "is no global or constant pointer");
    lw_allocation found = {.size = arg_value ? SIZE_MAX : 0};
    lw_find_allocation(&kernel->context->allocations, arg_value, &found);
    lw_argument argument = {.base = found.block.data, .reach = found.size};
    argument.home = found.memory ? found.memory->home : NULL;
    return set_word(kernel, arg_index, (uintptr_t)arg_value, argument);
}

cl_int clSetKernelArgDevicePointerEXT(cl_kernel kernel, cl_uint arg_index, cl_mem_device_address_ext arg_value) {
    cl_int error = lw_check_argument_index(kernel, arg_index);
    if (error)
        return error;
    const lw_argument_info *info = &kernel->info->arguments[arg_index];
    if (info->kind != LW_ARGUMENT_BUFFER || info->address_qualifier != CL_KERNEL_ARG_ADDRESS_GLOBAL)
        return lw_refuse_argument(kernel, arg_index, CL_INVALID_ARG_INDEX, "is no global pointer");
    lw_argument argument = {.is_device_pointer = true, .reach = arg_value ? SIZE_MAX : 0};
    cl_mem buffer = lw_addressed_find(kernel->context, arg_value);
    if (buffer) {
        argument.base = buffer->data;
        argument.reach = buffer->size;
        lw_drop(buffer);
    }
    return set_word(kernel, arg_index, arg_value, argument);
}

static bool lists_system_pointer(cl_context context, const void *const *pointers, size_t size) {
    for (size_t i = 0; i < size / sizeof *pointers; i++)
        if (!lw_is_good_for_gpus(&context->allocations, pointers[i]))
            return true;
    return false;
}

/* Every shared allocation is always within a kernel's reach, so its declarations matter only where they go beyond. */
cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info param_name, size_t param_value_size,
                           const void *param_value) {
    if (!lw_is(kernel, LW_KERNEL))
        return lw_bad_handle(kernel, CL_INVALID_KERNEL);
    bool is_right_size;
    switch (param_name) {
    case CL_KERNEL_EXEC_INFO_SVM_PTRS:
    case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL:
    case CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT:
        is_right_size = param_value_size % sizeof(void *) == 0;
        break;
    case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
    case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
        is_right_size = param_value_size == sizeof(cl_bool);
        break;
    default:
        return lw_fail(kernel->context, CL_INVALID_VALUE, "a kernel has no setting 0x%04x", param_name);
    }
    if (!is_right_size || (param_value_size && !param_value))
        return lw_fail(kernel->context, CL_INVALID_VALUE, "setting 0x%04x is given NULL or a wrong size", param_name);
    if (param_name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM && *(const cl_bool *)param_value &&
        !(kernel->context->svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM))
        return lw_fail(kernel->context, CL_INVALID_OPERATION, "no device of the context shares the system's memory");
    if (param_name == CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT)
        return lw_kernel_declare_pointers(kernel, param_value, param_value_size / sizeof(cl_mem_device_address_ext));
    if (param_name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM)
        kernel->system_use.by_flag = *(const cl_bool *)param_value;
    if (param_name == CL_KERNEL_EXEC_INFO_SVM_PTRS)
        kernel->system_use.by_svm_list = lists_system_pointer(kernel->context, param_value, param_value_size);
    if (param_name == CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL)
        kernel->system_use.by_usm_list = lists_system_pointer(kernel->context, param_value, param_value_size);
    return CL_SUCCESS;
}
