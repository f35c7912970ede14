/* From Hopper on, a grid may start while the one before it ends, and so begins by waiting for that one. The next grid
 * is not let in before this one's blocks end: that slows kernels with many short blocks by a quarter.
 *
 * PTX orders ordinary accesses behind the wait, but not the loads of memory that the kernel promises never changes
 * (ld.global.nc), and the assembler does lift those. So a kernel with such loads passes a *gate*, a word that is always
 * zero, though no tool can know that. All else then depends on an ordinary load:
 *
 *     griddepcontrol.wait;  if (gate) return;  ...
 *
 * This comes last, when it is known what is read-only. */
#include "compiler/ir/rewrite.h"
#include "compiler/targets/ptx.h"

#include <stdlib.h>
#include <string.h>

static bool may_load_as_constant(LLVMValueRef entry) {
    for (unsigned i = 0; i < LLVMCountParams(entry); i++)
        if (lw_find_attribute(entry, i + 1, "noalias") && lw_find_attribute(entry, i + 1, "readonly"))
            return true;
    lw_each_in_function (instruction, entry)
        if (lw_get_metadata(instruction, "invariant.load"))
            return true;
    return false;
}

/* In one piece of assembly, so that LLVM cannot part the two. */
static LLVMValueRef wait_and_read_gate(LLVMBuilderRef builder, LLVMModuleRef module) {
    static const char text[] = "griddepcontrol.wait;\n\tld.global.u32 $0, [$1];", registers[] = "=r,l,~{memory}";
    LLVMTypeRef word = lw_int_type(32), type = LLVMFunctionType(word, LW_TYPES(lw_pointer_type(LW_GLOBAL)), false);
    LLVMValueRef gate = LLVMAddGlobalInAddressSpace(module, word, "lw_gate", LW_GLOBAL);
    LLVMSetInitializer(gate, lw_int32(0));
    LLVMValueRef assembly = LLVMGetInlineAsm(type, text, sizeof text - 1, registers, sizeof registers - 1, true, false,
                                             LLVMInlineAsmDialectATT, false);
    return LLVMBuildCall2(builder, type, assembly, LW_VALUES(gate), "");
}

/* Variables have their place in the first block, ahead of the gate. */
static void gather_variables_before(LLVMValueRef start) {
    lw_list variables = lw_allocas_of(lw_function_of(start));
    lw_each (LLVMValueRef, variable, &variables) {
        LLVMInstructionRemoveFromParent(variable);
        LLVMInsertIntoBuilder(lw_builder_before(start), variable);
    }
}

void lw_await_earlier_grid(lw_unit *unit) {
    if (unit->cuda_variant.sm < LW_CUDA_FIRST_EARLY_SM)
        return;
    LLVMValueRef entry = unit->work->function, start = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(entry));
    while (LLVMIsAAllocaInst(start))
        start = LLVMGetNextInstruction(start);
    if (getenv("LW_NO_NC")) { // TEMP
        for (unsigned i = 0; i < LLVMCountParams(entry); i++) lw_remove_attribute(entry, i + 1, "readonly"); // TEMP
        lw_each_in_function (instruction, entry) lw_set_metadata(instruction, "invariant.load", NULL); // TEMP
    } // TEMP
    if (!may_load_as_constant(entry)) {
        lw_call_intrinsic(lw_builder_before(start), "llvm.nvvm.griddepcontrol.wait", NULL, 0, NULL, 0);
        return;
    }
    gather_variables_before(start);
    LLVMBuilderRef builder = lw_open_gap_before(start);
    LLVMBasicBlockRef never = lw_next_block(builder, "closed");
    LLVMValueRef is_open = LLVMBuildIsNull(builder, wait_and_read_gate(builder, unit->module), "");
    LLVMBuildCondBr(builder, is_open, LLVMGetInstructionParent(start), never);
    LLVMBuildRetVoid(lw_builder_at_end(never));
}
