/* The table that loaders call through, as of OpenCL 3.1. */
#pragma once

#include <CL/cl_icd.h>
#include <stddef.h>

/* 3.1 appends one entry. Older headers lack it and newer ones name it, so it is found by its place. */
typedef union {
    cl_icd_dispatch named;
    struct {
        char entries_of_3_0[offsetof(cl_icd_dispatch, clSetContextDestructorCallback) + sizeof(void *)];
        clGetKernelSuggestedLocalWorkSizeKHR_fn suggest_local_work_size;
    };
} lw_icd_table;

/* Opens a driver with no loader, and gives its first platform. NULL on failure. */
cl_platform_id lw_open_driver(const char *path);

static inline const lw_icd_table *lw_table_of(cl_platform_id platform) {
    return *(const lw_icd_table **)platform;
}
