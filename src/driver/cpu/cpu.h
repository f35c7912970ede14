/* The CPU device. */
#pragma once

#include "driver/runtime/kinds.h"

/* To open it starts no thread. */
extern lw_device_kind lw_cpu_kind;
