/* Runs a launch whose code was compiled with checks, and reports what they find. */
#pragma once

#include "abi/cpu.h"
#include "driver/cpu/workbench.h"
#include "driver/runtime/kernel.h"

/* Asks for checked code, and notes in the launch what the checker will need. False if memory ran out. */
bool lw_prepare_checks(cl_kernel kernel, lw_launch *launch, lw_cpu_variant *variant);

/* The whole launch, on the calling thread. Checked launches take turns. */
cl_int lw_run_checked(const lw_work *work, const lw_cpu_launch *launch, lw_workbench *workbench);
