/* hold_votes.c gives each vote a way back to its loops, in case LLVM moves it out of them. Where it has not, those ways
 * only make lanes seem to merge at the loops' latches, so that even the counters differ between lanes. They go again
 * once nothing will thread jumps any more. */
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/passes/passes.h"

typedef struct {
    LLVMValueRef branch;
    unsigned untaken; /* the position of the successor */
    LLVMBasicBlockRef target;
} way_back;

static bool is_empty_vote(LLVMValueRef value) {
    return lw_role_of(value) == LW_BALLOT && lw_calls(value, "__lw_sub_group_ballot") &&
           LLVMIsNull(LLVMGetOperand(value, 0));
}

static lw_list find_ways_back(LLVMValueRef function) {
    lw_list ways = {0};
    lw_each_block (block, function) {
        LLVMValueRef test = lw_condition_of(block), branch = LLVMGetBasicBlockTerminator(block);
        if (!test || lw_opcode(test) != LLVMICmp || !LLVMIsNull(LLVMGetOperand(test, 1)))
            continue;
        LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
        if (!is_empty_vote(LLVMGetOperand(test, 0)) || (predicate != LLVMIntEQ && predicate != LLVMIntNE))
            continue;
        way_back *way = lw_new(way_back, 1);
        *way = (way_back){branch, predicate == LLVMIntEQ, LLVMGetSuccessor(branch, predicate == LLVMIntEQ)};
        lw_push(&ways, way);
    }
    return ways;
}

static bool votes_stay_in_their_loops(LLVMValueRef function, const lw_list *ways) {
    const lw_cfg *with = lw_build_cfg(function);
    lw_each (const way_back *, way, ways)
        LLVMSetSuccessor(way->branch, way->untaken, LLVMGetSuccessor(way->branch, !way->untaken));
    const lw_cfg *without = lw_build_cfg(function);
    lw_each (const way_back *, way, ways)
        LLVMSetSuccessor(way->branch, way->untaken, way->target);
    lw_each_node (node, without)
        lw_each_instruction (instruction, node->block)
            if (lw_involves_sub_group(instruction) && node->depth != lw_node_of(with, node->block)->depth)
                return false;
    return true;
}

static void release_votes(lw_unit *unit, LLVMValueRef function) {
    if (!find_ways_back(function).count)
        return;
    lw_canonicalize(unit, function);
    lw_list ways = find_ways_back(function);
    if (!votes_stay_in_their_loops(function, &ways))
        return;
    lw_each (const way_back *, way, &ways) {
        LLVMValueRef vote = LLVMGetOperand(LLVMGetCondition(way->branch), 0);
        if (lw_opcode(vote))
            lw_replace(vote, LLVMConstNull(LLVMTypeOf(vote)));
    }
    lw_run_llvm_on(unit, function, "sccp,unreachableblockelim,instsimplify");
    lw_canonicalize(unit, function);
}

void lw_release_votes(lw_unit *unit) {
    lw_each (lw_region *, region, &lw_cpu(unit)->regions) {
        lw_list functions = lw_call_tree(region->function);
        lw_each (LLVMValueRef, function, &functions)
            release_votes(unit, function);
    }
}
