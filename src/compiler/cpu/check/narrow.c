/* Clang reaches a vector's component through the whole vector. Checked as it stands, that would read what was never
 * written, and race with whoever owns the other components.
 *
 *     store (insertelement (load p), x, 1), p   =>   store x, &p[1]
 */
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/check/check.h"

static LLVMValueRef only_user(LLVMValueRef value) {
    LLVMUseRef use = LLVMGetFirstUse(value);
    return use && !LLVMGetNextUse(use) && LLVMGetOperand(LLVMGetUser(use), 0) == value ? LLVMGetUser(use) : NULL;
}

static LLVMValueRef component_address(LLVMBuilderRef builder, LLVMValueRef load, LLVMValueRef index) {
    return LLVMBuildGEP2(builder, lw_element_type(LLVMTypeOf(load)), LLVMGetOperand(load, 0), &index, 1, "");
}

static void narrow_read(LLVMValueRef load, LLVMValueRef extraction) {
    LLVMBuilderRef builder = lw_builder_before(load);
    LLVMValueRef address = component_address(builder, load, LLVMGetOperand(extraction, 1));
    lw_replace(extraction, LLVMBuildLoad2(builder, LLVMTypeOf(extraction), address, ""));
    LLVMInstructionEraseFromParent(load);
}

static bool keeps_own_components(LLVMValueRef shuffle, unsigned count) {
    for (unsigned i = 0; i < LLVMGetNumMaskElements(shuffle); i++) {
        int from = LLVMGetMaskValue(shuffle, i);
        if (from != (int)i && from < (int)count)
            return false;
    }
    return true;
}

static void narrow_write(LLVMValueRef load, LLVMValueRef update, LLVMValueRef store) {
    LLVMBuilderRef builder = lw_builder_before(store);
    LLVMValueRef value = LLVMGetOperand(update, 1);
    unsigned count = lw_element_count(LLVMTypeOf(load));
    if (lw_opcode(update) == LLVMInsertElement)
        LLVMBuildStore(builder, value, component_address(builder, load, LLVMGetOperand(update, 2)));
    for (unsigned i = 0; lw_opcode(update) == LLVMShuffleVector && i < count; i++) {
        int from = LLVMGetMaskValue(update, i);
        if (from >= (int)count)
            LLVMBuildStore(builder, LLVMBuildExtractElement(builder, value, lw_int32(from - count), ""),
                           component_address(builder, load, lw_int32(i)));
    }
    LLVMInstructionEraseFromParent(store);
    LLVMInstructionEraseFromParent(update);
    LLVMInstructionEraseFromParent(load);
}

static void narrow(LLVMValueRef load) {
    LLVMValueRef user = only_user(load), store = user ? only_user(user) : NULL;
    if (user && lw_opcode(user) == LLVMExtractElement && LLVMIsAConstantInt(LLVMGetOperand(user, 1))) {
        narrow_read(load, user);
        return;
    }
    if (!store || lw_role_of(store) != LW_STORE || lw_address_of(store) != lw_address_of(load) ||
        LLVMTypeOf(user) != LLVMTypeOf(load))
        return;
    if (lw_opcode(user) == LLVMInsertElement ||
        (lw_opcode(user) == LLVMShuffleVector && keeps_own_components(user, lw_element_count(LLVMTypeOf(load)))))
        narrow_write(load, user, store);
}

void lw_narrow_vector_accesses(LLVMValueRef function) {
    lw_list loads = {0};
    lw_each_in_function (instruction, function)
        if (lw_role_of(instruction) == LW_LOAD && lw_is_vector(LLVMTypeOf(instruction)))
            lw_push(&loads, instruction);
    lw_each (LLVMValueRef, load, &loads)
        narrow(load);
}
