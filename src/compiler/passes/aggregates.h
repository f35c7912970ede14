/* A struct or an array in registers can be neither blended nor kept in a frame, but its fields can. A compare-and-swap
 * or an overflow test gives a pair, and SPIR-V moves any aggregate whole. Each is taken apart where it arises:
 *
 *     p = phi(a, b);  x = p.0     =>     x = phi(a.0, b.0)
 *     store (load q), r           =>     x = load q.0;  y = load q.1;  store x, r.0;  store y, r.1 */
#pragma once

#include "compiler/ir/unit.h"

/* The function must have no unreachable blocks. */
void lw_unpack_aggregates(lw_unit *unit, LLVMValueRef function);
