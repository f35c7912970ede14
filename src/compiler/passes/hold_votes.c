/* Keeps a sub-group's votes inside the loops in which the source has them. A block that leads out of a loop is no part
 * of it to LLVM or to the vectorizer, and would run once afterwards, with the lanes of all rounds as the voters. So it
 * gets a way back, which is never taken, though LLVM cannot tell:
 *
 *     for (;;)                               for (;;)
 *         if (c) { vote; break; }     =>         if (c) { vote; if (ballot(0)) continue; break; }
 *
 * This comes before inlining and every simplification, which would make more such blocks. */
#include "compiler/analysis/instructions.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/passes.h"

/* Of a function or a block, with all that it calls. */
typedef struct {
    bool votes, votes_behind_branch, has_barrier;
} traits;

static const traits *traits_of(lw_map *known, LLVMValueRef function);

static void add_traits(lw_map *known, traits *sum, LLVMBasicBlockRef block, bool is_behind_branch) {
    lw_each_instruction (instruction, block) {
        if (!lw_callee(instruction))
            continue;
        const traits *called = traits_of(known, lw_callee(instruction));
        bool votes = called->votes || lw_role_of(instruction) == LW_BALLOT;
        sum->votes |= votes;
        sum->votes_behind_branch |= called->votes_behind_branch || (votes && is_behind_branch);
        sum->has_barrier |= called->has_barrier || lw_role_of(instruction) == LW_BARRIER;
    }
}

static const traits *traits_of(lw_map *known, LLVMValueRef function) {
    traits *sum = lw_get(known, function);
    if (sum)
        return sum;
    lw_put(known, function, sum = lw_new(traits, 1));
    lw_each_block (block, function)
        add_traits(known, sum, block, block != LLVMGetEntryBasicBlock(function));
    return sum;
}

/* The graph's tree will not do: it hangs a node that leads out of several loops from the outermost. */
static bool *find_dominated(const lw_cfg *cfg, const lw_node *header) {
    bool *is_dominated = lw_new(bool, cfg->count);
    is_dominated[header->index] = true;
    for (unsigned i = header->index + 1; i < cfg->count; i++) {
        is_dominated[i] = true;
        lw_each (lw_node *, from, &cfg->nodes[i]->predecessors)
            is_dominated[i] &= is_dominated[from->index] || lw_is_back_edge(from, cfg->nodes[i]);
    }
    return is_dominated;
}

static bool is_only_loaded_and_stored(LLVMValueRef variable) {
    lw_each_use (use, variable) {
        LLVMValueRef user = LLVMGetUser(use);
        if (lw_address_of(user) != variable && lw_role_of(user) != LW_HINT)
            return false;
    }
    return true;
}

/* Until a function is optimized, its blocks stand in the source's order, and its parameters are kept in variables.
 * Optimized SPIR-V has lost the source's statements, and has only the loops of its graph. */
static bool is_in_source_order(LLVMValueRef function) {
    lw_list variables = lw_allocas_of(function);
    lw_each (LLVMValueRef, variable, &variables)
        if (is_only_loaded_and_stored(variable))
            return true;
    return LLVMCountParams(function) == 0;
}

/* Whether the latch is the `continue` of `if (...) continue;`, so that the loop statement goes on behind it. Our front
 * end puts a last latch at each statement's end (shims/loop_ends.hpp); this is for what other ones made. */
static bool is_bare_continue(const lw_node *latch, const lw_node *header) {
    bool is_empty = LLVMIsATerminatorInst(LLVMGetFirstInstruction(latch->block));
    if (!is_empty || latch->predecessors.count != 1 || latch->successors.count != 1)
        return false;
    const lw_node *test = latch->predecessors.items[0];
    lw_each (lw_node *, other, &test->successors)
        if (other->block == LLVMGetNextBasicBlock(latch->block) && !lw_in_loop(other, header))
            return true;
    return false;
}

/* How many of the nodes come before the one that a `break` leads to; 0 if that is unclear. It shows as a jump to a
 * block that has no other way in, of which `do ... while (0)` makes two. */
static size_t count_before_break(const lw_list *nodes) {
    size_t count = 0, seams = 0;
    for (size_t i = 0; i < nodes->count; i++) {
        const lw_node *node = nodes->items[i], *from = node->predecessors.items[0];
        if (node->predecessors.count == 1 && from->successors.count == 1) {
            count = i;
            seams++;
        }
    }
    return seams == 1 ? count : 0;
}

static traits traits_of_nodes(lw_map *known, const lw_list *nodes) {
    traits sum = {0};
    lw_each (lw_node *, node, nodes)
        add_traits(known, &sum, node->block, false);
    return sum;
}

/* The loop's own nodes, and those that stand in its statement but lead out of it. */
static lw_list body_of(lw_map *known, const lw_cfg *cfg, const lw_node *header) {
    lw_list body = {0}, leaving = {0};
    for (unsigned i = header->index; i < header->loop_end; i++)
        lw_push(&body, cfg->nodes[i]);
    if (!is_in_source_order(LLVMGetBasicBlockParent(header->block)))
        return body;

    bool votes_in_rounds = traits_of_nodes(known, &body).votes;
    const bool *is_dominated = find_dominated(cfg, header);
    const lw_node *latch = NULL;
    for (LLVMBasicBlockRef block = header->block; block; block = LLVMGetNextBasicBlock(block)) {
        lw_node *node = lw_node_of(cfg, block);
        if (!node || !is_dominated[node->index])
            continue;
        if (!lw_in_loop(node, header)) {
            lw_push(&leaving, node);
        } else if (lw_contains(&node->successors, header)) {
            latch = node;
            while (leaving.count)
                lw_push(&body, lw_pop(&leaving));
        }
    }

    /* `while (c);` looks the same, but has no reason to vote. */
    bool goes_on = latch && votes_in_rounds && is_bare_continue(latch, header);
    for (size_t i = goes_on ? count_before_break(&leaving) : 0; i-- > 0;)
        lw_push(&body, leaving.items[i]);
    return body;
}

static bool runs_in_every_round(const lw_node *node, const lw_node *header) {
    lw_each (lw_node *, latch, &header->predecessors)
        if (lw_is_back_edge(latch, header) && (latch->index < node->index || latch->index >= node->subtree_end))
            return false;
    return true;
}

/* Instructions stand for their blocks, which get split. */
typedef struct {
    LLVMValueRef before, target;
} way_back;

static void plan_ways_back(lw_map *known, const lw_list *body, lw_list *ways) {
    const lw_node *header = body->items[0];
    lw_each (lw_node *, node, body) {
        traits own = {0};
        add_traits(known, &own, node->block, !runs_in_every_round(node, header));
        if (!own.votes_behind_branch)
            continue;
        way_back *way = lw_new(way_back, 1);
        *way = (way_back){LLVMGetBasicBlockTerminator(node->block), LLVMGetFirstInstruction(header->block)};
        lw_push(ways, way);
    }
}

static void hold_votes(lw_unit *unit, bool barriers_hold) {
    bool has_votes = false;
    lw_each_function (function, unit->module)
        has_votes |= LLVMGetFirstUse(function) && lw_role_of(LLVMGetUser(LLVMGetFirstUse(function))) == LW_BALLOT;
    if (!has_votes)
        return;
    lw_map known = {0};
    lw_list ways = {0};
    lw_each_function (function, unit->module) {
        if (!traits_of(&known, function)->votes)
            continue;
        if (!lw_is_reducible(function))
            lw_run_llvm_on(unit, function, "lower-switch,unreachableblockelim,fix-irreducible");
        const lw_cfg *cfg = lw_build_cfg(function);
        lw_each_node (header, cfg) {
            lw_list body = lw_is_header(header) ? body_of(&known, cfg, header) : (lw_list){0};
            if (body.count && !(barriers_hold && traits_of_nodes(&known, &body).has_barrier))
                plan_ways_back(&known, &body, &ways);
        }
    }
    lw_each (const way_back *, way, &ways)
        lw_add_way_never_taken(way->before, LLVMGetInstructionParent(way->target));
}

/* Each piece of a loop that is cut at its barriers runs within one round anyway. */
void lw_hold_votes_in_regions(lw_unit *unit) {
    hold_votes(unit, true);
}

void lw_hold_votes(lw_unit *unit) {
    hold_votes(unit, false);
}
