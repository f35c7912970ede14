/* The translator takes only constants as scopes. An instruction whose execution scope is chosen at run time becomes
 * two:
 *
 *     %r = OpGroupIAdd %scope ...    =>    if (%scope == Workgroup) %a = OpGroupIAdd Workgroup ...
 *                                          else %b = OpGroupIAdd Subgroup ...
 *                                          %r = OpPhi %a %b
 */
#include "compiler/spirv/rewriter.h"

#include <string.h>

/* Which word chooses between the work-group and the sub-group, or 0. */
static uint32_t scope_word(SpvOp opcode) {
    if (opcode == SpvOpControlBarrier || opcode == SpvOpGroupCommitReadPipe || opcode == SpvOpGroupCommitWritePipe)
        return 1;
    bool reserves = opcode == SpvOpGroupReserveReadPipePackets || opcode == SpvOpGroupReserveWritePipePackets;
    return reserves || (opcode >= SpvOpGroupAll && opcode <= SpvOpGroupSMax) ? LW_FIRST_OPERAND : 0;
}

static bool has_open_scope(const lw_rewriter *state, const lw_instruction *instruction) {
    uint32_t at = scope_word(instruction->opcode);
    return at && !lw_is_number(state, instruction->words[at]);
}

void lw_foresee_split(lw_rewriter *state, uint32_t block, const lw_instruction *instruction) {
    if (has_open_scope(state, instruction))
        lw_put(&state->last_parts, lw_id_key(block), (void *)(uintptr_t)state->bound++);
}

uint32_t lw_last_part_of(const lw_rewriter *state, uint32_t block) {
    uintptr_t label = (uintptr_t)lw_get(&state->last_parts, lw_id_key(block));
    return label ? label : block;
}

static uint32_t scope_constant(lw_rewriter *state, SpvScope scope) {
    return lw_constant(state, lw_integer_type(state, 32), scope);
}

static void add(lw_rewriter *state, SpvOp opcode, const uint32_t *words, size_t count) {
    lw_write_instruction(state, lw_new_instruction(state, opcode, words, count));
}

/* A block with a copy of the instruction for one scope. Returns the copy's result, if it has one. */
static uint32_t add_arm(lw_rewriter *state, const lw_instruction *old, SpvScope scope, uint32_t label, uint32_t join) {
    uint32_t *words = memcpy(lw_new(uint32_t, old->count), old->words, old->count * sizeof *words);
    words[scope_word(old->opcode)] = scope_constant(state, scope);
    if (old->id)
        words[2] = state->bound++;
    add(state, SpvOpLabel, LW_WORDS(label));
    lw_emit_instruction(state, lw_new_instruction(state, old->opcode, words + 1, old->count - 1));
    add(state, SpvOpBranch, LW_WORDS(join));
    return words[2];
}

static void branch_on_scope(lw_rewriter *state, const lw_instruction *old) {
    uint32_t wide = state->bound++, narrow = state->bound++, join = state->bound++;
    uint32_t scope = old->words[scope_word(old->opcode)], work_group = scope_constant(state, SpvScopeWorkgroup);
    uint32_t is_wide = lw_compute(state, SpvOpIEqual, lw_truth_type(state), scope, work_group);
    add(state, SpvOpBranchConditional, LW_WORDS(is_wide, wide, narrow));
    uint32_t wide_result = add_arm(state, old, SpvScopeWorkgroup, wide, join);
    uint32_t narrow_result = add_arm(state, old, SpvScopeSubgroup, narrow, join);
    add(state, SpvOpLabel, LW_WORDS(join));
    if (old->id)
        add(state, SpvOpPhi, LW_WORDS(old->type, old->id, wide_result, wide, narrow_result, narrow));
}

/* Phis may have named this label already. */
static void start_last_part(lw_rewriter *state) {
    uint32_t label = lw_last_part_of(state, state->block);
    if (label == state->block)
        return;
    add(state, SpvOpBranch, LW_WORDS(label));
    add(state, SpvOpLabel, LW_WORDS(label));
}

static void settle_scope(lw_rewriter *state, uint32_t *word, SpvScope otherwise) {
    if (!lw_is_number(state, *word))
        *word = scope_constant(state, otherwise);
}

bool lw_rewrite_scopes(lw_rewriter *state, lw_instruction *old) {
    SpvOp opcode = old->opcode;
    if (has_open_scope(state, old)) {
        branch_on_scope(state, old);
        return true;
    }
    if (opcode >= SpvOpBranch && opcode <= SpvOpUnreachable)
        start_last_part(state);
    /* The widest scope for memory serves for any. */
    if (opcode == SpvOpControlBarrier)
        settle_scope(state, &old->words[2], SpvScopeCrossDevice);
    /* OpenCL has these for sub-groups alone. */
    if ((opcode >= SpvOpGroupNonUniformElect && opcode <= SpvOpGroupNonUniformLogicalXor) ||
        opcode == SpvOpGroupNonUniformRotateKHR)
        settle_scope(state, &old->words[LW_FIRST_OPERAND], SpvScopeSubgroup);
    return false;
}
