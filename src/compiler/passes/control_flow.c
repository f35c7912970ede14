/* Gives a function's graph the form that the analyses need, and the loops that the source meant. */
#include "compiler/ir/rewrite.h"
#include "compiler/passes/aggregates.h"
#include "compiler/passes/passes.h"

static bool has_long_switch(LLVMValueRef function) {
    enum { LONG = 32 };
    lw_each_block (block, function)
        if (LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(block)) > LONG)
            return true;
    return false;
}

/* A long switch that only picks constants becomes a table at once, as LLVM takes quadratic time to tidy its cases. A
 * short one is better off as selects. */
void lw_tidy_each_function(lw_unit *unit) {
    lw_clear_variables(unit);
    lw_each_function (function, unit->module)
        if (has_long_switch(function))
            lw_run_llvm_on(unit, function, "sroa,simplifycfg<switch-to-lookup>");
    lw_run_llvm(unit, "function(sroa,early-cse,simplifycfg)");
}

void lw_canonicalize_branches(lw_unit *unit, LLVMValueRef function) {
    lw_each_block (block, function) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
        if (lw_opcode(terminator) == LLVMUnreachable) {
            LLVMBuildRetVoid(lw_builder_before(terminator));
            LLVMInstructionEraseFromParent(terminator);
        }
    }
    lw_run_llvm_on(unit, function, "mergereturn,fix-irreducible,loop-simplify,break-crit-edges,lcssa");
}

void lw_canonicalize(lw_unit *unit, LLVMValueRef function) {
    lw_run_llvm_on(unit, function, "lower-switch,unreachableblockelim");
    lw_unpack_aggregates(unit, function);
    lw_canonicalize_branches(unit, function);
}

LLVMValueRef lw_build_ballot(LLVMBuilderRef builder, bool vote) {
    LLVMModuleRef module = LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
    LLVMTypeRef type = LLVMFunctionType(lw_int_type(64), LW_TYPES(lw_int_type(32)), false);
    LLVMValueRef ballot = lw_declare(module, "__lw_sub_group_ballot", type);
    lw_add_attribute(ballot, LLVMAttributeFunctionIndex, "convergent");
    return lw_call(builder, ballot, LW_VALUES(lw_int32(vote)));
}

void lw_add_way_never_taken(LLVMValueRef before, LLVMBasicBlockRef target) {
    LLVMValueRef first = LLVMGetFirstInstruction(target); /* as the target may be the block that is split */
    LLVMBuilderRef builder = lw_open_gap_before(before);
    LLVMBasicBlockRef from = LLVMGetInsertBlock(builder);
    target = LLVMGetInstructionParent(first);
    LLVMValueRef has_no_votes = LLVMBuildIsNull(builder, lw_build_ballot(builder, false), "");
    LLVMBuildCondBr(builder, has_no_votes, LLVMGetInstructionParent(before), target);
    lw_each_phi (phi, target)
        LLVMAddIncoming(phi, &phi, &from, 1);
}
