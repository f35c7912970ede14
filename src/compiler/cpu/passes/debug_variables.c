/* Keeps source variables visible to a debugger. LLVM's records of them would not survive the cutting at barriers, and
 * a variable may move into a work-item's frame. So each record becomes a call, which keeps the variable in memory and
 * is repeated after every barrier. In the end each call stores the address into a slot that the debugger follows.
 *
 *     #dbg_declare(ptr %x, !x)  =>  call @lw.show(i32 3, ptr %x)  =>  store ptr %x, ptr %slot
 *                                                                     #dbg_declare(ptr %slot, !x, DW_OP_deref)
 */
#include "compiler/cpu/passes/passes.h"
#include "compiler/ir/rewrite.h"
#include "compiler/shims/shims.h"

#include <llvm-c/DebugInfo.h>

#define SHOW "lw.show"

enum { DW_OP_DEREF = 0x06 };

/* Otherwise a value that is soon overwritten would never reach the variable, and some lines would have no code. */
static void keep_accesses(LLVMValueRef address) {
    lw_each_use (use, address) {
        LLVMValueRef user = LLVMGetUser(use);
        if (lw_opcode(user) == LLVMLoad || lw_opcode(user) == LLVMStore)
            LLVMSetVolatile(user, true);
        else if (lw_opcode(user) == LLVMGetElementPtr)
            keep_accesses(user);
    }
}

static void pin(lw_list *variables, LLVMValueRef function, const lw_declaration *declaration) {
    LLVMValueRef address = declaration->address;
    bool is_variable = address && (LLVMIsAAllocaInst(address) || LLVMIsAArgument(address));
    if (!is_variable || LLVMTypeOf(address) != lw_pointer_type(LW_PRIVATE))
        return;
    LLVMValueRef place = LLVMIsAArgument(address) ? LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)) : address;
    while (LLVMIsAAllocaInst(place))
        place = LLVMGetNextInstruction(place);
    LLVMTypeRef type = LLVMFunctionType(lw_void_type(), LW_TYPES(lw_int_type(32), LLVMTypeOf(address)), false);
    LLVMValueRef show = lw_declare(LLVMGetGlobalParent(function), SHOW, type);
    lw_add_attribute(show, LLVMAttributeFunctionIndex, "nounwind");
    lw_add_attribute(show, LLVMAttributeFunctionIndex, "nomerge");
    LLVMValueRef call = lw_call(lw_builder_before(place), show, LW_VALUES(lw_int32(variables->count), address));
    LLVMInstructionSetDebugLoc(call, declaration->location);
    lw_push(variables, declaration->variable);
    keep_accesses(address);
}

void lw_pin_variables(lw_unit *unit) {
    if (!unit->debug)
        return;
    lw_each_function (function, unit->module)
        lw_each_in_function (instruction, function)
            for (lw_declaration declaration; lw_take_declaration(instruction, &declaration);)
                pin(&lw_cpu(unit)->shown_variables, function, &declaration);
}

void lw_repeat_pins(lw_unit *unit) {
    lw_list pins = lw_calls_of(unit, SHOW), barriers = lw_calls_of(unit, "__lw_barrier");
    lw_each (LLVMValueRef, barrier, &barriers) {
        LLVMBuilderRef builder = lw_builder_before(LLVMGetNextInstruction(barrier));
        lw_each (LLVMValueRef, call, &pins) {
            LLVMValueRef address = LLVMGetOperand(call, 1);
            bool is_known_everywhere = !lw_opcode(address) || LLVMIsAAllocaInst(address);
            if (lw_function_of(call) == lw_function_of(barrier) && is_known_everywhere)
                lw_copy(builder, call);
        }
    }
}

/* A variable has a slot for each place where its function was inlined, which the call's location tells apart. */
static LLVMValueRef slot_for(LLVMValueRef call, const lw_list *variables, lw_map *slots, LLVMDIBuilderRef debug) {
    size_t index = LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0));
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(call);
    LLVMValueRef slot = lw_get(&slots[index], location);
    if (!slot) {
        slot = lw_variable(lw_function_of(call), lw_pointer_type(LW_PRIVATE));
        LLVMMetadataRef expression = LLVMDIBuilderCreateExpression(debug, (uint64_t[]){DW_OP_DEREF}, 1);
        LLVMDIBuilderInsertDeclareRecordBefore(debug, slot, variables->items[index], expression, location, call);
        lw_put(&slots[index], location, slot);
    }
    return slot;
}

void lw_show_variables(lw_unit *unit) {
    if (!unit->debug)
        return;
    LLVMValueRef entry = LLVMGetNamedFunction(unit->module, LW_CPU_ENTRY_SYMBOL);
    if (lw_cpu(unit)->subprogram)
        LLVMSetSubprogram(entry, lw_cpu(unit)->subprogram);
    LLVMDIBuilderRef debug = LLVMCreateDIBuilder(unit->module);
    const lw_list *variables = &lw_cpu(unit)->shown_variables;
    lw_map *slots = lw_new(lw_map, variables->count);
    lw_list calls = lw_calls_of(unit, SHOW);
    lw_each (LLVMValueRef, call, &calls) {
        if (LLVMInstructionGetDebugLoc(call) && LLVMIsAConstantInt(LLVMGetOperand(call, 0))) {
            LLVMBuilderRef builder = lw_builder_before(call);
            LLVMSetCurrentDebugLocation2(builder, NULL);
            LLVMBuildStore(builder, LLVMGetOperand(call, 1), slot_for(call, variables, slots, debug));
        }
        LLVMInstructionEraseFromParent(call);
    }
}
