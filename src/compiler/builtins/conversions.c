/* convert_TYPEn[_sat][_rounding]. The rounding mode is never changed: a directed result is the nearest one, corrected
 * by a step. Saturation is made of compares and selects, since LLVM's saturating casts do not stay in vectors. */
#include "compiler/builtins/conversions.h"

#include <math.h>

typedef struct {
    lw_number_kind kind;
    bool saturate;
    lw_rounding rounding;
} conversion;

lw_rounding lw_skip_rounding(const char **text) {
    static const char *const suffixes[] = {
        [LW_TO_EVEN] = "_rte", [LW_TO_ZERO] = "_rtz", [LW_UPWARD] = "_rtp", [LW_DOWNWARD] = "_rtn"};
    for (lw_rounding rounding = LW_TO_EVEN; rounding <= LW_DOWNWARD; rounding++)
        if (lw_skip(text, suffixes[rounding]))
            return rounding;
    return LW_DEFAULT_ROUNDING;
}

static bool parse_conversion(const char *text, conversion *parsed) {
    bool is_unsigned = lw_skip(&text, "u");
    if (lw_skip(&text, "char") || lw_skip(&text, "short") || lw_skip(&text, "int") || lw_skip(&text, "long"))
        parsed->kind = is_unsigned ? LW_UNSIGNED : LW_SIGNED;
    else if (!is_unsigned && (lw_skip(&text, "half") || lw_skip(&text, "float") || lw_skip(&text, "double")))
        parsed->kind = LW_REAL;
    else
        return false;
    lw_skip_width(&text);
    parsed->saturate = lw_skip(&text, "_sat");
    parsed->rounding = lw_skip_rounding(&text);
    return !*text;
}

static bool is_directed(lw_rounding rounding) {
    return rounding >= LW_TO_ZERO;
}

static unsigned precision_of(LLVMTypeRef real) {
    unsigned bits = lw_element_bits(real);
    return bits == 16 ? 11 : bits == 32 ? 24 : 53;
}

/* How many bits the type's largest value has. */
static unsigned magnitude_bits(LLVMTypeRef type, lw_number_kind kind) {
    return lw_element_bits(type) - (kind == LW_SIGNED);
}

static LLVMValueRef low_ones(LLVMTypeRef type, unsigned count) {
    return lw_integer(type, (int64_t)(UINT64_MAX >> (64 - count)));
}

/* Whether a directed rounding moves away from zero. */
static LLVMValueRef rounds_outward(const lw_site *site, LLVMValueRef is_negative, lw_rounding rounding) {
    if (rounding == LW_TO_ZERO)
        return LLVMConstNull(LLVMTypeOf(is_negative));
    return rounding == LW_DOWNWARD ? is_negative : LLVMBuildNot(site->builder, is_negative, "");
}

/* Moves to the next value away from zero where `outward` holds, and toward it where `inward` does. */
static LLVMValueRef step(const lw_site *site, LLVMValueRef value, LLVMValueRef outward, LLVMValueRef inward) {
    LLVMBuilderRef builder = site->builder;
    LLVMTypeRef type = lw_bits_type(LLVMTypeOf(value));
    LLVMValueRef bits = LLVMBuildBitCast(builder, value, type, "");
    bits = LLVMBuildAdd(builder, bits, LLVMBuildZExt(builder, outward, type, ""), "");
    bits = LLVMBuildSub(builder, bits, LLVMBuildZExt(builder, inward, type, ""), "");
    return LLVMBuildBitCast(builder, bits, LLVMTypeOf(value), "");
}

static LLVMValueRef narrow_directed(const lw_site *site, LLVMValueRef value, LLVMTypeRef type, lw_rounding rounding) {
    LLVMBuilderRef builder = site->builder;
    LLVMValueRef nearest = LLVMBuildFPTrunc(builder, value, type, "");
    LLVMValueRef got = lw_apply(site, "llvm.fabs", LW_VALUES(LLVMBuildFPExt(builder, nearest, LLVMTypeOf(value), "")));
    LLVMValueRef wanted = lw_apply(site, "llvm.fabs", LW_VALUES(value));
    LLVMValueRef is_negative = LLVMBuildFCmp(builder, LLVMRealOLT, value, LLVMConstNull(LLVMTypeOf(value)), "");
    LLVMValueRef outward = rounds_outward(site, is_negative, rounding), inward = LLVMBuildNot(builder, outward, "");
    return step(site, nearest, LLVMBuildAnd(builder, outward, LLVMBuildFCmp(builder, LLVMRealOLT, got, wanted, ""), ""),
                LLVMBuildAnd(builder, inward, LLVMBuildFCmp(builder, LLVMRealOGT, got, wanted, ""), ""));
}

/* An inexact result gets an odd last bit, so that rounding it again gives what one rounding would have. */
static LLVMValueRef narrow_to_odd(const lw_site *site, LLVMValueRef value, LLVMTypeRef type) {
    LLVMBuilderRef builder = site->builder;
    LLVMValueRef cut = narrow_directed(site, value, type, LW_TO_ZERO);
    LLVMValueRef back = LLVMBuildFPExt(builder, cut, LLVMTypeOf(value), "");
    LLVMValueRef inexact =
        LLVMBuildZExt(builder, LLVMBuildFCmp(builder, LLVMRealONE, back, value, ""), lw_bits_type(type), "");
    LLVMValueRef bits = LLVMBuildBitCast(builder, cut, lw_bits_type(type), "");
    return LLVMBuildBitCast(builder, LLVMBuildOr(builder, bits, inexact, ""), type, "");
}

LLVMValueRef lw_convert_real(const lw_site *site, LLVMValueRef value, LLVMTypeRef type, lw_rounding rounding) {
    unsigned from = lw_element_bits(LLVMTypeOf(value)), to = lw_element_bits(type);
    if (to >= from)
        return LLVMBuildFPCast(site->builder, value, type, "");
    if (from == 64 && to == 16)
        value = narrow_to_odd(site, value, lw_shaped_like(type, lw_real_type(32)));
    return is_directed(rounding) ? narrow_directed(site, value, type, rounding)
                                 : LLVMBuildFPTrunc(site->builder, value, type, "");
}

/* Clears the bits that the type cannot hold, converts exactly, and steps outward if any of them was set. */
static LLVMValueRef integer_to_real_directed(const lw_site *site, LLVMTypeRef type, lw_rounding rounding) {
    LLVMBuilderRef builder = site->builder;
    LLVMValueRef value = site->arguments[0], no = LLVMConstNull(lw_int_type(1));
    LLVMTypeRef source = LLVMTypeOf(value);
    LLVMIntPredicate below = site->parameters[0].kind == LW_SIGNED ? LLVMIntSLT : LLVMIntULT;
    LLVMValueRef is_negative = LLVMBuildICmp(builder, below, value, LLVMConstNull(source), "");
    LLVMValueRef magnitude = LLVMBuildSelect(builder, is_negative, LLVMBuildNeg(builder, value, ""), value, "");
    LLVMValueRef zeros =
        lw_apply(site, "llvm.ctlz", LW_VALUES(LLVMBuildOr(builder, magnitude, lw_integer(source, 1), ""), no));
    LLVMValueRef surplus =
        LLVMBuildLShr(builder, low_ones(source, lw_element_bits(source) - precision_of(type)), zeros, "");
    LLVMValueRef lost = LLVMBuildAnd(builder, magnitude, surplus, "");
    LLVMValueRef cut = LLVMBuildUIToFP(builder, LLVMBuildXor(builder, magnitude, lost, ""), type, "");
    LLVMValueRef outward =
        LLVMBuildAnd(builder, rounds_outward(site, is_negative, rounding), LLVMBuildIsNotNull(builder, lost, ""), "");
    LLVMValueRef result = step(site, cut, outward, LLVMConstNull(LLVMTypeOf(outward)));
    return LLVMBuildSelect(builder, is_negative, LLVMBuildFNeg(builder, result, ""), result, "");
}

/* Going through float does not round twice: it holds every integer in the range of half. */
static LLVMValueRef integer_to_real(const lw_site *site, lw_rounding rounding) {
    LLVMTypeRef type = lw_shaped_like(site->type, lw_real_type(LW_MAX(lw_element_bits(site->type), 32)));
    LLVMOpcode cast = site->parameters[0].kind == LW_SIGNED ? LLVMSIToFP : LLVMUIToFP;
    LLVMValueRef result = is_directed(rounding) && site->parameters[0].bits > precision_of(type)
                              ? integer_to_real_directed(site, type, rounding)
                              : LLVMBuildCast(site->builder, cast, site->arguments[0], type, "");
    return lw_convert_real(site, result, site->type, rounding);
}

/* `value` where it compares so with `bound`, and else, as for NaN, the bound. One instruction on x86. */
static LLVMValueRef bounded(const lw_site *site, LLVMValueRef value, LLVMRealPredicate keep, double bound) {
    LLVMValueRef limit = LLVMConstReal(LLVMTypeOf(value), bound);
    return LLVMBuildSelect(site->builder, LLVMBuildFCmp(site->builder, keep, value, limit, ""), value, limit, "");
}

static LLVMValueRef cut_to_integer(const lw_site *site, LLVMValueRef value, lw_number_kind kind) {
    bool is_narrow = lw_element_bits(site->type) < 32;
    LLVMTypeRef type = is_narrow ? lw_shaped_like(site->type, lw_int_type(32)) : site->type;
    LLVMValueRef result =
        LLVMBuildCast(site->builder, is_narrow || kind == LW_SIGNED ? LLVMFPToSI : LLVMFPToUI, value, type, "");
    return LLVMBuildTruncOrBitCast(site->builder, result, site->type, "");
}

static LLVMValueRef round_as(const lw_site *site, LLVMValueRef value, lw_rounding rounding) {
    static const char *const intrinsics[] = {
        [LW_TO_EVEN] = "llvm.roundeven", [LW_UPWARD] = "llvm.ceil", [LW_DOWNWARD] = "llvm.floor"};
    return intrinsics[rounding] ? lw_apply(site, intrinsics[rounding], LW_VALUES(value)) : value;
}

/* Where both bounds are exact the rounding comes last, and so merges with the conversion. */
static LLVMValueRef saturate_real(const lw_site *site, LLVMValueRef value, conversion wanted) {
    lw_number_kind kind = wanted.kind;
    LLVMBuilderRef builder = site->builder;
    LLVMTypeRef source = LLVMTypeOf(value);
    unsigned bits = magnitude_bits(site->type, kind);
    double beyond = ldexp(1, (int)bits);
    LLVMValueRef result = bounded(site, value, LLVMRealOGT, kind == LW_SIGNED ? -beyond : 0);
    if (bits <= precision_of(source)) {
        result = bounded(site, result, LLVMRealOLT, beyond - 1);
        result = cut_to_integer(site, round_as(site, result, wanted.rounding), kind);
    } else {
        result = round_as(site, result, wanted.rounding);
        LLVMValueRef too_large = LLVMBuildFCmp(builder, LLVMRealOGE, result, LLVMConstReal(source, beyond), "");
        result =
            LLVMBuildSelect(builder, too_large, low_ones(site->type, bits), cut_to_integer(site, result, kind), "");
    }
    if (kind == LW_UNSIGNED)
        return result;
    LLVMValueRef is_nan = LLVMBuildFCmp(builder, LLVMRealUNO, value, value, "");
    return LLVMBuildSelect(builder, is_nan, LLVMConstNull(site->type), result, "");
}

static LLVMValueRef real_to_integer(const lw_site *site, conversion wanted) {
    LLVMTypeRef type = lw_shaped_like(site->type, lw_real_type(LW_MAX(site->parameters[0].bits, 32)));
    LLVMValueRef value = LLVMBuildFPCast(site->builder, site->arguments[0], type, "");
    if (wanted.saturate)
        return saturate_real(site, value, wanted);
    value = round_as(site, value, wanted.rounding);
    /* Out of range, OpenCL's result is some value, where LLVM's is poison. */
    return LLVMBuildFreeze(site->builder, cut_to_integer(site, value, wanted.kind), "");
}

static LLVMValueRef integer_to_integer(const lw_site *site, conversion wanted) {
    LLVMValueRef value = site->arguments[0];
    LLVMTypeRef source = LLVMTypeOf(value);
    bool is_signed = site->parameters[0].kind == LW_SIGNED;
    unsigned bits = magnitude_bits(site->type, wanted.kind);
    bool narrows = bits < magnitude_bits(source, site->parameters[0].kind);
    if (wanted.saturate && is_signed && wanted.kind == LW_UNSIGNED)
        value = lw_apply(site, "llvm.smax", LW_VALUES(value, LLVMConstNull(source)));
    else if (wanted.saturate && is_signed && narrows)
        value = lw_apply(site, "llvm.smax", LW_VALUES(value, LLVMConstNot(low_ones(source, bits))));
    if (wanted.saturate && narrows)
        value = lw_apply(site, is_signed ? "llvm.smin" : "llvm.umin", LW_VALUES(value, low_ones(source, bits)));
    return LLVMBuildIntCast2(site->builder, value, site->type, is_signed, "");
}

static LLVMValueRef convert(const lw_site *site) {
    conversion wanted = {0};
    parse_conversion(site->suffix, &wanted);
    if (site->parameters[0].kind != LW_REAL)
        return wanted.kind == LW_REAL ? integer_to_real(site, wanted.rounding) : integer_to_integer(site, wanted);
    return wanted.kind == LW_REAL ? lw_convert_real(site, site->arguments[0], site->type, wanted.rounding)
                                  : real_to_integer(site, wanted);
}

static bool is_conversion(const char *suffix) {
    return parse_conversion(suffix, &(conversion){0});
}

const lw_rule lw_conversion_rules[] = {
    {"convert_*", 1, convert, 0, is_conversion},
    {0},
};
