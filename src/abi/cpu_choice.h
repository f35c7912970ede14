/* The parts of a variant that follow from the machine and the settings, for the driver and `lanework build` alike. */
#pragma once

#include "abi/cpu.h"
#include "base/processor.h"

/* The newest instruction set that the CPU has and LANEWORK_CPU_ISA allows. */
lw_cpu_isa lw_cpu_usable_isa(void);
const char *lw_cpu_isa_name(lw_cpu_isa isa);

/* LANEWORK_WIDTH, rounded down to a power of two, or 0. */
uint32_t lw_cpu_wanted_width(void);
