/* The passes that know x86-64 itself. */
#pragma once

#include "compiler/unit.h"

/* Gives the portable module its triple, data layout and calling conventions, and the unit its machine. */
void lw_retarget_to_x86(lw_unit *unit);
/* Computes the math primitives whose operands are constants. */
void lw_fold_math_primitives(lw_unit *unit);
/* Turns the others, of any width, into instructions. */
void lw_select_math_primitives(lw_unit *unit);
/* Works round a fault of LLVM's, so nothing may simplify the code afterwards. */
void lw_guard_mask_shifts(lw_unit *unit);
/* Between these two, LLVM believes that 64-bit integers are foreign to the machine, and so keeps `int` variables
 * narrow: in lanes they take half the registers. */
void lw_discourage_wide_integers(lw_unit *unit);
void lw_allow_wide_integers(lw_unit *unit);
