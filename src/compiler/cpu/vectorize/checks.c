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

/* The varying operand in the tile's lowest and highest lane, and the operand that all lanes share. */
typedef struct {
    unsigned lowest, highest;
    LLVMValueRef low, high, span, other;
} tile_ends;

/* For == and !=. */
static LLVMValueRef equals_no_lane(LLVMBuilderRef builder, const tile_ends *ends) {
    LLVMValueRef above_low = LLVMBuildSub(builder, ends->other, ends->low, "");
    return LLVMBuildICmp(builder, LLVMIntUGT, above_low, ends->span, "");
}

static LLVMValueRef ends_compare_alike(const lw_emitter *e, LLVMValueRef comparison, const tile_ends *ends) {
    LLVMValueRef at_highest = lw_emit_scalar_copy(e, comparison, ends->highest);
    LLVMValueRef at_lowest = lw_emit_scalar_copy(e, comparison, ends->lowest);
    return LLVMBuildICmp(e->builder, LLVMIntEQ, at_lowest, at_highest, "");
}

/* With both operands positive, signed and unsigned division agree. */
static void require_positive(const lw_emitter *e, const tile_ends *ends) {
    LLVMBuilderRef builder = e->builder;
    LLVMValueRef zero = LLVMConstNull(LLVMTypeOf(ends->low));
    LLVMValueRef signs = LLVMBuildOr(builder, ends->low, ends->high, "");
    LLVMValueRef dividends_pass = LLVMBuildICmp(builder, LLVMIntSGE, signs, zero, "");
    LLVMValueRef divisor_passes = LLVMBuildICmp(builder, LLVMIntSGT, ends->other, zero, "");
    LLVMValueRef both_pass = LLVMBuildAnd(builder, divisor_passes, dividends_pass, "");
    lw_continue_if(builder, LLVMBuildFreeze(builder, both_pass, ""), e->give_up, true);
}

static LLVMValueRef lanes_share_quotient(const lw_emitter *e, LLVMOpcode opcode, const tile_ends *ends) {
    require_positive(e, ends);
    LLVMOpcode remainder = opcode == LLVMSDiv || opcode == LLVMSRem ? LLVMSRem : LLVMURem;
    LLVMValueRef low_rest = LLVMBuildBinOp(e->builder, remainder, ends->low, ends->other, "");
    LLVMValueRef high_rest = LLVMBuildAdd(e->builder, low_rest, ends->span, "");
    return LLVMBuildICmp(e->builder, LLVMIntULT, high_rest, ends->other, "");
}

/* A minimum clamps the highest lane first, and a maximum the lowest. */
static LLVMValueRef clamps_no_lane(const lw_emitter *e, LLVMValueRef call, const tile_ends *ends) {
    bool is_min = strstr(lw_callee_name(call), "min") != NULL;
    LLVMValueRef result = lw_emit_scalar_copy(e, call, is_min ? ends->highest : ends->lowest);
    LLVMValueRef unclamped = is_min ? ends->high : ends->low;
    return LLVMBuildICmp(e->builder, LLVMIntEQ, result, unclamped, "");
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
    tile_ends ends = {.lowest = lw_lowest_lane(&shape), .highest = lw_highest_lane(&shape), .other = other};
    ends.low = lw_scalar_of(e, value, ends.lowest);
    ends.high = lw_scalar_of(e, value, ends.highest);
    ends.span = lw_integer(LLVMTypeOf(value), lw_lane_span(&shape));
    if (opcode == LLVMICmp && LLVMGetICmpPredicate(instruction) <= LLVMIntNE)
        return equals_no_lane(builder, &ends);
    if (lw_is_division(instruction))
        return lanes_share_quotient(e, opcode, &ends);

    LLVMValueRef holds =
        opcode == LLVMICmp ? ends_compare_alike(e, instruction, &ends) : clamps_no_lane(e, instruction, &ends);
    if (lw_never_wraps(&shape, lw_shape_width(LLVMTypeOf(value))))
        return holds;
    LLVMIntPredicate at_most = is_signed(instruction) ? LLVMIntSLE : LLVMIntULE;
    LLVMValueRef does_not_wrap = LLVMBuildICmp(builder, at_most, ends.low, ends.high, "");
    return LLVMBuildAnd(builder, holds, does_not_wrap, "");
}

void lw_emit_speculation_check(lw_emitter *e, LLVMValueRef instruction) {
    LLVMValueRef holds = build_test(e, instruction);
    if (e->masks)
        holds = LLVMBuildFreeze(e->builder, holds, "");
    lw_continue_if(e->builder, holds, e->give_up, true);
}
