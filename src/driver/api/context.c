/* Contexts. */
#include "driver/api/common.h"
#include "driver/api/platform.h"

#include <stdlib.h>

static cl_int check_properties(const cl_context_properties *properties, size_t *size) {
    cl_int error = lw_measure_properties(NULL, (const cl_properties *)properties, CL_INVALID_PROPERTY, size);
    for (; !error && properties && *properties; properties += 2) {
        cl_context_properties name = properties[0], value = properties[1];
        if (name == CL_CONTEXT_PLATFORM && (cl_platform_id)value != lw_platform())
            return lw_fail(NULL, CL_INVALID_PLATFORM, "CL_CONTEXT_PLATFORM is not Lanework's platform");
        if (name == CL_CONTEXT_INTEROP_USER_SYNC && value != CL_TRUE && value != CL_FALSE)
            return lw_fail(NULL, CL_INVALID_PROPERTY, "CL_CONTEXT_INTEROP_USER_SYNC is neither true nor false");
        if (name != CL_CONTEXT_PLATFORM && name != CL_CONTEXT_INTEROP_USER_SYNC)
            return lw_fail(NULL, CL_INVALID_PROPERTY, "a context has no property 0x%04lx", name);
    }
    return error;
}

static cl_int create_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                             lw_error_callback notify, void *user_data, cl_context *made) {
    size_t size;
    cl_int error = check_properties(properties, &size);
    if (error)
        return error;
    if (!devices || !count)
        return lw_fail(NULL, CL_INVALID_VALUE, "a context needs a device");
    if (!notify && user_data)
        return lw_fail(NULL, CL_INVALID_VALUE, "there is user_data but no callback");
    for (cl_uint i = 0; i < count; i++) {
        if (!lw_is(devices[i], LW_DEVICE))
            return lw_bad_handle(devices[i], CL_INVALID_DEVICE);
        if (lw_device_check(devices[i], NULL))
            return CL_DEVICE_NOT_AVAILABLE;
    }
    cl_context context = lw_context_create(devices, count);
    if (!context)
        return lw_no_host_memory(NULL);
    context->notify = notify;
    context->user_data = user_data;
    context->properties_size = size;
    if (size && !(context->properties = lw_copy_properties(properties, size))) {
        lw_release(context);
        return lw_no_host_memory(NULL);
    }
    *made = context;
    return CL_SUCCESS;
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint num_devices, const cl_device_id *devices,
                           lw_error_callback pfn_notify, void *user_data, cl_int *errcode_ret) {
    cl_context context = NULL;
    cl_int error = create_context(properties, num_devices, devices, pfn_notify, user_data, &context);
    return lw_result(context, error, errcode_ret);
}

cl_context clCreateContextFromType(const cl_context_properties *properties, cl_device_type device_type,
                                   lw_error_callback pfn_notify, void *user_data, cl_int *errcode_ret) {
    cl_device_id devices[LW_MOST_DEVICES];
    cl_uint count;
    cl_int error = lw_find_devices(device_type, devices, LW_MOST_DEVICES, &count);
    if (error)
        return lw_result(NULL, error, errcode_ret);
    cl_uint available = 0;
    for (cl_uint i = 0; i < count; i++)
        if (!devices[i]->is_lost)
            devices[available++] = devices[i];
    /* Where all are lost, the first one is refused with its reason. */
    return clCreateContext(properties, LW_MAX(available, 1), devices, pfn_notify, user_data, errcode_ret);
}

cl_int clRetainContext(cl_context context) {
    return lw_retain_handle(context, LW_CONTEXT, CL_INVALID_CONTEXT);
}

cl_int clReleaseContext(cl_context context) {
    return lw_release_handle(context, LW_CONTEXT, CL_INVALID_CONTEXT);
}

cl_int clGetContextInfo(cl_context context, cl_context_info param_name, size_t param_value_size, void *param_value,
                        size_t *param_value_size_ret) {
    if (!lw_is(context, LW_CONTEXT))
        return lw_bad_handle(context, CL_INVALID_CONTEXT);
    const lw_query *query = &(lw_query){context, param_name, param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_CONTEXT_REFERENCE_COUNT:
        return lw_answer(query, cl_uint, lw_reference_count(context));
    case CL_CONTEXT_NUM_DEVICES:
        return lw_answer(query, cl_uint, context->device_count);
    case CL_CONTEXT_DEVICES:
        return lw_answer_bytes(query, context->devices, context->device_count * sizeof(cl_device_id));
    case CL_CONTEXT_PROPERTIES:
        return lw_answer_bytes(query, context->properties, context->properties_size);
    default:
        return lw_unknown_query(query);
    }
}

cl_int clSetContextDestructorCallback(cl_context context, void(CL_CALLBACK *pfn_notify)(cl_context, void *),
                                      void *user_data) {
    if (!lw_is(context, LW_CONTEXT))
        return lw_bad_handle(context, CL_INVALID_CONTEXT);
    if (!pfn_notify)
        return lw_fail(context, CL_INVALID_VALUE, "the callback is NULL");
    return lw_add_destructor(context, context, (lw_destructor_function)pfn_notify, user_data);
}
