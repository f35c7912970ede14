/* NVIDIA's GPUs as devices. */
#pragma once

#include "driver/runtime/kinds.h"

/* It has no devices without a working driver. */
extern lw_device_kind lw_cuda_kind;
