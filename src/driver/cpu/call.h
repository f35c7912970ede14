/* Calls machine code in the surroundings that it needs, on whichever thread. */
#pragma once

#include "driver/cpu/code.h"
#include "driver/cpu/workbench.h"
#include "driver/runtime/opencl.h"

#include <stdbool.h>
#include <stddef.h>

enum { LW_CPU_PRINTF_SIZE = 16 << 20 };

/* Runs the code in OpenCL's floating-point mode, with a workbench that was taken for it. */
void lw_call_kernel(lw_workbench *workbench, const lw_cpu_code *code, const void *arguments,
                    const lw_cpu_launch *launch, const lw_cpu_box *box);

/* Around all the calls of a launch that may print. The first gives it a buffer, and is false if memory ran out. */
bool lw_open_printf(lw_cpu_launch *launch);
void lw_close_printf(const lw_cpu_launch *launch, cl_command_queue queue, const char *kernel);
