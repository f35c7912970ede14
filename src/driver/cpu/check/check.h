/* Runs a launch whose code was compiled with checks, and reports what they find. */
#pragma once

#include "abi/cpu.h"
#include "driver/runtime/kernel.h"

/* Notes in the launch what the checker will need. False if memory ran out. */
bool lw_prepare_checks(cl_kernel kernel, lw_launch *launch);

/* How the device runs a part of the launch. */
typedef struct {
    void (*run_box)(void *state, const lw_cpu_box *box);
    void *state;
    char *scratch; /* the scratch memory that it gives the code */
} lw_box_runner;

/* The whole launch, on the calling thread. Checked launches take turns. */
cl_int lw_run_checked(const lw_work *work, const lw_cpu_launch *launch, const lw_box_runner *runner);
