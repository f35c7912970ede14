/* A warp's shuffles and votes name their *members*, and wait for them. Which lanes the hardware happens to run
 * together says nothing since Volta, so the members are worked out from the control flow, as the CPU's masks are:
 *
 *     m = whole sub-group
 *     if (c)                    m1 = ballot(m, c)
 *         vote;          =>     if (c) vote(m1);
 *     vote;                     vote(m);
 *
 * Where lanes come to a block by several ways, while others pass it by, all of them first meet at a *gathering*: there
 * they vote on where each is bound, and part again. Only blocks that lead to a primitive get any of this, and branches
 * that the whole sub-group takes alike cost nothing. Neither do lanes that are *done*, with no primitive ahead of them:
 * they may stay among the members, since a warp does not wait for lanes that have ended. */
#include "compiler/ptx/members.h"

#include "compiler/analysis/instructions.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ptx/passes.h"

typedef enum { UNDECIDED, INHERITED, WHOLE, FROM_BRANCH, FROM_GATHERING, FROM_ROUNDS } origin;

typedef struct {
    bool is_done;
    origin origin;
    LLVMValueRef members; /* a variable, which other nodes may share */
    LLVMValueRef votes;   /* on the node's own branch, once they are needed */
    LLVMBasicBlockRef gathering;
    lw_list targets; /* of the lanes that come to the gathering */
} node_state;

typedef struct {
    lw_unit *unit;
    const lw_divergence *analysis;
    node_state *nodes;
    LLVMValueRef target; /* a variable: the index of the node for which a lane is bound */
} finder;

LLVMValueRef lw_lane_in_warp(LLVMBuilderRef builder) {
    return lw_call_intrinsic(builder, "llvm.nvvm.read.ptx.sreg.laneid", NULL, 0, NULL, 0);
}

LLVMValueRef lw_first_lane(const lw_unit *unit, LLVMBuilderRef builder) {
    if (unit->sub_group_size == LW_CUDA_WARP_SIZE)
        return lw_int32(0);
    return LLVMBuildAnd(builder, lw_lane_in_warp(builder), lw_int32(-(int64_t)unit->sub_group_size), "");
}

static LLVMValueRef whole_sub_group(const lw_unit *unit, LLVMBuilderRef builder) {
    LLVMValueRef lowest = lw_int32((INT64_C(1) << unit->sub_group_size) - 1);
    return LLVMBuildShl(builder, lowest, lw_first_lane(unit, builder), "");
}

/* That many lanes as a tile of the block; false if they are none, as where they end in the middle of a row. */
static bool find_tile(const lw_unit *unit, unsigned width, lw_lanes *lanes) {
    unsigned left = width;
    for (unsigned d = 0; d < 3 && left > 1; d++) {
        unsigned size = lw_ptx(unit)->variant.size[d], taken = LW_MIN(size, left);
        if (!size || size % taken || left % taken)
            return false;
        lanes->vector[d] = __builtin_ctz(taken);
        left /= taken;
    }
    return left == 1;
}

static bool varies_unseen(const lw_unit *unit, unsigned width, LLVMValueRef instruction) {
    /* Each lane has its own private memory, at the same address. */
    if (LLVMIsAAllocaInst(instruction) || lw_calls(instruction, "llvm.nvvm.read.ptx.sreg.laneid"))
        return true;
    bool differs_by_sub_group = width > unit->sub_group_size && lw_involves_sub_group(instruction);
    return differs_by_sub_group || lw_starts_with(lw_callee_name(instruction), LW_WARP_PRIMITIVE);
}

/* The width is that of a sub-group or of a warp. */
static lw_divergence *analyze_lanes(const lw_unit *unit, unsigned width) {
    LLVMValueRef entry = unit->root;
    lw_lanes lanes = {0};
    bool is_tile = find_tile(unit, width, &lanes);
    if (!is_tile)
        lanes = (lw_lanes){.vector = {1}};
    lw_shape *ids = lw_new(lw_shape, 3), *varying = lw_new(lw_shape, 1);
    *varying = lw_opaque_shape(lw_whole_tile(&lanes));
    lw_map *given = lw_new(lw_map, 1);
    for (unsigned d = 0; d < 3; d++) {
        ids[d] = is_tile ? lw_id_shape(&lanes, d, lw_ptx(unit)->variant.size[d]) : *varying;
        lw_list calls = lw_calls_of(unit, lw_format("llvm.nvvm.read.ptx.sreg.tid.%c", "xyz"[d]));
        lw_each (LLVMValueRef, call, &calls)
            lw_put(given, call, &ids[d]);
    }
    lw_each_in_function (instruction, entry)
        if (varies_unseen(unit, width, instruction))
            lw_put(given, instruction, varying);
    lw_shape *parameters = lw_new(lw_shape, LLVMCountParams(entry));
    for (unsigned i = 0; i < LLVMCountParams(entry); i++)
        parameters[i] = lw_opaque_shape(0);
    return lw_analyze_taking_turns((lw_divergence){lw_build_cfg(entry), lanes, parameters, .given = given});
}

/* It only shapes the loops. */
static bool is_empty_ballot(LLVMValueRef instruction) {
    return lw_calls(instruction, "__lw_sub_group_ballot") && LLVMIsNull(LLVMGetOperand(instruction, 0));
}

static bool may_wait(const lw_divergence *analysis, const lw_node *node) {
    lw_each_instruction (instruction, node->block)
        if (lw_involves_sub_group(instruction) || lw_role_of(instruction) == LW_BARRIER ||
            lw_waiting_loop(analysis, node, instruction))
            return true;
    return false;
}

static void find_done_nodes(finder *f) {
    lw_list busy = {0};
    lw_each_node (node, f->analysis->cfg) {
        f->nodes[node->index].is_done = !may_wait(f->analysis, node);
        if (!f->nodes[node->index].is_done)
            lw_push(&busy, node);
    }
    lw_each (lw_node *, node, &busy) {
        lw_each (lw_node *, from, &node->predecessors) {
            if (f->nodes[from->index].is_done)
                lw_push(&busy, from);
            f->nodes[from->index].is_done = false;
        }
    }
}

/* The last node that all lanes pass on their way here. For what follows a loop, that is the node before the loop. */
static const lw_node *source_of(const lw_node *node) {
    bool follows_loop = lw_is_header(node->parent) && !lw_in_loop(node, node->parent);
    return follows_loop ? node->parent->parent : node->parent;
}

static const lw_node *latch_of(const finder *f, const lw_node *header) {
    return f->analysis->cfg->nodes[header->loop_end - 1];
}

/* Whether lanes that are not done can jump from the nodes `first` up to `end` to the node `beyond` or a later one. */
static bool can_escape(const finder *f, unsigned first, unsigned end, unsigned beyond) {
    for (unsigned i = first; i < end; i++)
        lw_each (lw_node *, to, &f->analysis->cfg->nodes[i]->successors)
            if (to->index >= beyond && !f->nodes[to->index].is_done)
                return true;
    return false;
}

static origin find_origin(const finder *f, const lw_node *node) {
    if (!node->parent)
        return WHOLE;
    if (f->analysis->routes[node->index].mask_owner != node)
        return INHERITED;
    if (lw_is_header(node))
        return can_escape(f, node->index, node->loop_end, node->loop_end) ? FROM_ROUNDS : INHERITED;
    const lw_node *source = source_of(node);
    if (!can_escape(f, source->index, node->index, node->index + 1))
        return INHERITED;
    bool is_side_of_branch = node->predecessors.count == 1 && node->predecessors.items[0] == source;
    return is_side_of_branch ? FROM_BRANCH : FROM_GATHERING;
}

/* Gives the node its variable, and so too the nodes that its members come from. */
static LLVMValueRef require_members(finder *f, const lw_node *node) {
    node_state *state = &f->nodes[node->index];
    if (state->members)
        return state->members;
    state->origin = find_origin(f, node);
    const lw_node *owner = f->analysis->routes[node->index].mask_owner;
    if (state->origin == INHERITED) {
        const lw_node *giver = owner != node ? owner : source_of(node);
        state->members = require_members(f, giver);
        return state->members;
    }
    state->members = lw_variable(f->unit->root, lw_int_type(32));
    if (state->origin != WHOLE)
        require_members(f, source_of(node));
    if (state->origin == FROM_ROUNDS)
        require_members(f, latch_of(f, node));
    return state->members;
}

static LLVMValueRef members_of(const finder *f, LLVMBuilderRef builder, const lw_node *node) {
    return LLVMBuildLoad2(builder, lw_int_type(32), f->nodes[node->index].members, "");
}

static LLVMBuilderRef builder_at_jump(const lw_node *node) {
    return lw_builder_before(LLVMGetBasicBlockTerminator(node->block));
}

/* Votes and shuffles order no memory, so the assembler may sink a store below their wait for the members. If that is a
 * lock's release, the members never come. The warp's barrier waits for the same lanes, and keeps stores above it. */
void lw_store_before_meeting(const lw_unit *unit, LLVMBuilderRef builder, LLVMValueRef members) {
    if (lw_ptx(unit)->has_waits)
        lw_nvvm(builder, "bar.warp.sync", members);
}

/* Other sub-groups of the warp may vote in the same instruction. */
LLVMValueRef lw_warp_ballot(const lw_unit *unit, LLVMBuilderRef builder, LLVMValueRef members, LLVMValueRef vote) {
    lw_store_before_meeting(unit, builder, members);
    LLVMValueRef votes = lw_nvvm(builder, "vote.ballot.sync", members, vote);
    return LLVMBuildAnd(builder, votes, members, "");
}

static void take_from_branch(finder *f, const lw_node *node) {
    const lw_node *branch = node->parent;
    LLVMBuilderRef builder = builder_at_jump(branch);
    LLVMValueRef before = members_of(f, builder, branch), *votes = &f->nodes[branch->index].votes;
    if (!*votes)
        *votes = lw_warp_ballot(f->unit, builder, before, lw_condition_of(branch->block));
    bool is_first_side = branch->successors.items[0] == node;
    LLVMValueRef members = is_first_side ? *votes : LLVMBuildXor(builder, before, *votes, "");
    LLVMBuildStore(builder, members, f->nodes[node->index].members);
}

static void hand_members_on(const finder *f, const lw_node *from, const lw_node *to) {
    LLVMBuilderRef builder = builder_at_jump(from);
    LLVMBuildStore(builder, members_of(f, builder, from), f->nodes[to->index].members);
}

/* The first gathering that lanes must attend between leaving the node `from` and reaching `to`, at the node `earliest`
 * or a later one; or NULL. */
static node_state *next_gathering(const finder *f, unsigned from, unsigned earliest, const lw_node *to) {
    if (f->nodes[to->index].is_done)
        return NULL;
    for (unsigned i = earliest; i <= to->index; i++) {
        const lw_node *host = f->analysis->cfg->nodes[i];
        if (f->nodes[i].origin == FROM_GATHERING && source_of(host)->index <= from)
            return &f->nodes[i];
    }
    return NULL;
}

static LLVMBasicBlockRef attend(node_state *host, const lw_node *to) {
    if (!lw_contains(&host->targets, to))
        lw_push(&host->targets, (void *)to);
    return host->gathering;
}

static void divert_jumps(const finder *f, const lw_node *node) {
    for (size_t i = 0; i < node->successors.count; i++) {
        const lw_node *to = node->successors.items[i];
        node_state *host = next_gathering(f, node->index, node->index + 1, to);
        if (!host)
            continue;
        LLVMBasicBlockRef detour = lw_new_block(f->unit->root, "");
        LLVMBuilderRef builder = lw_builder_at_end(detour);
        LLVMBuildStore(builder, lw_int32(to->index), f->target);
        LLVMBuildBr(builder, attend(host, to));
        LLVMSetSuccessor(LLVMGetBasicBlockTerminator(node->block), i, detour);
    }
}

static void hold_gathering(const finder *f, const lw_node *node) {
    const node_state *state = &f->nodes[node->index];
    LLVMBuilderRef builder = lw_builder_at_end(state->gathering);
    LLVMValueRef target = LLVMBuildLoad2(builder, lw_int_type(32), f->target, "");
    LLVMValueRef stays = LLVMBuildICmp(builder, LLVMIntEQ, target, lw_int32(node->index), "");
    LLVMValueRef attending = members_of(f, builder, source_of(node));
    LLVMValueRef staying = lw_warp_ballot(f->unit, builder, attending, stays);
    LLVMBuildStore(builder, staying, state->members);
    LLVMValueRef parting = LLVMBuildSwitch(builder, target, node->block, state->targets.count);
    lw_each (const lw_node *, to, &state->targets) {
        node_state *host = next_gathering(f, node->index - 1, node->index + 1, to);
        if (to != node)
            LLVMAddCase(parting, lw_int32(to->index), host ? attend(host, to) : to->block);
    }
}

static void set_members(finder *f, const lw_node *node) {
    switch (f->nodes[node->index].origin) {
    case WHOLE: {
        LLVMBuilderRef builder = lw_builder_after(f->nodes[node->index].members);
        LLVMBuildStore(builder, whole_sub_group(f->unit, builder), f->nodes[node->index].members);
        break;
    }
    case FROM_BRANCH:
        take_from_branch(f, node);
        break;
    case FROM_GATHERING:
        hold_gathering(f, node);
        break;
    case FROM_ROUNDS:
        hand_members_on(f, node->parent, node);
        hand_members_on(f, latch_of(f, node), node);
        break;
    default:
        break;
    }
}

static bool open_gatherings(finder *f) {
    bool has_any = false;
    lw_each_node (node, f->analysis->cfg) {
        if (f->nodes[node->index].origin != FROM_GATHERING)
            continue;
        /* With all values in variables, jumps can be diverted freely. */
        if (!has_any)
            lw_run_llvm_on(f->unit, f->unit->root, "reg2mem");
        f->nodes[node->index].gathering = lw_new_block(f->unit->root, "gathering");
        has_any = true;
    }
    return has_any;
}

static const lw_divergence *canonicalize_and_analyze(lw_unit *unit, unsigned width) {
    lw_run_llvm_on(unit, unit->root, "lower-switch,unreachableblockelim");
    lw_canonicalize_branches(unit, unit->root);
    return analyze_lanes(unit, width);
}

lw_map lw_blocks_of_whole_warps(lw_unit *unit) {
    lw_map blocks = {0};
    const uint32_t *size = lw_ptx(unit)->variant.size;
    uint32_t group_size = size[0] * size[1] * size[2];
    if (!group_size || group_size % LW_CUDA_WARP_SIZE)
        return blocks;
    const lw_divergence *analysis = canonicalize_and_analyze(unit, LW_CUDA_WARP_SIZE);
    /* Where lanes may wait for each other, the warp must not wait for them all. */
    if (analysis->first_wait)
        return blocks;
    lw_each_node (node, analysis->cfg)
        if (!lw_is_masked(analysis, node))
            lw_put(&blocks, node->block, node);
    return blocks;
}

static const lw_divergence *prepare(lw_unit *unit) {
    const lw_divergence *analysis = canonicalize_and_analyze(unit, unit->sub_group_size);
    lw_ptx(unit)->has_waits = analysis->first_wait != NULL;
    return lw_take_turns(unit, analysis) ? analyze_lanes(unit, unit->sub_group_size) : analysis;
}

lw_list lw_find_members(lw_unit *unit) {
    finder f = {.unit = unit, .analysis = prepare(unit)};
    f.target = lw_variable(unit->root, lw_int_type(32));
    const lw_cfg *cfg = f.analysis->cfg;
    f.nodes = lw_new(node_state, cfg->count);
    find_done_nodes(&f);
    lw_list exchanges = {0};
    lw_each_node (node, cfg) {
        lw_each_instruction (instruction, node->block) {
            if (!lw_involves_sub_group(instruction))
                continue;
            lw_exchange *exchange = lw_new(lw_exchange, 1);
            exchange->call = instruction;
            exchange->members = is_empty_ballot(instruction) ? NULL : require_members(&f, node);
            lw_push(&exchanges, exchange);
        }
    }
    bool has_gatherings = open_gatherings(&f);
    lw_each_node (node, cfg) {
        set_members(&f, node);
        if (has_gatherings)
            divert_jumps(&f, node);
    }
    return exchanges;
}
