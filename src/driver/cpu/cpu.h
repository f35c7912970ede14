/* The CPU device. */
#pragma once

#include "driver/runtime/device.h"

/* Call once. It starts no thread. */
cl_device_id lw_cpu_open(void);
