/* Checks that the entry points about kernels share. Each reports its own error. */
#pragma once

#include "driver/api/common.h"
#include "driver/runtime/kernel.h"

/* The kernel's handle too. */
cl_int lw_check_argument_index(cl_kernel kernel, cl_uint index);
/* Returns `code`. The complaint continues "argument 2 (int n) of kernel 'k'". */
cl_int lw_refuse_argument(cl_kernel kernel, cl_uint index, cl_int code, const char *complaint);

/* A range as the application gave it. */
typedef struct {
    cl_uint dimensions;
    const size_t *offset, *global, *local;
} lw_given_range;

cl_int lw_launch_kernel(const lw_order *order, cl_command_type type, cl_kernel kernel, lw_given_range given);
