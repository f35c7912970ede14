/* Kernels that give each work-item a tunable number of rows are often built with one. LLVM does not see that the loop
 * then never repeats, and in lanes it would cost masks and the strides of whatever it computes:
 *
 *     for (y = first; y < min(rows, first + 1); y++)    =>    if (first < rows)
 */
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/passes/passes.h"

/* The `x` of `x + step`, or NULL. */
static LLVMValueRef before_step(LLVMValueRef sum, int64_t *step) {
    bool is_step = lw_opcode(sum) == LLVMAdd && lw_is_constant(LLVMGetOperand(sum, 1), step);
    return is_step ? LLVMGetOperand(sum, 0) : NULL;
}

/* Whether `bound` is at most what `next` is in the first round of the loop that `latch` closes. */
static bool is_reached_at_once(LLVMValueRef next, LLVMValueRef bound, const char *minimum, LLVMValueRef latch) {
    int64_t step, reach;
    LLVMValueRef counter = before_step(next, &step);
    if (!counter || lw_opcode(counter) != LLVMPHI || LLVMCountIncoming(counter) != 2 || !lw_calls(bound, minimum))
        return false;
    LLVMBasicBlockRef end = LLVMGetInstructionParent(latch), header = LLVMGetInstructionParent(counter);
    if (LLVMGetSuccessor(latch, 0) != header || LLVMGetSuccessor(latch, 1) == header)
        return false;
    LLVMValueRef first = LLVMGetIncomingValue(counter, LLVMGetIncomingBlock(counter, 0) == end);
    for (unsigned i = 0; i < 2; i++)
        if (before_step(LLVMGetOperand(bound, i), &reach) == first && reach == step)
            return true;
    return false;
}

static bool never_repeats(LLVMValueRef latch) {
    LLVMValueRef condition = LLVMGetCondition(latch);
    LLVMIntPredicate predicate = lw_opcode(condition) == LLVMICmp ? LLVMGetICmpPredicate(condition) : LLVMIntEQ;
    if (predicate != LLVMIntSLT && predicate != LLVMIntULT)
        return false;
    const char *minimum = predicate == LLVMIntSLT ? "llvm.smin" : "llvm.umin";
    return is_reached_at_once(LLVMGetOperand(condition, 0), LLVMGetOperand(condition, 1), minimum, latch);
}

void lw_drop_single_rounds(lw_unit *unit) {
    lw_each_function (function, unit->module)
        lw_each_block (block, function)
            if (lw_condition_of(block) && never_repeats(LLVMGetBasicBlockTerminator(block)))
                LLVMSetCondition(LLVMGetBasicBlockTerminator(block), lw_integer(lw_int_type(1), 0));
}
