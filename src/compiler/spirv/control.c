/* Functions, branches and the clock. */
#include "compiler/ir/reply.h"
#include "compiler/spirv/rewriter.h"

/* How many edges lead from the block to the target. */
static uint32_t count_edges(const lw_rewriter *state, uint32_t block, uint32_t target) {
    const lw_instruction *branch = lw_get(&state->branches, lw_id_key(block));
    if (!branch)
        return 1;
    uint32_t end = 4, step = 1, count = 0;
    if (branch->opcode == SpvOpSwitch) {
        end = branch->count;
        step += LW_DIVIDE_UP(lw_scalar_bits(state, lw_type_of(state, branch->words[1])), 32);
    }
    for (uint32_t i = 2; i < end; i += step)
        count += branch->words[i] == target;
    return count;
}

/* SPIR-V's phi names each block before it once, and LLVM's once for each edge. */
static void name_each_edge(lw_rewriter *state, lw_instruction *phi) {
    lw_text words = {0};
    lw_map seen = {0};
    lw_text_append(&words, phi->words, LW_FIRST_OPERAND * sizeof(uint32_t));
    for (const uint32_t *pair = phi->words + LW_FIRST_OPERAND; pair < phi->words + phi->count; pair += 2) {
        uint32_t from = pair[1];
        if (lw_get(&seen, lw_id_key(from)))
            continue;
        lw_put(&seen, lw_id_key(from), phi);
        uint32_t edge[] = {pair[0], lw_last_part_of(state, from)};
        for (uint32_t left = count_edges(state, from, state->block); left > 0; left--)
            lw_text_append(&words, edge, sizeof edge);
    }
    phi->words = (uint32_t *)lw_whole_text(words).data;
    phi->count = words.size / sizeof(uint32_t);
}

static void read_clock(lw_rewriter *state, const lw_instruction *old) {
    uint32_t type = lw_integer_type(state, 64);
    if (!state->clock) {
        uint32_t pointer_type = state->bound++;
        state->clock = state->bound++;
        lw_add_declaration(state, SpvOpTypePointer, LW_WORDS(pointer_type, SpvStorageClassCrossWorkgroup, type));
        lw_add_declaration(state, SpvOpVariable, LW_WORDS(pointer_type, state->clock, SpvStorageClassCrossWorkgroup));
    }
    uint32_t time = lw_compute(state, SpvOpLoad, type, state->clock);
    lw_redefine(state, old, old->type == type ? SpvOpCopyObject : SpvOpBitcast, time);
}

bool lw_rewrite_control(lw_rewriter *state, lw_instruction *old) {
    switch (old->opcode) {
    case SpvOpFunction:
        /* The translator takes each of these promises for the other. */
        old->words[3] &= ~(SpvFunctionControlPureMask | SpvFunctionControlConstMask);
        return false;
    case SpvOpNoLine:
        return true;
    case SpvOpLabel:
        state->block = old->id;
        return false;
    case SpvOpPhi:
        name_each_edge(state, old);
        return false;
    case SpvOpReadClockKHR:
        read_clock(state, old);
        return true;
    default:
        return false;
    }
}
