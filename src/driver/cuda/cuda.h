/* NVIDIA's GPUs as devices. */
#pragma once

#include "driver/runtime/device.h"

/* Called once. Stores up to `capacity` devices and returns their number, which is 0 without a working driver. */
cl_uint lw_cuda_open(cl_device_id *devices, cl_uint capacity);
