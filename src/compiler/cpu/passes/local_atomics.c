/* One thread runs a whole group, so atomics on local memory need no lock. They stay atomics, recognisable by their
 * address space, until the vectorizer has put the lanes in sequence. */
#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/passes/passes.h"
#include "compiler/ir/update.h"

void lw_find_local_atomics(lw_unit *unit) {
    lw_list instructions = lw_instructions_below(unit->root);
    lw_each (LLVMValueRef, instruction, &instructions) {
        LLVMValueRef address = lw_address_of(instruction);
        if (!address || lw_role_of(instruction) != LW_SERIAL)
            continue;
        bool is_local = lw_points_to(address, LW_LOCAL) || lw_points_to(lw_object_of(address), LW_LOCAL);
        if (!is_local)
            continue;
        /* A loop may poll the value; lanes and LLVM must both see that. */
        if (lw_opcode(instruction) == LLVMLoad)
            LLVMSetVolatile(instruction, true);
        if (lw_opcode(instruction) == LLVMLoad || lw_opcode(instruction) == LLVMStore) {
            LLVMSetOrdering(instruction, LLVMAtomicOrderingNotAtomic);
        } else {
            LLVMBuilderRef builder = lw_builder_before(instruction);
            LLVMValueRef local = LLVMBuildPointerCast(builder, address, lw_pointer_type(LW_LOCAL), "");
            LLVMSetOperand(instruction, 0, local);
        }
    }
}

static void unlock(LLVMValueRef atomic) {
    LLVMBuilderRef builder = lw_builder_before(atomic);
    LLVMValueRef address = lw_address_of(atomic), operand = LLVMGetOperand(atomic, 1);
    LLVMValueRef old = LLVMBuildLoad2(builder, LLVMTypeOf(operand), address, ""), result = old, new;
    if (lw_opcode(atomic) == LLVMAtomicRMW) {
        new = lw_build_update(builder, LLVMGetAtomicRMWBinOp(atomic), old, operand);
    } else {
        LLVMValueRef matches = LLVMBuildICmp(builder, LLVMIntEQ, old, operand, "");
        new = LLVMBuildSelect(builder, matches, LLVMGetOperand(atomic, 2), old, "");
        result = LLVMBuildInsertValue(builder, LLVMGetPoison(LLVMTypeOf(atomic)), old, 0, "");
        result = LLVMBuildInsertValue(builder, result, matches, 1, "");
    }
    if (new) {
        LLVMBuildStore(builder, new, address);
        lw_replace(atomic, result);
    }
}

static bool is_local_update(LLVMValueRef instruction) {
    bool is_update = lw_opcode(instruction) == LLVMAtomicRMW || lw_opcode(instruction) == LLVMAtomicCmpXchg;
    return is_update && lw_points_to(lw_address_of(instruction), LW_LOCAL);
}

void lw_unlock_local_atomics(lw_unit *unit) {
    lw_each_function (function, unit->module)
        lw_each_in_function (instruction, function)
            if (is_local_update(instruction))
                unlock(instruction);
}
