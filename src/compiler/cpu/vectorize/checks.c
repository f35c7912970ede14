/* The scalar tests behind speculation. Each operation is monotonic in its varying operand, so what holds for the
 * tile's lowest and highest lane holds for all, provided that the values between them do not wrap. */
#include "compiler/analysis/speculation.h"
#include "compiler/cpu/vectorize/emitter.h"

#include <string.h>

static bool is_signed(LLVMValueRef instruction) {
    if (lw_opcode(instruction) == LLVMICmp)
        return LLVMGetICmpPredicate(instruction) >= LLVMIntSGT;
    return lw_calls(instruction, "llvm.smin") || lw_calls(instruction, "llvm.smax");
}

static LLVMValueRef build_test(const lw_emitter *e, LLVMValueRef instruction) {
    LLVMBuilderRef builder = e->builder;
    LLVMOpcode opcode = lw_opcode(instruction);
    unsigned position = lw_speculated_operand(e->analysis, instruction);
    LLVMValueRef value = LLVMGetOperand(instruction, position);
    LLVMValueRef other = lw_scalar_of(e, LLVMGetOperand(instruction, !position), 0);
    if (opcode == LLVMSelect)
        return position == 1 ? other : LLVMBuildNot(builder, other, "");

    lw_shape shape = lw_shape_of(e->analysis, value);
    unsigned lowest = lw_lowest_lane(&shape), highest = lw_highest_lane(&shape);
    LLVMValueRef low = lw_scalar_of(e, value, lowest), high = lw_scalar_of(e, value, highest), holds;
    LLVMValueRef span = lw_integer(LLVMTypeOf(value), lw_lane_span(&shape));
    if (opcode == LLVMICmp && LLVMGetICmpPredicate(instruction) <= LLVMIntNE)
        return LLVMBuildICmp(builder, LLVMIntUGT, LLVMBuildSub(builder, other, low, ""), span, "");
    if (opcode == LLVMICmp) {
        holds = LLVMBuildICmp(builder, LLVMIntEQ, lw_emit_scalar_copy(e, instruction, lowest),
                              lw_emit_scalar_copy(e, instruction, highest), "");
    } else if (lw_is_division(instruction)) {
        /* With both operands positive, signed and unsigned division agree. */
        LLVMValueRef zero = LLVMConstNull(LLVMTypeOf(value));
        LLVMValueRef is_positive =
            LLVMBuildAnd(builder, LLVMBuildICmp(builder, LLVMIntSGT, other, zero, ""),
                         LLVMBuildICmp(builder, LLVMIntSGE, LLVMBuildOr(builder, low, high, ""), zero, ""), "");
        lw_continue_if(builder, LLVMBuildFreeze(builder, is_positive, ""), e->give_up, true);
        LLVMValueRef rest =
            LLVMBuildBinOp(builder, opcode == LLVMSDiv || opcode == LLVMSRem ? LLVMSRem : LLVMURem, low, other, "");
        return LLVMBuildICmp(builder, LLVMIntULT, LLVMBuildAdd(builder, rest, span, ""), other, "");
    } else {
        bool is_min = strstr(lw_callee_name(instruction), "min") != NULL;
        LLVMValueRef result = lw_emit_scalar_copy(e, instruction, is_min ? highest : lowest);
        holds = LLVMBuildICmp(builder, LLVMIntEQ, result, is_min ? high : low, "");
    }
    if (lw_never_wraps(&shape, lw_shape_width(LLVMTypeOf(value))))
        return holds;
    return LLVMBuildAnd(builder, holds,
                        LLVMBuildICmp(builder, is_signed(instruction) ? LLVMIntSLE : LLVMIntULE, low, high, ""), "");
}

void lw_emit_speculation_check(lw_emitter *e, LLVMValueRef instruction) {
    LLVMValueRef holds = build_test(e, instruction);
    lw_continue_if(e->builder, e->masks ? LLVMBuildFreeze(e->builder, holds, "") : holds, e->give_up, true);
}
