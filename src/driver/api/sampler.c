/* Samplers. */
#include "driver/runtime/sampler.h"
#include "driver/api/common.h"

#include <string.h>

static void finalize(void *object) {
    lw_drop(((cl_sampler)object)->context);
}

static cl_int check_property(cl_context context, cl_sampler_properties name, cl_sampler_properties value) {
    bool is_valid =
        (name == CL_SAMPLER_NORMALIZED_COORDS && value <= CL_TRUE) ||
        (name == CL_SAMPLER_FILTER_MODE && (value == CL_FILTER_NEAREST || value == CL_FILTER_LINEAR)) ||
        (name == CL_SAMPLER_ADDRESSING_MODE && value >= CL_ADDRESS_NONE && value <= CL_ADDRESS_MIRRORED_REPEAT);
    return is_valid ? CL_SUCCESS
                    : lw_fail(context, CL_INVALID_VALUE, "a sampler has no property 0x%04lx of 0x%lx", name, value);
}

static cl_sampler_properties property(const cl_sampler_properties *properties, cl_sampler_properties name,
                                      cl_sampler_properties fallback) {
    for (; properties && *properties; properties += 2)
        if (properties[0] == name)
            return properties[1];
    return fallback;
}

static cl_int create_sampler(cl_context context, const cl_sampler_properties *properties, cl_sampler *made) {
    if (!lw_is(context, LW_CONTEXT))
        return lw_bad_handle(context, CL_INVALID_CONTEXT);
    if (!lw_context_has(context, "__opencl_c_images"))
        return lw_fail(context, CL_INVALID_OPERATION, "no device of the context has images");
    size_t size;
    cl_int error = lw_measure_properties(context, properties, CL_INVALID_VALUE, &size);
    for (const cl_sampler_properties *pair = properties; !error && pair && *pair; pair += 2)
        error = check_property(context, pair[0], pair[1]);
    if (error)
        return error;
    cl_sampler sampler = *made = lw_object_new(LW_SAMPLER, sizeof *sampler, finalize);
    if (!sampler)
        return lw_no_host_memory(context);
    sampler->context = lw_hold(context);
    sampler->normalized = property(properties, CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE);
    sampler->addressing = property(properties, CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP);
    sampler->filter = property(properties, CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST);
    sampler->properties_size = size;
    if (properties)
        memcpy(sampler->properties, properties, size);
    return CL_SUCCESS;
}

cl_sampler clCreateSamplerWithProperties(cl_context context, const cl_sampler_properties *sampler_properties,
                                         cl_int *errcode_ret) {
    cl_sampler sampler = NULL;
    cl_int error = create_sampler(context, sampler_properties, &sampler);
    return lw_result(sampler, error, errcode_ret);
}

cl_sampler clCreateSampler(cl_context context, cl_bool normalized_coords, cl_addressing_mode addressing_mode,
                           cl_filter_mode filter_mode, cl_int *errcode_ret) {
    const cl_sampler_properties properties[] = {CL_SAMPLER_NORMALIZED_COORDS,
                                                normalized_coords,
                                                CL_SAMPLER_ADDRESSING_MODE,
                                                addressing_mode,
                                                CL_SAMPLER_FILTER_MODE,
                                                filter_mode,
                                                0};
    cl_sampler sampler = clCreateSamplerWithProperties(context, properties, errcode_ret);
    if (sampler)
        sampler->properties_size = 0;
    return sampler;
}

cl_int clRetainSampler(cl_sampler sampler) {
    return lw_retain_handle(sampler, LW_SAMPLER, CL_INVALID_SAMPLER);
}

cl_int clReleaseSampler(cl_sampler sampler) {
    return lw_release_handle(sampler, LW_SAMPLER, CL_INVALID_SAMPLER);
}

cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info param_name, size_t param_value_size, void *param_value,
                        size_t *param_value_size_ret) {
    if (!lw_is(sampler, LW_SAMPLER))
        return lw_bad_handle(sampler, CL_INVALID_SAMPLER);
    const lw_query *query =
        &(lw_query){sampler->context, param_name, param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_SAMPLER_REFERENCE_COUNT:
        return lw_answer(query, cl_uint, lw_reference_count(sampler));
    case CL_SAMPLER_CONTEXT:
        return lw_answer(query, cl_context, sampler->context);
    case CL_SAMPLER_NORMALIZED_COORDS:
        return lw_answer(query, cl_bool, sampler->normalized);
    case CL_SAMPLER_ADDRESSING_MODE:
        return lw_answer(query, cl_addressing_mode, sampler->addressing);
    case CL_SAMPLER_FILTER_MODE:
        return lw_answer(query, cl_filter_mode, sampler->filter);
    case CL_SAMPLER_PROPERTIES:
        return lw_answer_bytes(query, sampler->properties, sampler->properties_size);
    default:
        return lw_unknown_query(query);
    }
}
