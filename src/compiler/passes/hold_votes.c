/* Keeps a sub-group's votes inside the loops in which the source has them. A block that leads out of a loop is no part
 * of it to LLVM or to the vectorizer, and would run once afterwards, with the lanes of all rounds as the voters. So it
 * gets a way back, which is never taken, though only the vectorizer can tell:
 *
 *     for (;;)                               for (;;)
 *         if (c) { vote; break; }     =>         if (c) { vote; if (ballot(0)) continue; break; }
 *
 * This comes before inlining and every simplification, which would make more such blocks. */
#include "compiler/analysis/instructions.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/passes.h"

#include <llvm-c/DebugInfo.h>

static const char BALLOT[] = "__lw_sub_group_ballot";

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

static bool dominates(const lw_node *a, const lw_node *b) {
    return a->index <= b->index && b->index < a->subtree_end;
}

/* Clang lays blocks out in the source's order, and marks the jumps that close a loop statement with its place. */
static bool closes_statement(const lw_node *latch) {
    LLVMValueRef properties = lw_get_metadata(LLVMGetBasicBlockTerminator(latch->block), "llvm.loop");
    LLVMValueRef first = properties && LLVMGetMDNodeNumOperands(properties) > 1 ? LLVMGetOperand(properties, 1) : NULL;
    return first && LLVMGetMetadataKind(LLVMValueAsMetadata(first)) == LLVMDILocationMetadataKind;
}

/* The loop's own nodes, and those that stand in its statement but lead out of it. */
static lw_list body_of(const lw_cfg *cfg, const lw_node *header) {
    lw_list body = {0}, leaving = {0};
    for (unsigned i = header->index; i < header->loop_end; i++)
        lw_push(&body, cfg->nodes[i]);
    for (LLVMBasicBlockRef block = header->block; block; block = LLVMGetNextBasicBlock(block)) {
        lw_node *node = lw_node_of(cfg, block);
        if (!node || !dominates(header, node))
            continue;
        if (!lw_in_loop(node, header))
            lw_push(&leaving, node);
        else if (lw_contains(&node->successors, header) && closes_statement(node))
            while (leaving.count)
                lw_push(&body, lw_pop(&leaving));
    }
    return body;
}

static bool runs_in_every_round(const lw_node *node, const lw_node *header) {
    lw_each (lw_node *, latch, &header->predecessors)
        if (lw_is_back_edge(latch, header) && !dominates(node, latch))
            return false;
    return true;
}

/* Instructions stand for their blocks, which get split. */
typedef struct {
    LLVMValueRef before, target;
} way_back;

static void plan_ways_back(lw_map *known, const lw_cfg *cfg, const lw_node *header, lw_list *ways) {
    lw_list body = body_of(cfg, header);
    traits whole = {0};
    lw_each (lw_node *, node, &body)
        add_traits(known, &whole, node->block, false);
    /* All work-items leave such a loop in the same round. */
    if (whole.has_barrier)
        return;
    lw_each (lw_node *, node, &body) {
        traits own = {0};
        add_traits(known, &own, node->block, !runs_in_every_round(node, header));
        if (!own.votes_behind_branch)
            continue;
        way_back *way = lw_new(way_back, 1);
        *way = (way_back){LLVMGetBasicBlockTerminator(node->block), LLVMGetFirstInstruction(header->block)};
        lw_push(ways, way);
    }
}

static void build_way_back(LLVMValueRef ballot, const way_back *way) {
    LLVMBuilderRef builder = lw_open_gap_before(way->before);
    LLVMBasicBlockRef from = LLVMGetInsertBlock(builder), header = LLVMGetInstructionParent(way->target);
    LLVMValueRef voters = lw_call(builder, ballot, LW_VALUES(lw_int32(0)));
    LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, voters, ""), LLVMGetInstructionParent(way->before), header);
    lw_each_phi (phi, header)
        LLVMAddIncoming(phi, &phi, &from, 1);
}

void lw_hold_votes(lw_unit *unit) {
    LLVMValueRef ballot = LLVMGetNamedFunction(unit->module, BALLOT);
    if (!ballot)
        return;
    lw_map known = {0};
    lw_list ways = {0};
    lw_each_function (function, unit->module) {
        if (!traits_of(&known, function)->votes || !lw_is_reducible(function))
            continue;
        const lw_cfg *cfg = lw_build_cfg(function);
        lw_each_node (header, cfg)
            if (lw_is_header(header))
                plan_ways_back(&known, cfg, header, &ways);
    }
    lw_each (const way_back *, way, &ways)
        build_way_back(ballot, way);
}
