/* Chooses what to inline. All of it, if the budget can pay for that and for the unrolling that follows. Otherwise the
 * smallest functions, which gain most by it; the others are kept, and their calls stay real calls. */
#include "compiler/analysis/calls.h"
#include "compiler/ir/portable.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/budget.h"
#include "compiler/passes/passes.h"

#include <math.h>

static bool is_inlinable(const lw_unit *unit, LLVMValueRef function) {
    return function != unit->root && !LLVMIsDeclaration(function) && !lw_is_rare_function(function);
}

static void force_inlining(LLVMValueRef function) {
    lw_remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
    lw_each_use (use, function)
        if (lw_opcode(LLVMGetUser(use)) == LLVMCall)
            LLVMRemoveCallSiteEnumAttribute(LLVMGetUser(use), LLVMAttributeFunctionIndex,
                                            LLVMGetEnumAttributeKind(lw_attribute("noinline", 0)));
    lw_remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
    lw_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
}

void lw_inline_everything(lw_unit *unit) {
    lw_each_function (function, unit->module)
        if (is_inlinable(unit, function))
            force_inlining(function);
}

/* Not every `noinline` is the author's wish: Clang marks every function so without optimization, and the library's
 * marks only keep its own modules small. A kernel's mark is about other kernels' calls. */
void lw_ready_for_inlining(const lw_unit *unit, LLVMValueRef function) {
    LLVMSetLinkage(function, LLVMInternalLinkage);
    if (lw_is_rare_function(function))
        return;
    bool is_kernel = function == unit->kernel || lw_is_kernel_body(function);
    if (is_kernel || !lw_is_from_program(function) ||
        lw_find_attribute(function, LLVMAttributeFunctionIndex, "optnone"))
        force_inlining(function);
}

double lw_largest_inlined(const lw_unit *unit, const lw_call_graph *graph) {
    /* Once some calls must stay, those of larger functions cost nothing worth the time to compile their copies. */
    enum { LARGEST_AMONG_CALLS = 1000 };
    double most = unit->budget.source_size + lw_budget_left(unit);
    if (lw_foresee_inlining(graph, most, most) <= most)
        return most;
    double largest = LW_MIN(most, LARGEST_AMONG_CALLS);
    while (largest >= 1 && lw_foresee_inlining(graph, largest, most) > most)
        largest = floor(largest / 2);
    return largest;
}

static void keep(lw_unit *unit, const lw_routine *routine) {
    LLVMValueRef function = routine->function;
    lw_remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
    lw_add_attribute(function, LLVMAttributeFunctionIndex, "noinline");
    lw_add_attribute(function, LLVMAttributeFunctionIndex, "convergent");
    lw_each_use (use, function)
        LLVMRemoveCallSiteEnumAttribute(LLVMGetUser(use), LLVMAttributeFunctionIndex,
                                        LLVMGetEnumAttributeKind(lw_attribute("alwaysinline", 0)));
    if (routine->exchanges)
        LLVMAddTargetDependentFunctionAttr(function, LW_EXCHANGES, "");
    if (routine->polls)
        LLVMAddTargetDependentFunctionAttr(function, LW_POLLS, "");
    const char *why = routine->wants_to_be_kept ? "it is marked noinline" : "inlining it would pass the budget";
    const char *remark = lw_format("'%s' stays a function: %s", lw_source_name(function), why);
    lw_remark_on(unit, LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(function)), "call", remark);
}

void lw_choose_inlined(lw_unit *unit, const lw_call_graph *graph) {
    double most = unit->budget.source_size + lw_budget_left(unit);
    lw_foresee_inlining(graph, lw_largest_inlined(unit, graph), most);
    lw_inline_everything(unit);
    lw_each (const lw_routine *, routine, &graph->routines)
        if (routine->is_kept && is_inlinable(unit, routine->function))
            keep(unit, routine);
}

/* A function outlives its inlining if its address is kept, as a block's is; and a kept one may have lost its calls.
 * Their queries would have no answer. */
void lw_empty_inlined_functions(lw_unit *unit) {
    lw_map is_reached = {0};
    lw_list reached = lw_call_tree(unit->root);
    lw_each (LLVMValueRef, function, &reached)
        lw_put(&is_reached, function, function);
    lw_each_function (function, unit->module)
        if (is_inlinable(unit, function) && !lw_get(&is_reached, function))
            lw_empty_function(function);
}
