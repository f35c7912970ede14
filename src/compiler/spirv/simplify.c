/* Takes each instruction of a module through the rewrites that rewriter.h describes. */
#include "abi/spirv.h"
#include "compiler/spirv/rewriter.h"

#include <string.h>

enum { BOUND_OFFSET = 3 * sizeof(uint32_t) };

static bool (*const rewrites[])(lw_rewriter *state, lw_instruction *old) = {
    lw_rewrite_arithmetic, lw_rewrite_composites, lw_rewrite_pointers, lw_rewrite_accesses,
    lw_rewrite_images,     lw_rewrite_scopes,     lw_rewrite_groups,   lw_rewrite_control,
};

void lw_emit_instruction(lw_rewriter *state, lw_instruction *instruction) {
    if (instruction->opcode == SpvOpSpecConstantOp) {
        size_t count = LW_MAX(instruction->count, 4) - 4;
        lw_emit_value(state, instruction->words[3], instruction->type, instruction->id, instruction->words + 4, count);
        return;
    }
    for (size_t i = 0; i < LW_COUNT(rewrites); i++)
        if (rewrites[i](state, instruction))
            return;
    lw_write_instruction(state, instruction);
}

static bool ends_preamble(SpvOp opcode) {
    return opcode >= SpvOpTypeVoid && opcode <= SpvOpTypeForwardPointer;
}

/* Returns what follows the preamble. */
static lw_list read_instructions(lw_rewriter *state, lw_bytes module) {
    lw_list rest = {0};
    uint32_t block = 0;
    for (lw_spirv_cursor at = lw_spirv_start(module); lw_spirv_next(&at);) {
        lw_instruction *next = lw_new_instruction(state, at.opcode, (const uint32_t *)at.words + 1, at.word_count - 1);
        lw_push(rest.count || ends_preamble(next->opcode) ? &rest : &state->preamble, next);
        if (next->opcode == SpvOpExtInstImport && strcmp((const char *)(next->words + 2), LW_SPIRV_LIBRARY) == 0)
            state->library = next->id;
        if (next->opcode == SpvOpLabel)
            block = next->id;
        lw_foresee_split(state, block, next);
        if (next->opcode == SpvOpBranchConditional || next->opcode == SpvOpSwitch)
            lw_put(&state->branches, lw_id_key(block), next);
    }
    return rest;
}

lw_text lw_simplify_spirv(lw_bytes module, lw_list *entry_points) {
    lw_rewriter state = {0};
    memcpy(&state.bound, module.data + BOUND_OFFSET, sizeof state.bound);
    lw_list instructions = read_instructions(&state, module);
    lw_find_volatiles(&state);
    lw_each (lw_instruction *, next, &instructions) {
        state.is_in_function |= next->opcode == SpvOpFunction;
        lw_emit_instruction(&state, next);
    }

    lw_text whole = {0};
    lw_text_append(&whole, module.data, lw_spirv_start(module).rest.data - module.data);
    *entry_points = lw_write_preamble(&state, &whole);
    lw_text_append(&whole, state.declarations.data, state.declarations.size);
    lw_text_append(&whole, state.functions.data, state.functions.size);
    whole.failed |= state.declarations.failed || state.functions.failed;
    if (!whole.failed)
        memcpy(whole.data + BOUND_OFFSET, &state.bound, sizeof state.bound);
    return whole;
}
