/* Rewrites of SPIR-V for the translator of LLVM 15, which knows little that came after SPIR-V 1.3. */
#include "abi/spirv.h"
#include "compiler/spirv/spirv.h"

#include <string.h>

extern inline void SpvHasResultAndType(SpvOp opcode, bool *hasResult, bool *hasResultType);

enum { BOUND_WORD = 3, WORD = sizeof(uint32_t) };

void lw_add_spirv(lw_text *out, SpvOp opcode, const uint32_t *operands, size_t count) {
    lw_write_u32(out, (count + 1) << SpvWordCountShift | opcode);
    lw_text_append(out, operands, count * WORD);
}

#define add(out, opcode, ...) \
    lw_add_spirv(out, opcode, (uint32_t[]){__VA_ARGS__}, LW_COUNT(((uint32_t[]){__VA_ARGS__})))

lw_text lw_spell_out_zeros(lw_bytes module) {
    lw_text out = {0};
    lw_map scalar_bits = {0};
    lw_spirv_cursor at = lw_spirv_start(module);
    lw_text_append(&out, module.data, at.rest.data - module.data);
    while (lw_spirv_next(&at)) {
        uint32_t type = lw_spirv_word(&at, 1), second = lw_spirv_word(&at, 2);
        if (at.opcode == SpvOpTypeBool || at.opcode == SpvOpTypeInt || at.opcode == SpvOpTypeFloat)
            lw_put(&scalar_bits, lw_id_key(type), (void *)(uintptr_t)LW_MAX(second, 1));
        uintptr_t bits = at.opcode == SpvOpConstantNull ? (uintptr_t)lw_get(&scalar_bits, lw_id_key(type)) : 0;
        if (bits == 1)
            add(&out, SpvOpConstantFalse, type, second);
        else if (bits && bits <= 64)
            lw_add_spirv(&out, SpvOpConstant, (uint32_t[]){type, second, 0, 0}, 2 + LW_DIVIDE_UP(bits, 32));
        else
            lw_text_append(&out, at.words, (size_t)at.word_count * WORD);
    }
    lw_text_append(&out, at.rest.data, at.rest.size);
    return out;
}

lw_text lw_drop_internal_linkage(lw_bytes module) {
    enum { INTERNAL = SpvLinkageTypeMax - 1 };
    lw_text out = {0};
    lw_spirv_cursor at = lw_spirv_start(module);
    lw_text_append(&out, module.data, at.rest.data - module.data);
    while (lw_spirv_next(&at))
        if (at.opcode != SpvOpDecorate || lw_spirv_word(&at, 2) != SpvDecorationLinkageAttributes ||
            lw_spirv_word(&at, at.word_count - 1) != INTERNAL)
            lw_text_append(&out, at.words, (size_t)at.word_count * WORD);
    lw_text_append(&out, at.rest.data, at.rest.size);
    return out;
}

typedef struct {
    const uint32_t *words;
    uint32_t count, type;
    SpvOp opcode;
} instruction;

typedef struct {
    lw_text preamble, declarations, functions; /* the preamble ends with the decorations */
    lw_map definitions;                        /* of instruction, by id */
    uint32_t bound, address_type, one, clock;
} rewriter;

static const instruction *definition(const rewriter *state, uint32_t id) {
    static const uint32_t zeros[4];
    static const instruction unknown = {.words = zeros};
    const instruction *found = lw_get(&state->definitions, lw_id_key(id));
    return found ? found : &unknown;
}

/* Adds an instruction with a type and a new result, which it returns. */
#define compute(state, opcode, type, ...) \
    (add(&(state)->functions, opcode, type, (state)->bound, __VA_ARGS__), (state)->bound++)

static uint32_t address_type(rewriter *state) {
    if (!state->address_type) {
        state->address_type = state->bound++;
        add(&state->declarations, SpvOpTypeInt, state->address_type, 64, 0);
    }
    return state->address_type;
}

static uint32_t address_of(rewriter *state, uint32_t pointer) {
    uint32_t type = address_type(state);
    return compute(state, SpvOpConvertPtrToU, type, pointer);
}

static void compare_pointers(rewriter *state, const instruction *old) {
    uint32_t first = address_of(state, old->words[3]), second = address_of(state, old->words[4]);
    SpvOp opcode = old->opcode == SpvOpPtrEqual ? SpvOpIEqual : SpvOpINotEqual;
    add(&state->functions, opcode, old->type, old->words[2], first, second);
}

static void subtract_pointers(rewriter *state, const instruction *old) {
    uint32_t first = address_of(state, old->words[3]), second = address_of(state, old->words[4]);
    uint32_t type = address_type(state), pointer_type = definition(state, old->words[4])->type;
    if (!state->one) {
        state->one = state->bound++;
        add(&state->declarations, SpvOpConstant, type, state->one, 1, 0);
    }
    uint32_t next = address_of(state, compute(state, SpvOpPtrAccessChain, pointer_type, old->words[4], state->one));
    uint32_t size = compute(state, SpvOpISub, type, next, second);
    uint32_t bytes = compute(state, SpvOpISub, type, first, second);
    uint32_t count = compute(state, SpvOpSDiv, type, bytes, size);
    add(&state->functions, old->type == type ? SpvOpCopyObject : SpvOpSConvert, old->type, old->words[2], count);
}

static bool cast_pointer_bits(rewriter *state, const instruction *old) {
    uint32_t value = old->words[3];
    bool from_pointer = definition(state, definition(state, value)->type)->opcode == SpvOpTypePointer;
    if (from_pointer == (definition(state, old->type)->opcode == SpvOpTypePointer))
        return false;
    uint32_t type = address_type(state);
    uint32_t address = from_pointer ? address_of(state, value) : compute(state, SpvOpBitcast, type, value);
    add(&state->functions, from_pointer ? SpvOpBitcast : SpvOpConvertUToPtr, old->type, old->words[2], address);
    return true;
}

static uint32_t member_count(const rewriter *state, const instruction *type) {
    if (type->opcode == SpvOpTypeArray)
        return definition(state, type->words[3])->words[3];
    return type->opcode == SpvOpTypeStruct ? type->count - 2 : type->opcode == SpvOpTypeVector ? type->words[3] : 0;
}

static uint32_t member_type(const instruction *type, uint32_t index) {
    return type->words[2 + (type->opcode == SpvOpTypeStruct ? index : 0)];
}

static uint32_t undefined(rewriter *state, uint32_t type) {
    add(&state->declarations, SpvOpUndef, type, state->bound);
    return state->bound++;
}

static uint32_t copy_logically(rewriter *state, uint32_t value, uint32_t from, uint32_t to) {
    if (from == to)
        return value;
    uint32_t result = undefined(state, to);
    for (uint32_t i = 0; i < member_count(state, definition(state, to)); i++) {
        uint32_t type = member_type(definition(state, from), i);
        uint32_t member = compute(state, SpvOpCompositeExtract, type, value, i);
        member = copy_logically(state, member, type, member_type(definition(state, to), i));
        result = compute(state, SpvOpCompositeInsert, to, member, result, i);
    }
    return result;
}

/* The translator builds composites from constants only. A vector may be built from shorter ones. */
static void construct_by_inserting(rewriter *state, const instruction *old) {
    bool is_vector = definition(state, old->type)->opcode == SpvOpTypeVector;
    uint32_t result = undefined(state, old->type), index = 0;
    for (const uint32_t *part = old->words + 3; part < old->words + old->count; part++) {
        const instruction *type = definition(state, definition(state, *part)->type);
        uint32_t count = is_vector ? member_count(state, type) : 0;
        for (uint32_t i = 0; i < LW_MAX(count, 1); i++) {
            uint32_t member = count ? compute(state, SpvOpCompositeExtract, member_type(type, i), *part, i) : *part;
            result = compute(state, SpvOpCompositeInsert, old->type, member, result, index);
            index++;
        }
    }
    add(&state->functions, SpvOpCopyObject, old->type, old->words[2], result);
}

/* The translator takes two vectors of one length only. */
static bool shuffle_by_inserting(rewriter *state, const instruction *old) {
    uint32_t first_type = definition(state, old->words[3])->type;
    if (first_type == definition(state, old->words[4])->type)
        return false;
    uint32_t first_count = member_count(state, definition(state, first_type));
    uint32_t result = undefined(state, old->type), element_type = member_type(definition(state, old->type), 0);
    for (uint32_t i = 0; i + 5 < old->count; i++) {
        uint32_t index = old->words[i + 5], is_second = index >= first_count;
        if (index == UINT32_MAX)
            continue;
        uint32_t element = compute(state, SpvOpCompositeExtract, element_type, old->words[3 + is_second],
                                   index - is_second * first_count);
        result = compute(state, SpvOpCompositeInsert, old->type, element, result, i);
    }
    add(&state->functions, SpvOpCopyObject, old->type, old->words[2], result);
    return true;
}

/* Since 1.4 a copy's target and source may each have memory operands. This gives one set that suits both, and
 * returns its length. */
static size_t merge_memory_operands(const instruction *old, uint32_t first, uint32_t merged[2]) {
    merged[0] = SpvMemoryAccessMaskNone;
    merged[1] = UINT32_MAX;
    for (uint32_t at = first; at < old->count; at++) {
        merged[0] |= old->words[at] & (SpvMemoryAccessVolatileMask | SpvMemoryAccessAlignedMask);
        if (old->words[at] & SpvMemoryAccessAlignedMask) {
            at++;
            merged[1] = LW_MIN(merged[1], old->words[at]);
        }
    }
    return merged[0] & SpvMemoryAccessAlignedMask ? 2 : 1;
}

static void copy_by_loading(rewriter *state, const instruction *old) {
    uint32_t access[2], value = state->bound++;
    size_t count = merge_memory_operands(old, 3, access);
    uint32_t type = definition(state, definition(state, old->words[2])->type)->words[3];
    lw_add_spirv(&state->functions, SpvOpLoad, (uint32_t[]){type, value, old->words[2], access[0], access[1]},
                 3 + count);
    lw_add_spirv(&state->functions, SpvOpStore, (uint32_t[]){old->words[1], value, access[0], access[1]}, 2 + count);
}

static void copy_bytes(rewriter *state, const instruction *old) {
    uint32_t operands[5] = {old->words[1], old->words[2], old->words[3]};
    lw_add_spirv(&state->functions, SpvOpCopyMemorySized, operands, 3 + merge_memory_operands(old, 4, operands + 3));
}

static void read_clock(rewriter *state, const instruction *old) {
    uint32_t type = address_type(state);
    if (!state->clock) {
        uint32_t pointer_type = state->bound++;
        state->clock = state->bound++;
        add(&state->declarations, SpvOpTypePointer, pointer_type, SpvStorageClassCrossWorkgroup, type);
        add(&state->declarations, SpvOpVariable, pointer_type, state->clock, SpvStorageClassCrossWorkgroup);
        lw_import_builtin(&state->preamble, state->clock, LW_CLOCK_BUILTIN);
    }
    uint32_t time = compute(state, SpvOpLoad, type, state->clock);
    add(&state->functions, old->type == type ? SpvOpCopyObject : SpvOpBitcast, old->type, old->words[2], time);
}

/* Returns false for what stays as it is. */
static bool rewrite(rewriter *state, const instruction *old) {
    switch (old->opcode) {
    case SpvOpDecorateString:
    case SpvOpMemberDecorateString:
    case SpvOpModuleProcessed:
        return true;
    case SpvOpExtension:
        return strcmp((const char *)(old->words + 1), "SPV_KHR_shader_clock") == 0;
    case SpvOpCapability:
        return old->words[1] == SpvCapabilityShaderClockKHR;
    case SpvOpReadClockKHR:
        read_clock(state, old);
        return true;
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual:
        compare_pointers(state, old);
        return true;
    case SpvOpPtrDiff:
        subtract_pointers(state, old);
        return true;
    case SpvOpCopyLogical: {
        uint32_t copy = copy_logically(state, old->words[3], definition(state, old->words[3])->type, old->type);
        add(&state->functions, SpvOpCopyObject, old->type, old->words[2], copy);
        return true;
    }
    case SpvOpCompositeConstruct:
        construct_by_inserting(state, old);
        return true;
    case SpvOpBitcast:
        return cast_pointer_bits(state, old);
    case SpvOpVectorShuffle:
        return shuffle_by_inserting(state, old);
    case SpvOpCopyMemory:
        copy_by_loading(state, old);
        return true;
    case SpvOpCopyMemorySized:
        copy_bytes(state, old);
        return true;
    default:
        return false;
    }
}

/* The words are padded, so that what reads a fixed operand need not check the count. */
static const instruction *record(rewriter *state, const lw_spirv_cursor *at) {
    bool has_result, has_type;
    SpvHasResultAndType(at->opcode, &has_result, &has_type);
    uint32_t *words = memcpy(lw_new(uint32_t, at->word_count + 5), at->words, (size_t)at->word_count * WORD);
    instruction *old = lw_new(instruction, 1);
    *old = (instruction){words, at->word_count, has_type ? words[1] : 0, at->opcode};
    if (has_result)
        lw_put(&state->definitions, lw_id_key(words[1 + has_type]), old);
    if (old->opcode == SpvOpTypeInt && words[2] == 64)
        state->address_type = words[1];
    return old;
}

static lw_text *section_for(rewriter *state, SpvOp opcode) {
    if (state->functions.size || opcode == SpvOpFunction)
        return &state->functions;
    bool is_type = opcode >= SpvOpTypeVoid && opcode <= SpvOpTypeForwardPointer;
    return state->declarations.size || is_type ? &state->declarations : &state->preamble;
}

lw_text lw_simplify_spirv(lw_bytes module) {
    rewriter state = {0};
    lw_spirv_cursor at = lw_spirv_start(module);
    memcpy(&state.bound, module.data + BOUND_WORD * WORD, WORD);
    lw_text_append(&state.preamble, module.data, at.rest.data - module.data);
    while (lw_spirv_next(&at)) {
        const instruction *old = record(&state, &at);
        if (!rewrite(&state, old))
            lw_text_append(section_for(&state, old->opcode), old->words, (size_t)old->count * WORD);
    }
    lw_text whole = state.preamble;
    lw_text_append(&whole, state.declarations.data, state.declarations.size);
    lw_text_append(&whole, state.functions.data, state.functions.size);
    whole.failed |= state.declarations.failed || state.functions.failed;
    if (!whole.failed)
        memcpy(whole.data + BOUND_WORD * WORD, &state.bound, WORD);
    return whole;
}
