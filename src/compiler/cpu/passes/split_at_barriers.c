/* Cuts the work-item function at its barriers into regions, each of which all work-items run before any goes on.
 *
 *     a; for (...) { b; barrier; c; } d;   =>   [a; b]   [c; then b, or d]
 *
 * Cutting comes before vectorizing, so that each region gets the lanes that suit it. Where work-items may reach
 * different barriers, as when some return early, each notes in its frame which region it is due in. */
#include "compiler/analysis/instructions.h"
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

static bool is_idle_from(const lw_divergence *analysis, LLVMValueRef instruction) {
    for (; !LLVMIsATerminatorInst(instruction); instruction = LLVMGetNextInstruction(instruction)) {
        if (lw_has_effect(instruction))
            return false;
        bool needs_frame = !lw_is_uniform(analysis, instruction) && !lw_can_recompute(analysis, instruction);
        if (needs_frame)
            return false;
    }
    return true;
}

/* If only the loop's counting follows a barrier, that gets a region of its own, which runs once for the group. The
 * loop's body then exists once, and begins with its own first branch. */
static void cut_around_counting(const lw_divergence *analysis, LLVMValueRef barrier, lw_list *points) {
    const lw_node *node = lw_defining_node(analysis->cfg, barrier), *header = node->loop;
    lw_list targets = {0};
    LLVMValueRef from = LLVMGetNextInstruction(barrier);
    while (header && is_idle_from(analysis, from)) {
        const lw_node *next = NULL;
        unsigned inside = 0;
        lw_each (lw_node *, successor, &node->successors) {
            if (lw_in_loop(successor, header)) {
                next = successor;
                inside++;
            }
            if (successor == header || !lw_in_loop(successor, header))
                lw_push(&targets, lw_first_after_phis(successor->block));
        }
        if (inside != 1 || next->loop != header)
            return;
        if (next == header) {
            lw_each (LLVMValueRef, target, &targets)
                if (!lw_contains(points, target))
                    lw_push(points, target);
            return;
        }
        node = next;
        from = lw_first_after_phis(node->block);
    }
}

/* The instructions at which a region starts. */
static lw_list find_cut_points(lw_unit *unit) {
    const lw_divergence *analysis = lw_analyze_group(unit, unit->root);
    lw_list points = {0};
    lw_each_node (node, analysis->cfg) {
        lw_each_instruction (instruction, node->block) {
            if (lw_role_of(instruction) != LW_BARRIER)
                continue;
            lw_push(&points, instruction);
            lw_cpu(unit)->barriers_diverge |= lw_is_masked(analysis, node);
        }
    }
    for (size_t i = 0, barriers = points.count; i < barriers && !lw_cpu(unit)->barriers_diverge; i++)
        cut_around_counting(analysis, points.items[i], &points);
    return points;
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
    lw_list points = find_cut_points(unit);
    cut(unit, &points);
    lw_end_frames(unit);
    lw_each (lw_region *, region, &cpu->regions)
        lw_run_llvm_on(unit, region->function,
                       "simplifycfg<no-speculate-blocks>,early-cse,instsimplify,loop-mssa(licm),instsimplify,adce");
}
