/* Chooses what to speculate. */
#include "compiler/analysis/speculation.h"

#include "abi/cpu.h"
#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"
#include "compiler/analysis/trailing_zeros.h"
#include "compiler/ir/portable.h"
#include "compiler/ir/rewrite.h"

#include <stddef.h>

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

/* The object that an access reaches; for a texel, the image's argument. */
static LLVMValueRef storage_of(LLVMValueRef access) {
    LLVMValueRef root = lw_split_address(lw_address_of(access), false).root;
    bool is_texel = lw_opcode(root) == LLVMLoad && lw_starts_object(root);
    return lw_object_of(is_texel ? lw_address_of(root) : root);
}

/* A plain store may be made again, unless the work-item has read what it overwrites. Those in loops are left out, as a
 * check that fails late would throw much work away. */
static bool can_repeat(const lw_node *node, LLVMValueRef instruction, const lw_list *objects_read,
                       bool buffers_may_overlap) {
    if (lw_role_of(instruction) != LW_STORE || LLVMGetVolatile(instruction) || node->loop)
        return false;
    LLVMValueRef written = storage_of(instruction);
    lw_each (LLVMValueRef, load, objects_read) {
        LLVMValueRef read = storage_of(load);
        /* `restrict` is not enough, since programs work in place in spite of it. */
        bool are_buffers =
            lw_points_to(written, LW_GLOBAL) && (lw_points_to(read, LW_GLOBAL) || lw_points_to(read, LW_CONSTANT));
        if (lw_may_overlap(written, read) || (are_buffers && buffers_may_overlap))
            return false;
    }
    return true;
}

/* One load stands for all from its object. */
static void note_load(lw_list *objects_read, LLVMValueRef load) {
    if (lw_get_metadata(load, "invariant.load"))
        return;
    LLVMValueRef object = storage_of(load);
    lw_each (LLVMValueRef, earlier, objects_read)
        if (storage_of(earlier) == object)
            return;
    lw_push(objects_read, load);
}

/* The index of the first node that can run after a lasting effect in another, or in an earlier round of its loop. */
static unsigned find_first_effect(const lw_cfg *cfg, LLVMValueRef unshared, bool buffers_may_overlap,
                                  LLVMValueRef *effect) {
    lw_list objects_read = {0};
    lw_each_node (node, cfg) {
        lw_each_instruction (instruction, node->block) {
            LLVMValueRef address = lw_address_of(instruction);
            if (address && unshared && lw_object_of(address) == unshared)
                continue;
            if (lw_role_of(instruction) == LW_LOAD)
                note_load(&objects_read, instruction);
            if (!lw_has_effect(instruction) || can_repeat(node, instruction, &objects_read, buffers_may_overlap))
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

/* The launch's description is the only private memory that never changes. */
static bool reads_global_size(LLVMValueRef load) {
    lw_address address = lw_split_address(lw_address_of(load), false);
    bool is_from_launch = lw_get_metadata(load, "invariant.load") && lw_points_to(address.root, LW_PRIVATE);
    return is_from_launch && address.constant == offsetof(lw_cpu_launch, global_size);
}

/* A grid-stride loop steps by the whole range, so in each round at most one of the launch's tiles straddles its end. */
static bool is_stride_of_range(LLVMValueRef step) {
    enum { SHORTEST_BITS = 12 };
    int64_t constant;
    if (lw_is_constant(step, &constant))
        return constant >= 1 << SHORTEST_BITS;
    if (lw_trailing_zeros(step) >= SHORTEST_BITS)
        return true;
    LLVMOpcode opcode = lw_opcode(step);
    if (opcode == LLVMTrunc || opcode == LLVMShl || opcode == LLVMAnd || opcode == LLVMZExt)
        return is_stride_of_range(LLVMGetOperand(step, 0));
    return opcode == LLVMLoad && reads_global_size(step);
}

/* Whether the value is a sum with a counter that takes such steps. */
static bool strides_over_range(LLVMValueRef value, unsigned depth) {
    if (lw_opcode(value) != LLVMAdd || depth == 0)
        return false;
    LLVMValueRef first = LLVMGetOperand(value, 0), second = LLVMGetOperand(value, 1);
    for (unsigned i = 0; i < 2; i++) {
        LLVMValueRef counter = i ? second : first, step = i ? first : second;
        for (unsigned k = 0; lw_opcode(counter) == LLVMPHI && k < LLVMCountIncoming(counter); k++)
            if (LLVMGetIncomingValue(counter, k) == value)
                return is_stride_of_range(step);
    }
    return strides_over_range(first, depth - 1) || strides_over_range(second, depth - 1);
}

/* Any other loop's lanes would sooner or later leave it in different rounds, in most tiles. */
static bool ends_grid_stride_loop(LLVMValueRef condition) {
    enum { DEEPEST = 4 };
    return lw_opcode(condition) == LLVMICmp && (strides_over_range(LLVMGetOperand(condition, 0), DEEPEST) ||
                                                strides_over_range(LLVMGetOperand(condition, 1), DEEPEST));
}

static bool is_candidate(const lw_node *node, LLVMValueRef instruction) {
    LLVMOpcode opcode = lw_opcode(instruction);
    if (opcode == LLVMPHI)
        return !lw_is_header(node);
    return opcode == LLVMICmp || opcode == LLVMSelect || lw_is_division(instruction) || lw_is_min_or_max(instruction) ||
           lw_folded_at_zero(instruction);
}

lw_map *lw_find_speculation(const lw_cfg *cfg, LLVMValueRef unshared, bool buffers_may_overlap) {
    lw_map addresses = {0}, conditions = {0}, exits = {0}, *found = lw_new(lw_map, 1);
    lw_each_node (node, cfg) {
        add_sources(leaves_loop(node) ? &exits : &conditions, lw_condition_of(node->block), 1);
        lw_each_instruction (instruction, node->block)
            add_sources(&addresses, lw_address_of(instruction), 64);
    }
    LLVMValueRef effect = NULL;
    for (unsigned i = 0, end = find_first_effect(cfg, unshared, buffers_may_overlap, &effect); i < end; i++) {
        lw_each_instruction (instruction, cfg->nodes[i]->block) {
            if (instruction == effect)
                break;
            bool matters = lw_get(&addresses, instruction) || lw_get(&conditions, instruction);
            bool is_wanted = lw_get(&exits, instruction) ? ends_grid_stride_loop(instruction) : matters;
            if (is_candidate(cfg->nodes[i], instruction) && is_wanted)
                lw_put(found, instruction, instruction);
        }
    }
    return found;
}

/* A bound that moves in a loop is sure to sweep through the tile. */
static bool has_moving_bound(const lw_divergence *analysis, LLVMValueRef instruction) {
    for (unsigned i = 0; i < 2; i++) {
        const lw_node *node = lw_defining_node(analysis->cfg, LLVMGetOperand(instruction, i));
        if (node && node->loop && lw_is_uniform(analysis, LLVMGetOperand(instruction, i)))
            return true;
    }
    return false;
}

/* Whether a few scalars tell the value in every lane. */
static bool is_predictable(const lw_divergence *analysis, LLVMValueRef value) {
    enum { LONGEST_SPAN = 1 << 12 };
    lw_shape shape = lw_shape_of(analysis, value);
    bool is_index = lw_is_kind(LLVMTypeOf(value), LLVMIntegerTypeKind) && lw_shape_width(LLVMTypeOf(value)) >= 16;
    bool is_widened = lw_opcode(value) == LLVMZExt || lw_opcode(value) == LLVMSExt;
    bool is_exact_unless_wrapped = is_widened && lw_shape_of(analysis, LLVMGetOperand(value, 0)).trust == LW_EXACT;
    bool is_exact = shape.trust == LW_EXACT || (shape.trust == LW_LOW_32_BITS && is_exact_unless_wrapped);
    bool has_exact_strides = is_exact && !(shape.unknown & lw_within_vector(&analysis->lanes));
    return is_index && has_exact_strides && lw_lane_span(&shape) <= LONGEST_SPAN;
}

/* Whether the two are furthest apart, one way and the other, in the lanes where each has its extremes. What depends on
 * the local id alone is left out, as it fails in every group or in none. */
static bool can_compare_ends(const lw_divergence *analysis, LLVMValueRef first, LLVMValueRef second) {
    if (!is_predictable(analysis, first) || !is_predictable(analysis, second))
        return false;
    lw_shape a = lw_shape_of(analysis, first), b = lw_shape_of(analysis, second);
    bool move_together = (lw_highest_lane(&a) & lw_highest_lane(&b)) || (lw_lowest_lane(&a) & lw_lowest_lane(&b));
    bool has_strides = lw_strided_bits(&a) || lw_strided_bits(&b);
    return has_strides && !move_together && (a.positional || b.positional);
}

/* Whether all its users choose between an index and its mirror image. A filter's taps then move only so far. */
static bool only_mirrors(const lw_divergence *analysis, LLVMValueRef comparison) {
    lw_each_use (use, comparison) {
        LLVMValueRef user = LLVMGetUser(use);
        if (lw_opcode(user) != LLVMSelect)
            return false;
        lw_shape a = lw_shape_of(analysis, LLVMGetOperand(user, 1)), b = lw_shape_of(analysis, LLVMGetOperand(user, 2));
        if (!lw_are_mirror_images(&a, &b))
            return false;
    }
    return true;
}

static LLVMValueRef speculate_comparison(const lw_divergence *analysis, LLVMValueRef comparison, lw_shape *shape) {
    LLVMValueRef first = LLVMGetOperand(comparison, 0), second = LLVMGetOperand(comparison, 1);
    if (!can_compare_ends(analysis, first, second))
        return NULL;
    if (has_moving_bound(analysis, comparison) && !only_mirrors(analysis, comparison))
        return NULL;
    *shape = lw_opaque_shape(0);
    return lw_derive_shape(analysis, comparison).varies ? comparison : NULL;
}

static LLVMValueRef speculate_division(const lw_divergence *analysis, LLVMValueRef division, lw_shape *shape) {
    enum { TILES_PER_ROW = 4 };
    LLVMValueRef dividend = LLVMGetOperand(division, 0), divisor = LLVMGetOperand(division, 1);
    *shape = lw_shape_of(analysis, dividend);
    int64_t row;
    bool has_short_rows = lw_is_constant(divisor, &row) && (uint64_t)row < TILES_PER_ROW * lw_lane_span(shape);
    if (shape->unknown || shape->trust != LW_EXACT || !lw_is_uniform(analysis, divisor) || has_short_rows ||
        has_moving_bound(analysis, division))
        return NULL;
    shape->alignment = 0;
    if (lw_opcode(division) == LLVMUDiv || lw_opcode(division) == LLVMSDiv)
        *shape = lw_opaque_shape(0);
    return can_compare_ends(analysis, dividend, divisor) ? division : NULL;
}

/* Of an index and its bound or its mirror image, the index. NULL for any other pair. */
static LLVMValueRef index_of_pair(const lw_divergence *analysis, LLVMValueRef first, LLVMValueRef second) {
    lw_shape a = lw_shape_of(analysis, first), b = lw_shape_of(analysis, second);
    if (!lw_strided_bits(&a) != !lw_strided_bits(&b)) {
        bool is_first = lw_strided_bits(&a) != 0;
        lw_shape bound = is_first ? b : a;
        return bound.varies & lw_within_vector(&analysis->lanes) ? NULL : is_first ? first : second;
    }
    if (!lw_are_mirror_images(&a, &b))
        return NULL;
    return lw_lowest_lane(&a) ? second : first;
}

static LLVMValueRef passed_by_clamp(const lw_divergence *analysis, LLVMValueRef call) {
    LLVMValueRef first = LLVMGetOperand(call, 0), second = LLVMGetOperand(call, 1);
    bool is_checkable = can_compare_ends(analysis, first, second) && !has_moving_bound(analysis, call);
    return is_checkable ? index_of_pair(analysis, first, second) : NULL;
}

static LLVMValueRef passed_by_fold(const lw_divergence *analysis, LLVMValueRef index) {
    lw_shape shape = lw_shape_of(analysis, index);
    bool rises = !lw_lowest_lane(&shape);
    return rises && can_compare_ends(analysis, index, LLVMConstNull(LLVMTypeOf(index))) ? index : NULL;
}

/* Such a condition tells the inside of the range from its border. Any other might never choose the index. */
static bool tells_position(const lw_divergence *analysis, LLVMValueRef condition) {
    return condition && lw_is_uniform(analysis, condition) && lw_shape_of(analysis, condition).positional;
}

static LLVMValueRef passed_by_select(const lw_divergence *analysis, LLVMValueRef select) {
    if (!tells_position(analysis, LLVMGetOperand(select, 0)))
        return NULL;
    return index_of_pair(analysis, LLVMGetOperand(select, 1), LLVMGetOperand(select, 2));
}

/* Whether a branch on the position lies between the join's dominator and `from`. */
static bool comes_from_border(const lw_divergence *analysis, const lw_node *from, const lw_node *join) {
    for (; from && from->index >= join->parent->index; from = from->parent)
        if (tells_position(analysis, lw_condition_of(from->block)))
            return true;
    return false;
}

/* The input that the branches find ready, as in `if (x < 0) x = …`; or else the first with strides. */
static LLVMValueRef plainest_input(const lw_divergence *analysis, const lw_node *join, LLVMValueRef phi) {
    LLVMValueRef found = NULL;
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef input = LLVMGetIncomingValue(phi, i);
        lw_shape shape = lw_shape_of(analysis, input);
        const lw_node *home = lw_defining_node(analysis->cfg, input);
        bool is_ready = !home || home->index <= join->parent->index;
        if (lw_strided_bits(&shape) && (is_ready || (!found && !lw_lowest_lane(&shape))))
            found = input;
    }
    return found;
}

static LLVMValueRef passed_by_phi(const lw_divergence *analysis, LLVMValueRef phi) {
    const lw_node *join = lw_defining_node(analysis->cfg, phi);
    LLVMValueRef index = plainest_input(analysis, join, phi);
    if (!index)
        return NULL;
    lw_shape own = lw_shape_of(analysis, index), joined = own;
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef input = LLVMGetIncomingValue(phi, i);
        if (input == index || LLVMIsUndef(input))
            continue;
        const lw_node *from = lw_node_of(analysis->cfg, LLVMGetIncomingBlock(phi, i));
        if (!LLVMIsAConstant(input) && !comes_from_border(analysis, from, join))
            return NULL;
        joined = lw_join_shapes(joined, lw_shape_of(analysis, input));
    }
    bool would_lose_strides = joined.unknown & ~own.unknown & lw_within_vector(&analysis->lanes);
    return would_lose_strides && own.positional ? index : NULL;
}

static LLVMValueRef passed_operand(const lw_divergence *analysis, LLVMValueRef instruction) {
    if (lw_opcode(instruction) == LLVMPHI)
        return passed_by_phi(analysis, instruction);
    if (lw_opcode(instruction) == LLVMSelect)
        return passed_by_select(analysis, instruction);
    if (lw_is_min_or_max(instruction))
        return passed_by_clamp(analysis, instruction);
    return passed_by_fold(analysis, lw_folded_at_zero(instruction));
}

LLVMValueRef lw_speculate(const lw_divergence *analysis, LLVMValueRef instruction, lw_shape *shape) {
    LLVMValueRef result;
    if (lw_opcode(instruction) == LLVMICmp)
        result = speculate_comparison(analysis, instruction, shape);
    else if (lw_is_division(instruction))
        result = speculate_division(analysis, instruction, shape);
    else if ((result = passed_operand(analysis, instruction)))
        *shape = lw_shape_of(analysis, result);
    shape->positional = true;
    return result && shape->trust != LW_LIKELY ? result : NULL;
}
