/* Combines the lanes' atomic updates of one address into a single update. Where the old values are wanted, each lane
 * gets what it would have seen had the lanes gone in order. */
#include "compiler/cpu/vectorize/emitter.h"
#include "compiler/ir/update.h"

/* The operand that changes nothing; false for an operation whose lanes cannot be combined. */
static bool find_neutral(LLVMValueRef atomic, uint64_t *neutral) {
    uint64_t sign = UINT64_C(1) << (lw_shape_width(LLVMTypeOf(atomic)) - 1);
    switch (LLVMGetAtomicRMWBinOp(atomic)) {
    case LLVMAtomicRMWBinOpAdd:
    case LLVMAtomicRMWBinOpSub:
    case LLVMAtomicRMWBinOpOr:
    case LLVMAtomicRMWBinOpXor:
    case LLVMAtomicRMWBinOpUMax:
        *neutral = 0;
        return true;
    case LLVMAtomicRMWBinOpAnd:
    case LLVMAtomicRMWBinOpUMin:
        *neutral = UINT64_MAX;
        return true;
    case LLVMAtomicRMWBinOpMax:
        *neutral = sign;
        return true;
    case LLVMAtomicRMWBinOpMin:
        *neutral = sign - 1;
        return true;
    default:
        return false;
    }
}

bool lw_can_combine_atomic(const lw_divergence *analysis, LLVMValueRef instruction) {
    if (!lw_vector_bits(&analysis->lanes) || lw_opcode(instruction) != LLVMAtomicRMW)
        return false;
    uint64_t neutral;
    return lw_is_uniform(analysis, lw_address_of(instruction)) && find_neutral(instruction, &neutral);
}

/* Moves each lane's value `distance` lanes up. */
static LLVMValueRef shift_up(const lw_emitter *e, LLVMValueRef vector, LLVMValueRef neutral, unsigned distance) {
    int *indexes = lw_new(int, e->width);
    for (unsigned lane = 0; lane < e->width; lane++)
        indexes[lane] = lane < distance ? e->width : lane - distance;
    return lw_shuffle(e->builder, vector, neutral, indexes, e->width);
}

bool lw_emit_combined_atomic(lw_emitter *e, LLVMValueRef instruction) {
    if (!lw_can_combine_atomic(e->analysis, instruction))
        return false;
    uint64_t neutral_bits = 0;
    find_neutral(instruction, &neutral_bits);
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(instruction);
    LLVMAtomicRMWBinOp combining = operation == LLVMAtomicRMWBinOpSub ? LLVMAtomicRMWBinOpAdd : operation;
    LLVMValueRef neutral = lw_integer(lw_widen(e, LLVMTypeOf(instruction)), neutral_bits), total = NULL;
    LLVMValueRef *earlier = lw_new(LLVMValueRef, e->part_count); /* what the lanes before each lane contribute */
    lw_each_part (part, e) {
        LLVMValueRef own = lw_vector_of(e, LLVMGetOperand(instruction, 1), part);
        LLVMValueRef running = LLVMBuildSelect(e->builder, lw_mask_of(e, part), own, neutral, "");
        for (unsigned distance = 1; distance < e->width; distance *= 2)
            running = lw_build_update(e->builder, combining, running, shift_up(e, running, neutral, distance));
        earlier[part] = shift_up(e, running, neutral, 1);
        LLVMValueRef last = LLVMBuildExtractElement(e->builder, running, lw_int32(e->width - 1), "");
        if (total) {
            LLVMValueRef from_earlier_parts = lw_splat(e->builder, total, e->width);
            earlier[part] = lw_build_update(e->builder, combining, earlier[part], from_earlier_parts);
            total = lw_build_update(e->builder, combining, total, last);
        } else {
            total = last;
        }
    }
    LLVMValueRef update = lw_emit_scalar_copy(e, instruction, 0);
    LLVMSetOperand(update, 1, total);
    LLVMValueRef old = lw_splat(e->builder, update, e->width);
    lw_each_part (part, e)
        lw_set_part(e, instruction, part, lw_build_update(e->builder, operation, old, earlier[part]));
    return true;
}
