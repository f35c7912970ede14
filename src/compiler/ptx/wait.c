/* From Hopper on, a grid may start while the one before it ends, and so begins by waiting for that one. The next grid
 * is not let in before this one's blocks end: that slows kernels with many short blocks by a quarter.
 *
 * PTX orders ordinary accesses behind the wait, but not the loads of memory that the kernel promises never changes
 * (ld.global.nc), and the assembler does lift those. Most kernels gain nothing by that promise, and so do not make it.
 * One whose loads could then pass a store or a barrier keeps it, behind a *gate*: a word that is always zero, though
 * no tool can know that. All else then depends on an ordinary load, which costs about 0.2 microseconds:
 *
 *     griddepcontrol.wait;  if (gate) return;  ...
 *
 * This comes last, when it is known what is read-only. */
#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ptx/passes.h"

static bool is_promised(LLVMValueRef entry, unsigned position) {
    return lw_find_attribute(entry, position + 1, "noalias") && lw_find_attribute(entry, position + 1, "readonly");
}

static bool loads_constant(LLVMValueRef instruction) {
    if (lw_opcode(instruction) != LLVMLoad || !lw_points_to(lw_address_of(instruction), LW_GLOBAL))
        return false;
    LLVMValueRef entry = lw_function_of(instruction), object = lw_object_of(lw_address_of(instruction));
    for (unsigned i = 0; i < LLVMCountParams(entry); i++)
        if (object == LLVMGetParam(entry, i) && is_promised(entry, i))
            return true;
    return lw_get_metadata(instruction, "invariant.load");
}

static bool holds_loads_back(LLVMValueRef instruction) {
    bool writes = lw_opcode(instruction) != LLVMLoad && lw_points_to(lw_address_of(instruction), LW_GLOBAL);
    return writes || lw_starts_with(lw_callee_name(instruction), "llvm.nvvm.bar");
}

static bool gains_by_promise(LLVMValueRef entry) {
    const lw_cfg *cfg = lw_build_cfg(entry);
    bool is_held_back = false;
    unsigned loading_until = 0; /* the end of the loops that have such a load */
    lw_each_node (node, cfg) {
        lw_each_instruction (instruction, node->block) {
            bool loads = loads_constant(instruction), holds_back = holds_loads_back(instruction);
            /* A kept function may load constants, and the assembler may inline it. */
            if (lw_is_real_call(instruction) || (loads && is_held_back) || (holds_back && node->index < loading_until))
                return true;
            is_held_back |= holds_back;
            for (const lw_node *loop = node->loop; loads && loop; loop = loop->outer_loop)
                loading_until = loop->loop_end;
        }
    }
    return false;
}

static void withdraw_promises(LLVMValueRef entry) {
    for (unsigned i = 0; i < LLVMCountParams(entry); i++)
        if (is_promised(entry, i))
            lw_remove_attribute(entry, i + 1, "readonly");
    lw_each_in_function (instruction, entry)
        lw_set_metadata(instruction, "invariant.load", NULL);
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
    if (lw_ptx(unit)->variant.sm < LW_CUDA_FIRST_EARLY_SM)
        return;
    LLVMValueRef entry = unit->root, start = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(entry));
    while (LLVMIsAAllocaInst(start))
        start = LLVMGetNextInstruction(start);
    if (!gains_by_promise(entry)) {
        withdraw_promises(entry);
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
