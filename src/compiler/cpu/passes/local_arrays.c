/* Follows a local variable's address to its accesses. */
#include "compiler/cpu/passes/local_arrays.h"

#include "compiler/analysis/instructions.h"

LLVMValueRef lw_local_variable(const lw_unit *unit, size_t index) {
    return LLVMGetParam(unit->root, LW_INPUT_ARGUMENTS + lw_cpu(unit)->argument_count + index);
}

/* Barriers, and the marks that keep work-items in step, are only shown the pointer. */
bool lw_find_plain_accesses(LLVMValueRef pointer, lw_list *accesses) {
    lw_each_use (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        lw_role role = lw_role_of(user);
        bool is_access = role == LW_LOAD || (role == LW_STORE && LLVMGetOperand(user, 0) != pointer);
        if (role == LW_BARRIER || role == LW_ONCE)
            continue;
        if (is_access && !LLVMGetVolatile(user))
            lw_push(accesses, user);
        else if (lw_opcode(user) != LLVMGetElementPtr || !lw_find_plain_accesses(user, accesses))
            return false;
    }
    return true;
}
