/* Variables, loads, stores and copies. The translator ignores the decoration Volatile, takes one set of memory operands
 * for a copy, shares an initialized private variable among all calls, and packs a vector of truths into bits, which no
 * pointer can reach. */
#include "compiler/spirv/rewriter.h"

#include <string.h>

typedef struct {
    bool is_volatile;
    uint32_t alignment; /* or 0 */
} memory_operands;

static bool is_volatile(const lw_rewriter *state, uint32_t id) {
    return lw_get(&state->volatiles, lw_id_key(id));
}

static void make_volatile(lw_rewriter *state, uint32_t id) {
    lw_put(&state->volatiles, lw_id_key(id), state);
}

/* One volatile member makes its whole struct so. */
void lw_find_volatiles(lw_rewriter *state) {
    lw_each (const lw_instruction *, note, &state->preamble) {
        const uint32_t *words = note->words;
        if (note->opcode == SpvOpDecorate && words[2] == SpvDecorationVolatile)
            make_volatile(state, words[1]);
        if (note->opcode == SpvOpMemberDecorate && words[3] == SpvDecorationVolatile)
            make_volatile(state, words[1]);
        bool is_for_members = note->opcode == SpvOpGroupMemberDecorate;
        if ((is_for_members || note->opcode == SpvOpGroupDecorate) && is_volatile(state, words[1]))
            for (uint32_t i = 2; i < note->count; i += is_for_members ? 2 : 1)
                make_volatile(state, words[i]);
    }
}

static bool points_to_volatile(const lw_rewriter *state, uint32_t pointer) {
    return is_volatile(state, pointer) || is_volatile(state, lw_pointee_of(state, pointer));
}

static void pass_on_volatility(lw_rewriter *state, const lw_instruction *derived) {
    if (points_to_volatile(state, derived->words[LW_FIRST_OPERAND]))
        make_volatile(state, derived->id);
}

static void add_volatility(const lw_rewriter *state, lw_instruction *access, uint32_t pointer, uint32_t mask_word) {
    if (!points_to_volatile(state, pointer))
        return;
    access->words[mask_word] |= SpvMemoryAccessVolatileMask;
    access->count = LW_MAX(access->count, mask_word + 1);
}

static uint32_t stored_type(const lw_rewriter *state, uint32_t type) {
    uintptr_t stored = (uintptr_t)lw_get(&state->stored_types, lw_id_key(type));
    return stored ? stored : type;
}

static void declare_stored_type(lw_rewriter *state, uint32_t type, SpvOp opcode, uint32_t *words, size_t count) {
    words[0] = state->bound++;
    uintptr_t stored = lw_add_declaration(state, opcode, words, count);
    lw_put(&state->stored_types, lw_id_key(type), (void *)stored);
}

/* In memory, a vector of truths is an array. */
static void store_truths_apart(lw_rewriter *state, const lw_instruction *vector) {
    if (!lw_type_is(state, vector->words[2], SpvOpTypeBool))
        return;
    uint32_t length = lw_constant(state, lw_integer_type(state, 32), vector->words[3]);
    declare_stored_type(state, vector->id, SpvOpTypeArray, LW_WORDS(0, vector->words[2], length));
}

static void store_members_apart(lw_rewriter *state, const lw_instruction *aggregate) {
    size_t count = aggregate->count - 1;
    uint32_t *words = lw_new(uint32_t, count);
    for (size_t i = 0; i < count; i++)
        words[i] = stored_type(state, aggregate->words[1 + i]);
    if (memcmp(words, aggregate->words + 1, count * sizeof *words) != 0)
        declare_stored_type(state, aggregate->id, aggregate->opcode, words, count);
}

static bool load_and_unpack(lw_rewriter *state, const lw_instruction *load) {
    uint32_t type = stored_type(state, load->type);
    if (type == load->type)
        return false;
    uint32_t stored = lw_emit_value(state, SpvOpLoad, type, 0, load->words + 3, load->count - 3);
    uint32_t value = lw_copy_logically(state, stored, load->type);
    lw_redefine(state, load, SpvOpCopyObject, value);
    return true;
}

static uint32_t as_stored(lw_rewriter *state, uint32_t value) {
    return lw_copy_logically(state, value, stored_type(state, lw_type_of(state, value)));
}

static bool initialize(lw_rewriter *state, lw_instruction *variable) {
    enum { INITIALIZER = 4 };
    if (variable->count <= INITIALIZER)
        return false;
    uint32_t value = variable->words[INITIALIZER];
    if (!state->is_in_function) {
        variable->words[INITIALIZER] = as_stored(state, value);
        return false;
    }
    lw_redefine(state, variable, SpvOpVariable, variable->words[3]);
    lw_emit_instruction(state, lw_new_instruction(state, SpvOpStore, LW_WORDS(variable->id, value)));
    return true;
}

/* Reads the set at `*at` and goes past it. */
static memory_operands read_operands(const lw_instruction *copy, uint32_t *at) {
    uint32_t mask = copy->words[(*at)++];
    memory_operands found = {.is_volatile = mask & SpvMemoryAccessVolatileMask};
    if (mask & SpvMemoryAccessAlignedMask)
        found.alignment = copy->words[(*at)++];
    return found;
}

/* One set holds for both sides. Of two, the first is the target's. */
static void read_both_sides(const lw_instruction *copy, uint32_t at, memory_operands *target, memory_operands *source) {
    *target = read_operands(copy, &at);
    *source = at < copy->count ? read_operands(copy, &at) : *target;
}

/* Returns how many words it wrote. */
static size_t write_operands(memory_operands operands, uint32_t words[2]) {
    words[0] = operands.is_volatile ? SpvMemoryAccessVolatileMask : SpvMemoryAccessMaskNone;
    if (!operands.alignment)
        return 1;
    words[0] |= SpvMemoryAccessAlignedMask;
    words[1] = operands.alignment;
    return 2;
}

static void copy_by_loading(lw_rewriter *state, const lw_instruction *copy) {
    memory_operands target, source;
    read_both_sides(copy, 3, &target, &source);
    uint32_t load[3] = {copy->words[2]}, type = lw_pointee_of(state, copy->words[2]);
    size_t load_count = 1 + write_operands(source, load + 1);
    uint32_t store[4] = {copy->words[1], lw_emit_value(state, SpvOpLoad, type, 0, load, load_count)};
    size_t store_count = 2 + write_operands(target, store + 2);
    lw_emit_instruction(state, lw_new_instruction(state, SpvOpStore, store, store_count));
}

/* Leaves one set that is true of both sides. */
static void merge_operands(const lw_rewriter *state, lw_instruction *copy) {
    memory_operands target, source;
    read_both_sides(copy, 4, &target, &source);
    bool is_decorated = points_to_volatile(state, copy->words[1]) || points_to_volatile(state, copy->words[2]);
    memory_operands both = {
        .is_volatile = target.is_volatile || source.is_volatile || is_decorated,
        .alignment = LW_MIN(target.alignment, source.alignment),
    };
    copy->count = 4 + write_operands(both, copy->words + 4);
}

bool lw_rewrite_accesses(lw_rewriter *state, lw_instruction *old) {
    switch (old->opcode) {
    case SpvOpTypeVector:
        store_truths_apart(state, old);
        return false;
    case SpvOpTypeArray:
    case SpvOpTypeStruct:
        store_members_apart(state, old);
        return false;
    case SpvOpTypePointer:
        old->words[3] = stored_type(state, old->words[3]);
        return false;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
    case SpvOpPtrCastToGeneric:
    case SpvOpGenericCastToPtr:
    case SpvOpBitcast:
    case SpvOpCopyObject:
        pass_on_volatility(state, old);
        return false;
    case SpvOpVariable:
        return initialize(state, old);
    case SpvOpLoad:
        add_volatility(state, old, old->words[3], 4);
        return load_and_unpack(state, old);
    case SpvOpStore:
        add_volatility(state, old, old->words[1], 3);
        old->words[2] = as_stored(state, old->words[2]);
        return false;
    case SpvOpCopyMemory:
        copy_by_loading(state, old);
        return true;
    case SpvOpCopyMemorySized:
        merge_operands(state, old);
        return false;
    default:
        return false;
    }
}
