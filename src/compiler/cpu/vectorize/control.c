/* Emits the blocks along their routes, with masks for divergent branches and blends for the phis behind them.
 *
 *     if (x > 0)            m = x > 0
 *         y = f(x);         y1 = any(m) ? f(x) : poison
 *     else           =>     y2 = 0
 *         y = 0;            y = m ? y1 : y2
 *
 * Masks and phis are variables here, assigned on each edge; LLVM's mem2reg turns them into SSA form. */
#include "compiler/cpu/vectorize/control.h"

#include "compiler/analysis/poison.h"
#include "compiler/cpu/state/state.h"
#include "compiler/cpu/vectorize/emitter.h"

#include <llvm-c/DebugInfo.h>

typedef struct {
    LLVMBasicBlockRef start;
    LLVMValueRef *mask_variables; /* for each part, in a node that owns its mask */
    LLVMValueRef *masks;          /* as read from them */
    bool may_be_empty;            /* it may run with no active lane */
    unsigned weight_before;       /* of all earlier nodes */
    unsigned unmasked_before;     /* how many of them must not run without an active lane */
    lw_list children;
    lw_map places_in_phis; /* for each block that leads here: its position among the first phi's inputs */
} block_state;

typedef struct {
    lw_emitter e;
    const lw_route *routes;
    block_state *blocks;  /* by a node's index, and one more */
    lw_map phi_variables; /* lw_forms that hold allocas */
} builder_state;

static LLVMValueRef load(const lw_emitter *e, LLVMValueRef variable) {
    return LLVMBuildLoad2(e->builder, LLVMGetAllocatedType(variable), variable, "");
}

/* With no lane active, an address may lie on a page that is not there. A masked store then takes hundreds of cycles. */
static bool is_cheap_when_idle(const lw_access *access) {
    return access->method == LW_WINDOWS && !(access->is_store && lw_points_to(access->address, LW_GLOBAL));
}

static unsigned weigh(const lw_emitter *e, const lw_node *node) {
    const lw_costs *costs = e->isa->costs;
    unsigned weight = lw_is_header(node) ? costs->worth_skipping : 0;
    lw_each_instruction (instruction, node->block) {
        const lw_access *access = lw_get(e->accesses, instruction);
        lw_role role = lw_role_of(instruction);
        if (access)
            weight += is_cheap_when_idle(access) ? costs->skipped_window : costs->worth_skipping;
        else if (role == LW_PURE)
            weight += lw_is_division(instruction) ? costs->worth_skipping : 1;
        else if (role == LW_SERIAL)
            weight += costs->worth_skipping;
    }
    return weight;
}

/* Whether the node does something that no mask covers: it goes round a loop, or does once what all lanes share. */
static bool needs_active_lane(const lw_emitter *e, const lw_node *node) {
    lw_each_instruction (instruction, node->block) {
        const lw_access *access = lw_get(e->accesses, instruction);
        if (access ? access->method == LW_ONE_ADDRESS : lw_role_of(instruction) == LW_SERIAL)
            return true;
    }
    return lw_is_header(node);
}

static void prepare_node(builder_state *s, lw_node *node) {
    lw_emitter *e = &s->e;
    block_state *block = &s->blocks[node->index];
    block->start = lw_new_block(e->function, "");
    block[1].weight_before = block->weight_before + weigh(e, node);
    block[1].unmasked_before = block->unmasked_before + needs_active_lane(e, node);
    if (node->parent)
        lw_push(&s->blocks[node->parent->index].children, node);
    if (node->parent && s->routes[node->index].mask_owner == node) {
        block->mask_variables = lw_new(LLVMValueRef, e->part_count);
        lw_each_part (part, e)
            block->mask_variables[part] = lw_variable(e->function, lw_widen(e, lw_int_type(1)));
    }
    LLVMValueRef first = LLVMGetFirstInstruction(node->block);
    for (uintptr_t i = 0; lw_opcode(first) == LLVMPHI && i < LLVMCountIncoming(first); i++)
        lw_put(&block->places_in_phis, LLVMGetIncomingBlock(first, i), (void *)i);
    lw_each_phi (phi, node->block) {
        lw_forms *variables = lw_define(e, phi);
        for (unsigned i = 0; i < variables->scalar_count; i++)
            variables->scalars[i] = lw_variable(e->function, LLVMTypeOf(phi));
        for (unsigned i = 0; i < variables->vector_count; i++)
            variables->vectors[i] = lw_variable(e->function, lw_widen(e, LLVMTypeOf(phi)));
        lw_put(&s->phi_variables, phi, variables);
    }
}

static void store_poison(LLVMBuilderRef builder, const LLVMValueRef *variables, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        LLVMBuildStore(builder, LLVMGetPoison(LLVMGetAllocatedType(variables[i])), variables[i]);
}

/* No lane has reached the node yet in this pass through its dominator. */
static void reset(builder_state *s, const lw_node *node) {
    LLVMValueRef *masks = s->blocks[node->index].mask_variables;
    for (unsigned part = 0; masks && part < s->e.part_count; part++)
        LLVMBuildStore(s->e.builder, LLVMConstNull(LLVMGetAllocatedType(masks[part])), masks[part]);
    lw_each_phi (phi, node->block) {
        const lw_forms *variables = lw_get(&s->phi_variables, phi);
        store_poison(s->e.builder, variables->scalars, variables->scalar_count);
        store_poison(s->e.builder, variables->vectors, variables->vector_count);
    }
}

/* The blocks after a loop collect lanes over all its rounds, so they are reset before it and not in its header. */
static void reset_children(builder_state *s, const lw_node *node) {
    lw_each (lw_node *, child, &s->blocks[node->index].children) {
        if (!lw_is_header(node) || lw_in_loop(child, node))
            reset(s, child);
        if (!lw_is_header(child))
            continue;
        lw_each (lw_node *, follower, &s->blocks[child->index].children)
            if (!lw_in_loop(follower, child))
                reset(s, follower);
    }
}

/* A block's phis mostly list their inputs in one order, and after a long switch a search would take quadratic time. */
static LLVMValueRef input_of(const builder_state *s, LLVMValueRef phi, const lw_node *from) {
    const block_state *block = &s->blocks[lw_defining_node(s->e.analysis->cfg, phi)->index];
    unsigned place = (uintptr_t)lw_get(&block->places_in_phis, from->block);
    if (LLVMGetIncomingBlock(phi, place) == from->block)
        return LLVMGetIncomingValue(phi, place);
    return lw_incoming_from(phi, from->block);
}

static void assign_phi(builder_state *s, LLVMValueRef phi, const lw_node *from, const LLVMValueRef *blend_masks) {
    lw_emitter *e = &s->e;
    const lw_forms *variables = lw_get(&s->phi_variables, phi);
    LLVMValueRef value = input_of(s, phi, from), assumed = lw_get(&e->analysis->speculated, phi);
    if (assumed && value != assumed && !LLVMIsUndef(value)) {
        lw_continue_if(e->builder, lw_integer(lw_int_type(1), 0), e->give_up, true);
        return;
    }
    for (unsigned i = 0; i < variables->scalar_count; i++) {
        unsigned lane = lw_leader_lane(variables, i);
        LLVMValueRef scalar = lw_scalar_of(e, value, lane);
        /* Only where each part is a single lane. */
        if (blend_masks) {
            LLVMValueRef before = load(e, variables->scalars[i]);
            LLVMValueRef is_active = lw_mask_bits(e->builder, blend_masks[lane]);
            scalar = LLVMBuildSelect(e->builder, is_active, scalar, before, "");
        }
        LLVMBuildStore(e->builder, scalar, variables->scalars[i]);
    }
    for (unsigned i = 0; i < variables->vector_count; i++) {
        unsigned part = lw_distinct_part(e, variables, i);
        LLVMValueRef vector = lw_vector_of(e, value, part);
        if (blend_masks)
            vector = LLVMBuildSelect(e->builder, blend_masks[part], vector, load(e, variables->vectors[i]), "");
        LLVMBuildStore(e->builder, vector, variables->vectors[i]);
    }
}

/* The part's active lanes for which `condition` is `wanted`, or all of them if it is NULL. */
static LLVMValueRef mask_of_edge(const lw_emitter *e, unsigned part, LLVMValueRef condition, bool wanted) {
    LLVMValueRef active = lw_mask_of(e, part);
    if (!condition)
        return active;
    LLVMValueRef taken = lw_vector_of(e, condition, part);
    if (!wanted)
        taken = LLVMBuildNot(e->builder, taken, "");
    if (!e->masks)
        return taken;
    /* Unlike `and`, this lets no poison through from an inactive lane. */
    return LLVMBuildSelect(e->builder, active, taken, LLVMConstNull(LLVMTypeOf(active)), "");
}

/* Sends those lanes along one edge. */
static void take_edge(builder_state *s, const lw_node *from, const lw_node *to, LLVMValueRef condition, bool wanted) {
    lw_emitter *e = &s->e;
    bool merges = s->routes[to->index].merges;
    LLVMValueRef *masks = lw_new(LLVMValueRef, e->part_count), *variables = s->blocks[to->index].mask_variables;
    lw_each_part (part, e) {
        masks[part] = mask_of_edge(e, part, condition, wanted);
        if (!variables)
            continue;
        LLVMValueRef arrived = masks[part];
        if (merges)
            arrived = LLVMBuildOr(e->builder, load(e, variables[part]), arrived, "");
        LLVMBuildStore(e->builder, arrived, variables[part]);
    }
    lw_each_phi (phi, to->block)
        assign_phi(s, phi, from, merges ? masks : NULL);
}

static void emit_terminator(builder_state *s, const lw_node *node) {
    LLVMBuilderRef builder = s->e.builder;
    const lw_route *route = &s->routes[node->index];
    LLVMValueRef condition = lw_condition_of(node->block);
    if (!node->successors.count) {
        LLVMBuildRet(builder, s->e.give_up ? lw_integer(lw_int_type(1), 1) : NULL);
    } else if (!condition || route->diverges) {
        for (size_t i = 0; i < node->successors.count; i++)
            take_edge(s, node, node->successors.items[i], condition, i == 0);
        LLVMBuildBr(builder, s->blocks[route->next[0]->index].start);
    } else {
        LLVMBasicBlockRef edges[] = {lw_next_block(builder, ""), lw_next_block(builder, "")};
        condition = lw_scalar_of(&s->e, condition, 0);
        if (s->blocks[node->index].may_be_empty)
            condition = LLVMBuildFreeze(builder, condition, "");
        LLVMBuildCondBr(builder, condition, edges[0], edges[1]);
        for (size_t i = 0; i < LW_COUNT(edges); i++) {
            LLVMPositionBuilderAtEnd(builder, edges[i]);
            take_edge(s, node, node->successors.items[i], NULL, true);
            LLVMBuildBr(builder, s->blocks[route->next[i]->index].start);
        }
    }
}

/* These two are about the node with its descendants. */
static bool must_skip(const builder_state *s, const lw_node *node) {
    bool is_latch = node->successors.count && lw_is_back_edge(node, node->successors.items[0]);
    return is_latch || s->blocks[node->subtree_end].unmasked_before > s->blocks[node->index].unmasked_before;
}

static bool is_worth_skipping(const builder_state *s, const lw_node *node) {
    unsigned weight = s->blocks[node->subtree_end].weight_before - s->blocks[node->index].weight_before;
    return weight >= s->e.isa->costs->worth_skipping || lw_is_rare_block(node->block);
}

/* Skips the node and its descendants when no lane wants them. */
static void skip_if_empty(builder_state *s, const lw_node *node) {
    lw_emitter *e = &s->e;
    block_state *block = &s->blocks[node->index];
    const lw_route *route = &s->routes[node->index];
    bool is_innermost_work = node->loop && node->subtree_end >= node->loop->loop_end;
    if (!block->may_be_empty || !(must_skip(s, node) || is_innermost_work || is_worth_skipping(s, node)))
        return;
    LLVMValueRef anywhere = e->masks[0];
    for (unsigned part = 1; part < e->part_count; part++)
        anywhere = LLVMBuildOr(e->builder, anywhere, e->masks[part], "");
    LLVMBasicBlockRef skip = s->blocks[route->skip->index].start;
    if (lw_is_rare_block(node->block)) {
        LLVMBasicBlockRef rare = lw_next_block(e->builder, "rare");
        LLVMValueRef is_empty = LLVMBuildNot(e->builder, lw_any(e->builder, anywhere), "");
        lw_continue_if(e->builder, is_empty, rare, true);
        LLVMBuildBr(e->builder, skip);
        LLVMPositionBuilderAtEnd(e->builder, rare);
    } else {
        lw_continue_if(e->builder, lw_any(e->builder, anywhere), skip, is_innermost_work);
    }
    block->may_be_empty = false;
}

static void enter(builder_state *s, const lw_node *node) {
    lw_emitter *e = &s->e;
    block_state *block = &s->blocks[node->index];
    LLVMPositionBuilderAtEnd(e->builder, block->start);
    if (block->mask_variables) {
        block->masks = lw_new(LLVMValueRef, e->part_count);
        lw_each_part (part, e)
            block->masks[part] = load(e, block->mask_variables[part]);
        block->may_be_empty = !lw_is_header(node) && s->routes[node->index].skip;
    } else if (node->parent) {
        block->may_be_empty = s->blocks[node->parent->index].may_be_empty;
    }
    e->masks = s->blocks[s->routes[node->index].mask_owner->index].masks;
    skip_if_empty(s, node);
    e->may_be_idle = block->may_be_empty || e->part_count > 1;
    lw_each_phi (phi, node->block) {
        const lw_forms *variables = lw_get(&s->phi_variables, phi), *forms = lw_define(e, phi);
        for (unsigned i = 0; i < forms->scalar_count; i++)
            forms->scalars[i] = load(e, variables->scalars[i]);
        for (unsigned i = 0; i < forms->vector_count; i++)
            forms->vectors[i] = load(e, variables->vectors[i]);
    }
    reset_children(s, node);
}

static void emit_instruction(lw_emitter *e, LLVMValueRef instruction) {
    const lw_access *access = lw_get(e->accesses, instruction);
    LLVMSetCurrentDebugLocation2(e->builder, LLVMInstructionGetDebugLoc(instruction));
    switch (lw_role_of(instruction)) {
    case LW_PURE:
        lw_emit_pure(e, instruction);
        break;
    case LW_LOAD:
    case LW_STORE:
        if (access->leader == instruction)
            lw_emit_access(e, access);
        break;
    case LW_SERIAL:
        if (lw_is_real_call(instruction))
            lw_emit_real_call(e, instruction);
        else if (!lw_has_effect(instruction) && lw_is_uniform(e->analysis, instruction))
            lw_set_part(e, instruction, 0, lw_emit_scalar_copy(e, instruction, 0));
        else if (!lw_emit_combined_atomic(e, instruction))
            lw_emit_serial(e, instruction);
        break;
    case LW_ONCE:
        if (lw_opcode(instruction) == LLVMFence)
            lw_copy(e->builder, instruction);
        break;
    case LW_SHUFFLE:
        lw_emit_shuffle(e, instruction);
        break;
    case LW_BALLOT:
        lw_emit_ballot(e, instruction);
        break;
    default:
        break;
    }
}

/* The part's lanes whose ids lie before the range's end in one dimension. */
static LLVMValueRef lanes_inside(const lw_emitter *e, LLVMValueRef scalar, unsigned part, unsigned dimension) {
    LLVMBuilderRef builder = e->builder;
    LLVMTypeRef word = lw_int_type(32);
    LLVMValueRef id = LLVMGetParam(scalar, LW_INPUT_ID + dimension);
    LLVMValueRef end = LLVMGetParam(e->function, LLVMCountParams(scalar) + dimension);
    LLVMValueRef first = lw_scalar_of(e, id, part << e->vector_bits);
    LLVMValueRef left = LLVMBuildSub(builder, end, first, "");
    left = lw_call_intrinsic(builder, "llvm.smin", LW_TYPES(lw_int_type(64)), LW_VALUES(left, lw_int64(e->width)));
    LLVMValueRef limits = lw_splat(builder, LLVMBuildTrunc(builder, left, word, ""), e->width);
    lw_shape shape = lw_shape_of(e->analysis, id);
    LLVMValueRef offsets = lw_lane_offsets(e, &shape, ~0U, 1, word);
    return LLVMBuildICmp(builder, LLVMIntSLT, offsets, limits, "");
}

static LLVMValueRef *bounds_masks(lw_emitter *e, LLVMValueRef scalar, unsigned bounded) {
    LLVMValueRef *masks = lw_new(LLVMValueRef, e->part_count);
    lw_each_part (part, e) {
        masks[part] = lw_mask_of(e, part);
        for (unsigned d = 0; d < 3; d++)
            if (bounded >> d & 1)
                masks[part] = LLVMBuildAnd(e->builder, lanes_inside(e, scalar, part, d), masks[part], "");
    }
    return masks;
}

static builder_state start_building(const lw_lane_plan *plan, const lw_isa *isa, LLVMValueRef function) {
    const lw_divergence *analysis = plan->analysis;
    unsigned vector_bits = lw_vector_bits(&analysis->lanes);
    unsigned part_bits = lw_lane_bits(&analysis->lanes) - vector_bits;
    lw_emitter emitter = {
        .analysis = analysis,
        .isa = isa,
        .accesses = lw_plan_accesses(analysis, isa),
        .callees = &plan->callees,
        .never_poison = lw_find_never_poison(analysis),
        .width = 1U << vector_bits,
        .part_count = 1U << part_bits,
        .vector_bits = vector_bits,
        .function = function,
        .builder = lw_builder_at_end(lw_new_block(function, "")),
    };
    return (builder_state){emitter, analysis->routes, .blocks = lw_new(block_state, analysis->cfg->count + 1)};
}

static LLVMValueRef scalar_function(const lw_divergence *analysis) {
    return LLVMGetBasicBlockParent(analysis->cfg->nodes[0]->block);
}

/* The parameters have their forms by now. */
static void build_body(builder_state *s) {
    lw_emitter *e = &s->e;
    const lw_cfg *cfg = e->analysis->cfg;
    LLVMValueRef scratch = lw_scalar_of(e, LLVMGetParam(scalar_function(e->analysis), LW_INPUT_SCRATCH), 0);
    e->spare = lw_byte_offset(e->builder, scratch, lw_int64(LW_SPARE_SIZE / 2));
    lw_each_node (node, cfg)
        prepare_node(s, node);
    LLVMBuildBr(e->builder, s->blocks[0].start);
    lw_each_node (node, cfg) {
        enter(s, node);
        lw_each_instruction (instruction, node->block)
            emit_instruction(e, instruction);
        emit_terminator(s, node);
    }
}

static LLVMValueRef declare_tile_function(const lw_divergence *analysis) {
    LLVMValueRef scalar = scalar_function(analysis);
    unsigned count = LLVMCountParams(scalar);
    LLVMTypeRef *types = lw_parameter_types(scalar, 3);
    types[count] = types[count + 1] = types[count + 2] = lw_int_type(64);
    const char *name = lw_format("%s.x%u", lw_name(scalar), 1U << lw_lane_bits(&analysis->lanes));
    return lw_sibling_function(scalar, name, LLVMFunctionType(lw_int_type(1), types, count + 3, false));
}

LLVMValueRef lw_build_vector_function(const lw_lane_plan *plan, const lw_isa *isa, unsigned bounded, bool streams) {
    const lw_divergence *analysis = plan->analysis;
    builder_state s = start_building(plan, isa, declare_tile_function(analysis));
    lw_emitter *e = &s.e;
    LLVMValueRef scalar = scalar_function(analysis);
    e->streams = streams;
    e->give_up = lw_new_block(e->function, "give_up");
    LLVMBuildRet(lw_builder_at_end(e->give_up), lw_integer(lw_int_type(1), 0));
    for (unsigned i = 0; i < LLVMCountParams(scalar); i++)
        lw_define(e, LLVMGetParam(scalar, i))->scalars[0] = LLVMGetParam(e->function, i);
    if (analysis->partial)
        s.blocks[0].masks = bounds_masks(e, scalar, bounded);
    build_body(&s);
    return e->function;
}

void lw_build_version(const lw_version *version, const lw_isa *isa) {
    builder_state s = start_building(&version->plan, isa, version->function);
    s.blocks[0].masks = lw_receive_arguments(&s.e, version->scalar);
    build_body(&s);
}
