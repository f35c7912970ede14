/* OpenCL leaves the result of x / 0 and of INT_MIN / -1 unspecified, but x86 traps on both.
 *
 * Zero is kept out early, before LLVM can draw conclusions from it. The overflow is dealt with last, as the test
 * ties the divisor to the dividend and would hide a uniform divisor from the vectorizer. */
#include "compiler/analysis/instructions.h"
#include "compiler/passes/passes.h"

static bool may_hold(LLVMValueRef value, int64_t unwanted) {
    LLVMTypeRef type = LLVMTypeOf(value);
    for (unsigned i = 0; i < lw_element_count(type); i++) {
        int64_t element;
        bool is_vector = lw_is_vector(type);
        LLVMValueRef constant = is_vector && LLVMIsAConstant(value) ? LLVMGetAggregateElement(value, i) : value;
        if (!constant || !lw_is_constant(constant, &element) || element == unwanted)
            return true;
    }
    return false;
}

void lw_guard_divisors(lw_unit *unit) {
    lw_each_function (function, unit->module) {
        lw_each_in_function (division, function) {
            if (!lw_is_division(division) || !may_hold(LLVMGetOperand(division, 1), 0))
                continue;
            LLVMTypeRef type = LLVMTypeOf(division);
            LLVMValueRef operands[] = {LLVMGetOperand(division, 1), lw_integer(type, 1)};
            LLVMSetOperand(division, 1,
                           lw_call_intrinsic(lw_builder_before(division), "llvm.umax", &type, 1, operands, 2));
        }
    }
}

static void guard_quotient(LLVMValueRef division) {
    LLVMBuilderRef builder = lw_builder_before(division);
    LLVMTypeRef type = LLVMTypeOf(division);
    LLVMValueRef dividend = LLVMGetOperand(division, 0), divisor = LLVMGetOperand(division, 1);
    LLVMValueRef ones = LLVMConstAllOnes(type), one = lw_integer(type, 1);
    LLVMValueRef least = LLVMBuildNot(builder, LLVMBuildLShr(builder, ones, one, ""), "");
    LLVMValueRef overflows = LLVMBuildAnd(builder, LLVMBuildICmp(builder, LLVMIntEQ, dividend, least, ""),
                                          LLVMBuildICmp(builder, LLVMIntEQ, divisor, ones, ""), "");
    LLVMSetOperand(division, 1, LLVMBuildSelect(builder, overflows, one, divisor, ""));
}

void lw_guard_quotients(lw_unit *unit) {
    lw_each_function (function, unit->module)
        lw_each_in_function (division, function)
            if ((lw_opcode(division) == LLVMSDiv || lw_opcode(division) == LLVMSRem) &&
                may_hold(LLVMGetOperand(division, 1), -1))
                guard_quotient(division);
}
