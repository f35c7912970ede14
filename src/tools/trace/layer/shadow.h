/* Remembers what OpenCL gives no way to ask: the values of kernels' arguments, and what programs were made from. */
#pragma once

#include "tools/trace/capture/capture.h"
#include "tools/trace/layer/layer.h"

/* Learns from a call that succeeded. */
void lw_shadow_call(const lw_traced_call *call);
void lw_shadow_program_call(const lw_traced_call *call);

typedef enum { LW_SET_NOT, LW_SET_VALUE, LW_SET_SIZE, LW_SET_MEMORY, LW_SET_SAMPLER, LW_SET_SVM } lw_setting_way;

typedef struct {
    lw_setting_way way;
    size_t size;  /* for SVM, of the allocation; 0 where the pointer lies in none */
    void *handle; /* for SVM, the allocation's start */
    size_t offset;
    lw_text value;
} lw_shadow_argument;

/* A copy, whose value the caller frees. */
lw_shadow_argument lw_recall_argument(cl_kernel kernel, cl_uint index);

/* Whether the kernel was told of SVM beyond its arguments. */
bool lw_reaches_further(cl_kernel kernel);

/* Fills in the capture's units and link options. */
bool lw_recall_program(cl_program program, cl_device_id device, lw_capture *capture, lw_text *why);
