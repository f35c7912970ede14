/* Programs read variables that they have not set, where any value will do:
 *
 *     int swaps;
 *     for (gap = n / 2; gap; gap /= 2) swaps = pass(gap);
 *     while (swaps) swaps = pass(1);
 *
 * Other drivers run that for n = 1 too. LLVM would conclude that n is never 1, and delete the code for it. So the
 * program's small variables start as zeros, which costs nothing where they are set before they are read. */
#include "compiler/analysis/instructions.h"
#include "compiler/ir/portable.h"
#include "compiler/passes/passes.h"

/* In bytes. A larger array or struct often stays in memory, where clearing takes time. */
enum { LARGEST_CLEARED = 64 };

static void clear_after(LLVMValueRef place, LLVMValueRef variable) {
    LLVMBuilderRef builder = lw_builder_after(place);
    LLVMTypeRef type = LLVMGetAllocatedType(variable);
    unsigned alignment = LLVMGetAlignment(variable);
    if (lw_is_scalar(type) || lw_is_vector(type))
        LLVMSetAlignment(LLVMBuildStore(builder, LLVMConstNull(type), variable), alignment);
    else if (lw_alloca_size(variable) <= LARGEST_CLEARED)
        LLVMBuildMemSet(builder, variable, lw_integer(lw_int_type(8), 0), lw_int64(lw_alloca_size(variable)),
                        alignment);
}

/* One that is declared in a loop begins anew in each round. */
static void clear(LLVMValueRef variable) {
    bool has_lifetime = false;
    lw_list users = lw_users(variable);
    lw_each (LLVMValueRef, user, &users) {
        if (lw_calls(user, "llvm.lifetime.start")) {
            clear_after(user, variable);
            has_lifetime = true;
        }
    }
    if (!has_lifetime)
        clear_after(variable, variable);
}

void lw_clear_variables(lw_unit *unit) {
    lw_each_function (function, unit->module) {
        if (LLVMIsDeclaration(function) || !lw_is_from_program(function))
            continue;
        lw_list variables = lw_allocas_of(function);
        lw_each (LLVMValueRef, variable, &variables)
            clear(variable);
    }
}
