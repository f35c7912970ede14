/* The pair that a compare-and-swap or an overflow test gives can be neither blended nor kept in a frame, but its
 * fields can. So each pair is taken apart where it arises:
 *
 *     p = phi(a, b);  x = p.0     =>     x = phi(a.0, b.0) */
#pragma once

#include "compiler/unit.h"

/* The function must have no unreachable blocks. */
void lw_unpack_pairs(lw_unit *unit, LLVMValueRef function);
