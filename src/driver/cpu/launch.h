/* What the CPU device decides about a launch when it is enqueued. These are its lw_device_operations. */
#pragma once

#include "abi/cpu.h"
#include "driver/runtime/device.h"

/* The device's `state`. */
typedef struct {
    lw_cpu_isa isa;
    unsigned width; /* lw_cpu_variant's */
    bool checks;
} lw_cpu_device_state;

lw_kernel_limits lw_cpu_kernel_limits(cl_device_id device, cl_kernel kernel);
void lw_cpu_choose_group_size(cl_device_id device, cl_kernel kernel, lw_range *range);
/* Leaves an lw_cpu_code in the launch, and the size of the scratch memory as its `local_size`. */
cl_int lw_cpu_prepare_launch(cl_device_id device, cl_kernel kernel, lw_work *work);
