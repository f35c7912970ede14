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

enum { START = 1, END }; /* among a loop's properties */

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
        bool votes =
            called->votes || lw_role_of(instruction) == LW_BALLOT || lw_calls(instruction, "llvm.nvvm.activemask");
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

/* Clang marks the jumps that close a loop statement with the places where it starts and ends. NULL for other jumps. */
static LLVMMetadataRef bound_of_statement(const lw_node *latch, unsigned which) {
    LLVMValueRef properties = lw_get_metadata(LLVMGetBasicBlockTerminator(latch->block), "llvm.loop");
    if (!properties || LLVMGetMDNodeNumOperands(properties) <= which)
        return NULL;
    LLVMMetadataRef place = LLVMValueAsMetadata(LLVMGetOperand(properties, which));
    return LLVMGetMetadataKind(place) == LLVMDILocationMetadataKind ? place : NULL;
}

static uint64_t position_of(LLVMMetadataRef place) {
    return (uint64_t)LLVMDILocationGetLine(place) << 32 | LLVMDILocationGetColumn(place);
}

static bool precedes(LLVMMetadataRef a, LLVMMetadataRef b) {
    return a && b && position_of(a) < position_of(b) &&
           LLVMDIScopeGetFile(LLVMDILocationGetScope(a)) == LLVMDIScopeGetFile(LLVMDILocationGetScope(b));
}

static bool calls_within_statement(const lw_node *node, const lw_node *latch) {
    lw_each_instruction (instruction, node->block) {
        LLVMMetadataRef place = LLVMInstructionGetDebugLoc(instruction);
        if (lw_callee(instruction) && !LLVMGetIntrinsicID(lw_callee(instruction)) &&
            precedes(bound_of_statement(latch, START), place) && precedes(place, bound_of_statement(latch, END)))
            return true;
    }
    return false;
}

/* The loop's own nodes, and those that stand in its statement but lead out of it. Up to the last jump back, the order
 * of the blocks tells, which is the source's even in a macro. From there on only their places do. */
static lw_list body_of(const lw_cfg *cfg, const lw_node *header) {
    const bool *is_dominated = find_dominated(cfg, header);
    const lw_node *latch = NULL;
    lw_list body = {0}, leaving = {0};
    for (unsigned i = header->index; i < header->loop_end; i++)
        lw_push(&body, cfg->nodes[i]);
    for (LLVMBasicBlockRef block = header->block; block; block = LLVMGetNextBasicBlock(block)) {
        lw_node *node = lw_node_of(cfg, block);
        if (!node || !is_dominated[node->index])
            continue;
        if (!lw_in_loop(node, header)) {
            lw_push(&leaving, node);
        } else if (lw_contains(&node->successors, header) && bound_of_statement(node, START)) {
            latch = node;
            while (leaving.count)
                lw_push(&body, lw_pop(&leaving));
        }
    }
    lw_each (lw_node *, node, &leaving)
        if (latch && calls_within_statement(node, latch))
            lw_push(&body, node);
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
    if (!LLVMGetNamedFunction(unit->module, BALLOT) && !LLVMGetNamedFunction(unit->module, "llvm.nvvm.activemask"))
        return;
    LLVMValueRef ballot =
        lw_declare(unit->module, BALLOT, LLVMFunctionType(lw_int_type(32), LW_TYPES(lw_int_type(32)), false));
    lw_add_attribute(ballot, LLVMAttributeFunctionIndex, "convergent");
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
