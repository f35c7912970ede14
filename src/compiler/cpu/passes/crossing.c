/* Decides how each value gets across a barrier: computed again, kept once for the group, or kept in the frame. Values
 * that are never live at the same cut share a place, and a phi shares with its inputs so that it needs no copy. */
#include "compiler/cpu/passes/crossing.h"

#include "compiler/analysis/instructions.h"
#include "compiler/cpu/state/frames.h"

enum { RECOMPUTE_BUDGET = 48 };

static bool is_cheap(LLVMValueRef instruction) {
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if (lw_role_of(instruction) != LW_PURE || lw_opcode(instruction) == LLVMFreeze)
        return false;
    return lw_is_kind(type, LLVMIntegerTypeKind) || lw_is_kind(type, LLVMPointerTypeKind);
}

static bool fits_budget(const lw_divergence *analysis, LLVMValueRef value, int *budget) {
    if (!lw_opcode(value) || lw_is_uniform(analysis, value))
        return true;
    if (--*budget < 0 || !is_cheap(value))
        return false;
    for (unsigned i = 0; i < lw_operand_count(value); i++)
        if (!fits_budget(analysis, LLVMGetOperand(value, i), budget))
            return false;
    return true;
}

/* Of the uniform values, only those whose origin matters to later analyses. */
bool lw_can_recompute(const lw_divergence *analysis, LLVMValueRef value) {
    int budget = RECOMPUTE_BUDGET;
    LLVMOpcode opcode = lw_opcode(value);
    if (lw_is_uniform(analysis, value))
        return opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast || lw_calls(value, "__lw_frame_size");
    return fits_budget(analysis, value, &budget);
}

LLVMTypeRef lw_stored_type(LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    bool is_narrow = lw_is_kind(type, LLVMIntegerTypeKind) && LLVMGetIntTypeWidth(type) < 32;
    return is_narrow ? lw_int_type(32) : type;
}

/* Walks back from each use to the definition. A value from which others are recomputed is wanted wherever they are. */
static void find_liveness(lw_cuts *cuts, LLVMValueRef value, lw_map *recomputed_at, const void **seen) {
    const lw_cfg *cfg = cuts->analysis->cfg;
    lw_node *home = lw_defining_node(cfg, value);
    lw_list pending = {0}, places = {0};
    lw_each_use (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        for (unsigned i = 0; lw_opcode(user) == LLVMPHI && i < LLVMCountIncoming(user); i++)
            if (LLVMGetIncomingValue(user, i) == value)
                lw_push(&places, lw_node_of(cfg, LLVMGetIncomingBlock(user, i)));
        const lw_list *further = lw_get(recomputed_at, user);
        for (size_t i = 0; further && i < further->count; i++)
            lw_push(&places, further->items[i]);
        if (lw_opcode(user) != LLVMPHI)
            lw_push(&places, lw_defining_node(cfg, user));
    }
    lw_list *distinct = lw_new(lw_list, 1);
    lw_each (lw_node *, node, &places) {
        if (node && node != home && seen[node->index] != value) {
            lw_push(distinct, node);
            lw_push(&pending, node);
            seen[node->index] = value;
        }
    }

    lw_crossing *crossing = NULL;
    for (lw_node *node; (node = lw_pop(&pending));) {
        const lw_region *region = lw_get(&cuts->regions, node->block);
        if (region && !crossing) {
            crossing = lw_new(lw_crossing, 1);
            *crossing = (lw_crossing){.value = value, .is_live = lw_new(bool, cuts->blocks.count)};
        }
        if (region)
            crossing->is_live[region->index] = true;
        lw_each (lw_node *, from, &node->predecessors) {
            if (from != home && seen[from->index] != value)
                lw_push(&pending, from);
            seen[from->index] = value;
        }
    }
    if (!crossing)
        return;
    lw_put(&cuts->crossings, value, crossing);
    if (lw_can_recompute(cuts->analysis, value)) {
        lw_put(recomputed_at, value, distinct);
        return;
    }
    crossing->keeping = lw_is_uniform(cuts->analysis, value) ? LW_ONCE_PER_GROUP : LW_IN_FRAME;
    lw_push(&cuts->kept, crossing);
}

typedef struct {
    uint64_t size, offset;
    bool *is_taken; /* at each cut */
} place;

typedef struct {
    lw_cpu_state *cpu;
    const lw_cuts *cuts;
    lw_list places;
    lw_map place_of;
} allocator;

static uint64_t size_in_frame(LLVMValueRef value) {
    return lw_size_of(LLVMGetGlobalParent(lw_function_of(value)), lw_stored_type(value));
}

static bool try_place(allocator *a, lw_crossing *crossing, place *candidate) {
    if (crossing->keeping != LW_IN_FRAME || lw_get(&a->place_of, crossing) ||
        candidate->size != size_in_frame(crossing->value))
        return false;
    for (size_t i = 0; i < a->cuts->blocks.count; i++)
        if (candidate->is_taken[i] && crossing->is_live[i])
            return false;
    for (size_t i = 0; i < a->cuts->blocks.count; i++)
        candidate->is_taken[i] |= crossing->is_live[i];
    crossing->frame_offset = candidate->offset;
    lw_put(&a->place_of, crossing, candidate);
    return true;
}

/* Offers the place to all that is connected to the value through phis. */
static void share_with_phis(allocator *a, LLVMValueRef value, place *shared) {
    lw_list web = {0};
    lw_map seen = {0};
    lw_push(&web, value);
    lw_each (LLVMValueRef, member, &web) {
        lw_crossing *crossing = lw_get(&a->cuts->crossings, member);
        if (!lw_opcode(member) || lw_get(&seen, member))
            continue;
        bool needs_place = crossing && member != value;
        if (needs_place && !try_place(a, crossing, shared))
            continue;
        lw_put(&seen, member, member);
        for (unsigned i = 0; lw_opcode(member) == LLVMPHI && i < LLVMCountIncoming(member); i++)
            lw_push(&web, LLVMGetIncomingValue(member, i));
        lw_each_use (use, member)
            if (lw_opcode(LLVMGetUser(use)) == LLVMPHI)
                lw_push(&web, LLVMGetUser(use));
    }
}

static void place_in_frame(allocator *a, lw_crossing *crossing) {
    lw_each (place *, candidate, &a->places)
        if (try_place(a, crossing, candidate))
            break;
    if (!lw_get(&a->place_of, crossing)) {
        uint64_t size = size_in_frame(crossing->value);
        place *fresh = lw_new(place, 1);
        uint64_t alignment = LW_MIN(size & -size, LW_CPU_SCRATCH_ALIGNMENT);
        fresh->size = size;
        fresh->offset = lw_reserve_in_frame(a->cpu, size, alignment);
        fresh->is_taken = lw_new(bool, a->cuts->blocks.count);
        lw_push(&a->places, fresh);
        try_place(a, crossing, fresh);
    }
    share_with_phis(a, crossing->value, lw_get(&a->place_of, crossing));
}

static void place_once(lw_cpu_state *cpu, const lw_cuts *cuts, lw_crossing *crossing) {
    LLVMTypeRef type = LLVMTypeOf(crossing->value);
    uint64_t size = LW_MAX(lw_size_of(LLVMGetGlobalParent(lw_function_of(crossing->value)), type), 1);
    uint64_t alignment = size & -size, offset = LW_ROUND_UP(cpu->carried_size, alignment);
    crossing->carried = (lw_carried){type, offset, lw_shape_of(cuts->analysis, crossing->value)};
    cpu->carried_size = offset + size;
}

/* Whether a pointer derived from the parameter may reach a region by another way: across a cut, or through memory. */
static bool has_other_names(const lw_cuts *cuts, LLVMValueRef parameter) {
    lw_list derived = {0};
    lw_map seen = {0};
    lw_push(&derived, parameter);
    lw_each (LLVMValueRef, pointer, &derived) {
        const lw_crossing *crossing = lw_get(&cuts->crossings, pointer);
        if (crossing && crossing->keeping != LW_RECOMPUTED)
            return true;
        lw_each_use (use, pointer) {
            LLVMValueRef user = LLVMGetUser(use);
            LLVMOpcode opcode = lw_opcode(user);
            bool is_only_target = lw_address_of(user) == pointer && LLVMGetOperand(user, 0) != pointer;
            if (is_only_target)
                continue;
            bool is_packed = opcode == LLVMInsertElement || opcode == LLVMInsertValue;
            bool may_be_stored = lw_is_real_call(user);
            if (opcode == LLVMStore || opcode == LLVMPtrToInt || is_packed || may_be_stored)
                return true;
            bool is_derived = opcode != LLVMLoad && lw_is_kind(LLVMTypeOf(user), LLVMPointerTypeKind);
            if (is_derived && !lw_get(&seen, user)) {
                lw_put(&seen, user, user);
                lw_push(&derived, user);
            }
        }
    }
    return false;
}

void lw_withdraw_noalias(const lw_unit *unit, const lw_cuts *cuts) {
    for (unsigned i = 0; i < LLVMCountParams(unit->root); i++)
        if (lw_find_attribute(unit->root, i + 1, "noalias") && has_other_names(cuts, LLVMGetParam(unit->root, i)))
            lw_remove_attribute(unit->root, i + 1, "noalias");
}

void lw_find_crossings(lw_cpu_state *cpu, lw_cuts *cuts) {
    const lw_cfg *cfg = cuts->analysis->cfg;
    const void **seen = lw_new(const void *, cfg->count);
    lw_map recomputed_at = {0};
    for (unsigned i = cfg->count; i-- > 0;)
        for (LLVMValueRef value = LLVMGetLastInstruction(cfg->nodes[i]->block); value;
             value = LLVMGetPreviousInstruction(value))
            find_liveness(cuts, value, &recomputed_at, seen);

    allocator a = {.cpu = cpu, .cuts = cuts};
    cpu->carried_size = cuts->blocks.count;
    lw_each (lw_crossing *, crossing, &cuts->kept) {
        if (crossing->keeping == LW_ONCE_PER_GROUP)
            place_once(cpu, cuts, crossing);
        else if (!lw_get(&a.place_of, crossing))
            place_in_frame(&a, crossing);
    }
}
