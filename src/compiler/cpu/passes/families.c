/* Follows each variable's address forwards to its users, and each pointer that it meets backwards to its sources. */
#include "compiler/cpu/passes/families.h"

#include "compiler/analysis/instructions.h"

static void add_once(lw_private_family *family, lw_list *list, LLVMValueRef value) {
    if (!lw_get(&family->members, value))
        lw_push(list, value);
    lw_put(&family->members, value, value);
}

static bool is_step_or_choice(LLVMValueRef value) {
    LLVMOpcode opcode = lw_opcode(value);
    bool is_step = opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast || opcode == LLVMFreeze;
    return (is_step || opcode == LLVMPHI || opcode == LLVMSelect) && !lw_is_vector(LLVMTypeOf(value));
}

static void add_pointer(const lw_unit *unit, lw_private_family *family, LLVMValueRef pointer) {
    if (LLVMIsUndef(pointer) || LLVMIsNull(pointer))
        return;
    bool is_kept_parameter = LLVMIsAArgument(pointer) && LLVMGetParamParent(pointer) != unit->root;
    bool has_known_sources = LLVMIsAAllocaInst(pointer) || is_kept_parameter || is_step_or_choice(pointer);
    if (has_known_sources && (lw_points_to(pointer, LW_PRIVATE) || lw_points_to(pointer, LW_GENERIC)))
        add_once(family, &family->pointers, pointer);
    else
        family->is_mixed = true;
}

static void add_pointer_operands(const lw_unit *unit, lw_private_family *family, LLVMValueRef instruction) {
    for (unsigned i = 0; i < lw_operand_count(instruction); i++)
        if (lw_is_kind(LLVMTypeOf(LLVMGetOperand(instruction, i)), LLVMPointerTypeKind))
            add_pointer(unit, family, LLVMGetOperand(instruction, i));
}

static void add_sources(const lw_unit *unit, lw_private_family *family, LLVMValueRef pointer) {
    if (LLVMIsAAllocaInst(pointer)) {
        lw_push(&family->allocas, pointer);
    } else if (LLVMIsAArgument(pointer)) {
        lw_each_use (use, LLVMGetParamParent(pointer)) {
            add_pointer(unit, family, LLVMGetOperand(LLVMGetUser(use), lw_position_of(pointer)));
            add_once(family, &family->calls, LLVMGetUser(use));
        }
    } else {
        add_pointer_operands(unit, family, pointer);
    }
}

static void add_user(const lw_unit *unit, lw_private_family *family, LLVMValueRef pointer, LLVMValueRef user) {
    bool is_stored_to = lw_role_of(user) == LW_STORE && LLVMGetOperand(user, 0) != pointer;
    if (lw_role_of(user) == LW_LOAD || is_stored_to) {
        add_once(family, &family->accesses, user);
    } else if (is_step_or_choice(user)) {
        add_pointer(unit, family, user);
    } else if (lw_opcode(user) == LLVMICmp) {
        add_once(family, &family->comparisons, user);
        add_pointer_operands(unit, family, user);
    } else if (lw_is_real_call(user)) {
        for (unsigned i = 0; i < lw_operand_count(user); i++)
            if (LLVMGetOperand(user, i) == pointer)
                add_pointer(unit, family, LLVMGetParam(lw_callee(user), i));
    } else {
        family->escapes = true;
    }
}

lw_list lw_find_families(const lw_unit *unit) {
    lw_list families = {0}, instructions = lw_instructions_below(unit->root);
    lw_map has_family = {0};
    lw_each (LLVMValueRef, alloca, &instructions) {
        if (!LLVMIsAAllocaInst(alloca) || lw_get(&has_family, alloca))
            continue;
        lw_private_family *family = lw_new(lw_private_family, 1);
        add_pointer(unit, family, alloca);
        lw_each (LLVMValueRef, pointer, &family->pointers) {
            add_sources(unit, family, pointer);
            lw_each_use (use, pointer)
                add_user(unit, family, pointer, LLVMGetUser(use));
        }
        lw_each (LLVMValueRef, member, &family->allocas)
            lw_put(&has_family, member, member);
        lw_push(&families, family);
    }
    return families;
}
