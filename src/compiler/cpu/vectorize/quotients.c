/* No vector instruction divides integers. A divisor that the lanes share becomes a multiplier, and others are
 * divided exactly in doubles. LLVM does the rest: constants well, and 64 bits lane by lane. */
#include "compiler/cpu/vectorize/emitter.h"
#include "compiler/cpu/vectorize/tiles.h"

#define INTRINSIC(builder, name, x, y) lw_call_intrinsic(builder, name, LW_TYPES(LLVMTypeOf(x)), LW_VALUES(x, y))

LLVMValueRef lw_nonzero(const lw_emitter *e, LLVMValueRef divisor) {
    if (!e->masks || LLVMIsAConstant(divisor))
        return divisor;
    LLVMValueRef frozen = LLVMBuildFreeze(e->builder, divisor, "");
    return INTRINSIC(e->builder, "llvm.umax", frozen, lw_integer(LLVMTypeOf(divisor), 1));
}

static LLVMValueRef divide_in_doubles(const lw_emitter *e, LLVMValueRef dividend, LLVMValueRef divisor,
                                      bool is_signed) {
    LLVMBuilderRef builder = e->builder;
    LLVMTypeRef real = lw_widen(e, LLVMDoubleTypeInContext(lw_context())), narrow = LLVMTypeOf(dividend);
    LLVMOpcode to_real = is_signed ? LLVMSIToFP : LLVMUIToFP, to_integer = is_signed ? LLVMFPToSI : LLVMFPToUI;
    dividend = LLVMBuildCast(builder, to_real, dividend, real, "");
    divisor = LLVMBuildIntCast2(builder, divisor, narrow, is_signed, "");
    divisor = LLVMBuildCast(builder, to_real, divisor, real, "");
    LLVMValueRef quotient = LLVMBuildFDiv(builder, dividend, divisor, "");
    LLVMValueRef truncated = LLVMBuildCast(builder, to_integer, quotient, narrow, "");
    return LLVMBuildFreeze(builder, truncated, "");
}

/* With `high` the high half of n * factor, the quotient of n is (high + ((n - high) >> first_shift)) >> second_shift.
 */
typedef struct {
    LLVMValueRef factor, first_shift, second_shift;
} multiplier;

/* Granlund and Montgomery's method (PLDI 1994), for a 64-bit scalar from 1 to 2^32 - 1. */
static multiplier multiplier_for(LLVMBuilderRef builder, LLVMValueRef divisor) {
    LLVMValueRef one = lw_int64(1), less = LLVMBuildSub(builder, divisor, one, "");
    LLVMValueRef zeros = INTRINSIC(builder, "llvm.ctlz", less, lw_integer(lw_int_type(1), 0));
    LLVMValueRef bits = LLVMBuildSub(builder, lw_int64(64), zeros, "");
    LLVMValueRef next_power_of_two = LLVMBuildShl(builder, one, bits, "");
    LLVMValueRef excess = LLVMBuildSub(builder, next_power_of_two, divisor, "");
    LLVMValueRef scaled_excess = LLVMBuildShl(builder, excess, lw_int64(32), "");
    LLVMValueRef ratio = LLVMBuildUDiv(builder, scaled_excess, divisor, "");
    LLVMValueRef wide_factor = LLVMBuildAdd(builder, ratio, one, "");
    LLVMValueRef factor = LLVMBuildTrunc(builder, wide_factor, lw_int_type(32), "");
    LLVMValueRef whole_shift = LLVMBuildTrunc(builder, bits, lw_int_type(32), "");
    LLVMValueRef first_shift = INTRINSIC(builder, "llvm.umin", whole_shift, lw_int32(1));
    LLVMValueRef second_shift = LLVMBuildSub(builder, whole_shift, first_shift, "");
    return (multiplier){factor, first_shift, second_shift};
}

static LLVMValueRef divide_by_multiplying(const lw_emitter *e, LLVMValueRef dividend, LLVMValueRef divisor) {
    LLVMBuilderRef builder = e->builder;
    multiplier by = multiplier_for(builder, divisor);
    LLVMValueRef high = lw_build_high_products(builder, dividend, by.factor);
    LLVMValueRef rest = LLVMBuildSub(builder, dividend, high, "");
    rest = LLVMBuildLShr(builder, rest, lw_splat(builder, by.first_shift, e->width), "");
    LLVMValueRef second_shifts = lw_splat(builder, by.second_shift, e->width);
    LLVMValueRef sum = LLVMBuildAdd(builder, high, rest, "");
    return LLVMBuildLShr(builder, sum, second_shifts, "");
}

static LLVMValueRef magnitude(LLVMBuilderRef builder, LLVMValueRef value) {
    return INTRINSIC(builder, "llvm.abs", value, lw_integer(lw_int_type(1), 0));
}

/* All ones where the value is negative, and zero elsewhere. */
static LLVMValueRef sign_mask(LLVMBuilderRef builder, LLVMValueRef value, unsigned bits) {
    return LLVMBuildAShr(builder, value, lw_integer(LLVMTypeOf(value), bits - 1), "");
}

/* A divisor too wide for 32 bits meets only dividends of 31, so its largest value gives the same zero. */
static LLVMValueRef divide_by_scalar(const lw_emitter *e, LLVMValueRef dividend, LLVMValueRef divisor, bool is_signed,
                                     bool may_be_negative) {
    LLVMBuilderRef builder = e->builder;
    divisor = LLVMBuildFreeze(builder, divisor, "");
    divisor = LLVMBuildIntCast2(builder, divisor, lw_int_type(64), is_signed, "");
    LLVMValueRef size = is_signed ? magnitude(builder, divisor) : divisor;
    size = INTRINSIC(builder, "llvm.umin", size, lw_int64(UINT32_MAX));
    size = INTRINSIC(builder, "llvm.umax", size, lw_int64(1));
    LLVMValueRef dividend_size = may_be_negative ? magnitude(builder, dividend) : dividend;
    LLVMValueRef quotient = divide_by_multiplying(e, dividend_size, size);
    if (!is_signed)
        return quotient;
    LLVMValueRef divisor_sign = LLVMBuildTrunc(builder, sign_mask(builder, divisor, 64), lw_int_type(32), "");
    LLVMValueRef sign = lw_splat(builder, divisor_sign, e->width);
    if (may_be_negative)
        sign = LLVMBuildXor(builder, sign_mask(builder, dividend, 32), sign, "");
    LLVMValueRef complemented = LLVMBuildXor(builder, quotient, sign, "");
    return LLVMBuildSub(builder, complemented, sign, "");
}

/* With a dividend of at most 15 bits, the whole product of Granlund and Montgomery's method fits 31. */
static LLVMValueRef divide_short_by_constant(const lw_emitter *e, LLVMValueRef dividend, unsigned bits,
                                             int64_t divisor) {
    unsigned shift = bits + lw_bits_to_cover(divisor);
    LLVMValueRef factor = lw_integer(LLVMTypeOf(dividend), LW_DIVIDE_UP(INT64_C(1) << shift, divisor));
    LLVMValueRef product = LLVMBuildMul(e->builder, dividend, factor, "");
    return LLVMBuildLShr(e->builder, product, lw_integer(LLVMTypeOf(dividend), shift), "");
}

LLVMValueRef lw_emit_division(const lw_emitter *e, LLVMValueRef instruction, LLVMValueRef *operands) {
    LLVMBuilderRef builder = e->builder;
    LLVMOpcode opcode = lw_opcode(instruction);
    LLVMValueRef divisor = LLVMGetOperand(instruction, 1);
    unsigned bits = lw_shape_width(LLVMTypeOf(instruction));
    bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem, is_shared = lw_is_uniform(e->analysis, divisor);
    unsigned significant = lw_shape_of(e->analysis, LLVMGetOperand(instruction, 0)).significant;
    bool is_small = significant < LW_MIN(bits, 32);
    bool has_suitable_divisor = is_shared || lw_shape_of(e->analysis, divisor).significant < 32;
    bool is_by_constant = bits <= 32 && LLVMIsAConstant(divisor);
    bool needs_64_bits = bits > 32 && !(is_small && has_suitable_divisor);
    int64_t constant = 0;
    bool is_short =
        bits == 32 && significant <= 15 && lw_is_constant(divisor, &constant) && constant > 0 && constant <= INT16_MAX;
    if ((is_by_constant && !is_short) || needs_64_bits)
        return LLVMBuildBinOp(builder, opcode, operands[0], lw_nonzero(e, operands[1]), "");
    LLVMValueRef dividend = LLVMBuildIntCast2(builder, operands[0], lw_widen(e, lw_int_type(32)), is_signed, "");
    bool may_be_negative = is_signed && !is_small;
    LLVMValueRef quotient;
    if (is_short)
        quotient = divide_short_by_constant(e, dividend, significant, constant);
    else if (is_shared)
        quotient = divide_by_scalar(e, dividend, lw_scalar_of(e, divisor, 0), is_signed, may_be_negative);
    else
        quotient = divide_in_doubles(e, dividend, operands[1], is_signed);
    quotient = LLVMBuildIntCast2(builder, quotient, LLVMTypeOf(operands[0]), is_signed, "");
    if (opcode == LLVMSDiv || opcode == LLVMUDiv)
        return quotient;
    LLVMValueRef multiple = LLVMBuildMul(builder, quotient, operands[1], "");
    return LLVMBuildSub(builder, operands[0], multiple, "");
}
