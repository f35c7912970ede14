/* Calls machine code in the surroundings that it needs, on whichever thread. */
#pragma once

#include "devices/cpu/code.h"
#include "runtime/opencl.h"

#include <stdbool.h>
#include <stddef.h>

enum { LW_CPU_PRINTF_SIZE = 16 << 20 };

/* A thread's stack and scratch memory for kernels. They last as long as the thread. */
typedef struct lw_workbench lw_workbench;

/* The calling thread's, with at least that much scratch memory. NULL if memory ran out. */
lw_workbench *lw_own_workbench(size_t scratch_size);
char *lw_scratch_of(const lw_workbench *workbench);

/* Runs the code on the workbench's stack, in OpenCL's floating-point mode. */
void lw_call_kernel(lw_workbench *workbench, const lw_cpu_code *code, const void *arguments,
                    const lw_cpu_launch *launch, const lw_cpu_box *box);

/* Around all the calls of a launch that may print. The first gives it a buffer, and is false if memory ran out. */
bool lw_open_printf(lw_cpu_launch *launch);
void lw_close_printf(const lw_cpu_launch *launch, cl_command_queue queue, const char *kernel);
