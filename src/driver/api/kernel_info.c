/* Queries about kernels, their arguments, their groups and their sub-groups. */
#include "driver/api/kernel.h"

#include "driver/runtime/program.h"

#include <string.h>

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info param_name, size_t param_value_size, void *param_value,
                       size_t *param_value_size_ret) {
    if (!lw_is(kernel, LW_KERNEL))
        return lw_bad_handle(kernel, CL_INVALID_KERNEL);
    const lw_query *query =
        &(lw_query){kernel->context, param_name, param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_KERNEL_FUNCTION_NAME:
        return lw_answer_string(query, kernel->info->name);
    case CL_KERNEL_NUM_ARGS:
        return lw_answer(query, cl_uint, kernel->info->argument_count);
    case CL_KERNEL_REFERENCE_COUNT:
        return lw_answer(query, cl_uint, lw_reference_count(kernel));
    case CL_KERNEL_CONTEXT:
        return lw_answer(query, cl_context, kernel->context);
    case CL_KERNEL_PROGRAM:
        return lw_answer(query, cl_program, kernel->program);
    case CL_KERNEL_ATTRIBUTES:
        return lw_answer_string(query, kernel->info->attributes);
    default:
        return lw_unknown_query(query);
    }
}

/* A linked or loaded program does not say with which options its parts were compiled, so it always answers. */
static bool describes_arguments(cl_kernel kernel) {
    bool asked = kernel->program->origin != LW_FROM_SOURCE;
    for (cl_uint i = 0; i < kernel->build_count && !asked; i++)
        asked = strstr(kernel->builds[i].module->binary.options, "-cl-kernel-arg-info");
    return asked;
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint arg_indx, cl_kernel_arg_info param_name, size_t param_value_size,
                          void *param_value, size_t *param_value_size_ret) {
    cl_int error = lw_check_argument_index(kernel, arg_indx);
    if (error)
        return error;
    if (!describes_arguments(kernel))
        return lw_fail(kernel->context, CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
                       "kernel '%s' was built without -cl-kernel-arg-info", kernel->info->name);
    const lw_argument_info *info = &kernel->info->arguments[arg_indx];
    const lw_query *query =
        &(lw_query){kernel->context, param_name, param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return lw_answer(query, cl_kernel_arg_address_qualifier, info->address_qualifier);
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        return lw_answer(query, cl_kernel_arg_access_qualifier, info->access_qualifier);
    case CL_KERNEL_ARG_TYPE_NAME:
        return lw_answer_string(query, info->type_name);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return lw_answer(query, cl_kernel_arg_type_qualifier, info->type_qualifier);
    case CL_KERNEL_ARG_NAME:
        return lw_answer_string(query, info->name);
    default:
        return lw_unknown_query(query);
    }
}

/* A NULL device stands for the kernel's only one. */
static cl_int choose_device(cl_kernel kernel, cl_device_id *device) {
    if (!lw_is(kernel, LW_KERNEL))
        return lw_bad_handle(kernel, CL_INVALID_KERNEL);
    if (!*device && kernel->build_count == 1)
        *device = kernel->builds[0].device;
    if (!lw_is(*device, LW_DEVICE))
        return lw_bad_argument(kernel->context, *device, CL_INVALID_DEVICE);
    if (!lw_kernel_build_for(kernel, *device))
        return lw_fail(kernel->context, CL_INVALID_DEVICE, "kernel '%s' was not built for the device",
                       kernel->info->name);
    return CL_SUCCESS;
}

static size_t required_items(const lw_kernel_info *info) {
    return (size_t)info->required_group_size[0] * info->required_group_size[1] * info->required_group_size[2];
}

static lw_kernel_limits limits_of(cl_kernel kernel, cl_device_id device) {
    lw_kernel_limits limits = device->operations->kernel_limits(device, kernel);
    const lw_kernel_info *info = lw_kernel_build_for(kernel, device)->info;
    size_t required = required_items(info);
    if (!required)
        required = (size_t)info->required_sub_group_count * limits.sub_group_size;
    if (required)
        limits.max_group_size = LW_MIN(limits.max_group_size, required);
    else if (device->facts.advised_group_size)
        limits.max_group_size = LW_MIN(limits.max_group_size, device->facts.advised_group_size);
    return limits;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info param_name,
                                size_t param_value_size, void *param_value, size_t *param_value_size_ret) {
    cl_int error = choose_device(kernel, &device);
    if (error)
        return error;
    const lw_kernel_info *info = lw_kernel_build_for(kernel, device)->info;
    const uint32_t *required = info->required_group_size;
    const lw_query *query =
        &(lw_query){kernel->context, param_name, param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_KERNEL_WORK_GROUP_SIZE:
        return lw_answer(query, size_t, limits_of(kernel, device).max_group_size);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
        return lw_answer_bytes(query, (size_t[]){required[0], required[1], required[2]}, sizeof(size_t[3]));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return lw_answer(query, size_t, limits_of(kernel, device).group_size_multiple);
    case CL_KERNEL_LOCAL_MEM_SIZE:
        return lw_answer(query, cl_ulong, lw_kernel_local_size(kernel, info));
    case CL_KERNEL_PRIVATE_MEM_SIZE:
        return lw_answer(query, cl_ulong, info->private_size);
    case CL_KERNEL_SPILL_MEM_SIZE_INTEL:
        return lw_answer(query, cl_ulong, 0);
    default:
        return lw_unknown_query(query);
    }
}

static bool is_list_of_sizes(const void *list, size_t size) {
    return list && size % sizeof(size_t) == 0 && size >= sizeof(size_t) && size <= sizeof(size_t[3]);
}

static cl_int answer_for_group(const lw_query *query, size_t width, const size_t *group, size_t group_size) {
    if (!is_list_of_sizes(group, group_size))
        return lw_fail(query->context, CL_INVALID_VALUE, "the input must be a local size of one to three dimensions");
    size_t items = 1;
    for (size_t d = 0; d < group_size / sizeof *group; d++)
        items *= group[d];
    return lw_answer(query, size_t,
                     query->name == CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE ? LW_DIVIDE_UP(items, width) : width);
}

static cl_int answer_group_for_count(const lw_query *query, const lw_kernel_info *info, lw_kernel_limits limits,
                                     const size_t *count, size_t count_size) {
    if (!count || count_size != sizeof *count)
        return lw_fail(query->context, CL_INVALID_VALUE, "the input must be a number of sub-groups, as a size_t");
    size_t dimensions = query->value ? LW_MIN(query->capacity / sizeof(size_t), 3) : 3;
    size_t group[3] = {*count * limits.sub_group_size, 1, 1};
    bool is_possible = *count && *count <= limits.max_group_size / limits.sub_group_size;
    if (required_items(info)) {
        for (unsigned d = 0; d < 3; d++)
            group[d] = info->required_group_size[d];
        is_possible = *count == LW_DIVIDE_UP(required_items(info), limits.sub_group_size);
        for (size_t d = dimensions; d < 3; d++)
            is_possible &= group[d] == 1;
    }
    if (info->required_sub_group_count)
        is_possible &= *count == info->required_sub_group_count;
    if (!is_possible)
        memset(group, 0, sizeof group);
    return lw_answer_bytes(query, group, LW_MAX(dimensions, 1) * sizeof(size_t));
}

cl_int clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info param_name,
                               size_t input_value_size, const void *input_value, size_t param_value_size,
                               void *param_value, size_t *param_value_size_ret) {
    cl_int error = choose_device(kernel, &device);
    if (error)
        return error;
    if (!lw_device_has(device, "__opencl_c_subgroups"))
        return lw_fail(kernel->context, CL_INVALID_OPERATION, "the device has no sub-groups");
    const lw_kernel_info *info = lw_kernel_build_for(kernel, device)->info;
    lw_kernel_limits limits = limits_of(kernel, device);
    const lw_query *query =
        &(lw_query){kernel->context, param_name, param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
        return answer_for_group(query, limits.sub_group_size, input_value, input_value_size);
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
        return answer_group_for_count(query, info, limits, input_value, input_value_size);
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
        return lw_answer(query, size_t, LW_DIVIDE_UP(limits.max_group_size, limits.sub_group_size));
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
        return lw_answer(query, size_t, info->required_sub_group_count);
    case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
        return lw_answer(query, size_t, info->required_sub_group_size);
    default:
        return lw_unknown_query(query);
    }
}
