/* No vector instruction divides integers. A divisor that the lanes share becomes a multiplier, and others are
 * divided exactly in doubles. LLVM does the rest: constants well, and 64 bits lane by lane. */
#include "compiler/cpu/vectorize/emitter.h"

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
    divisor = LLVMBuildCast(builder, to_real, LLVMBuildIntCast2(builder, divisor, narrow, is_signed, ""), real, "");
    LLVMValueRef quotient = LLVMBuildFDiv(builder, dividend, divisor, "");
    return LLVMBuildFreeze(builder, LLVMBuildCast(builder, to_integer, quotient, narrow, ""), "");
}

/* Granlund and Montgomery's method (PLDI 1994), for a 64-bit scalar from 1 to 2^32 - 1. */
static LLVMValueRef divide_by_multiplying(const lw_emitter *e, LLVMValueRef dividend, LLVMValueRef divisor) {
    LLVMBuilderRef builder = e->builder;
    LLVMValueRef one = lw_int64(1), less = LLVMBuildSub(builder, divisor, one, "");
    LLVMValueRef zeros = INTRINSIC(builder, "llvm.ctlz", less, lw_integer(lw_int_type(1), 0));
    LLVMValueRef bits = LLVMBuildSub(builder, lw_int64(64), zeros, "");
    LLVMValueRef excess = LLVMBuildSub(builder, LLVMBuildShl(builder, one, bits, ""), divisor, "");
    LLVMValueRef ratio = LLVMBuildUDiv(builder, LLVMBuildShl(builder, excess, lw_int64(32), ""), divisor, "");
    LLVMValueRef factor = LLVMBuildTrunc(builder, LLVMBuildAdd(builder, ratio, one, ""), lw_int_type(32), "");
    bits = LLVMBuildTrunc(builder, bits, lw_int_type(32), "");
    LLVMValueRef first = INTRINSIC(builder, "llvm.umin", bits, lw_int32(1));
    LLVMValueRef second = LLVMBuildSub(builder, bits, first, "");

    LLVMValueRef high = lw_build_high_products(builder, dividend, factor);
    LLVMValueRef rest = LLVMBuildSub(builder, dividend, high, "");
    rest = LLVMBuildLShr(builder, rest, lw_splat(builder, first, e->width), "");
    return LLVMBuildLShr(builder, LLVMBuildAdd(builder, high, rest, ""), lw_splat(builder, second, e->width), "");
}

static LLVMValueRef magnitude(LLVMBuilderRef builder, LLVMValueRef value) {
    return INTRINSIC(builder, "llvm.abs", value, lw_integer(lw_int_type(1), 0));
}

/* A divisor too wide for 32 bits meets only dividends of 31, so its largest value gives the same zero. */
static LLVMValueRef divide_by_scalar(const lw_emitter *e, LLVMValueRef dividend, LLVMValueRef divisor, bool is_signed,
                                     bool may_be_negative) {
    LLVMBuilderRef builder = e->builder;
    divisor = LLVMBuildIntCast2(builder, LLVMBuildFreeze(builder, divisor, ""), lw_int_type(64), is_signed, "");
    LLVMValueRef size = is_signed ? magnitude(builder, divisor) : divisor;
    size = INTRINSIC(builder, "llvm.umin", size, lw_int64(UINT32_MAX));
    size = INTRINSIC(builder, "llvm.umax", size, lw_int64(1));
    LLVMValueRef quotient = divide_by_multiplying(e, may_be_negative ? magnitude(builder, dividend) : dividend, size);
    if (!is_signed)
        return quotient;
    LLVMValueRef sign = LLVMBuildTrunc(builder, LLVMBuildAShr(builder, divisor, lw_int64(63), ""), lw_int_type(32), "");
    sign = lw_splat(builder, sign, e->width);
    if (may_be_negative)
        sign = LLVMBuildXor(builder, LLVMBuildAShr(builder, dividend, lw_integer(LLVMTypeOf(sign), 31), ""), sign, "");
    return LLVMBuildSub(builder, LLVMBuildXor(builder, quotient, sign, ""), sign, "");
}

LLVMValueRef lw_emit_division(const lw_emitter *e, LLVMValueRef instruction, LLVMValueRef *operands) {
    LLVMBuilderRef builder = e->builder;
    LLVMOpcode opcode = lw_opcode(instruction);
    LLVMValueRef divisor = LLVMGetOperand(instruction, 1);
    unsigned bits = lw_shape_width(LLVMTypeOf(instruction));
    bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem, is_shared = lw_is_uniform(e->analysis, divisor);
    bool is_small = lw_shape_of(e->analysis, LLVMGetOperand(instruction, 0)).significant < LW_MIN(bits, 32);
    if (bits <= 32 ? LLVMIsAConstant(divisor) != NULL
                   : !is_small || !(is_shared || lw_shape_of(e->analysis, divisor).significant < 32))
        return LLVMBuildBinOp(builder, opcode, operands[0], lw_nonzero(e, operands[1]), "");
    LLVMValueRef dividend = LLVMBuildIntCast2(builder, operands[0], lw_widen(e, lw_int_type(32)), is_signed, "");
    LLVMValueRef quotient =
        is_shared ? divide_by_scalar(e, dividend, lw_scalar_of(e, divisor, 0), is_signed, is_signed && !is_small)
                  : divide_in_doubles(e, dividend, operands[1], is_signed);
    quotient = LLVMBuildIntCast2(builder, quotient, LLVMTypeOf(operands[0]), is_signed, "");
    if (opcode == LLVMSDiv || opcode == LLVMUDiv)
        return quotient;
    return LLVMBuildSub(builder, operands[0], LLVMBuildMul(builder, quotient, operands[1], ""), "");
}
