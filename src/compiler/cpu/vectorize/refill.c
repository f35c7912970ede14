/* A tile runs a loop until its slowest work-item is done. Where lengths differ widely, most lanes idle. Here each lane
 * runs one work-item after another, in a single loop of which each round is one round of the old one:
 *
 *                                 again: if (resumes) goto round;
 *                                        if ((id = next++) >= end) return;
 *     a;                                 a;
 *     do b; while (c);     =>     round: b;
 *     d;                                 if (c) { resumes = true; goto again; }
 *                                        d; resumes = false; goto again;
 *
 * The ids then have no strides, so `a` and `d` gather and scatter. Only timing can tell whether that pays. */
#include "compiler/cpu/vectorize/refill.h"

#include "compiler/cpu/vectorize/cost.h"
#include "compiler/cpu/vectorize/region.h"
#include "compiler/cpu/vectorize/tiles.h"
#include "compiler/ir/rewrite.h"

/* The lanes idle only at the end of a batch. A longer one would share the range less evenly between threads. */
enum { ITEMS_PER_LANE = 32 };

/* The longest of the outermost loops that lanes leave one by one, or NULL. */
static const lw_node *find_uneven_loop(const lw_unit *unit, const lw_region *region) {
    lw_lanes vector = lw_tile_of_tactic(unit, region, (lw_tactic){.form = LW_FORM_X});
    if (!vector.vector[0] || lw_vector_bits(&vector) != vector.vector[0])
        return NULL;
    const lw_divergence *analysis =
        lw_analyze_region(unit, region, lw_build_cfg(region->function), vector, false, false);
    const lw_node *longest = NULL;
    lw_each_node (node, analysis->cfg) {
        bool is_longer = !longest || node->loop_end - node->index > longest->loop_end - longest->index;
        if (lw_is_header(node) && !node->outer_loop && is_longer && lw_ends_raggedly(analysis, node))
            longest = node;
    }
    return longest;
}

bool lw_can_refill(const lw_unit *unit, const lw_region *region) {
    const lw_cpu_state *cpu = lw_cpu(unit);
    bool has_many_free_items = !lw_walks_groups(cpu) && lw_most_lanes(unit) == UINT32_MAX;
    bool has_short_ids = cpu->variant.facts & LW_CPU_SMALL_RANGE;
    return has_many_free_items && has_short_ids && !cpu->keeps_vectors && find_uneven_loop(unit, region);
}

/* Makes the function run work-items until the batch is used up, and returns the block in which it takes the next. */
static LLVMBasicBlockRef repeat_for_batch(LLVMValueRef function, uint64_t offset) {
    LLVMBasicBlockRef body = LLVMGetEntryBasicBlock(function);
    LLVMBasicBlockRef take = LLVMInsertBasicBlockInContext(lw_context(), body, "take");
    LLVMBuilderRef builder = lw_builder_at_end(LLVMInsertBasicBlockInContext(lw_context(), take, ""));
    lw_each_in_function (instruction, function) {
        if (lw_opcode(instruction) == LLVMRet) {
            LLVMBuildBr(lw_builder_before(instruction), take);
            LLVMInstructionEraseFromParent(instruction);
        }
    }
    LLVMTypeRef word = lw_int_type(32);
    LLVMValueRef next = lw_byte_offset(builder, LLVMGetParam(function, LW_INPUT_CARRIED), lw_int64(offset));
    LLVMValueRef end = LLVMBuildLoad2(builder, word, lw_byte_offset(builder, next, lw_int64(sizeof(uint32_t))), "");
    /* As if in local memory, the counter needs no lock. */
    next = LLVMBuildPointerCast(builder, next, lw_pointer_type(LW_LOCAL), "");
    lw_continue_in(builder, take);

    LLVMValueRef id =
        LLVMBuildAtomicRMW(builder, LLVMAtomicRMWBinOpAdd, next, lw_int32(1), LLVMAtomicOrderingMonotonic, false);
    LLVMReplaceAllUsesWith(LLVMGetParam(function, LW_INPUT_ID), LLVMBuildSExt(builder, id, lw_int_type(64), ""));
    LLVMBasicBlockRef done = lw_new_block(function, "");
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntULT, id, end, ""), body, done);
    LLVMBuildRetVoid(lw_builder_at_end(done));
    return take;
}

/* Sends the jumps to `target` from within its loop, or all of them, to `again` instead. */
static void divert(const lw_node *target, bool only_back_edges, LLVMValueRef resumes, LLVMBasicBlockRef again) {
    lw_each (const lw_node *, from, &target->predecessors) {
        if (only_back_edges && !lw_is_back_edge(from, target))
            continue;
        LLVMValueRef jump = LLVMGetBasicBlockTerminator(from->block);
        LLVMBuildStore(lw_builder_before(jump), lw_integer(lw_int_type(1), only_back_edges), resumes);
        LLVMSetSuccessor(jump, 0, again);
    }
}

/* In a canonical function, loops are entered and repeated by plain jumps. */
static void merge_loops(lw_unit *unit, LLVMValueRef function, LLVMBasicBlockRef take, LLVMBasicBlockRef round) {
    lw_run_llvm_on(unit, function, "reg2mem");
    const lw_cfg *cfg = lw_build_cfg(function);
    LLVMValueRef resumes = lw_variable(function, lw_int_type(1));
    LLVMBuilderRef builder = lw_builder_at_end(lw_new_block(function, "again"));
    divert(lw_node_of(cfg, take), false, resumes, LLVMGetInsertBlock(builder));
    divert(lw_node_of(cfg, round), true, resumes, LLVMGetInsertBlock(builder));
    LLVMBuildCondBr(builder, LLVMBuildLoad2(builder, lw_int_type(1), resumes, ""), round, take);
    lw_run_llvm_on(unit, function, "mem2reg,adce");
}

void lw_refill_lanes(lw_unit *unit) {
    lw_cpu_state *cpu = lw_cpu(unit);
    lw_region *region = cpu->regions.items[0];
    const lw_lanes *lanes = &region->lanes;
    if (cpu->tactic.form != LW_FORM_REFILL || !lanes->vector[0] || lanes->parts[1] || lw_walks_groups(cpu))
        return;
    lw_canonicalize(unit, region->function);
    if (!lw_can_refill(unit, region))
        return;
    LLVMBasicBlockRef round = find_uneven_loop(unit, region)->block;
    region->batch = (lw_batch){ITEMS_PER_LANE << lw_lane_bits(lanes), cpu->carried_size};
    cpu->carried_size += 2 * sizeof(uint32_t);
    LLVMBasicBlockRef take = repeat_for_batch(region->function, region->batch.offset);
    /* What stays inside would be merged at `round`, and no longer count as uniform. */
    lw_run_llvm_on(unit, region->function, "loop-mssa(licm)");
    lw_canonicalize(unit, region->function);
    merge_loops(unit, region->function, take, round);
}
