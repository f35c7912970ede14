/* Makes every choice about rounding that the source leaves to the compiler, before anything depends on a budget or a
 * cost. So quick code and the best code, and every variant of either, give the same bits:
 *
 *     a * b + c     =>   fma(a, b, c), or two roundings where the processor has no such instruction
 *     x / y         =>   x * (1 / y), if the options allow it and the reciprocal can be shared
 *     fmin(x, y)    =>   z = isnan(y) ? x : y; x < z ? x : z, which also says which of two zeros it is
 *
 * Then the permissions of -cl-fast-relaxed-math and its kin are withdrawn. */
#include "compiler/analysis/instructions.h"
#include "compiler/builtins/signature.h"
#include "compiler/cpu/passes/passes.h"
#include "compiler/ir/portable.h"
#include "compiler/shims/shims.h"

#include <string.h>

/* Either allows it. */
enum { FUSING = LLVMFastMathAllowContract | LLVMFastMathAllowReassoc };

static bool may(LLVMValueRef instruction, LLVMFastMathFlags permission) {
    return lw_opcode(instruction) && LLVMCanValueUseFastMathFlags(instruction) &&
           LLVMGetFastMathFlags(instruction) & permission;
}

static bool has_one_use(LLVMValueRef value) {
    return LLVMGetFirstUse(value) && !LLVMGetNextUse(LLVMGetFirstUse(value));
}

static bool can_fuse(const lw_unit *unit, LLVMValueRef value) {
    return lw_cpu(unit)->isa->has_fma && !lw_is_kind(lw_element_type(LLVMTypeOf(value)), LLVMHalfTypeKind);
}

static LLVMValueRef build_fused(LLVMBuilderRef builder, LLVMValueRef a, LLVMValueRef b, LLVMValueRef c) {
    return lw_call_intrinsic(builder, "llvm.fma", LW_TYPES(LLVMTypeOf(a)), LW_VALUES(a, b, c));
}

static void settle_multiply_add(const lw_unit *unit, LLVMValueRef call) {
    LLVMBuilderRef builder = lw_builder_before(call);
    LLVMValueRef a = LLVMGetOperand(call, 0), b = LLVMGetOperand(call, 1), c = LLVMGetOperand(call, 2);
    if (can_fuse(unit, call))
        lw_replace(call, build_fused(builder, a, b, c));
    else
        lw_replace(call, LLVMBuildFAdd(builder, LLVMBuildFMul(builder, a, b, ""), c, ""));
}

static void contract(LLVMValueRef sum) {
    for (unsigned side = 0; side < 2; side++) {
        LLVMValueRef product = LLVMGetOperand(sum, side), other = LLVMGetOperand(sum, 1 - side);
        if (lw_opcode(product) != LLVMFMul || !may(product, FUSING) || !has_one_use(product))
            continue;
        /* From elsewhere it may be outside a loop. */
        if (LLVMGetInstructionParent(product) != LLVMGetInstructionParent(sum))
            continue;
        LLVMBuilderRef builder = lw_builder_before(sum);
        LLVMValueRef factor = LLVMGetOperand(product, 0);
        if (lw_opcode(sum) == LLVMFSub && side == 0)
            other = LLVMBuildFNeg(builder, other, "");
        else if (lw_opcode(sum) == LLVMFSub)
            factor = LLVMBuildFNeg(builder, factor, "");
        lw_replace(sum, build_fused(builder, factor, LLVMGetOperand(product, 1), other));
        LLVMInstructionEraseFromParent(product);
        return;
    }
}

/* It is a constant or a parameter, or comes from outside the division's loop, or divides something else as well. */
static bool can_share_reciprocal(const lw_cfg *cfg, LLVMValueRef division) {
    LLVMValueRef divisor = LLVMGetOperand(division, 1);
    const lw_node *home = lw_defining_node(cfg, divisor), *place = lw_defining_node(cfg, division);
    if (!home || (place && place->loop && !lw_in_loop(home, place->loop)))
        return true;
    lw_each_use (use, divisor) {
        LLVMValueRef other = LLVMGetUser(use);
        if (other != division && lw_opcode(other) == LLVMFDiv && LLVMGetOperand(other, 1) == divisor)
            return true;
    }
    return false;
}

static void multiply_by_reciprocal(LLVMValueRef division) {
    LLVMBuilderRef builder = lw_builder_before(division);
    LLVMValueRef one = LLVMConstReal(LLVMTypeOf(division), 1);
    LLVMValueRef reciprocal = LLVMBuildFDiv(builder, one, LLVMGetOperand(division, 1), "");
    LLVMValueRef product = LLVMBuildFMul(builder, LLVMGetOperand(division, 0), reciprocal, "");
    if (lw_opcode(product))
        LLVMSetFastMathFlags(product, LLVMGetFastMathFlags(division));
    lw_replace(division, product);
}

static void settle_divisions(LLVMValueRef function) {
    const lw_cfg *cfg = NULL;
    lw_each_in_function (division, function) {
        if (lw_opcode(division) != LLVMFDiv || !may(division, LLVMFastMathAllowReciprocal))
            continue;
        cfg = cfg ? cfg : lw_build_cfg(function);
        if (can_share_reciprocal(cfg, division))
            multiply_by_reciprocal(division);
    }
}

static void settle_extreme(LLVMValueRef call, LLVMRealPredicate first_wins) {
    LLVMBuilderRef builder = lw_builder_before(call);
    LLVMValueRef x = LLVMGetOperand(call, 0), y = LLVMGetOperand(call, 1);
    LLVMValueRef is_nan = LLVMBuildFCmp(builder, LLVMRealUNO, y, y, "");
    LLVMValueRef other = LLVMIsNull(is_nan) ? y : LLVMBuildSelect(builder, is_nan, x, y, "");
    lw_replace(call, LLVMBuildSelect(builder, LLVMBuildFCmp(builder, first_wins, x, other, ""), x, other, ""));
}

static bool calls_min_or_max(LLVMValueRef call) {
    if (lw_operand_count(call) != 2 || !lw_is_real(LLVMTypeOf(call)) || !lw_callee(call))
        return false;
    const char *name = lw_demangle(lw_callee_name(call)).name, *stem = name + (*name == 'f');
    bool enters_library = lw_is_from_program(lw_function_of(call)) && !lw_is_from_program(lw_callee(call));
    return enters_library && (strcmp(stem, "min") == 0 || strcmp(stem, "max") == 0);
}

/* Of two zeros the second wins, where the specification's min and max give the first. So the operands change places,
 * unless the second is a constant, with which they are one instruction. */
static void order_operands(LLVMValueRef call) {
    LLVMValueRef first = LLVMGetOperand(call, 0), second = LLVMGetOperand(call, 1);
    if (LLVMTypeOf(first) != LLVMTypeOf(second) || LLVMIsAConstant(second))
        return;
    LLVMSetOperand(call, 0, second);
    LLVMSetOperand(call, 1, first);
}

static void settle(const lw_unit *unit, LLVMValueRef instruction) {
    LLVMOpcode opcode = lw_opcode(instruction);
    if (lw_calls(instruction, "llvm.fmuladd"))
        settle_multiply_add(unit, instruction);
    else if (lw_calls(instruction, "llvm.minnum"))
        settle_extreme(instruction, LLVMRealOLT);
    else if (lw_calls(instruction, "llvm.maxnum"))
        settle_extreme(instruction, LLVMRealOGT);
    else if (opcode == LLVMCall && calls_min_or_max(instruction))
        order_operands(instruction);
    else if ((opcode == LLVMFAdd || opcode == LLVMFSub) && may(instruction, FUSING) && can_fuse(unit, instruction))
        contract(instruction);
}

static void withdraw_permissions(LLVMValueRef function) {
    static const char *const names[] = {"unsafe-fp-math", "no-signed-zeros-fp-math", "approx-func-fp-math",
                                        "less-precise-fpmad"};
    for (size_t i = 0; i < LW_COUNT(names); i++)
        LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, names[i], strlen(names[i]));
    lw_each_in_function (instruction, function)
        if (LLVMCanValueUseFastMathFlags(instruction))
            lw_clear_fast_math(instruction);
}

void lw_settle_math(lw_unit *unit) {
    lw_each_function (function, unit->module) {
        settle_divisions(function);
        lw_each_in_function (instruction, function)
            settle(unit, instruction);
        withdraw_permissions(function);
    }
}
