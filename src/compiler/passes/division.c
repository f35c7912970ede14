/* OpenCL leaves the result of x / 0 unspecified, but to LLVM it is undefined. So zero is kept out early, before LLVM
 * can draw conclusions from it. */
#include "compiler/analysis/instructions.h"
#include "compiler/passes/passes.h"

void lw_guard_divisors(lw_unit *unit) {
    lw_each_function (function, unit->module) {
        lw_each_in_function (division, function) {
            if (!lw_is_division(division) || !lw_may_hold(LLVMGetOperand(division, 1), 0))
                continue;
            LLVMTypeRef type = LLVMTypeOf(division);
            LLVMValueRef operands[] = {LLVMGetOperand(division, 1), lw_integer(type, 1)};
            LLVMSetOperand(division, 1,
                           lw_call_intrinsic(lw_builder_before(division), "llvm.umax", &type, 1, operands, 2));
        }
    }
}
