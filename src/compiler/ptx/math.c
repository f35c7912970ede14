/* Functions for which the GPU has an instruction within OpenCL's bounds. They are taken before the built-in library is
 * linked, whose own code counts on exact division and square roots, and computes halves as floats. */
#include "compiler/analysis/calls.h"
#include "compiler/builtins/signature.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ptx/passes.h"

#include <math.h>
#include <string.h>

typedef struct {
    LLVMBuilderRef builder;
    const char *flush; /* ".ftz" where denormals may be flushed, which saves the scaling */
    LLVMValueRef x, y;
} operands;

static LLVMValueRef approximate(const operands *o, const char *instruction, LLVMValueRef x) {
    if (strcmp(instruction, "ex2") == 0) {
        const char *overloaded = lw_format("llvm.nvvm.ex2.approx%s", o->flush);
        return lw_call_intrinsic(o->builder, overloaded, LW_TYPES(LLVMTypeOf(x)), LW_VALUES(x));
    }
    const char *name = lw_format("llvm.nvvm.%s.approx%s.f", instruction, o->flush);
    return lw_call_intrinsic(o->builder, name, NULL, 0, LW_VALUES(x));
}

static LLVMValueRef times(const operands *o, LLVMValueRef x, double factor) {
    return factor == 1 ? x : LLVMBuildFMul(o->builder, x, LLVMConstReal(LLVMTypeOf(x), factor), "");
}

/* Left to LLVM, which folds constants and picks div.approx for it. */
static LLVMValueRef rough_quotient(const operands *o, LLVMValueRef x, LLVMValueRef y) {
    LLVMValueRef quotient = LLVMBuildFDiv(o->builder, x, y, "");
    if (lw_opcode(quotient))
        LLVMSetFastMathFlags(quotient, LLVMFastMathApproxFunc | LLVMFastMathAllowReciprocal);
    return quotient;
}

static LLVMValueRef divide(const operands *o) {
    return rough_quotient(o, o->x, o->y);
}

static LLVMValueRef reciprocal(const operands *o) {
    return rough_quotient(o, LLVMConstReal(LLVMTypeOf(o->x), 1), o->x);
}

static LLVMValueRef tangent(const operands *o) {
    LLVMValueRef sine = approximate(o, "sin", o->x);
    return rough_quotient(o, sine, approximate(o, "cos", o->x));
}

static LLVMValueRef power(const operands *o) {
    LLVMValueRef logarithm = approximate(o, "lg2", o->x);
    LLVMValueRef exponent = LLVMBuildFMul(o->builder, logarithm, o->y, "");
    return approximate(o, "ex2", exponent);
}

static LLVMValueRef of_reals(const operands *o, const char *intrinsic, LLVMValueRef *arguments, unsigned count) {
    return lw_call_intrinsic(o->builder, intrinsic, LW_TYPES(LLVMTypeOf(o->x)), arguments, count);
}

/* 2^f * 2^n. Only n is clamped, so that f alone carries results past the ends of the range. */
static LLVMValueRef exponential(const operands *o) {
    const double shifter = 0x1.8p23 + 127; /* a sum with it ends in n's biased exponent */
    LLVMTypeRef real = LLVMTypeOf(o->x);
    LLVMValueRef high = LLVMConstReal(real, (float)M_LOG2E), low = LLVMConstReal(real, M_LOG2E - (float)M_LOG2E);
    LLVMValueRef shifted = of_reals(o, "llvm.fma", LW_VALUES(o->x, high, LLVMConstReal(real, shifter)));
    shifted = of_reals(o, "llvm.maxnum", LW_VALUES(shifted, LLVMConstReal(real, shifter - 126)));
    shifted = of_reals(o, "llvm.minnum", LW_VALUES(shifted, LLVMConstReal(real, shifter + 127)));
    LLVMValueRef minus_n = LLVMBuildFSub(o->builder, LLVMConstReal(real, shifter), shifted, "");
    LLVMValueRef f = of_reals(o, "llvm.fma", LW_VALUES(o->x, high, minus_n));
    f = of_reals(o, "llvm.fma", LW_VALUES(o->x, low, f));
    LLVMValueRef bits = LLVMBuildBitCast(o->builder, shifted, lw_int_type(32), "");
    LLVMValueRef exponent_field = LLVMBuildShl(o->builder, bits, lw_int32(23), "");
    operands flushing = {.builder = o->builder, .flush = ".ftz"};
    LLVMValueRef two_to_f = approximate(&flushing, "ex2", f);
    LLVMValueRef two_to_n = LLVMBuildBitCast(o->builder, exponent_field, real, "");
    return LLVMBuildFMul(o->builder, two_to_f, two_to_n, "");
}

/* The loosest demand on accuracy is `native_`, then -cl-fast-relaxed-math's, then the usual one. */
typedef enum { NATIVE, RELAXED, USUAL, EXACT } accuracy;

typedef struct {
    const char *name;
    accuracy meets;
    const char *instruction;
    double before, after; /* factors of its operand and of its result */
    LLVMValueRef (*build)(const operands *o);
} replacement;

static const replacement replacements[] = {
    {"sqrt", USUAL, "sqrt", 1, 1, NULL},
    {"rsqrt", USUAL, "rsqrt", 1, 1, NULL},
    {"exp2", USUAL, "ex2", 1, 1, NULL},
    {"exp", RELAXED, "ex2", M_LOG2E, 1, NULL},
    {"exp", USUAL, .build = exponential},
    {"exp10", NATIVE, "ex2", M_LN10 / M_LN2, 1, NULL},
    {"log2", RELAXED, "lg2", 1, 1, NULL},
    {"log", RELAXED, "lg2", 1, M_LN2, NULL},
    {"log10", NATIVE, "lg2", 1, M_LN2 / M_LN10, NULL},
    {"sin", RELAXED, "sin", 1, 1, NULL},
    {"cos", RELAXED, "cos", 1, 1, NULL},
    {"tan", NATIVE, .build = tangent},
    {"powr", NATIVE, .build = power},
    {"divide", NATIVE, .build = divide},
    {"recip", NATIVE, .build = reciprocal},
};

static LLVMValueRef build(const replacement *r, const operands *o) {
    if (r->build)
        return r->build(o);
    LLVMValueRef operand = times(o, o->x, r->before);
    LLVMValueRef result = approximate(o, r->instruction, operand);
    return times(o, result, r->after);
}

/* `original` is a call or a division, whose first operands are those of the replacement. */
static void replace_elementwise(LLVMValueRef original, const replacement *r, bool flushes) {
    operands o = {lw_builder_before(original), flushes ? ".ftz" : "", NULL, NULL};
    LLVMTypeRef type = LLVMTypeOf(original);
    LLVMValueRef result = LLVMGetPoison(type);
    for (unsigned i = 0; i < lw_element_count(type); i++) {
        o.x = lw_element_of(o.builder, LLVMGetOperand(original, 0), i);
        o.y = lw_element_of(o.builder, LLVMGetOperand(original, 1), i);
        result = lw_with_element(o.builder, result, i, build(r, &o));
    }
    lw_replace(original, result);
}

static bool is_single(LLVMValueRef value) {
    return lw_is_kind(lw_element_type(LLVMTypeOf(value)), LLVMFloatTypeKind);
}

static accuracy demand_of(const lw_unit *unit, LLVMValueRef call, const char *name) {
    if (LLVMGetFastMathFlags(call) & LLVMFastMathApproxFunc)
        return RELAXED;
    return unit->divides_exactly && strcmp(name, "sqrt") == 0 ? EXACT : USUAL;
}

static void replace_calls(const lw_unit *unit, LLVMValueRef function) {
    const char *name = lw_demangle(lw_name(function)).name;
    bool is_native = lw_starts_with(name, "native_");
    if (is_native)
        name += strlen("native_");
    for (const replacement *r = replacements; r < replacements + LW_COUNT(replacements); r++) {
        if (strcmp(name, r->name) != 0)
            continue;
        lw_list calls = lw_users(function);
        lw_each (LLVMValueRef, call, &calls) {
            if (!is_single(call) || LLVMIsAConstant(LLVMGetOperand(call, 0)))
                continue;
            bool is_accurate_enough = is_native || demand_of(unit, call, name) <= r->meets;
            if (is_accurate_enough)
                replace_elementwise(call, r, is_native || unit->flushes_denormals);
        }
    }
}

static const struct {
    const char *name, *intrinsic;
} half_instructions[] = {
    {"fma", "llvm.fma"},     {"mad", "llvm.fmuladd"}, {"fmin", "llvm.minnum"},
    {"fmax", "llvm.maxnum"}, {"min", "llvm.minnum"},  {"max", "llvm.maxnum"},
};

/* Whole vectors, so that pairs of halves share an instruction. */
static void replace_half_calls(LLVMValueRef function, const char *intrinsic) {
    lw_list calls = lw_users(function);
    lw_each (LLVMValueRef, call, &calls) {
        LLVMTypeRef type = LLVMTypeOf(call);
        LLVMValueRef arguments[3];
        unsigned count = LLVMGetNumArgOperands(call);
        bool fits = lw_is_kind(lw_element_type(type), LLVMHalfTypeKind) && count <= LW_COUNT(arguments);
        for (unsigned i = 0; fits && i < count; i++) {
            arguments[i] = LLVMGetOperand(call, i);
            fits = LLVMTypeOf(arguments[i]) == type;
        }
        if (fits)
            lw_replace(call, lw_call_intrinsic(lw_builder_before(call), intrinsic, LW_TYPES(type), arguments, count));
    }
}

void lw_use_ptx_math(lw_unit *unit) {
    enum { FIRST_SM_WITH_HALVES = 60 };
    lw_each_function (function, unit->module) {
        if (!LLVMIsDeclaration(function) || !lw_starts_with(lw_name(function), "_Z"))
            continue;
        replace_calls(unit, function);
        if (lw_ptx(unit)->variant.sm < FIRST_SM_WITH_HALVES)
            continue;
        const char *name = lw_demangle(lw_name(function)).name;
        for (size_t i = 0; i < LW_COUNT(half_instructions); i++)
            if (strcmp(name, half_instructions[i].name) == 0)
                replace_half_calls(function, half_instructions[i].intrinsic);
    }
}

static LLVMValueRef full_range_quotient(const operands *o) {
    return lw_call_intrinsic(o->builder, lw_format("llvm.nvvm.div.full%s", o->flush), NULL, 0, LW_VALUES(o->x, o->y));
}

/* Clang marks the divisions that may be 2.5 ULP off. They change last, once LLVM has folded what it can. */
void lw_relax_divisions(lw_unit *unit) {
    static const replacement full_range = {.build = full_range_quotient};
    lw_list instructions = lw_instructions_below(unit->root);
    lw_each (LLVMValueRef, division, &instructions) {
        if (lw_opcode(division) != LLVMFDiv || !is_single(division))
            continue;
        bool is_already_rough = LLVMGetFastMathFlags(division) & LLVMFastMathApproxFunc;
        if (lw_get_metadata(division, "fpmath") && !is_already_rough)
            replace_elementwise(division, &full_range, unit->flushes_denormals);
    }
}
