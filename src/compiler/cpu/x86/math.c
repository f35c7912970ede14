/* The math primitives, each of which is one x86 instruction: at any width, and on constants. */
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/state/state.h"
#include "compiler/cpu/x86/packed.h"
#include "compiler/ir/rewrite.h"

#include <float.h>
#include <math.h>

/* vgetmant's immediate: a result from one to two, and NaN for a negative number. */
enum { POSITIVE_MANTISSA = 0xc, CURRENT_ROUNDING = 4 };
enum { MOST_OPERANDS = 4 };

static double fold_scale(const double *x) {
    return ldexp(x[0], (int)fmin(fmax(x[1], -1e4), 1e4));
}

static double fold_exponent(const double *x) {
    return logb(x[0]);
}

static double fold_mantissa(const double *x) {
    if (x[0] < 0)
        return NAN;
    return x[0] == 0 ? 1 : ldexp(x[0], -ilogb(x[0]));
}

typedef struct {
    const char *name;
    const char *instruction;
    bool is_estimate;
    int immediate;                   /* 0 for none */
    double (*fold)(const double *x); /* for finite operands; NULL for the estimate */
    LLVMValueRef (*build)(LLVMBuilderRef builder,
                          LLVMValueRef *operands); /* for one on integers, in place of the rest */
} primitive;

static const primitive primitives[] = {
    {"__lw_rsqrt_estimate", "rsqrt", .is_estimate = true},
    {"__lw_scale", "scalef", .fold = fold_scale},
    {"__lw_exponent", "getexp", .fold = fold_exponent},
    {"__lw_mantissa", "getmant", .immediate = POSITIVE_MANTISSA, .fold = fold_mantissa},
    {LW_SUM_OF_DISTANCES, .build = lw_build_sum_of_distances},
    {LW_DOT_OF_SHORTS, .build = lw_build_dot_of_shorts},
    {LW_HIGH_BYTES, .build = lw_build_high_bytes},
};

static const primitive *primitive_of(LLVMValueRef function) {
    for (size_t i = 0; i < LW_COUNT(primitives); i++)
        if (lw_starts_with(lw_name(function), primitives[i].name))
            return &primitives[i];
    return NULL;
}

/* `count` elements of `first` and then `second` from `start` on, starting over where they end. */
static LLVMValueRef slice(LLVMBuilderRef builder, LLVMValueRef first, LLVMValueRef second, unsigned start,
                          unsigned count) {
    unsigned available = lw_element_count(LLVMTypeOf(first)) * (second ? 2 : 1);
    int *indexes = lw_new(int, count);
    for (unsigned i = 0; i < count; i++)
        indexes[i] = (int)((start + i) % available);
    return lw_shuffle(builder, first, second, indexes, count);
}

static unsigned element_bytes(LLVMTypeRef type) {
    return lw_is_kind(lw_element_type(type), LLVMDoubleTypeKind) ? 8 : 4;
}

/* On whole registers. `y` is NULL for a unary primitive. */
static LLVMValueRef emit_instruction(LLVMBuilderRef builder, const lw_isa *isa, const primitive *p, LLVMValueRef x,
                                     LLVMValueRef y) {
    LLVMTypeRef type = LLVMTypeOf(x);
    unsigned bits = 8 * element_bytes(type) * lw_element_count(type);
    if (!isa->has_exponent_instructions) {
        const char *name = lw_format(bits == 128 ? "llvm.x86.sse.%s.ps" : "llvm.x86.avx.%s.ps.256", p->instruction);
        return lw_call_intrinsic(builder, name, NULL, 0, &x, 1);
    }
    lw_list operands = {0};
    lw_push(&operands, x);
    if (y)
        lw_push(&operands, y);
    else if (p->immediate)
        lw_push(&operands, lw_int32(p->immediate));
    LLVMValueRef masked_off_result = LLVMConstNull(type);
    LLVMValueRef full_mask = LLVMConstAllOnes(lw_int_type(LW_MAX(lw_element_count(type), 8)));
    lw_push(&operands, masked_off_result);
    lw_push(&operands, full_mask);
    if (bits == 512 && !p->is_estimate)
        lw_push(&operands, lw_int32(CURRENT_ROUNDING));
    char precision = element_bytes(type) == 8 ? 'd' : 's';
    const char *stem = lw_format(p->is_estimate ? "%s14" : "mask.%s", p->instruction);
    const char *name = lw_format("llvm.x86.avx512.%s.p%c.%u", stem, precision, bits);
    LLVMValueRef call = lw_call_intrinsic(builder, name, NULL, 0, (LLVMValueRef *)operands.items, operands.count);
    /* So that it can leave a loop from behind a condition. */
    lw_add_attribute(LLVMGetCalledValue(call), LLVMAttributeFunctionIndex, "speculatable");
    return call;
}

/* On `count` elements of the operands, from `start` on. Those that the primitive lacks are NULL. */
static LLVMValueRef emit_range(LLVMBuilderRef builder, const lw_isa *isa, const primitive *p,
                               const LLVMValueRef *operands, unsigned start, unsigned count) {
    unsigned bytes = element_bytes(LLVMTypeOf(operands[0]));
    if (count * bytes > isa->vector_bytes) {
        LLVMValueRef low = emit_range(builder, isa, p, operands, start, count / 2);
        LLVMValueRef high = emit_range(builder, isa, p, operands, start + count / 2, count / 2);
        return slice(builder, low, high, 0, count);
    }
    LLVMValueRef registers[MOST_OPERANDS] = {0};
    for (unsigned i = 0; i < MOST_OPERANDS && operands[i]; i++)
        registers[i] = slice(builder, operands[i], NULL, start, LW_MAX(count, 16 / bytes));
    LLVMValueRef whole_register =
        p->build ? p->build(builder, registers) : emit_instruction(builder, isa, p, registers[0], registers[1]);
    return slice(builder, whole_register, NULL, 0, count);
}

static LLVMValueRef emit_call(const lw_isa *isa, const primitive *p, LLVMValueRef call) {
    LLVMBuilderRef builder = lw_builder_before(call);
    bool is_vector = lw_is_vector(LLVMTypeOf(call));
    LLVMValueRef operands[MOST_OPERANDS] = {0};
    for (unsigned i = 0; i < lw_operand_count(call); i++)
        operands[i] = is_vector ? LLVMGetOperand(call, i) : lw_splat(builder, LLVMGetOperand(call, i), 2);
    if (is_vector)
        return emit_range(builder, isa, p, operands, 0, lw_element_count(LLVMTypeOf(call)));
    return LLVMBuildExtractElement(builder, emit_range(builder, isa, p, operands, 0, 2), lw_int32(0), "");
}

void lw_select_math_primitives(lw_unit *unit) {
    lw_each_function (function, unit->module) {
        const primitive *p = primitive_of(function);
        lw_list calls = p ? lw_users(function) : (lw_list){0};
        lw_each (LLVMValueRef, call, &calls)
            lw_replace(call, emit_call(lw_cpu(unit)->isa, p, call));
    }
}

/* Only the processor knows its estimate's bits, and they must be the same whether or not the operand was found to be a
 * constant. Code that this processor cannot run has no such bits to agree with. */
static double estimate_rsqrt(const lw_isa *isa, LLVMTypeRef type, double x) {
    float single = (float)x;
    if (!isa->has_exponent_instructions) {
        __asm__("rsqrtss %0, %0" : "+x"(single));
        return single;
    }
    if (!__builtin_cpu_supports("avx512f"))
        return 1 / sqrt(x);
    __asm__("vrsqrt14ss %0, %0, %0\n\tvrsqrt14sd %1, %1, %1" : "+x"(single), "+x"(x));
    return element_bytes(type) == sizeof(float) ? single : x;
}

static void fold_call(const lw_isa *isa, const primitive *p, LLVMValueRef call) {
    double operands[2] = {0};
    for (unsigned i = 0; i < LW_MIN(lw_operand_count(call), LW_COUNT(operands)); i++) {
        LLVMValueRef constant = LLVMIsAConstantFP(LLVMGetOperand(call, i));
        operands[i] = constant ? LLVMConstRealGetDouble(constant, &(LLVMBool){0}) : NAN;
        if (!isfinite(operands[i]))
            return;
    }
    /* A kernel may take a denormal for zero. */
    if (p->is_estimate && fabs(operands[0]) < FLT_MIN)
        return;
    double result = p->is_estimate ? estimate_rsqrt(isa, LLVMTypeOf(call), operands[0]) : p->fold(operands);
    lw_replace(call, LLVMConstReal(LLVMTypeOf(call), result));
}

void lw_fold_math_primitives(lw_unit *unit) {
    lw_each_function (function, unit->module) {
        const primitive *p = primitive_of(function);
        lw_list calls = p ? lw_users(function) : (lw_list){0};
        lw_each (LLVMValueRef, call, &calls)
            fold_call(lw_cpu(unit)->isa, p, call);
    }
}
