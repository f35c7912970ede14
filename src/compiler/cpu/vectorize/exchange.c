/* The sub-group's primitives. A sub-group is one vector. */
#include "compiler/cpu/vectorize/emitter.h"

/* Extractions become one shuffle if their lanes prove constant. If not, LLVM stores the whole vector anew for each. */
enum { LONGEST_EXTRACTED = 32 };

static LLVMValueRef permute_by(const lw_emitter *e, LLVMValueRef vector, LLVMValueRef lanes) {
    LLVMValueRef permuted = lw_build_lane_permute(e->isa, e->builder, vector, lanes);
    if (permuted)
        return permuted;
    lanes = LLVMBuildAnd(e->builder, lanes, lw_integer(LLVMTypeOf(lanes), e->width - 1), "");
    LLVMValueRef result = LLVMGetPoison(LLVMTypeOf(vector));
    LLVMValueRef spilled = e->width > LONGEST_EXTRACTED ? lw_spill_lanes(e->builder, vector) : NULL;
    for (unsigned lane = 0; lane < e->width; lane++) {
        LLVMValueRef from = LLVMBuildExtractElement(e->builder, lanes, lw_int32(lane), "");
        LLVMValueRef value = spilled ? lw_spilled_lane(e->builder, spilled, from)
                                     : LLVMBuildExtractElement(e->builder, vector, from, "");
        result = LLVMBuildInsertElement(e->builder, result, value, lw_int32(lane), "");
    }
    return result;
}

void lw_emit_shuffle(lw_emitter *e, LLVMValueRef call) {
    LLVMValueRef from = LLVMGetOperand(call, 1);
    lw_each_part (part, e) {
        LLVMValueRef offered = lw_vector_of(e, LLVMGetOperand(call, 0), part);
        LLVMValueRef vector = LLVMBuildFreeze(e->builder, offered, ""), result;
        if (lw_is_uniform(e->analysis, from)) {
            LLVMValueRef lane = LLVMBuildAnd(e->builder, lw_scalar_of(e, from, 0), lw_int32(e->width - 1), "");
            result = LLVMBuildExtractElement(e->builder, vector, lane, "");
        } else {
            LLVMValueRef lanes = LLVMBuildFreeze(e->builder, lw_vector_of(e, from, part), "");
            result = permute_by(e, vector, lanes);
        }
        lw_set_part(e, call, part, result);
    }
}

void lw_emit_ballot(lw_emitter *e, LLVMValueRef call) {
    lw_each_part (part, e) {
        LLVMValueRef predicates = lw_vector_of(e, LLVMGetOperand(call, 0), part);
        LLVMValueRef votes = LLVMBuildIsNotNull(e->builder, predicates, "");
        votes = LLVMBuildSelect(e->builder, lw_mask_of(e, part), votes, LLVMConstNull(LLVMTypeOf(votes)), "");
        LLVMValueRef bits = lw_mask_bits(e->builder, votes);
        lw_set_part(e, call, part, LLVMBuildZExtOrBitCast(e->builder, bits, LLVMTypeOf(call), ""));
    }
}
