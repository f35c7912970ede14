/* The NVIDIA target. abi/cuda.h says how its code is called. */
#pragma once

#include "compiler/ir/unit.h"

/* Chooses unit->machine, and leaves the module ready for it. */
void lw_compile_for_ptx(lw_unit *unit, const lw_request *request);
void lw_compile_variables_for_ptx(lw_unit *unit, const lw_request *request);
/* Makes what the code generator wrote fit for NVIDIA's assembler. */
lw_bytes lw_finish_ptx(lw_bytes ptx);
