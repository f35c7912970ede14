/* Joins the kinds of device to the rest of the driver, which knows none of them. */
#include "driver/runtime/kinds.h"

#include "driver/cpu/cpu.h"
#include "driver/cuda/cuda.h"

lw_device_kind *const lw_device_kinds[] = {&lw_cpu_kind, &lw_cuda_kind, NULL};
