/* From portable IR to a module that is ready for the processor's code generator, as abi/cpu.h describes it. */
#pragma once

#include "compiler/ir/unit.h"

/* Both choose unit->machine. */
void lw_compile_for_cpu(lw_unit *unit, const lw_request *request);
void lw_compile_variables_for_cpu(lw_unit *unit, const lw_request *request);
