/* Marks the buffers that the kernel only writes, and withdraws what the source's vector types claim about
 * alignment: a buffer in the host's own memory is often aligned only as malloc left it, and programs cast byte
 * pointers freely. Only vectors have instructions that insist on alignment. */
#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/passes/passes.h"

enum { TRUSTED_ALIGNMENT = 8 };

static void forget_alignment_of_copy(LLVMValueRef call) {
    for (unsigned position = 0; position < 2; position++)
        LLVMRemoveCallSiteEnumAttribute(call, position + 1, LLVMGetEnumAttributeKindForName("align", 5));
}

void lw_describe_buffers(lw_unit *unit) {
    LLVMValueRef function = unit->root;
    lw_map read = {0};
    bool may_read_anything = false;
    lw_list instructions = lw_instructions_below(unit->root);
    lw_each (LLVMValueRef, instruction, &instructions) {
        LLVMValueRef address = lw_address_of(instruction), object = address ? lw_object_of(address) : NULL;
        lw_role role = lw_role_of(instruction);
        /* Atomics and fences may publish a store, which must then take the ordinary way. */
        bool may_publish = role == LW_ONCE || (role == LW_SERIAL && lw_has_effect(instruction));
        bool reads_unknown_object = role == LW_LOAD && !object;
        may_read_anything |= may_publish || reads_unknown_object;
        if (role == LW_LOAD && object)
            lw_put(&read, object, object);
        if (role == LW_LOAD || role == LW_STORE)
            LLVMSetAlignment(instruction, LW_MIN(LLVMGetAlignment(instruction), TRUSTED_ALIGNMENT));
        if (LLVMIsAMemIntrinsic(instruction))
            forget_alignment_of_copy(instruction);
    }
    if (may_read_anything)
        return;
    for (unsigned i = LW_INPUT_ARGUMENTS; i < LLVMCountParams(function); i++) {
        LLVMValueRef argument = LLVMGetParam(function, i);
        if (LLVMTypeOf(argument) == lw_pointer_type(LW_GLOBAL) && !lw_get(&read, argument))
            lw_add_attribute(function, i + 1, "writeonly");
    }
}
