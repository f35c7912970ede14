/* Private variables in unoptimized IR, where every value passes through one. */
#include "compiler/ir/ir.h"
#include "compiler/ir/portable.h"

LLVMValueRef lw_variable_at(LLVMValueRef address) {
    while (LLVMIsAAddrSpaceCastInst(address))
        address = LLVMGetOperand(address, 0);
    return LLVMIsAAllocaInst(address);
}

bool lw_list_accesses(LLVMValueRef variable, lw_list *accesses) {
    lw_each_use (use, variable) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMOpcode opcode = lw_opcode(user);
        if (opcode == LLVMLoad || (opcode == LLVMStore && LLVMGetOperand(user, 0) != variable))
            lw_push(accesses, user);
        else if (opcode == LLVMAddrSpaceCast ? !lw_list_accesses(user, accesses)
                                             : !lw_starts_with(lw_callee_name(user), "llvm.lifetime"))
            return false;
    }
    return true;
}
