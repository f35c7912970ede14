/* Chooses what to speculate. */
#include "compiler/analysis/speculation.h"

#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"

/* Adds `value` and the integer arithmetic that it comes from, of at most `width` bits. */
static void add_sources(lw_map *set, LLVMValueRef value, unsigned width) {
    lw_list pending = {0};
    for (; value; value = lw_pop(&pending)) {
        if (!lw_opcode(value) || lw_get(set, value) || lw_shape_width(LLVMTypeOf(value)) > width)
            continue;
        lw_put(set, value, value);
        if (lw_role_of(value) == LW_PURE || lw_role_of(value) == LW_PHI)
            for (unsigned i = 0; i < lw_operand_count(value); i++)
                lw_push(&pending, LLVMGetOperand(value, i));
    }
}

static bool leaves_loop(const lw_node *node) {
    lw_each (lw_node *, successor, &node->successors)
        if (node->loop && !lw_in_loop(successor, node->loop))
            return true;
    return false;
}

/* The index of the first node that can run after a side effect in another, or in an earlier round of its loop. */
static unsigned find_first_effect(const lw_cfg *cfg, LLVMValueRef unshared, LLVMValueRef *effect) {
    lw_each_node (node, cfg) {
        lw_each_instruction (instruction, node->block) {
            LLVMValueRef address = lw_address_of(instruction);
            if (!lw_has_effect(instruction) || (address && unshared && lw_object_of(address) == unshared))
                continue;
            *effect = instruction;
            const lw_node *outermost = node->loop;
            while (outermost && outermost->outer_loop)
                outermost = outermost->outer_loop;
            return outermost ? outermost->index : node->index + 1;
        }
    }
    return cfg->count;
}

lw_map *lw_find_speculation(const lw_cfg *cfg, LLVMValueRef unshared) {
    lw_map addresses = {0}, conditions = {0}, exits = {0}, *found = lw_new(lw_map, 1);
    lw_each_node (node, cfg) {
        add_sources(leaves_loop(node) ? &exits : &conditions, lw_condition_of(node->block), 1);
        lw_each_instruction (instruction, node->block)
            add_sources(&addresses, lw_address_of(instruction), 64);
    }
    LLVMValueRef effect = NULL;
    for (unsigned i = 0, end = find_first_effect(cfg, unshared, &effect); i < end; i++) {
        lw_each_instruction (instruction, cfg->nodes[i]->block) {
            if (instruction == effect)
                break;
            LLVMOpcode opcode = lw_opcode(instruction);
            bool is_candidate = opcode == LLVMICmp || opcode == LLVMSelect || lw_is_division(instruction) ||
                                lw_is_min_or_max(instruction);
            bool matters = lw_get(&addresses, instruction) || lw_get(&conditions, instruction);
            if (is_candidate && matters && !lw_get(&exits, instruction))
                lw_put(found, instruction, instruction);
        }
    }
    return found;
}

unsigned lw_speculated_operand(const lw_divergence *analysis, LLVMValueRef instruction) {
    unsigned position = 0;
    while (lw_is_uniform(analysis, LLVMGetOperand(instruction, position)))
        position++;
    return position;
}

/* A bound that moves in a loop is sure to sweep through the tile. */
static bool moves(const lw_divergence *analysis, LLVMValueRef bound) {
    const lw_node *node = lw_defining_node(analysis->cfg, bound);
    return node && node->loop;
}

bool lw_speculate(const lw_divergence *analysis, LLVMValueRef instruction, lw_shape *shape) {
    enum { LONGEST_SPAN = 1 << 12, TILES_PER_ROW = 4 };
    LLVMOpcode opcode = lw_opcode(instruction);
    unsigned varying = 0;
    for (unsigned i = 0; i < lw_operand_count(instruction); i++)
        varying += !lw_is_uniform(analysis, LLVMGetOperand(instruction, i));
    if (varying != 1)
        return false;
    unsigned position = lw_speculated_operand(analysis, instruction);
    LLVMValueRef value = LLVMGetOperand(instruction, position), other = LLVMGetOperand(instruction, !position);
    *shape = lw_shape_of(analysis, value);
    uint64_t span = lw_lane_span(shape);
    bool has_exact_strides = shape->trust == LW_EXACT && !shape->unknown;
    bool is_index = lw_is_kind(LLVMTypeOf(value), LLVMIntegerTypeKind) && lw_shape_width(LLVMTypeOf(value)) >= 16;
    if (!has_exact_strides || span > LONGEST_SPAN || !is_index)
        return false;
    if (opcode == LLVMSelect)
        return lw_get(&analysis->speculated, other) != NULL;
    /* What depends on the local id alone fails in every group or in none. */
    if (!(shape->positional || lw_shape_of(analysis, other).positional) || moves(analysis, other))
        return false;

    int64_t divisor;
    if (lw_is_division(instruction)) {
        bool has_short_rows = lw_is_constant(other, &divisor) && (uint64_t)divisor < TILES_PER_ROW * span;
        if (position != 0 || has_short_rows)
            return false;
        shape->alignment = 0;
    }
    if (opcode == LLVMICmp && !lw_derive_shape(analysis, instruction).varies)
        return false;
    if (opcode == LLVMICmp || opcode == LLVMUDiv || opcode == LLVMSDiv)
        *shape = lw_opaque_shape(0);
    shape->positional = true;
    return true;
}
