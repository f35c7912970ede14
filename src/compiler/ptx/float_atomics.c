/* The card's atomic addition of floats in global memory takes denormals for zero. That cannot show if the operand is
 * large enough: a denormal is then under half its last place, and no sum is denormal. Smaller operands get a loop:
 *
 *                                   if (|x| < 2^-100)
 *     old = atomic_add(p, x)   =>       do old = *p; while (old + x != old && !compare_and_swap(p, old, old + x));
 *                                   else
 *                                       old = atomic_add(p, x);
 *
 * Doubles, and floats in shared memory, keep their denormals. LLVM makes loops of all other operations. */
#include "compiler/analysis/calls.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ptx/passes.h"

#define LEAST_SAFE_OPERAND 0x1p-100

static bool may_flush(LLVMValueRef instruction) {
    if (lw_opcode(instruction) != LLVMAtomicRMW || LLVMGetAtomicRMWBinOp(instruction) != LLVMAtomicRMWBinOpFAdd)
        return false;
    bool is_float = lw_is_kind(LLVMTypeOf(instruction), LLVMFloatTypeKind);
    return is_float && !lw_points_to(lw_address_of(instruction), LW_LOCAL);
}

/* Returns the old value. A sum that changes nothing is not stored, so adding zeros causes no contention. */
static LLVMValueRef add_in_loop(LLVMBuilderRef builder, LLVMValueRef addition) {
    LLVMValueRef address = lw_address_of(addition), operand = LLVMGetOperand(addition, 1);
    LLVMTypeRef word = lw_int_type(32);
    LLVMBasicBlockRef attempt = lw_next_block(builder, "attempt"), added = lw_next_block(builder, "added");
    lw_continue_in(builder, attempt);
    LLVMValueRef old_bits = LLVMBuildLoad2(builder, word, address, "");
    LLVMSetOrdering(old_bits, LLVMAtomicOrderingMonotonic);
    LLVMSetAtomicSyncScopeID(old_bits, LLVMGetAtomicSyncScopeID(addition));
    LLVMValueRef old = LLVMBuildBitCast(builder, old_bits, LLVMTypeOf(addition), "");
    LLVMValueRef sum_bits = LLVMBuildBitCast(builder, LLVMBuildFAdd(builder, old, operand, ""), word, "");
    lw_continue_if(builder, LLVMBuildICmp(builder, LLVMIntNE, sum_bits, old_bits, ""), added, false);
    LLVMValueRef swap =
        LLVMBuildAtomicCmpXchgSyncScope(builder, address, old_bits, sum_bits, LLVMAtomicOrderingMonotonic,
                                        LLVMAtomicOrderingMonotonic, LLVMGetAtomicSyncScopeID(addition));
    LLVMBuildCondBr(builder, LLVMBuildExtractValue(builder, swap, 1, ""), added, attempt);
    LLVMPositionBuilderAtEnd(builder, added);
    return old;
}

static bool is_safe_constant(LLVMValueRef operand) {
    LLVMBool is_inexact;
    return LLVMIsAConstantFP(operand) &&
           __builtin_fabs(LLVMConstRealGetDouble(operand, &is_inexact)) >= LEAST_SAFE_OPERAND;
}

static void divert_tiny_operands(LLVMValueRef addition) {
    LLVMTypeRef type = LLVMTypeOf(addition);
    LLVMBuilderRef builder = lw_open_gap_before(addition);
    LLVMBasicBlockRef rest = LLVMGetInstructionParent(addition), tiny = lw_next_block(builder, "tiny");
    LLVMValueRef size = lw_call_intrinsic(builder, "llvm.fabs", &type, 1, LW_VALUES(LLVMGetOperand(addition, 1)));
    LLVMValueRef is_safe = LLVMBuildFCmp(builder, LLVMRealUGE, size, LLVMConstReal(type, LEAST_SAFE_OPERAND), "");
    lw_continue_if(builder, is_safe, tiny, true);

    LLVMValueRef results[2];
    LLVMBasicBlockRef ways[2];
    results[0] = lw_copy(builder, addition);
    ways[0] = LLVMGetInsertBlock(builder);
    LLVMBuildBr(builder, rest);
    LLVMPositionBuilderAtEnd(builder, tiny);
    results[1] = add_in_loop(builder, addition);
    ways[1] = LLVMGetInsertBlock(builder);
    LLVMBuildBr(builder, rest);

    LLVMValueRef old = LLVMBuildPhi(lw_builder_before(addition), type, "");
    LLVMAddIncoming(old, results, ways, LW_COUNT(ways));
    lw_replace(addition, old);
}

/* By now every such addition is relaxed, and stands between the fences that its order asks for. */
void lw_keep_atomic_denormals(lw_unit *unit) {
    if (unit->flushes_denormals)
        return;
    lw_list instructions = lw_instructions_below(unit->root);
    lw_each (LLVMValueRef, instruction, &instructions)
        if (may_flush(instruction) && !is_safe_constant(LLVMGetOperand(instruction, 1)))
            divert_tiny_operands(instruction);
}
