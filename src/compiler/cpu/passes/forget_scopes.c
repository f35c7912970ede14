/* What a function's `restrict` parameters promise holds within one call. A hint marked where each call began, but the
 * hints are gone by now, and LLVM would take the promise to span the rounds of a loop that it unrolls or vectorizes. */
#include "compiler/analysis/calls.h"
#include "compiler/cpu/passes/passes.h"
#include "compiler/ir/rewrite.h"

void lw_forget_scopes(lw_unit *unit) {
    lw_list instructions = lw_instructions_below(unit->root);
    lw_each (LLVMValueRef, instruction, &instructions) {
        lw_set_metadata(instruction, "alias.scope", NULL);
        lw_set_metadata(instruction, "noalias", NULL);
    }
}
