/* Looking things up in a SPIR-V module, and adding types, constants and instructions to it. */
#include "compiler/spirv/rewriter.h"

#include "compiler/ir/reply.h"

#include <string.h>

enum { PADDING = 8 };

const lw_instruction *lw_definition(const lw_rewriter *state, uint32_t id) {
    static uint32_t zeros[PADDING];
    static const lw_instruction unknown = {.words = zeros};
    const lw_instruction *found = lw_get(&state->definitions, lw_id_key(id));
    return found ? found : &unknown;
}

uint32_t lw_type_of(const lw_rewriter *state, uint32_t value) {
    return lw_definition(state, value)->type;
}

uint32_t lw_pointee_of(const lw_rewriter *state, uint32_t pointer) {
    return lw_definition(state, lw_type_of(state, pointer))->words[3];
}

bool lw_type_is(const lw_rewriter *state, uint32_t type, SpvOp kind) {
    return lw_definition(state, type)->opcode == kind;
}

uint32_t lw_member_count(const lw_rewriter *state, uint32_t type) {
    const lw_instruction *declared = lw_definition(state, type);
    switch (declared->opcode) {
    case SpvOpTypeArray:
        return lw_number_of(state, declared->words[3]);
    case SpvOpTypeVector:
        return declared->words[3];
    case SpvOpTypeStruct:
        return declared->count - 2;
    default:
        return 0;
    }
}

uint32_t lw_member_type(const lw_rewriter *state, uint32_t type, uint64_t index) {
    const lw_instruction *declared = lw_definition(state, type);
    if (declared->opcode != SpvOpTypeStruct)
        return declared->words[2];
    if (index >= lw_member_count(state, type))
        lw_fatal("invalid SPIR-V: the struct %%%u has fewer members than are used", type);
    return declared->words[2 + index];
}

uint32_t lw_scalar_type(const lw_rewriter *state, uint32_t type) {
    return lw_type_is(state, type, SpvOpTypeVector) ? lw_member_type(state, type, 0) : type;
}

uint32_t lw_scalar_bits(const lw_rewriter *state, uint32_t type) {
    const lw_instruction *scalar = lw_definition(state, lw_scalar_type(state, type));
    return scalar->opcode == SpvOpTypeBool ? 1 : scalar->words[2];
}

bool lw_is_number(const lw_rewriter *state, uint32_t value) {
    SpvOp opcode = lw_definition(state, value)->opcode;
    return opcode == SpvOpConstant || opcode == SpvOpSpecConstant;
}

uint64_t lw_number_of(const lw_rewriter *state, uint32_t constant) {
    if (!lw_is_number(state, constant))
        lw_fatal("the SPIR-V module's %%%u must be a number that is known when it is built", constant);
    const lw_instruction *number = lw_definition(state, constant);
    uint64_t both_words = (uint64_t)number->words[4] << 32 | number->words[3];
    uint32_t bits = lw_scalar_bits(state, number->type);
    return bits < 64 ? both_words & ((UINT64_C(1) << bits) - 1) : both_words;
}

lw_instruction *lw_new_instruction(lw_rewriter *state, SpvOp opcode, const uint32_t *words, size_t count) {
    bool has_result, has_type;
    SpvHasResultAndType(opcode, &has_result, &has_type);
    uint32_t *all = lw_new(uint32_t, 1 + count + PADDING);
    memcpy(all + 1, words, count * sizeof *words);
    lw_instruction *made = lw_new(lw_instruction, 1);
    *made = (lw_instruction){.words = all, .count = 1 + count, .opcode = opcode, .type = has_type ? all[1] : 0};
    if (has_result) {
        made->id = all[has_type ? 2 : 1];
        lw_put(&state->definitions, lw_id_key(made->id), made);
    }
    if (opcode >= SpvOpTypeBool && opcode <= SpvOpTypeVector)
        lw_push(&state->number_types, made);
    return made;
}

static void write_to(lw_text *section, lw_instruction *instruction) {
    if (!instruction->is_written)
        lw_add_spirv(section, instruction->opcode, instruction->words + 1, instruction->count - 1);
    instruction->is_written = true;
}

uint32_t lw_add_declaration(lw_rewriter *state, SpvOp opcode, const uint32_t *words, size_t count) {
    lw_instruction *declaration = lw_new_instruction(state, opcode, words, count);
    write_to(&state->declarations, declaration);
    return declaration->id;
}

/* A type may be declared only once, so one that the module declares further on is moved up. */
static uint32_t number_type(lw_rewriter *state, SpvOp opcode, uint32_t first, uint32_t second) {
    lw_each (lw_instruction *, type, &state->number_types) {
        if (type->opcode == opcode && type->words[2] == first && type->words[3] == second) {
            write_to(&state->declarations, type);
            return type->id;
        }
    }
    uint32_t words[] = {state->bound++, first, second};
    size_t count = opcode == SpvOpTypeFloat ? 2 : 3;
    return lw_add_declaration(state, opcode, words, opcode == SpvOpTypeBool ? 1 : count);
}

uint32_t lw_truth_type(lw_rewriter *state) {
    return number_type(state, SpvOpTypeBool, 0, 0);
}

uint32_t lw_half_type(lw_rewriter *state) {
    return number_type(state, SpvOpTypeFloat, 16, 0);
}

uint32_t lw_integer_type(lw_rewriter *state, uint32_t bits) {
    return number_type(state, SpvOpTypeInt, bits, 0);
}

uint32_t lw_type_like(lw_rewriter *state, uint32_t model, uint32_t scalar) {
    uint32_t count = lw_member_count(state, model);
    return count ? number_type(state, SpvOpTypeVector, scalar, count) : scalar;
}

uint32_t lw_constant(lw_rewriter *state, uint32_t type, uint64_t bits) {
    uint32_t count = lw_member_count(state, type), id = state->bound++;
    if (lw_type_is(state, type, SpvOpTypeBool))
        return lw_add_declaration(state, bits ? SpvOpConstantTrue : SpvOpConstantFalse, LW_WORDS(type, id));
    if (!count) {
        uint32_t words[] = {type, id, bits, bits >> 32};
        return lw_add_declaration(state, SpvOpConstant, words, lw_scalar_bits(state, type) > 32 ? 4 : 3);
    }
    uint32_t element = lw_constant(state, lw_scalar_type(state, type), bits), *words = lw_new(uint32_t, 2 + count);
    words[0] = type;
    words[1] = id;
    for (uint32_t i = 0; i < count; i++)
        words[2 + i] = element;
    return lw_add_declaration(state, SpvOpConstantComposite, words, 2 + count);
}

uint32_t lw_undefined(lw_rewriter *state, uint32_t type) {
    uint32_t id = state->bound++;
    return lw_add_declaration(state, SpvOpUndef, LW_WORDS(type, id));
}

uint32_t lw_resize(lw_rewriter *state, uint32_t value, uint32_t bits) {
    uint32_t old_type = lw_type_of(state, value);
    if (lw_scalar_bits(state, old_type) == bits)
        return value;
    uint32_t type = lw_type_like(state, old_type, lw_integer_type(state, bits));
    if (lw_is_number(state, value) && bits >= 32)
        return lw_constant(state, type, lw_number_of(state, value));
    return lw_compute(state, SpvOpUConvert, type, value);
}

/* What is computed from addresses is left to the translator. */
static void write_as_constant(lw_rewriter *state, const lw_instruction *operation) {
    if (lw_fold_spirv(state, operation))
        return;
    uint32_t *words = lw_new(uint32_t, operation->count);
    words[0] = operation->type;
    words[1] = operation->id;
    words[2] = operation->opcode;
    for (uint32_t i = LW_FIRST_OPERAND; i < operation->count; i++)
        words[i] = operation->words[i];
    lw_add_declaration(state, SpvOpSpecConstantOp, words, operation->count);
}

void lw_write_instruction(lw_rewriter *state, lw_instruction *instruction) {
    if (state->is_in_function)
        write_to(&state->functions, instruction);
    else if (instruction->is_operation)
        write_as_constant(state, instruction);
    else
        write_to(&state->declarations, instruction);
}

uint32_t lw_emit_value(lw_rewriter *state, SpvOp opcode, uint32_t type, uint32_t id, const uint32_t *operands,
                       size_t count) {
    uint32_t *words = lw_new(uint32_t, 2 + count);
    words[0] = type;
    words[1] = id ? id : state->bound++;
    memcpy(words + 2, operands, count * sizeof *operands);
    lw_instruction *operation = lw_new_instruction(state, opcode, words, 2 + count);
    operation->is_operation = true;
    lw_emit_instruction(state, operation);
    return words[1];
}
