/* Cuts the work-item function at its barriers into regions, each of which all work-items run before any goes on.
 *
 *     a; for (...) { b; barrier; c; } d;   =>   [a; b]   [c; then b, or d]
 *
 * Cutting comes before vectorizing, so that each region gets the lanes that suit it. Where work-items may reach
 * different barriers, as when some return early, each notes in its frame which region it is due in. */
#include "compiler/analysis/instructions.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/extract_region.h"
#include "compiler/passes/frames.h"
#include "compiler/passes/passes.h"
#include "compiler/vectorize/choose.h"

static lw_region *add_region(lw_work *work, LLVMValueRef function) {
    lw_region *region = lw_new(lw_region, 1);
    *region = (lw_region){.index = work->regions.count, .function = function};
    for (unsigned d = 0; d < 3; d++)
        region->extent[d] = work->extent[d];
    lw_push(&work->regions, region);
    return region;
}

static bool is_idle_from(const lw_divergence *analysis, LLVMValueRef instruction) {
    for (; !LLVMIsATerminatorInst(instruction); instruction = LLVMGetNextInstruction(instruction))
        if (lw_has_effect(instruction) ||
            !(lw_is_uniform(analysis, instruction) || lw_can_recompute(analysis, instruction)))
            return false;
    return true;
}

/* If only the loop's counting follows a barrier, that gets a region of its own, which runs once for the group. The
 * loop's body then exists once, and begins with its own first branch. */
static void cut_around_counting(const lw_divergence *analysis, LLVMValueRef barrier, lw_list *points) {
    const lw_node *node = lw_defining_node(analysis->cfg, barrier), *header = node->loop;
    lw_list targets = {0};
    for (LLVMValueRef from = LLVMGetNextInstruction(barrier); header && is_idle_from(analysis, from);
         from = lw_first_after_phis(node->block)) {
        const lw_node *next = NULL;
        unsigned inside = 0;
        lw_each (lw_node *, successor, &node->successors) {
            if (lw_in_loop(successor, header))
                next = successor, inside++;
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
    }
}

/* The instructions at which a region starts. */
static lw_list find_cut_points(lw_unit *unit) {
    const lw_divergence *analysis = lw_analyze_group(unit);
    lw_list points = {0};
    lw_each_node (node, analysis->cfg) {
        lw_each_instruction (instruction, node->block) {
            if (lw_role_of(instruction) != LW_BARRIER)
                continue;
            lw_push(&points, instruction);
            unit->work->barriers_diverge |= lw_is_masked(analysis, node);
        }
    }
    for (size_t i = 0, barriers = points.count; i < barriers && !unit->work->barriers_diverge; i++)
        cut_around_counting(analysis, points.items[i], &points);
    return points;
}

static void cut(lw_unit *unit, const lw_list *points) {
    lw_work *work = unit->work;
    lw_each (LLVMValueRef, point, points)
        lw_split_block_before(point);
    lw_cuts cuts = {0};
    lw_push(&cuts.blocks, LLVMGetEntryBasicBlock(work->function));
    add_region(work, NULL);
    lw_map starts = {0};
    lw_each (LLVMValueRef, point, points) {
        lw_put(&starts, LLVMGetInstructionParent(point), point);
        if (lw_role_of(point) == LW_BARRIER)
            LLVMInstructionEraseFromParent(point);
    }
    /* In the graph's order: where barriers diverge, the work-items that are furthest behind go first. */
    cuts.analysis = lw_analyze_group(unit);
    lw_each_node (node, cuts.analysis->cfg) {
        if (lw_get(&starts, node->block)) {
            lw_push(&cuts.blocks, node->block);
            lw_put(&cuts.regions, node->block, add_region(work, NULL));
        }
    }
    lw_find_crossings(work, &cuts);
    lw_withdraw_noalias(work, &cuts);
    uint64_t state_offset = work->barriers_diverge ? lw_reserve_in_frame(work, sizeof(int32_t), sizeof(int32_t)) : 0;
    lw_each (lw_region *, region, &work->regions)
        lw_extract_region(unit, &cuts, region, state_offset);
}

/* Without barriers the frames serve one tile at a time, so its size is chosen first. A lone work-item keeps its
 * arrays on the stack unless they are large, or the kernel asks where its pointers point. */
static void keep_whole(lw_unit *unit) {
    enum { MOST_ON_STACK = 1 << 18 };
    lw_work *work = unit->work;
    lw_region *region = add_region(work, work->function);
    region->may_return = true;
    lw_choose_lanes(unit, region);
    lw_begin_frames(unit, 1U << lw_vector_bits(&region->lanes));
    work->slot_count = 1U << lw_lane_bits(&region->lanes);
    if (work->slot_count > 1 || lw_private_size(work->function) > MOST_ON_STACK ||
        lw_calls_of(unit, "__lw_is_private").count)
        lw_lay_out_private_arrays(unit);
    lw_end_frames(unit);
}

void lw_split_at_barriers(lw_unit *unit) {
    lw_work *work = unit->work;
    lw_canonicalize(unit, work->function);
    work->instruction_count = lw_instruction_count(work->function);
    if (!work->has_barriers) {
        keep_whole(unit);
        return;
    }
    lw_begin_frames(unit, lw_usual_width(unit));
    lw_lay_out_private_arrays(unit);
    lw_list points = find_cut_points(unit);
    cut(unit, &points);
    lw_end_frames(unit);
    lw_each (lw_region *, region, &work->regions)
        lw_run_llvm_on(unit, region->function,
                       "simplifycfg<no-speculate-blocks>,early-cse,instsimplify,loop-mssa(licm),adce");
}
