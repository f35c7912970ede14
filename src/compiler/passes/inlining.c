/* Every target inlines all that a kernel calls. */
#include "compiler/ir/rewrite.h"
#include "compiler/passes/passes.h"

void lw_force_inlining(LLVMValueRef function) {
    if (lw_find_attribute(function, LLVMAttributeFunctionIndex, "cold") &&
        lw_find_attribute(function, LLVMAttributeFunctionIndex, "noinline"))
        return;
    LLVMSetLinkage(function, LLVMInternalLinkage);
    lw_remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
    lw_each_use (use, function)
        if (lw_opcode(LLVMGetUser(use)) == LLVMCall)
            LLVMRemoveCallSiteEnumAttribute(LLVMGetUser(use), LLVMAttributeFunctionIndex,
                                            LLVMGetEnumAttributeKind(lw_attribute("noinline", 0)));
    lw_remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
    lw_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
}

static bool is_called(LLVMValueRef function) {
    lw_each_use (use, function)
        if (lw_callee(LLVMGetUser(use)) == function)
            return true;
    return false;
}

/* A function outlives its inlining if its address is kept, as a block's is. Its queries would have no answer there. */
void lw_empty_inlined_functions(lw_unit *unit) {
    lw_each_function (function, unit->module)
        if (lw_find_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline") && !LLVMIsDeclaration(function) &&
            !is_called(function))
            lw_empty_function(function);
}
