/* Group instructions, brought down to the forms that OpenCL C has: on scalar numbers, with 32 bits for a
 * work-item's place in its sub-group. */
#include "compiler/spirv/rewriter.h"

#include <string.h>

enum { SCOPE = LW_FIRST_OPERAND };

static bool is_between(SpvOp opcode, SpvOp first, SpvOp last) {
    return opcode >= first && opcode <= last;
}

/* Which word holds the value that the work-items combine or exchange, or 0. */
static uint32_t value_word(SpvOp opcode) {
    if (is_between(opcode, SpvOpGroupIAdd, SpvOpGroupSMax) ||
        is_between(opcode, SpvOpGroupNonUniformIAdd, SpvOpGroupNonUniformLogicalXor))
        return SCOPE + 2;
    if (opcode == SpvOpGroupBroadcast || opcode == SpvOpGroupNonUniformRotateKHR ||
        is_between(opcode, SpvOpGroupNonUniformAllEqual, SpvOpGroupNonUniformBroadcastFirst) ||
        is_between(opcode, SpvOpGroupNonUniformShuffle, SpvOpGroupNonUniformShuffleDown))
        return SCOPE + 1;
    return 0;
}

/* The same instruction with a result of `type`, and with `value` in the word `at`. */
static uint32_t repeat(lw_rewriter *state, const lw_instruction *old, uint32_t type, uint32_t at, uint32_t value) {
    uint32_t *words = memcpy(lw_new(uint32_t, old->count), old->words, old->count * sizeof *words);
    words[at] = value;
    return lw_emit_value(state, old->opcode, type, 0, words + SCOPE, old->count - SCOPE);
}

static void take_elements_apart(lw_rewriter *state, const lw_instruction *old, uint32_t at) {
    uint32_t vector = old->words[at], type = lw_type_of(state, vector);
    uint32_t result_type = lw_scalar_type(state, old->type), count = lw_member_count(state, type);
    uint32_t *results = lw_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t element = lw_compute(state, SpvOpCompositeExtract, lw_scalar_type(state, type), vector, i);
        results[i] = repeat(state, old, result_type, at, element);
    }
    if (old->opcode != SpvOpGroupNonUniformAllEqual) {
        lw_emit_value(state, SpvOpCompositeConstruct, old->type, old->id, results, count);
        return;
    }
    uint32_t all =
        lw_emit_value(state, SpvOpCompositeConstruct, lw_type_like(state, type, old->type), 0, results, count);
    lw_redefine(state, old, SpvOpAll, all);
}

static void pass_truth_as_number(lw_rewriter *state, const lw_instruction *old, uint32_t at) {
    uint32_t type = lw_integer_type(state, 32), one = lw_constant(state, type, 1), zero = lw_constant(state, type, 0);
    uint32_t number = lw_compute(state, SpvOpSelect, type, old->words[at], one, zero);
    if (old->opcode == SpvOpGroupNonUniformAllEqual) {
        lw_redefine(state, old, old->opcode, old->words[SCOPE], number);
        return;
    }
    uint32_t result = repeat(state, old, type, at, number);
    lw_redefine(state, old, SpvOpINotEqual, result, zero);
}

static bool rewrite_exchange(lw_rewriter *state, lw_instruction *old, uint32_t at) {
    /* The value is followed by a work-item's place, a distance or a cluster's size. */
    bool is_in_work_group = lw_number_of(state, old->words[SCOPE]) == SpvScopeWorkgroup;
    for (uint32_t i = at + 1; i < old->count; i++)
        old->words[i] = lw_resize(state, old->words[i], is_in_work_group ? 64 : 32);

    uint32_t type = lw_type_of(state, old->words[at]);
    bool is_logical = is_between(old->opcode, SpvOpGroupNonUniformLogicalAnd, SpvOpGroupNonUniformLogicalXor);
    if (lw_type_is(state, type, SpvOpTypeVector))
        take_elements_apart(state, old, at);
    else if (lw_type_is(state, type, SpvOpTypeBool) && !is_logical)
        pass_truth_as_number(state, old, at);
    else
        return false;
    return true;
}

static bool count_in_32_bits(lw_rewriter *state, const lw_instruction *old) {
    if (lw_scalar_bits(state, old->type) == 32)
        return false;
    uint32_t count = repeat(state, old, lw_integer_type(state, 32), SCOPE, old->words[SCOPE]);
    lw_redefine(state, old, SpvOpUConvert, count);
    return true;
}

bool lw_rewrite_groups(lw_rewriter *state, lw_instruction *old) {
    switch (old->opcode) {
    case SpvOpGroupNonUniformBallotBitExtract:
        old->words[SCOPE + 2] = lw_resize(state, old->words[SCOPE + 2], 32);
        return false;
    case SpvOpGroupNonUniformBallotBitCount:
    case SpvOpGroupNonUniformBallotFindLSB:
    case SpvOpGroupNonUniformBallotFindMSB:
        return count_in_32_bits(state, old);
    default:
        return value_word(old->opcode) && rewrite_exchange(state, old, value_word(old->opcode));
    }
}
