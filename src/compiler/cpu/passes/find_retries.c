/* Finds the loops that repeat a compare-and-swap only because another work-item was quicker. They wait for nobody, so
 * they can run in lanes. Most stand in for the atomic sum of reals that OpenCL C 1.2 lacks, and become one:
 *
 *     seen = *p;
 *     do {
 *         old = seen;                                      =>      old = atomic_add(p, x);
 *         seen = atomic_cmpxchg(p, old, old + x);
 *     } while (seen != old);
 */
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/passes/passes.h"
#include "compiler/ir/rewrite.h"

/* A loop around a compare-and-swap. */
typedef struct {
    LLVMBasicBlockRef block;
    LLVMBasicBlockRef latch; /* the same block, or one more that only leads back */
    LLVMValueRef swap;
    LLVMValueRef guess; /* the phi or the load that the expected value comes from */
} retry_loop;

static LLVMValueRef without_casts(LLVMValueRef value) {
    while (lw_opcode(value) == LLVMBitCast || lw_opcode(value) == LLVMAddrSpaceCast)
        value = LLVMGetOperand(value, 0);
    return value;
}

static bool is_in(const retry_loop *loop, LLVMValueRef value) {
    LLVMBasicBlockRef home = lw_opcode(value) ? LLVMGetInstructionParent(value) : NULL;
    return home == loop->block || home == loop->latch;
}

static lw_list instructions_of(const retry_loop *loop) {
    lw_list instructions = {0};
    lw_each_instruction (instruction, loop->block)
        lw_push(&instructions, instruction);
    if (loop->latch != loop->block)
        lw_each_instruction (instruction, loop->latch)
            lw_push(&instructions, instruction);
    return instructions;
}

static bool is_field(const retry_loop *loop, LLVMValueRef value, unsigned field) {
    value = without_casts(value);
    return lw_opcode(value) == LLVMExtractValue && LLVMGetOperand(value, 0) == loop->swap &&
           LLVMGetIndices(value)[0] == field;
}

static bool reads_the_sum(const retry_loop *loop, LLVMValueRef value) {
    return lw_opcode(value) == LLVMLoad &&
           without_casts(lw_address_of(value)) == without_casts(lw_address_of(loop->swap));
}

/* Whether the value is what the swap found, in a round in which it failed. */
static bool is_found_value(const retry_loop *loop, LLVMValueRef value) {
    value = without_casts(value);
    if (lw_opcode(value) == LLVMSelect && is_field(loop, LLVMGetOperand(value, 0), 1))
        value = LLVMGetOperand(value, 2);
    return is_field(loop, value, 0);
}

static bool guesses_afresh(const retry_loop *loop) {
    if (!is_in(loop, loop->guess))
        return false;
    if (lw_opcode(loop->guess) != LLVMPHI)
        return reads_the_sum(loop, loop->guess);
    LLVMValueRef next = lw_incoming_from(loop->guess, loop->latch);
    return is_found_value(loop, next) || (is_in(loop, next) && reads_the_sum(loop, without_casts(next)));
}

static bool ends_with_success(const retry_loop *loop) {
    LLVMValueRef condition = lw_condition_of(loop->block);
    bool leaves_if_true = LLVMGetSuccessor(LLVMGetBasicBlockTerminator(loop->block), 1) == loop->latch;
    if (lw_opcode(condition) != LLVMICmp)
        return leaves_if_true && is_field(loop, condition, 1);
    unsigned found = is_field(loop, LLVMGetOperand(condition, 1), 0);
    return LLVMGetICmpPredicate(condition) == (leaves_if_true ? LLVMIntEQ : LLVMIntNE) &&
           is_field(loop, LLVMGetOperand(condition, found), 0) &&
           without_casts(LLVMGetOperand(condition, !found)) == loop->guess;
}

/* A second phi would count the rounds, or remember one that failed. A second read before the swap would come to see
 * the sum too early. */
static bool does_nothing_else(const retry_loop *loop) {
    lw_list instructions = instructions_of(loop);
    bool has_swapped = false;
    lw_each (LLVMValueRef, instruction, &instructions) {
        lw_role role = lw_role_of(instruction);
        has_swapped |= instruction == loop->swap;
        bool reads_again = has_swapped && reads_the_sum(loop, instruction);
        bool belongs = instruction == loop->swap || instruction == loop->guess || reads_again;
        if (!belongs && role != LW_PURE && role != LW_TERMINATOR)
            return false;
    }
    return true;
}

/* What the loop adds, or NULL. */
static LLVMValueRef find_addend(const retry_loop *loop, LLVMAtomicRMWBinOp *operation) {
    LLVMValueRef sum = without_casts(LLVMGetOperand(loop->swap, 2));
    LLVMOpcode opcode = lw_opcode(sum);
    bool is_sum = opcode == LLVMFAdd || opcode == LLVMAdd;
    if ((!is_sum && opcode != LLVMFSub) || !lw_is_scalar(LLVMTypeOf(sum)))
        return NULL;
    unsigned old = is_sum && without_casts(LLVMGetOperand(sum, 1)) == loop->guess;
    LLVMValueRef addend = LLVMGetOperand(sum, !old);
    if (without_casts(LLVMGetOperand(sum, old)) != loop->guess || is_in(loop, addend))
        return NULL;
    *operation = opcode == LLVMAdd ? LLVMAtomicRMWBinOpAdd : LLVMAtomicRMWBinOpFAdd;
    return opcode == LLVMFSub ? LLVMBuildFNeg(lw_builder_before(lw_first_after_phis(loop->block)), addend, "") : addend;
}

/* The read that made the first guess has no more use, volatile or not. */
static void allow_removal(const retry_loop *loop, LLVMValueRef value) {
    value = without_casts(value);
    if (!reads_the_sum(loop, value))
        return;
    LLVMUseRef use = LLVMGetFirstUse(value);
    if (is_in(loop, value) || !LLVMGetNextUse(use)) {
        LLVMSetVolatile(value, false);
        LLVMSetOrdering(value, LLVMAtomicOrderingNotAtomic);
    }
}

/* The block stays, as a round in which the guess is right. */
static void replace(const retry_loop *loop, LLVMAtomicRMWBinOp operation, LLVMValueRef addend) {
    allow_removal(loop, loop->guess);
    for (unsigned i = 0; lw_opcode(loop->guess) == LLVMPHI && i < LLVMCountIncoming(loop->guess); i++)
        allow_removal(loop, LLVMGetIncomingValue(loop->guess, i));

    LLVMValueRef place = is_in(loop, addend) ? LLVMGetNextInstruction(addend) : lw_first_after_phis(loop->block);
    LLVMBuilderRef builder = lw_builder_before(place);
    LLVMAtomicOrdering ordering = LLVMGetCmpXchgSuccessOrdering(loop->swap);
    LLVMValueRef old = LLVMBuildAtomicRMW(builder, operation, lw_address_of(loop->swap), addend, ordering, false);
    LLVMReplaceAllUsesWith(loop->guess, LLVMBuildBitCast(builder, old, LLVMTypeOf(loop->guess), ""));

    builder = lw_builder_before(loop->swap);
    LLVMValueRef result = LLVMGetPoison(LLVMTypeOf(loop->swap));
    result = LLVMBuildInsertValue(builder, result, LLVMGetOperand(loop->swap, 1), 0, "");
    lw_replace(loop->swap, LLVMBuildInsertValue(builder, result, lw_integer(lw_int_type(1), 1), 1, ""));
}

static bool is_latch_of(LLVMBasicBlockRef latch, LLVMBasicBlockRef block) {
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(latch);
    bool has_one_way_in = !LLVMGetNextUse(LLVMGetFirstUse(LLVMBasicBlockAsValue(latch)));
    return latch == block || (has_one_way_in && LLVMGetNumSuccessors(jump) == 1 && LLVMGetSuccessor(jump, 0) == block);
}

/* NULL unless one side of the block's branch leads straight back to it. */
static LLVMBasicBlockRef find_latch(LLVMBasicBlockRef block) {
    if (!lw_condition_of(block))
        return NULL;
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
    LLVMBasicBlockRef first = LLVMGetSuccessor(branch, 0), second = LLVMGetSuccessor(branch, 1);
    if (is_latch_of(first, block) == is_latch_of(second, block))
        return NULL;
    return is_latch_of(first, block) ? first : second;
}

/* Returns whether it has replaced the loop. */
static bool try_swap(LLVMValueRef swap) {
    LLVMBasicBlockRef block = LLVMGetInstructionParent(swap);
    retry_loop loop = {block, find_latch(block), swap, without_casts(LLVMGetOperand(swap, 1))};
    if (!loop.latch || is_in(&loop, lw_address_of(swap)))
        return false;
    if (!guesses_afresh(&loop) || !ends_with_success(&loop) || !does_nothing_else(&loop))
        return false;
    LLVMAtomicRMWBinOp operation;
    LLVMValueRef addend = find_addend(&loop, &operation);
    if (addend) {
        replace(&loop, operation, addend);
        return true;
    }
    lw_list instructions = instructions_of(&loop);
    lw_each (LLVMValueRef, instruction, &instructions)
        if (lw_address_of(instruction))
            lw_mark(instruction, LW_RETRIES);
    return false;
}

void lw_find_retries(lw_unit *unit) {
    lw_list functions = lw_call_tree(unit->root);
    lw_each (LLVMValueRef, function, &functions) {
        lw_list swaps = {0};
        lw_each_in_function (instruction, function)
            if (lw_opcode(instruction) == LLVMAtomicCmpXchg)
                lw_push(&swaps, instruction);
        bool has_changed = false;
        lw_each (LLVMValueRef, swap, &swaps)
            has_changed |= try_swap(swap);
        if (has_changed)
            lw_run_llvm_on(unit, function, "instsimplify,simplifycfg,adce");
    }
}
