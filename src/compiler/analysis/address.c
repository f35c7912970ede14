/* Takes addresses apart, and follows them to their objects. */
#include "compiler/analysis/address.h"

#include "compiler/analysis/instructions.h"
#include "compiler/ir/portable.h"
#include "compiler/ir/rewrite.h"

#include <string.h>

static void add_term(lw_address *address, LLVMValueRef value, int64_t scale) {
    int64_t constant;
    if (lw_is_constant(value, &constant)) {
        address->constant = (int64_t)(address->constant + (uint64_t)constant * scale);
        return;
    }
    lw_term *terms = lw_new(lw_term, address->count + 1);
    if (address->count)
        memcpy(terms, address->terms, address->count * sizeof *terms);
    terms[address->count++] = (lw_term){value, scale};
    address->terms = terms;
}

lw_address lw_split_gep(LLVMValueRef gep) {
    LLVMModuleRef module = LLVMGetGlobalParent(lw_function_of(gep));
    lw_address address = {.root = LLVMGetOperand(gep, 0), .may_start_outside = !LLVMIsInBounds(gep)};
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
        LLVMValueRef index = LLVMGetOperand(gep, i);
        if (i > 1 && lw_is_kind(type, LLVMStructTypeKind)) {
            unsigned field = LLVMConstIntGetZExtValue(index);
            address.constant += LLVMOffsetOfElement(LLVMGetModuleDataLayout(module), type, field);
            type = LLVMStructGetTypeAtIndex(type, field);
            continue;
        }
        if (i > 1)
            type = LLVMGetElementType(type);
        add_term(&address, index, lw_size_of(module, type));
    }
    return address;
}

/* Splits sums, and moves casts and constants out of a term. */
static void add_simplified_term(lw_address *address, LLVMValueRef value, uint64_t scale) {
    enum { MOST_TERMS = 6 };
    while (lw_opcode(value) && LLVMGetNumOperands(value) > 0) {
        LLVMOpcode opcode = lw_opcode(value);
        LLVMValueRef first = LLVMGetOperand(value, 0);
        int64_t constant = 0;
        bool has_constant = LLVMIsABinaryOperator(value) && lw_is_constant(LLVMGetOperand(value, 1), &constant);
        if (!lw_is_kind(LLVMTypeOf(first), LLVMIntegerTypeKind) || LLVMGetIntTypeWidth(LLVMTypeOf(first)) < 32)
            break;
        if (LLVMGetIntTypeWidth(LLVMTypeOf(first)) < 64 || opcode == LLVMAnd)
            address->wrapping_scales |= scale;
        bool is_sum = opcode == LLVMAdd || (opcode == LLVMOr && LLVMGetIsDisjoint(value));
        bool keeps_low_bits = opcode == LLVMSExt || opcode == LLVMZExt || (opcode == LLVMAnd && constant == UINT32_MAX);
        if (has_constant && is_sum)
            address->constant += constant * scale;
        else if (has_constant && opcode == LLVMMul)
            scale *= constant;
        else if (has_constant && opcode == LLVMShl && constant >= 0 && constant < 32)
            scale <<= constant;
        else if (opcode == LLVMAdd && address->count < MOST_TERMS)
            add_simplified_term(address, LLVMGetOperand(value, 1), scale);
        else if (!keeps_low_bits)
            break;
        value = first;
    }
    add_term(address, value, (int64_t)scale);
}

lw_address lw_split_address(LLVMValueRef pointer, bool low_32_bits) {
    lw_address address = {.root = pointer};
    while (lw_opcode(address.root) == LLVMGetElementPtr || lw_opcode(address.root) == LLVMAddrSpaceCast) {
        if (lw_opcode(address.root) == LLVMAddrSpaceCast) {
            address.root = LLVMGetOperand(address.root, 0);
            continue;
        }
        lw_address step = lw_split_gep(address.root);
        address.root = step.root;
        address.may_start_outside = step.may_start_outside;
        address.constant = (int64_t)((uint64_t)address.constant + step.constant);
        for (unsigned i = 0; i < step.count; i++)
            if (low_32_bits)
                add_simplified_term(&address, step.terms[i].value, step.terms[i].scale);
            else
                add_term(&address, step.terms[i].value, step.terms[i].scale);
    }
    return address;
}

bool lw_same_but_for_constant(const lw_address *a, const lw_address *b) {
    return a->root == b->root && a->count == b->count &&
           (a->count == 0 || memcmp(a->terms, b->terms, a->count * sizeof *a->terms) == 0);
}

LLVMValueRef lw_object_of(LLVMValueRef pointer) {
    enum { SEARCH_LIMIT = 64 };
    LLVMValueRef sources[SEARCH_LIMIT] = {pointer}, object = NULL;
    for (unsigned at = 0, count = 1; at < count; at++) {
        LLVMValueRef value = sources[at];
        LLVMOpcode opcode = lw_operator_of(value);
        bool is_step = opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast || opcode == LLVMFreeze;
        bool is_choice = opcode == LLVMPHI || opcode == LLVMSelect;
        if (!is_step && !is_choice) {
            bool is_object = LLVMIsAArgument(value) || LLVMIsAGlobalVariable(value) || opcode == LLVMAlloca;
            if (object || !is_object)
                return NULL;
            object = value;
            continue;
        }
        for (int i = 0; i < LLVMGetNumOperands(value); i++) {
            LLVMValueRef operand = LLVMGetOperand(value, i);
            bool skip = !lw_is_kind(LLVMTypeOf(operand), LLVMPointerTypeKind) || LLVMIsUndef(operand);
            for (unsigned seen = 0; seen < count; seen++)
                skip |= sources[seen] == operand;
            if (!skip && count == SEARCH_LIMIT)
                return NULL;
            if (!skip)
                sources[count++] = operand;
        }
    }
    return object;
}

static bool is_parameter_with(LLVMValueRef object, const char *attribute) {
    if (!object || !LLVMIsAArgument(object))
        return false;
    return lw_find_attribute(LLVMGetParamParent(object), lw_position_of(object) + 1, attribute) != NULL;
}

static bool stands_alone(LLVMValueRef object) {
    if (LLVMIsAGlobalVariable(object))
        return LLVMIsGlobalConstant(object);
    return !LLVMIsAArgument(object) || is_parameter_with(object, "noalias");
}

bool lw_is_output(LLVMValueRef object) {
    return is_parameter_with(object, "writeonly") && stands_alone(object);
}

bool lw_starts_object(LLVMValueRef pointer) {
    if (lw_opcode(pointer) == LLVMLoad)
        return lw_get_metadata(pointer, "invariant.load") && lw_points_to(lw_address_of(pointer), LW_GLOBAL);
    return LLVMIsAGlobalVariable(pointer) || is_parameter_with(pointer, "noalias");
}

bool lw_may_overlap(LLVMValueRef a, LLVMValueRef b) {
    if (!a || !b || a == b)
        return true;
    return (LLVMIsAArgument(a) || LLVMIsAArgument(b)) && !stands_alone(a) && !stands_alone(b);
}
