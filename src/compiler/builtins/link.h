/* Gives OpenCL C's built-in functions their bodies. */
#pragma once

#include "compiler/ir/unit.h"

/* The local variable through which the work-group functions pass values. */
#define LW_GROUP_SLOTS "lw.group_slots"

/* Takes Clang's SPIR with the opaque types lowered. Afterwards the module calls only LLVM's intrinsics, the functions
 * of library/primitives.h and its own internal ones, unless it called something that is no built-in function. */
void lw_link_builtins(lw_unit *unit);

bool lw_is_builtin(const char *mangled_name);
