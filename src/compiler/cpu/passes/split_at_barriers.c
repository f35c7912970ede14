/* Cuts the work-item function at its barriers into regions, each of which all work-items run before any goes on.
 *
 *     a; for (...) { b; barrier; c; } d;   =>   [a; b]   [c; then b, or d]
 *
 * Cutting comes before vectorizing, so that each region gets the lanes that suit it. Where work-items may reach
 * different barriers, as when some return early, each notes in its frame which region it is due in. */
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/passes/cut_points.h"
#include "compiler/cpu/passes/extract_region.h"
#include "compiler/cpu/passes/passes.h"
#include "compiler/cpu/state/frames.h"
#include "compiler/cpu/vectorize/region.h"
#include "compiler/ir/rewrite.h"

static lw_region *add_region(lw_cpu_state *cpu, LLVMValueRef function) {
    lw_region *region = lw_new(lw_region, 1);
    *region = (lw_region){.index = cpu->regions.count, .function = function};
    for (unsigned d = 0; d < 3; d++)
        region->extent[d] = cpu->extent[d];
    lw_push(&cpu->regions, region);
    return region;
}

static void cut(lw_unit *unit, const lw_list *points) {
    lw_cpu_state *cpu = lw_cpu(unit);
    lw_each (LLVMValueRef, point, points)
        lw_split_block_before(point);
    lw_cuts cuts = {0};
    lw_push(&cuts.blocks, LLVMGetEntryBasicBlock(unit->root));
    add_region(cpu, NULL);
    lw_map starts = {0};
    lw_each (LLVMValueRef, point, points) {
        lw_put(&starts, LLVMGetInstructionParent(point), point);
        if (lw_role_of(point) == LW_BARRIER)
            LLVMInstructionEraseFromParent(point);
    }
    /* In the graph's order: where barriers diverge, the work-items that are furthest behind go first. */
    cuts.analysis = lw_analyze_group(unit, unit->root);
    lw_each_node (node, cuts.analysis->cfg) {
        if (lw_get(&starts, node->block)) {
            lw_push(&cuts.blocks, node->block);
            lw_put(&cuts.regions, node->block, add_region(cpu, NULL));
        }
    }
    lw_find_crossings(cpu, &cuts);
    lw_withdraw_noalias(unit, &cuts);
    uint64_t state_offset = cpu->barriers_diverge ? lw_reserve_in_frame(cpu, sizeof(int32_t), sizeof(int32_t)) : 0;
    lw_each (lw_region *, region, &cpu->regions)
        lw_extract_region(unit, &cuts, region, state_offset);
}

void lw_split_at_barriers(lw_unit *unit) {
    lw_cpu_state *cpu = lw_cpu(unit);
    lw_list functions = lw_call_tree(unit->root);
    lw_each (LLVMValueRef, function, &functions) {
        lw_canonicalize(unit, function);
        cpu->instruction_count += lw_instruction_count(function);
    }
    if (!cpu->has_barriers) {
        add_region(cpu, unit->root)->may_return = true;
        return;
    }
    lw_begin_frames(unit, lw_usual_width(unit));
    lw_lay_out_private_arrays(unit);
    lw_list points = lw_find_cut_points(unit);
    cut(unit, &points);
    lw_end_frames(unit);
    lw_each (lw_region *, region, &cpu->regions)
        lw_run_llvm_on(unit, region->function,
                       "simplifycfg<no-speculate-blocks>,early-cse,instsimplify,loop-mssa(licm),instsimplify,adce");
}
