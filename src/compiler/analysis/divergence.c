/* Iterates shapes and routes to a fixed point, starting from the hope that nothing diverges. */
#include "compiler/analysis/divergence.h"

#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"
#include "compiler/analysis/speculation.h"
#include "compiler/ir/rewrite.h"

lw_shape lw_shape_of(const lw_divergence *analysis, LLVMValueRef value) {
    int64_t constant;
    const lw_shape *shape = lw_get(&analysis->shapes, value);
    if (shape)
        return *shape;
    if (lw_is_constant(value, &constant))
        return lw_constant_shape(constant, lw_shape_width(LLVMTypeOf(value)));
    lw_shape opaque = lw_opaque_shape(0);
    opaque.strays = LLVMIsAConstantExpr(value) != NULL;
    return opaque;
}

bool lw_is_uniform(const lw_divergence *analysis, LLVMValueRef value) {
    const lw_shape *shape = lw_get(&analysis->shapes, value);
    return !shape || !shape->varies;
}

bool lw_is_near_root(const lw_divergence *analysis, LLVMValueRef pointer) {
    lw_address address = lw_split_address(pointer, false);
    return analysis->small_objects && !(address.may_start_outside && lw_shape_of(analysis, address.root).strays);
}

bool lw_is_masked(const lw_divergence *analysis, const lw_node *node) {
    return analysis->partial || analysis->routes[node->index].mask_owner->index != 0;
}

static unsigned first_dimension_of_vector(const lw_lanes *lanes) {
    unsigned dimension = 0;
    while (dimension < 2 && !lanes->vector[dimension])
        dimension++;
    return dimension;
}

/* Strides that are not exact are worth keeping only along the vector's first dimension, where they save a gather.
 * Elsewhere it is better to have each leader's true value. */
static lw_shape normalize(const lw_lanes *lanes, lw_shape shape) {
    if (shape.trust == LW_LOW_32_BITS) {
        unsigned first = lw_along_dimension(lanes, first_dimension_of_vector(lanes));
        shape = lw_forget_strides(shape, shape.varies & ~first);
    }
    bool is_useless = shape.unknown == shape.varies || !(shape.varies & lw_within_vector(lanes));
    if (shape.trust != LW_EXACT && is_useless) {
        lw_shape opaque = lw_opaque_shape(shape.varies);
        opaque.significant = shape.significant;
        opaque.positional = shape.positional;
        opaque.follows_group = shape.follows_group;
        opaque.strays = shape.strays;
        return opaque;
    }
    if (shape.trust == LW_EXACT)
        shape.varies = shape.unknown | lw_strided_bits(&shape);
    return shape;
}

static bool speculate(lw_divergence *analysis, LLVMValueRef instruction, lw_shape *shape) {
    if (!analysis->may_speculate || !lw_get(analysis->may_speculate, instruction))
        return false;
    LLVMValueRef assumed = lw_speculate(analysis, instruction, shape);
    lw_put(&analysis->speculated, instruction, assumed);
    analysis->speculates |= assumed != NULL;
    return assumed != NULL;
}

/* A loop that mirrors an index until it is in range leaves most lanes side by side, and in their first order. */
static lw_shape shape_of_merging_phi(const lw_divergence *analysis, LLVMValueRef phi) {
    unsigned tile = lw_whole_tile(&analysis->lanes);
    lw_shape input = lw_shape_of(analysis, LLVMGetIncomingValue(phi, 0));
    if (LLVMCountIncoming(phi) > 1 || input.trust != LW_LIKELY || !lw_strided_bits(&input))
        return lw_opaque_shape(tile);
    if (!lw_highest_lane(&input))
        input = lw_scale_shape(input, -1, lw_shape_width(LLVMTypeOf(phi)));
    return lw_guess_shape(input, tile);
}

/* Keeps as a guess the strides of an index that meets its mirror image, and a guess that meets a uniform value. */
static lw_shape join_inputs(lw_shape a, lw_shape b) {
    bool are_mirrored = lw_are_mirror_images(&a, &b);
    bool keeps_first = are_mirrored ? !lw_lowest_lane(&a) : a.trust == LW_LIKELY && !b.varies;
    bool keeps_second = are_mirrored ? !lw_lowest_lane(&b) : b.trust == LW_LIKELY && !a.varies;
    lw_shape joined = lw_join_shapes(a, b);
    if (!keeps_first && !keeps_second)
        return joined;
    lw_shape guess = lw_guess_shape(lw_forget_strides(keeps_first ? a : b, a.unknown | b.unknown), joined.varies);
    guess.alignment = joined.alignment;
    guess.positional = joined.positional;
    guess.strays = joined.strays;
    return guess;
}

static lw_shape shape_of_phi(lw_divergence *analysis, const lw_node *node, LLVMValueRef phi) {
    lw_shape shape;
    if (analysis->routes[node->index].merges) {
        lw_put(&analysis->speculated, phi, NULL);
        return shape_of_merging_phi(analysis, phi);
    }
    if (speculate(analysis, phi, &shape))
        return shape;
    /* Every cycle passes a header, so that is where shapes must only ever get worse. */
    const lw_shape *before = lw_is_header(node) ? lw_get(&analysis->shapes, phi) : NULL;
    shape = before ? *before : lw_opaque_shape(0);
    bool has_shape = before != NULL;
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef incoming = LLVMGetIncomingValue(phi, i);
        bool is_not_yet_seen = lw_opcode(incoming) && !lw_get(&analysis->shapes, incoming);
        if (LLVMIsUndef(incoming) || is_not_yet_seen)
            continue;
        lw_shape own = lw_shape_of(analysis, incoming);
        shape = has_shape ? join_inputs(shape, own) : own;
        has_shape = true;
    }
    /* Otherwise a counter would need a round of the analysis for each of its bits. */
    if (lw_is_header(node))
        shape.significant = 64;
    return shape;
}

/* An inactive lane loads nothing, so under a mask lanes share a value only if one access serves them all. */
static lw_shape shape_of_load(const lw_divergence *analysis, const lw_node *node, LLVMValueRef load) {
    unsigned varies = lw_shape_of(analysis, lw_address_of(load)).varies;
    unsigned within = lw_within_vector(&analysis->lanes), tile = lw_whole_tile(&analysis->lanes);
    bool follows_wait = analysis->first_wait && node->index >= analysis->first_wait->index;
    bool may_see_other_turns = LLVMGetVolatile(load) || (follows_wait && !lw_get_metadata(load, "invariant.load"));
    if (analysis->takes_turns && may_see_other_turns)
        return lw_opaque_shape(tile);
    if (varies && lw_is_masked(analysis, node))
        varies = varies & within ? tile : tile & ~within;
    return lw_opaque_shape(varies);
}

/* Without a vector, as in the analysis of a whole group, any two lanes may be in different sub-groups. */
static lw_shape shape_of_exchange(const lw_divergence *analysis, bool same_in_sub_group) {
    unsigned tile = lw_whole_tile(&analysis->lanes);
    return lw_opaque_shape(same_in_sub_group ? tile & ~lw_within_vector(&analysis->lanes) : tile);
}

static lw_shape shape_of_pure(lw_divergence *analysis, LLVMValueRef instruction) {
    lw_shape shape;
    if (instruction == analysis->usually_true) {
        analysis->speculates = true;
        return lw_opaque_shape(0);
    }
    return speculate(analysis, instruction, &shape) ? shape : lw_derive_shape(analysis, instruction);
}

static lw_shape shape_of_instruction(lw_divergence *analysis, const lw_node *node, LLVMValueRef instruction) {
    const lw_shape *given = analysis->given ? lw_get(analysis->given, instruction) : NULL;
    if (given)
        return *given;
    switch (lw_role_of(instruction)) {
    case LW_PURE:
        return shape_of_pure(analysis, instruction);
    case LW_PHI:
        return shape_of_phi(analysis, node, instruction);
    case LW_LOAD:
        if (LLVMIsAAllocaInst(lw_split_address(lw_address_of(instruction), false).root))
            return lw_opaque_shape(lw_whole_tile(&analysis->lanes));
        return shape_of_load(analysis, node, instruction);
    case LW_SHUFFLE:
        return shape_of_exchange(analysis, lw_is_uniform(analysis, LLVMGetOperand(instruction, 1)));
    case LW_BALLOT:
        return shape_of_exchange(analysis, true);
    case LW_SERIAL:
        if (lw_has_effect(instruction) || lw_derive_shape(analysis, instruction).varies)
            return lw_opaque_shape(lw_whole_tile(&analysis->lanes));
        return lw_opaque_shape(0);
    default:
        return lw_opaque_shape(0);
    }
}

static bool record(lw_divergence *analysis, LLVMValueRef value, lw_shape shape) {
    shape = normalize(&analysis->lanes, shape);
    lw_shape *recorded = lw_get(&analysis->shapes, value);
    if (recorded && lw_same_shape(recorded, &shape))
        return false;
    if (!recorded) {
        recorded = lw_new(lw_shape, 1);
        lw_put(&analysis->shapes, value, recorded);
    }
    *recorded = shape;
    return true;
}

/* Returns whether another round is needed. Only a loop's header can have seen a value that has changed since. */
static bool update(lw_divergence *analysis) {
    bool changed = false, has_loop = false, rerouted = false;
    analysis->speculates = false;
    lw_each_node (node, analysis->cfg) {
        has_loop |= lw_is_header(node);
        lw_each_instruction (instruction, node->block)
            if (!lw_is_kind(LLVMTypeOf(instruction), LLVMVoidTypeKind))
                changed |= record(analysis, instruction, shape_of_instruction(analysis, node, instruction));
        LLVMValueRef condition = lw_condition_of(node->block);
        lw_route *route = &analysis->routes[node->index];
        if (condition && !route->diverges && !lw_is_uniform(analysis, condition))
            rerouted = route->diverges = true;
    }
    if (rerouted)
        lw_linearize(analysis->cfg, analysis->routes);
    return rerouted || (changed && has_loop);
}

void lw_analyze_divergence(lw_divergence *analysis) {
    LLVMValueRef function = LLVMGetBasicBlockParent(analysis->cfg->nodes[0]->block);
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        record(analysis, LLVMGetParam(function, i), analysis->parameters[i]);
    analysis->routes = lw_new(lw_route, analysis->cfg->count);
    lw_linearize(analysis->cfg, analysis->routes);
    while (update(analysis))
        continue;
}

/* Whether what the poll returns can decide a branch in the loop; or, for a loop further out, when lanes leave it. */
static bool steers(const lw_divergence *analysis, LLVMValueRef poll, const lw_node *loop) {
    bool is_innermost = lw_defining_node(analysis->cfg, poll)->loop == loop;
    unsigned undecided = loop->loop_end - 1; /* the last node that no branch so far comes before */
    lw_map reached = {0};
    lw_list pending = {0};
    for (LLVMValueRef value = poll; value; value = lw_pop(&pending)) {
        const lw_node *place = lw_defining_node(analysis->cfg, value);
        if (!lw_in_loop(place, loop) || lw_get(&reached, value))
            continue;
        lw_put(&reached, value, value);
        lw_each_use (use, value)
            lw_push(&pending, LLVMGetUser(use));
        if (lw_opcode(value) != LLVMBr)
            continue;
        lw_each (lw_node *, successor, &place->successors)
            if (is_innermost || !lw_in_loop(successor, loop))
                return true;
        /* A branch also decides what the phis behind it pick. */
        for (; undecided > place->index; undecided--)
            if (!lw_is_header(analysis->cfg->nodes[undecided]))
                lw_each_phi (phi, analysis->cfg->nodes[undecided]->block)
                    lw_push(&pending, phi);
    }
    return false;
}

bool lw_waits_in(const lw_divergence *analysis, const lw_node *loop, LLVMValueRef instruction) {
    bool loses_lanes = analysis->routes[loop->index].mask_owner == loop;
    if (!loses_lanes || !lw_may_poll(instruction))
        return false;
    if (lw_get_metadata(instruction, LW_RETRIES) && lw_defining_node(analysis->cfg, instruction)->loop == loop)
        return false;
    /* What a function has read comes back through memory, where it cannot be followed. */
    return lw_is_real_call(instruction) || steers(analysis, instruction, loop);
}

const lw_node *lw_waiting_loop(const lw_divergence *analysis, const lw_node *node, LLVMValueRef instruction) {
    const lw_node *loop = node->loop;
    while (loop && !lw_waits_in(analysis, loop, instruction))
        loop = loop->outer_loop;
    return loop;
}

static const lw_node *find_first_wait(const lw_divergence *analysis) {
    lw_each_node (node, analysis->cfg)
        lw_each_instruction (instruction, node->block)
            if (lw_waiting_loop(analysis, node, instruction))
                return node->loop;
    return NULL;
}

lw_divergence *lw_analyze_taking_turns(lw_divergence question) {
    lw_divergence *analysis = lw_new(lw_divergence, 1);
    question.takes_turns = true;
    *analysis = question;
    lw_analyze_divergence(analysis);
    if ((question.first_wait = find_first_wait(analysis))) {
        *analysis = question;
        lw_analyze_divergence(analysis);
    }
    return analysis;
}
