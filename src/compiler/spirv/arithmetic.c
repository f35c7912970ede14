/* Arithmetic that the translator lacks, or takes only in the types that OpenCL C has it for. */
#include "compiler/spirv/rewriter.h"

#include <spirv/unified1/OpenCL.std.h>

static uint32_t library(lw_rewriter *state) {
    if (!state->library)
        state->library = state->bound++;
    return state->library;
}

static uint32_t carry_if_less(lw_rewriter *state, uint32_t smaller, uint32_t larger) {
    uint32_t type = lw_type_of(state, smaller), truth = lw_type_like(state, type, lw_truth_type(state));
    uint32_t is_less = lw_compute(state, SpvOpULessThan, truth, smaller, larger);
    uint32_t one = lw_constant(state, type, 1), zero = lw_constant(state, type, 0);
    return lw_compute(state, SpvOpSelect, type, is_less, one, zero);
}

static void compute_both_halves(lw_rewriter *state, const lw_instruction *old) {
    uint32_t first = old->words[3], second = old->words[4], type = lw_type_of(state, first), low, high;
    if (old->opcode == SpvOpIAddCarry) {
        low = lw_compute(state, SpvOpIAdd, type, first, second);
        high = carry_if_less(state, low, first);
    } else if (old->opcode == SpvOpISubBorrow) {
        low = lw_compute(state, SpvOpISub, type, first, second);
        high = carry_if_less(state, first, second);
    } else {
        uint32_t function = old->opcode == SpvOpSMulExtended ? OpenCLstd_SMul_hi : OpenCLstd_UMul_hi;
        low = lw_compute(state, SpvOpIMul, type, first, second);
        high = lw_compute(state, SpvOpExtInst, type, library(state), function, first, second);
    }
    lw_redefine(state, old, SpvOpCompositeConstruct, low, high);
}

static bool count_in_own_type(lw_rewriter *state, const lw_instruction *old) {
    uint32_t type = lw_type_of(state, old->words[3]);
    if (lw_scalar_bits(state, type) == lw_scalar_bits(state, old->type))
        return false;
    uint32_t count = lw_compute(state, SpvOpBitCount, type, old->words[3]);
    lw_redefine(state, old, SpvOpUConvert, count);
    return true;
}

/* OpenCL C's `dot` ends at four elements. */
static bool sum_long_product(lw_rewriter *state, const lw_instruction *old) {
    uint32_t type = lw_type_of(state, old->words[3]), count = lw_member_count(state, type);
    if (count <= 4)
        return false;
    uint32_t products = lw_compute(state, SpvOpFMul, type, old->words[3], old->words[4]);
    uint32_t sum = lw_compute(state, SpvOpCompositeExtract, old->type, products, 0);
    for (uint32_t i = 1; i < count; i++) {
        uint32_t product = lw_compute(state, SpvOpCompositeExtract, old->type, products, i);
        sum = lw_compute(state, SpvOpFAdd, old->type, sum, product);
    }
    lw_redefine(state, old, SpvOpCopyObject, sum);
    return true;
}

/* Rounds to a half, and flushes what would be a denormal there. */
static void quantize(lw_rewriter *state, const lw_instruction *old) {
    enum { HALF_EXPONENT = 0x7c00, HALF_SIGN = 0x8000 };
    uint32_t halves = lw_type_like(state, old->type, lw_half_type(state));
    uint32_t shorts = lw_type_like(state, old->type, lw_integer_type(state, 16));
    uint32_t truths = lw_type_like(state, old->type, lw_truth_type(state));
    uint32_t rounded = lw_compute(state, SpvOpFConvert, halves, old->words[3]);
    uint32_t bits = lw_compute(state, SpvOpBitcast, shorts, rounded);
    uint32_t exponent = lw_compute(state, SpvOpBitwiseAnd, shorts, bits, lw_constant(state, shorts, HALF_EXPONENT));
    uint32_t sign = lw_compute(state, SpvOpBitwiseAnd, shorts, bits, lw_constant(state, shorts, HALF_SIGN));
    uint32_t is_tiny = lw_compute(state, SpvOpIEqual, truths, exponent, lw_constant(state, shorts, 0));
    uint32_t kept = lw_compute(state, SpvOpSelect, shorts, is_tiny, sign, bits);
    uint32_t flushed = lw_compute(state, SpvOpBitcast, halves, kept);
    lw_redefine(state, old, SpvOpFConvert, flushed);
}

/* The translator calls these two by names that OpenCL C does not have. */
static void rename_common_function(const lw_rewriter *state, lw_instruction *call) {
    if (call->words[3] != state->library)
        return;
    if (call->words[4] == OpenCLstd_FMax_common)
        call->words[4] = OpenCLstd_Fmax;
    if (call->words[4] == OpenCLstd_FMin_common)
        call->words[4] = OpenCLstd_Fmin;
}

bool lw_rewrite_arithmetic(lw_rewriter *state, lw_instruction *old) {
    switch (old->opcode) {
    case SpvOpIAddCarry:
    case SpvOpISubBorrow:
    case SpvOpUMulExtended:
    case SpvOpSMulExtended:
        compute_both_halves(state, old);
        return true;
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        old->words[4] = lw_resize(state, old->words[4], lw_scalar_bits(state, old->type));
        return false;
    case SpvOpBitFieldInsert:
    case SpvOpBitFieldSExtract:
    case SpvOpBitFieldUExtract:
        /* The field's offset and its length come last. */
        for (uint32_t i = old->count - 2; i < old->count; i++)
            old->words[i] = lw_resize(state, old->words[i], 32);
        return false;
    case SpvOpBitCount:
        return count_in_own_type(state, old);
    case SpvOpDot:
        return sum_long_product(state, old);
    case SpvOpQuantizeToF16:
        quantize(state, old);
        return true;
    case SpvOpExtInst:
        rename_common_function(state, old);
        return false;
    default:
        return false;
    }
}
