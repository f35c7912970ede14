/* Building structs, arrays and vectors, and taking them apart. */
#include "compiler/spirv/rewriter.h"

uint32_t lw_copy_logically(lw_rewriter *state, uint32_t value, uint32_t type) {
    uint32_t from = lw_type_of(state, value);
    if (from == type)
        return value;
    uint32_t result = lw_undefined(state, type);
    for (uint32_t i = 0; i < lw_member_count(state, type); i++) {
        uint32_t member = lw_compute(state, SpvOpCompositeExtract, lw_member_type(state, from, i), value, i);
        member = lw_copy_logically(state, member, lw_member_type(state, type, i));
        result = lw_compute(state, SpvOpCompositeInsert, type, member, result, i);
    }
    return result;
}

/* The translator builds composites from constants only. A vector may be built from shorter ones. */
static void construct_by_inserting(lw_rewriter *state, const lw_instruction *old) {
    bool is_vector = lw_type_is(state, old->type, SpvOpTypeVector);
    uint32_t result = lw_undefined(state, old->type), index = 0;
    for (const uint32_t *part = old->words + LW_FIRST_OPERAND; part < old->words + old->count; part++) {
        uint32_t type = lw_type_of(state, *part), count = is_vector ? lw_member_count(state, type) : 0;
        for (uint32_t i = 0; i < LW_MAX(count, 1); i++) {
            uint32_t member = *part;
            if (count)
                member = lw_compute(state, SpvOpCompositeExtract, lw_scalar_type(state, type), *part, i);
            result = lw_compute(state, SpvOpCompositeInsert, old->type, member, result, index);
            index++;
        }
    }
    lw_redefine(state, old, SpvOpCopyObject, result);
}

/* The translator takes two vectors of one length only. Constants go this way too, to be folded. */
static bool shuffle_by_inserting(lw_rewriter *state, const lw_instruction *old) {
    uint32_t first_type = lw_type_of(state, old->words[3]);
    if (state->is_in_function && first_type == lw_type_of(state, old->words[4]))
        return false;
    uint32_t first_count = lw_member_count(state, first_type);
    uint32_t result = lw_undefined(state, old->type), element_type = lw_scalar_type(state, old->type);
    for (uint32_t i = 0; i + 5 < old->count; i++) {
        uint32_t index = old->words[i + 5], is_second = index >= first_count;
        if (index == UINT32_MAX)
            continue;
        uint32_t element = lw_compute(state, SpvOpCompositeExtract, element_type, old->words[3 + is_second],
                                      index - is_second * first_count);
        result = lw_compute(state, SpvOpCompositeInsert, old->type, element, result, i);
    }
    lw_redefine(state, old, SpvOpCopyObject, result);
    return true;
}

static uint32_t member_of(lw_rewriter *state, uint32_t composite, uint32_t index) {
    uint32_t type = lw_member_type(state, lw_type_of(state, composite), index);
    return lw_compute(state, SpvOpCompositeExtract, type, composite, index);
}

/* In LLVM no path of indexes leads on into a vector, so these two take one index at a time. */
static bool extract_in_steps(lw_rewriter *state, const lw_instruction *old) {
    enum { COMPOSITE = 3, FIRST_INDEX, SECOND_INDEX };
    if (old->count <= SECOND_INDEX)
        return false;
    uint32_t value = old->words[COMPOSITE];
    for (uint32_t i = FIRST_INDEX; i + 1 < old->count; i++)
        value = member_of(state, value, old->words[i]);
    lw_redefine(state, old, SpvOpCompositeExtract, value, old->words[old->count - 1]);
    return true;
}

/* The composite, with `object` at the end of a path of `count` indexes. `id` is 0 for a new one. */
static uint32_t insert_along(lw_rewriter *state, uint32_t id, uint32_t object, uint32_t composite, const uint32_t *path,
                             size_t count) {
    if (count > 1)
        object = insert_along(state, 0, object, member_of(state, composite, *path), path + 1, count - 1);
    return lw_emit_value(state, SpvOpCompositeInsert, lw_type_of(state, composite), id,
                         LW_WORDS(object, composite, *path));
}

static bool insert_in_steps(lw_rewriter *state, const lw_instruction *old) {
    enum { OBJECT = 3, COMPOSITE, FIRST_INDEX, SECOND_INDEX };
    if (old->count <= SECOND_INDEX)
        return false;
    insert_along(state, old->id, old->words[OBJECT], old->words[COMPOSITE], old->words + FIRST_INDEX,
                 old->count - FIRST_INDEX);
    return true;
}

bool lw_rewrite_composites(lw_rewriter *state, lw_instruction *old) {
    switch (old->opcode) {
    case SpvOpCopyLogical: {
        uint32_t copy = lw_copy_logically(state, old->words[3], old->type);
        lw_redefine(state, old, SpvOpCopyObject, copy);
        return true;
    }
    case SpvOpCompositeConstruct:
        construct_by_inserting(state, old);
        return true;
    case SpvOpVectorShuffle:
        return shuffle_by_inserting(state, old);
    case SpvOpCompositeExtract:
        return extract_in_steps(state, old);
    case SpvOpCompositeInsert:
        return insert_in_steps(state, old);
    default:
        return false;
    }
}
