/* Lets lanes that run in step take turns at a spin lock. A lane that leaves a loop waits for the others to leave it
 * too, so the holder of the lock would wait for those that wait for it. The loop is therefore stretched over the
 * release, and the lanes that have failed try again only after that:
 *
 *                                       again: if (resumes) goto retry;
 *     a;                                       a;
 *     while (!take(lock));      =>      retry: if (!take(lock)) { resumes = true; goto again; }
 *     b;                                       b;
 *     release(lock);                           release(lock);
 *                                              if (ballot(0)) goto again;
 *
 * A sub-group function in `b` then has the lanes that got through in one round. The others stand back only once some
 * lane has got through, so a lock that one lane takes for its whole sub-group keeps that together. */
#include "compiler/analysis/waits.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/passes.h"
#include "compiler/reply.h"

/* The jumps stand for their blocks, which get split. */
typedef struct {
    const lw_wait *wait;
    LLVMValueRef from_start, into_loop, back;
} turn;

static turn *plan_turn(const lw_divergence *analysis, const lw_wait *wait) {
    const lw_node *latch = analysis->cfg->nodes[wait->loop->loop_end - 1];
    turn *t = lw_new(turn, 1);
    *t = (turn){wait, LLVMGetBasicBlockTerminator(wait->start->block),
                LLVMGetBasicBlockTerminator(wait->loop->parent->block), LLVMGetBasicBlockTerminator(latch->block)};
    /* A ballot sees only one vector, and not whether a lane of another has got through. */
    if (wait->holds_exchange && lw_lane_bits(&analysis->lanes) > lw_vector_bits(&analysis->lanes))
        lw_fatal("a sub-group function stands inside a spin lock, in a kernel whose work-items also pass values through "
                 "volatile memory; move it out of the lock");
    return t;
}

/* Makes the lanes go round at once for as long as none has got through. Returns where they come to take turns. */
static LLVMBasicBlockRef spin_until_one_is_through(const turn *t, LLVMBuilderRef builder) {
    LLVMBasicBlockRef header = LLVMGetSuccessor(t->back, 0);
    lw_split_block_before(t->into_loop);
    LLVMBasicBlockRef retry = LLVMGetInstructionParent(t->into_loop);
    LLVMValueRef arrived = lw_variable(lw_function_of(t->back), lw_int_type(32));
    LLVMBuilderRef entering = lw_builder_before(t->into_loop);
    LLVMBuildStore(entering, lw_build_ballot(entering, true), arrived);

    LLVMValueRef left = lw_build_ballot(builder, true);
    LLVMValueRef is_any_through =
        LLVMBuildICmp(builder, LLVMIntNE, left, LLVMBuildLoad2(builder, lw_int_type(32), arrived, ""), "");
    lw_continue_if(builder, is_any_through, header, false);
    return retry;
}

static void stretch(const turn *t) {
    LLVMValueRef function = lw_function_of(t->back), resumes = lw_variable(function, lw_int_type(1));
    LLVMValueRef no = lw_integer(lw_int_type(1), 0), yes = lw_integer(lw_int_type(1), 1);
    LLVMBasicBlockRef again = lw_new_block(function, "again"), stand_back = lw_new_block(function, "stand_back");

    LLVMBuilderRef builder = lw_open_gap_before(t->from_start);
    LLVMBuildStore(builder, no, resumes);
    LLVMBuildBr(builder, again);
    LLVMBasicBlockRef first_time = LLVMGetInstructionParent(t->from_start), retry = LLVMGetSuccessor(t->back, 0);

    LLVMPositionBuilderAtEnd(builder, stand_back);
    if (t->wait->holds_exchange)
        retry = spin_until_one_is_through(t, builder);
    LLVMBuildStore(builder, yes, resumes);
    LLVMBuildBr(builder, again);
    LLVMSetSuccessor(t->back, 0, stand_back);

    /* The ballot keeps LLVM from threading the jumps past this block. */
    LLVMPositionBuilderAtEnd(builder, again);
    lw_build_ballot(builder, false);
    LLVMBuildCondBr(builder, LLVMBuildLoad2(builder, lw_int_type(1), resumes, ""), retry, first_time);
    lw_each (LLVMValueRef, release, &t->wait->releases)
        lw_add_way_never_taken(LLVMGetNextInstruction(release), again);
}

bool lw_take_turns(lw_unit *unit, const lw_divergence *analysis) {
    lw_list waits = lw_find_waits(analysis), turns = {0};
    if (!waits.count)
        return false;
    lw_each (const lw_wait *, wait, &waits)
        lw_push(&turns, plan_turn(analysis, wait));
    /* With all values in variables, jumps can be added freely. */
    LLVMValueRef function = LLVMGetBasicBlockParent(analysis->cfg->nodes[0]->block);
    lw_run_llvm_on(unit, function, "reg2mem");
    lw_each (const turn *, t, &turns)
        stretch(t);
    lw_run_llvm_on(unit, function, "mem2reg");
    lw_canonicalize_branches(unit, function);
    return true;
}
