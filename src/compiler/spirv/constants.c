/* Computes OpSpecConstantOp, since the translator takes only plain constants as an array's length, a scope or a group's
 * size. The program has set its specialization constants by now. LLVM does the arithmetic. */
#include "compiler/ir/ir.h"
#include "compiler/spirv/rewriter.h"

#include <string.h>

typedef enum { BINARY, COMPARISON, CAST, RESIZE } operation_kind;

typedef struct {
    SpvOp opcode;
    operation_kind kind;
    int llvm; /* an LLVMOpcode, an LLVMIntPredicate, or whether a resized integer has a sign */
} operation;

static const operation operations[] = {
    {SpvOpIAdd, BINARY, LLVMAdd},
    {SpvOpISub, BINARY, LLVMSub},
    {SpvOpIMul, BINARY, LLVMMul},
    {SpvOpUDiv, BINARY, LLVMUDiv},
    {SpvOpSDiv, BINARY, LLVMSDiv},
    {SpvOpUMod, BINARY, LLVMURem},
    {SpvOpSRem, BINARY, LLVMSRem},
    {SpvOpShiftLeftLogical, BINARY, LLVMShl},
    {SpvOpShiftRightLogical, BINARY, LLVMLShr},
    {SpvOpShiftRightArithmetic, BINARY, LLVMAShr},
    {SpvOpBitwiseOr, BINARY, LLVMOr},
    {SpvOpBitwiseXor, BINARY, LLVMXor},
    {SpvOpBitwiseAnd, BINARY, LLVMAnd},
    {SpvOpLogicalOr, BINARY, LLVMOr},
    {SpvOpLogicalAnd, BINARY, LLVMAnd},
    {SpvOpFAdd, BINARY, LLVMFAdd},
    {SpvOpFSub, BINARY, LLVMFSub},
    {SpvOpFMul, BINARY, LLVMFMul},
    {SpvOpFDiv, BINARY, LLVMFDiv},
    {SpvOpFRem, BINARY, LLVMFRem},
    {SpvOpLogicalEqual, COMPARISON, LLVMIntEQ},
    {SpvOpLogicalNotEqual, COMPARISON, LLVMIntNE},
    {SpvOpIEqual, COMPARISON, LLVMIntEQ},
    {SpvOpINotEqual, COMPARISON, LLVMIntNE},
    {SpvOpULessThan, COMPARISON, LLVMIntULT},
    {SpvOpSLessThan, COMPARISON, LLVMIntSLT},
    {SpvOpUGreaterThan, COMPARISON, LLVMIntUGT},
    {SpvOpSGreaterThan, COMPARISON, LLVMIntSGT},
    {SpvOpULessThanEqual, COMPARISON, LLVMIntULE},
    {SpvOpSLessThanEqual, COMPARISON, LLVMIntSLE},
    {SpvOpUGreaterThanEqual, COMPARISON, LLVMIntUGE},
    {SpvOpSGreaterThanEqual, COMPARISON, LLVMIntSGE},
    {SpvOpConvertFToS, CAST, LLVMFPToSI},
    {SpvOpConvertFToU, CAST, LLVMFPToUI},
    {SpvOpConvertSToF, CAST, LLVMSIToFP},
    {SpvOpConvertUToF, CAST, LLVMUIToFP},
    {SpvOpBitcast, CAST, LLVMBitCast},
    {SpvOpSConvert, RESIZE, true},
    {SpvOpUConvert, RESIZE, false},
};

/* NULL for what is no scalar of 64 bits at most. */
static LLVMTypeRef llvm_type(const lw_rewriter *state, uint32_t type) {
    uint32_t bits = lw_scalar_bits(state, type);
    if (lw_type_is(state, type, SpvOpTypeFloat) && bits == 16)
        return LLVMHalfTypeInContext(lw_context());
    if (lw_type_is(state, type, SpvOpTypeFloat))
        return bits == 32 ? LLVMFloatTypeInContext(lw_context()) : LLVMDoubleTypeInContext(lw_context());
    bool is_integer = lw_type_is(state, type, SpvOpTypeInt) || lw_type_is(state, type, SpvOpTypeBool);
    return is_integer && bits && bits <= 64 ? lw_int_type(bits) : NULL;
}

/* NULL for what is no scalar with a known value. */
static LLVMValueRef llvm_constant(const lw_rewriter *state, uint32_t id) {
    const lw_instruction *constant = lw_definition(state, id);
    LLVMTypeRef type = llvm_type(state, constant->type);
    if (!type || constant->opcode == SpvOpSpecConstantOp)
        return NULL;
    bool is_true = constant->opcode == SpvOpConstantTrue || constant->opcode == SpvOpSpecConstantTrue;
    uint64_t bits = lw_is_number(state, id) ? lw_number_of(state, id) : is_true;
    return LLVMConstBitCast(LLVMConstInt(lw_int_type(lw_scalar_bits(state, constant->type)), bits, false), type);
}

static LLVMValueRef is_below_zero(LLVMBuilderRef builder, LLVMValueRef x) {
    LLVMValueRef zero = LLVMConstNull(LLVMTypeOf(x));
    if (lw_is_real(LLVMTypeOf(x)))
        return LLVMBuildFCmp(builder, LLVMRealOLT, x, zero, "");
    return LLVMBuildICmp(builder, LLVMIntSLT, x, zero, "");
}

/* The remainder with the divisor's sign. */
static LLVMValueRef modulus(LLVMBuilderRef builder, LLVMValueRef x, LLVMValueRef y) {
    bool is_real = lw_is_real(LLVMTypeOf(x));
    LLVMValueRef rest = LLVMBuildBinOp(builder, is_real ? LLVMFRem : LLVMSRem, x, y, "");
    bool is_zero = LLVMIsNull(rest) || (is_real && LLVMIsNull(LLVMBuildFNeg(builder, rest, "")));
    if (is_zero || is_below_zero(builder, rest) == is_below_zero(builder, y))
        return rest;
    return LLVMBuildBinOp(builder, is_real ? LLVMFAdd : LLVMAdd, rest, y, "");
}

/* A builder folds constants and inserts nothing. A unary operation has its operand twice. */
static LLVMValueRef evaluate(SpvOp opcode, LLVMValueRef x, LLVMValueRef y, LLVMTypeRef type) {
    static LLVMBuilderRef builder;
    if (!builder)
        builder = LLVMCreateBuilderInContext(lw_context());
    for (const operation *known = operations; known < operations + LW_COUNT(operations); known++) {
        if (known->opcode != opcode)
            continue;
        switch (known->kind) {
        case BINARY:
            return LLVMBuildBinOp(builder, known->llvm, x, y, "");
        case COMPARISON:
            return LLVMBuildICmp(builder, known->llvm, x, y, "");
        case CAST:
            return LLVMBuildCast(builder, known->llvm, x, type, "");
        case RESIZE:
            return LLVMBuildIntCast2(builder, x, type, known->llvm, "");
        }
    }
    switch (opcode) {
    case SpvOpSNegate:
        return LLVMBuildNeg(builder, x, "");
    case SpvOpFNegate:
        return LLVMBuildFNeg(builder, x, "");
    case SpvOpNot:
    case SpvOpLogicalNot:
        return LLVMBuildNot(builder, x, "");
    case SpvOpFConvert:
        return LLVMBuildFPCast(builder, x, type, "");
    case SpvOpSMod:
    case SpvOpFMod:
        return modulus(builder, x, y);
    default:
        return NULL;
    }
}

/* Like all below, this returns the id of a constant, or 0 where it cannot tell. */
static uint32_t fold_scalar(lw_rewriter *state, const lw_instruction *old) {
    LLVMValueRef x = llvm_constant(state, old->words[3]), y = llvm_constant(state, old->words[old->count - 1]);
    LLVMTypeRef type = llvm_type(state, old->type);
    if (!x || !y || !type || LLVMTypeOf(x) != LLVMTypeOf(y))
        return 0;
    LLVMValueRef result = evaluate(old->opcode, x, y, type);
    if (!result || LLVMTypeOf(result) != type)
        return 0;
    result = LLVMConstBitCast(result, lw_int_type(lw_scalar_bits(state, old->type)));
    /* An undefined result, as of a division by zero, may be any. */
    return lw_constant(state, old->type, LLVMIsAConstantInt(result) ? LLVMConstIntGetZExtValue(result) : 0);
}

static uint32_t member_of(lw_rewriter *state, uint32_t id, uint32_t index) {
    const lw_instruction *composite = lw_definition(state, id);
    if (composite->opcode == SpvOpConstantComposite || composite->opcode == SpvOpSpecConstantComposite)
        return index < composite->count - LW_FIRST_OPERAND ? composite->words[LW_FIRST_OPERAND + index] : 0;
    if (composite->opcode != SpvOpConstantNull && composite->opcode != SpvOpUndef)
        return 0;
    uint32_t type = lw_member_type(state, composite->type, index);
    if (llvm_type(state, type))
        return lw_constant(state, type, 0);
    uint32_t member = state->bound++;
    return lw_add_declaration(state, SpvOpConstantNull, LW_WORDS(type, member));
}

/* `member` gives each of the result's members. */
static uint32_t fold_members(lw_rewriter *state, const lw_instruction *old,
                             uint32_t (*member)(lw_rewriter *state, const lw_instruction *old, uint32_t index)) {
    uint32_t count = lw_member_count(state, old->type);
    if (count > UINT16_MAX - LW_FIRST_OPERAND)
        return 0;
    uint32_t *words = lw_new(uint32_t, 2 + count);
    words[0] = old->type;
    words[1] = state->bound++;
    for (uint32_t i = 0; i < count; i++) {
        words[2 + i] = member(state, old, i);
        if (!words[2 + i])
            return 0;
    }
    return lw_add_declaration(state, SpvOpConstantComposite, words, 2 + count);
}

static uint32_t member_after_insertion(lw_rewriter *state, const lw_instruction *old, uint32_t index) {
    return index == old->words[5] ? old->words[3] : member_of(state, old->words[4], index);
}

static uint32_t element_of_result(lw_rewriter *state, const lw_instruction *old, uint32_t index) {
    uint32_t count = old->count - LW_FIRST_OPERAND, *elements = lw_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t operand = old->words[LW_FIRST_OPERAND + i];
        if (lw_member_count(state, lw_type_of(state, operand)) != lw_member_count(state, old->type))
            return 0;
        elements[i] = member_of(state, operand, index);
        if (!elements[i])
            return 0;
    }
    return lw_emit_value(state, old->opcode, lw_scalar_type(state, old->type), 0, elements, count);
}

static uint32_t fold(lw_rewriter *state, const lw_instruction *old) {
    LLVMValueRef first = llvm_constant(state, old->words[3]);
    if (old->opcode == SpvOpCopyObject)
        return old->words[3];
    if (old->opcode == SpvOpSelect && first)
        return old->words[LLVMIsNull(first) ? 5 : 4];
    if (old->opcode == SpvOpCompositeExtract)
        return member_of(state, old->words[3], old->words[4]);
    if (old->opcode == SpvOpCompositeInsert)
        return fold_members(state, old, member_after_insertion);
    if (lw_type_is(state, old->type, SpvOpTypeVector))
        return fold_members(state, old, element_of_result);
    return fold_scalar(state, old);
}

bool lw_fold_spirv(lw_rewriter *state, const lw_instruction *operation) {
    const lw_instruction *result = lw_definition(state, fold(state, operation));
    /* A second variable would be at another address. */
    if (!result->id || result->opcode == SpvOpVariable)
        return false;
    size_t count = result->count - 1;
    uint32_t *words = memcpy(lw_new(uint32_t, count), result->words + 1, count * sizeof *words);
    words[1] = operation->id;
    lw_add_declaration(state, result->opcode, words, count);
    return true;
}
