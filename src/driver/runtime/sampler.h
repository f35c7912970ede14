/* A sampler, which never changes. */
#pragma once

#include "driver/runtime/context.h"

struct _cl_sampler {
    lw_object object;
    cl_context context; /* held */
    cl_bool normalized;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
    cl_sampler_properties properties[7]; /* as given, with the closing zero */
    size_t properties_size;
};
