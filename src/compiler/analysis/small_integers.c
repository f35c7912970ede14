/* Matches the patterns of fields, distances and products. */
#include "compiler/analysis/small_integers.h"

#include "compiler/analysis/instructions.h"

/* The operand of a shift by whole bytes; or the value itself, with no bytes. */
static LLVMValueRef before_shift(LLVMValueRef value, LLVMOpcode shift, unsigned *bytes) {
    int64_t bits;
    bool shifts = lw_opcode(value) == shift && lw_is_constant(LLVMGetOperand(value, 1), &bits) && bits > 0 &&
                  bits < 32 && bits % 8 == 0;
    *bytes = shifts ? bits / 8 : 0;
    return shifts ? LLVMGetOperand(value, 0) : value;
}

static bool is_low_end_of(LLVMValueRef shifted, unsigned size, lw_small_integer *found) {
    *found = (lw_small_integer){.size = size};
    found->word = before_shift(shifted, LLVMLShr, &found->offset);
    return LLVMTypeOf(shifted) == lw_int_type(32) && found->offset + size <= 4;
}

static bool is_narrow(LLVMValueRef value, lw_small_integer *found) {
    unsigned size = LLVMTypeOf(value) == lw_int_type(8) ? 1 : LLVMTypeOf(value) == lw_int_type(16) ? 2 : 0;
    if (size && lw_opcode(value) == LLVMTrunc)
        return is_low_end_of(LLVMGetOperand(value, 0), size, found);
    *found = (lw_small_integer){.load = value, .size = size};
    return size && lw_role_of(value) == LW_LOAD && !LLVMGetVolatile(value);
}

/* `word << left >> right`, where the second shift leaves one byte or two. */
static bool is_shifted_down(LLVMValueRef value, lw_small_integer *found) {
    unsigned right, left;
    LLVMValueRef raised = before_shift(value, lw_opcode(value), &right), word = before_shift(raised, LLVMShl, &left);
    *found = (lw_small_integer){word, NULL, right - left, 4 - right, lw_opcode(value) == LLVMAShr};
    return right >= 2 && left <= right;
}

bool lw_is_small_integer(LLVMValueRef value, lw_small_integer *found) {
    LLVMOpcode opcode = lw_opcode(value);
    int64_t mask;
    if (!opcode)
        return false;
    if (opcode == LLVMZExt || opcode == LLVMSExt) {
        bool is_small = lw_opcode(LLVMGetOperand(value, 0)) && is_narrow(LLVMGetOperand(value, 0), found);
        found->is_signed = opcode == LLVMSExt;
        return is_small;
    }
    if (LLVMTypeOf(value) != lw_int_type(32))
        return is_narrow(value, found);
    if (opcode == LLVMAnd && lw_is_constant(LLVMGetOperand(value, 1), &mask) && (mask == 0xff || mask == 0xffff))
        return is_low_end_of(LLVMGetOperand(value, 0), mask == 0xff ? 1 : 2, found);
    return (opcode == LLVMLShr || opcode == LLVMAShr) && is_shifted_down(value, found);
}

static bool has_small_operands(LLVMValueRef value, lw_small_integer operands[2]) {
    return lw_is_small_integer(LLVMGetOperand(value, 0), &operands[0]) &&
           lw_is_small_integer(LLVMGetOperand(value, 1), &operands[1]);
}

static bool has_unsigned_bytes(LLVMValueRef value, lw_small_integer operands[2]) {
    return has_small_operands(value, operands) && operands[0].size == 1 && operands[1].size == 1 &&
           !operands[0].is_signed && !operands[1].is_signed;
}

static bool is_same(const lw_small_integer *a, const lw_small_integer *b) {
    return a->word == b->word && a->load == b->load && a->offset == b->offset;
}

static bool takes(LLVMValueRef value, const lw_small_integer *first, const lw_small_integer *second) {
    lw_small_integer own[2];
    return has_unsigned_bytes(value, own) && is_same(&own[0], first) && is_same(&own[1], second);
}

/* `a > b ? a - b : b - a` */
static bool chooses_positive_difference(LLVMValueRef select, lw_small_integer operands[2]) {
    LLVMValueRef condition = LLVMGetOperand(select, 0);
    LLVMValueRef if_true = LLVMGetOperand(select, 1), if_false = LLVMGetOperand(select, 2);
    if (lw_opcode(condition) != LLVMICmp || lw_opcode(if_true) != LLVMSub || lw_opcode(if_false) != LLVMSub)
        return false;
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(condition);
    bool is_greater = predicate == LLVMIntUGT || predicate == LLVMIntUGE;
    bool is_less = predicate == LLVMIntULT || predicate == LLVMIntULE;
    if (!(is_greater || is_less) || !has_unsigned_bytes(condition, operands))
        return false;
    const lw_small_integer *larger = &operands[is_less], *smaller = &operands[!is_less];
    return takes(if_true, larger, smaller) && takes(if_false, smaller, larger);
}

/* `max(a, b) - min(a, b)` */
static bool subtracts_extremes(LLVMValueRef difference, lw_small_integer operands[2]) {
    LLVMValueRef larger = LLVMGetOperand(difference, 0), smaller = LLVMGetOperand(difference, 1);
    if (!lw_calls(larger, "llvm.umax") || !lw_calls(smaller, "llvm.umin") || !has_unsigned_bytes(larger, operands))
        return false;
    return takes(smaller, &operands[0], &operands[1]) || takes(smaller, &operands[1], &operands[0]);
}

bool lw_is_byte_distance(LLVMValueRef value, lw_small_integer operands[2]) {
    if (lw_opcode(value) == LLVMZExt)
        value = LLVMGetOperand(value, 0);
    if (lw_opcode(value) == LLVMSelect)
        return chooses_positive_difference(value, operands);
    if (lw_opcode(value) == LLVMSub)
        return subtracts_extremes(value, operands);
    bool has_room_for_sign = LLVMTypeOf(value) != lw_int_type(8);
    return lw_calls(value, "llvm.abs") && has_room_for_sign && lw_opcode(LLVMGetOperand(value, 0)) == LLVMSub &&
           has_unsigned_bytes(LLVMGetOperand(value, 0), operands);
}

bool lw_is_small_product(LLVMValueRef value, lw_small_integer operands[2]) {
    if (lw_opcode(value) != LLVMMul || !has_small_operands(value, operands) || operands[0].size != operands[1].size)
        return false;
    return operands[0].size == 1 || (operands[0].is_signed && operands[1].is_signed);
}
