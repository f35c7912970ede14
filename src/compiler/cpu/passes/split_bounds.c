/* LLVM joins two checks against the same power of two, or against zero, into one check of their bits. That has no
 * strides, so no tile could speculate that it passes. This parts them again:
 *
 *     (x | y) < 512    =>    x < 512 && y < 512
 *     (x | y) < 0      =>    x < 0 || y < 0
 */
#include "compiler/cpu/passes/passes.h"

typedef enum { NEITHER, ALL_CLEAR, ANY_SET } high_bits_test;

static bool is_power_of_two(uint64_t value) {
    return value && !(value & (value - 1));
}

static high_bits_test kind_of(LLVMValueRef comparison) {
    int64_t bound;
    if (!lw_is_constant(LLVMGetOperand(comparison, 1), &bound))
        return NEITHER;
    switch (LLVMGetICmpPredicate(comparison)) {
    case LLVMIntULT:
        return is_power_of_two(bound) ? ALL_CLEAR : NEITHER;
    case LLVMIntUGT:
        return is_power_of_two((uint64_t)bound + 1) ? ANY_SET : NEITHER;
    case LLVMIntSGT:
        return bound == -1 ? ALL_CLEAR : NEITHER;
    case LLVMIntSLT:
        return bound == 0 ? ANY_SET : NEITHER;
    default:
        return NEITHER;
    }
}

/* An `or` of disjoint bits is a sum, and has strides. */
static bool joins_checks(LLVMValueRef value) {
    return lw_opcode(value) == LLVMOr && !LLVMGetIsDisjoint(value) && !LLVMGetNextUse(LLVMGetFirstUse(value));
}

static LLVMValueRef compare_each(LLVMBuilderRef builder, LLVMValueRef comparison, LLVMValueRef value) {
    if (!joins_checks(value))
        return LLVMBuildICmp(builder, LLVMGetICmpPredicate(comparison), value, LLVMGetOperand(comparison, 1), "");
    LLVMValueRef first = compare_each(builder, comparison, LLVMGetOperand(value, 0));
    LLVMValueRef second = compare_each(builder, comparison, LLVMGetOperand(value, 1));
    return LLVMBuildBinOp(builder, kind_of(comparison) == ALL_CLEAR ? LLVMAnd : LLVMOr, first, second, "");
}

void lw_split_bounds(lw_unit *unit) {
    bool has_split = false;
    lw_each_in_function (instruction, unit->root) {
        if (lw_opcode(instruction) != LLVMICmp || !joins_checks(LLVMGetOperand(instruction, 0)) ||
            !kind_of(instruction))
            continue;
        lw_replace(instruction,
                   compare_each(lw_builder_before(instruction), instruction, LLVMGetOperand(instruction, 0)));
        has_split = true;
    }
    if (has_split)
        lw_run_llvm_on(unit, unit->root, "dce");
}
