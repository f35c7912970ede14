/* The part of a block's time that goes to waiting for results, and the work of single instructions. */
#pragma once

#include "compiler/cpu/vectorize/access.h"

/* For one register's worth. */
double lw_work_of(const lw_costs *costs, LLVMValueRef instruction);
/* The time of a block whose instructions alone would take `work`. `accesses` is NULL for scalar code. */
double lw_add_waiting(const lw_costs *costs, const lw_node *node, const lw_map *accesses, double work);
