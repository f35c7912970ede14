/* LLVM's pass on induction variables widens the counters that index memory. Its time is quadratic in the number of
 * loops that follow each other, so a function with very many goes without. */
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/passes/passes.h"
#include "compiler/ir/rewrite.h"

enum { MOST_LOOPS = 128 };

static bool has_counter(LLVMBasicBlockRef block) {
    lw_each_phi (phi, block)
        if (lw_is_counter(phi))
            return true;
    return false;
}

static unsigned count_loops(LLVMValueRef function) {
    unsigned count = 0;
    lw_each_block (block, function)
        count += has_counter(block);
    return count;
}

void lw_simplify_counters(lw_unit *unit) {
    lw_each_function (function, unit->module)
        if (!LLVMIsDeclaration(function) && count_loops(function) <= MOST_LOOPS)
            lw_run_llvm_on(unit, function, "loop(indvars)");
}
