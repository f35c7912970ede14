/* The table of costs that all levels of x86-64 share. */
#pragma once

#include "compiler/cpu/state/costs.h"

extern const lw_costs lw_x86_costs;
