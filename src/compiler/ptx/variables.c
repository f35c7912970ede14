/* Program-scope variables. Each kernel is a PTX module of its own, and PTX modules cannot name each other's variables.
 * So one more module holds them, with a table of their addresses, and a kernel finds each through a slot:
 *
 *     store 1, @lw.variable.7    =>    %address = load @slot
 *                                      store 1, %address
 *
 * A module's *link entry*, which the driver runs once, fills its slots from the table. It also writes the addresses in
 * initial values, which either are not known before then or may form a cycle, and LLVM cannot print one. */
#include "abi/binary.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ptx/passes.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ALIGNMENT = 256 };

static bool is_shared_variable(LLVMValueRef global) {
    return lw_starts_with(lw_name(global), LW_VARIABLE_PREFIX);
}

static LLVMValueRef entry_in_table(LLVMBuilderRef builder, LLVMValueRef table, LLVMValueRef variable) {
    unsigned long number = strtoul(lw_name(variable) + strlen(LW_VARIABLE_PREFIX), NULL, 10);
    return lw_byte_offset(builder, table, lw_int64((int64_t)(number * sizeof(uint64_t))));
}

static LLVMValueRef add_link_entry(LLVMModuleRef module) {
    LLVMTypeRef type = LLVMFunctionType(lw_void_type(), LW_TYPES(lw_pointer_type(LW_GLOBAL)), false);
    LLVMValueRef entry = LLVMAddFunction(module, LW_CUDA_LINK_ENTRY, type);
    LLVMSetFunctionCallConv(entry, LLVMPTXKernelCallConv);
    LLVMBuildRetVoid(lw_builder_at_end(lw_new_block(entry, "")));
    return entry;
}

static LLVMBuilderRef builder_at_start(LLVMValueRef function) {
    return lw_builder_before(LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
}

static LLVMBuilderRef builder_at_return(LLVMValueRef entry) {
    return lw_builder_before(LLVMGetLastInstruction(LLVMGetEntryBasicBlock(entry)));
}

static bool holds_address(LLVMValueRef constant) {
    if (LLVMIsAGlobalValue(constant) || LLVMIsAConstantExpr(constant))
        return true;
    for (int i = 0; i < LLVMGetNumOperands(constant); i++)
        if (holds_address(LLVMGetOperand(constant, i)))
            return true;
    return false;
}

/* Stores the addresses in the part of the global's value that starts at `offset`. Returns the part without them. */
static LLVMValueRef store_addresses(LLVMBuilderRef builder, LLVMValueRef global, uint64_t offset, LLVMValueRef part) {
    if (!holds_address(part))
        return part;
    LLVMTypeRef type = LLVMTypeOf(part);
    bool is_array = LLVMIsAConstantArray(part);
    if (!is_array && !LLVMIsAConstantStruct(part)) {
        LLVMSetAlignment(LLVMBuildStore(builder, part, lw_byte_offset(builder, global, lw_int64((int64_t)offset))), 1);
        return LLVMConstNull(type);
    }
    LLVMModuleRef module = LLVMGetGlobalParent(global);
    unsigned count = LLVMGetNumOperands(part);
    LLVMValueRef *members = lw_new(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++) {
        uint64_t place = is_array ? i * lw_size_of(module, LLVMGetElementType(type))
                                  : LLVMOffsetOfElement(LLVMGetModuleDataLayout(module), type, i);
        members[i] = store_addresses(builder, global, offset + place, LLVMGetOperand(part, i));
    }
    return is_array ? LLVMConstArray2(LLVMGetElementType(type), members, count)
                    : LLVMConstNamedStruct(type, members, count);
}

static void complete_initial_values(LLVMValueRef link_entry) {
    LLVMBuilderRef builder = builder_at_return(link_entry);
    lw_each_global (global, LLVMGetGlobalParent(link_entry)) {
        LLVMValueRef value = LLVMGetInitializer(global);
        if (!value || !holds_address(value))
            continue;
        LLVMSetInitializer(global, store_addresses(builder, global, 0, value));
        LLVMSetGlobalConstant(global, false);
    }
}

static LLVMValueRef add_zeroed_global(LLVMModuleRef module, LLVMTypeRef type, const char *name) {
    LLVMValueRef global = LLVMAddGlobalInAddressSpace(module, type, name, LW_GLOBAL);
    LLVMSetInitializer(global, LLVMConstNull(type));
    LLVMSetAlignment(global, sizeof(uint64_t));
    if (!*name)
        LLVMSetLinkage(global, LLVMInternalLinkage);
    return global;
}

static lw_list list_shared_variables(LLVMModuleRef module) {
    lw_list variables = {0};
    lw_each_global (global, module)
        if (is_shared_variable(global))
            lw_push(&variables, global);
    return variables;
}

/* NVIDIA's driver aligns a module's variables only so far. One that asks for more moves to a room with bytes to spare.
 */
static void move_to_aligned_room(LLVMValueRef variable, LLVMValueRef link_entry) {
    LLVMModuleRef module = LLVMGetGlobalParent(variable);
    uint64_t alignment = LLVMGetAlignment(variable), size = lw_size_of(module, LLVMGlobalGetValueType(variable));
    LLVMValueRef room = add_zeroed_global(module, LLVMArrayType2(lw_int_type(8), size + alignment), "");
    lw_expand_constant_users(variable);
    LLVMBuilderRef builder = builder_at_start(link_entry);
    LLVMValueRef address = lw_align_up(builder, room, alignment);
    lw_replace_uses_in(link_entry, variable, address);
    LLVMSetAlignment(variable, MOST_ALIGNMENT);
    if (!LLVMIsNull(LLVMGetInitializer(variable)))
        LLVMBuildMemCpy(builder, address, MOST_ALIGNMENT, variable, MOST_ALIGNMENT, lw_int64((int64_t)size));
}

void lw_export_ptx_variables(lw_unit *unit) {
    lw_list variables = list_shared_variables(unit->module);
    lw_each_function (function, unit->module)
        if (!LLVMIsDeclaration(function))
            LLVMSetLinkage(function, LLVMInternalLinkage);
    lw_run_llvm(unit, "globaldce");
    unit->root = add_link_entry(unit->module);
    complete_initial_values(unit->root);
    LLVMBuilderRef builder = builder_at_return(unit->root);
    lw_each (LLVMValueRef, variable, &variables) {
        LLVMBuildStore(builder, variable, entry_in_table(builder, LLVMGetParam(unit->root, 0), variable));
        LLVMSetLinkage(variable, LLVMInternalLinkage);
        LLVMSetValueName2(variable, "", 0);
    }
    lw_each (LLVMValueRef, variable, &variables)
        if (LLVMGetAlignment(variable) > MOST_ALIGNMENT)
            move_to_aligned_room(variable, unit->root);
    lw_forget_names(unit);
    add_zeroed_global(unit->module, LLVMArrayType2(lw_int_type(64), variables.count), LW_CUDA_VARIABLE_TABLE);
}

static void reach_through_slot(LLVMValueRef variable, LLVMValueRef link_entry) {
    LLVMModuleRef module = LLVMGetGlobalParent(variable);
    LLVMTypeRef type = LLVMTypeOf(variable);
    LLVMValueRef slot = add_zeroed_global(module, type, "");
    lw_expand_constant_users(variable);

    LLVMBuilderRef builder = builder_at_start(link_entry);
    LLVMValueRef address =
        LLVMBuildLoad2(builder, type, entry_in_table(builder, LLVMGetParam(link_entry, 0), variable), "");
    LLVMBuildStore(builder, address, slot);
    lw_replace_uses_in(link_entry, variable, address);

    lw_map is_done = {0};
    lw_list users = lw_users(variable);
    lw_each (LLVMValueRef, user, &users) {
        LLVMValueRef function = lw_opcode(user) ? lw_function_of(user) : NULL;
        if (!function || lw_get(&is_done, function))
            continue;
        lw_put(&is_done, function, function);
        lw_replace_uses_in(function, variable, LLVMBuildLoad2(builder_at_start(function), type, slot, ""));
    }
    LLVMReplaceAllUsesWith(variable, LLVMGetPoison(type)); /* in constants that nothing uses */
    LLVMDeleteGlobal(variable);
}

/* This comes late, so that LLVM optimizes knowing which variable an access means. */
void lw_import_ptx_variables(lw_unit *unit) {
    lw_list variables = list_shared_variables(unit->module);
    if (!variables.count)
        return;
    lw_each (LLVMValueRef, variable, &variables)
        LLVMSetInitializer(variable, NULL);
    LLVMValueRef link_entry = add_link_entry(unit->module);
    complete_initial_values(link_entry);
    lw_each (LLVMValueRef, variable, &variables)
        reach_through_slot(variable, link_entry);
}
