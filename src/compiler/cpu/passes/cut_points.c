/* Finds the barriers, and adds the cuts that keep regions small. */
#include "compiler/cpu/passes/cut_points.h"

#include "compiler/analysis/instructions.h"
#include "compiler/cpu/passes/crossing.h"
#include "compiler/ir/rewrite.h"

enum { MOST_COPIES = 3 }; /* of one block, among all regions */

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

static bool has_cut(const lw_map *cut_blocks, const lw_cfg *cfg, const lw_node *header) {
    for (unsigned i = header->index; i < header->loop_end; i++)
        if (lw_get(cut_blocks, cfg->nodes[i]->block))
            return true;
    return false;
}

static void add_origins(lw_list *origins, const lw_list *more) {
    lw_each (void *, origin, more)
        if (origins->count <= MOST_COPIES && !lw_contains(origins, origin))
            lw_push(origins, origin);
}

/* For each node: whether a work-item may come to it with a lock that it took since the last barrier. Stopped there, it
 * would keep the others spinning for ever. */
static bool *find_lock_holders(const lw_cfg *cfg) {
    bool *at_start = lw_new(bool, cfg->count);
    for (bool has_spread = true; has_spread;) {
        has_spread = false;
        lw_each_node (node, cfg) {
            bool may_hold = at_start[node->index];
            lw_each_instruction (instruction, node->block)
                may_hold = lw_role_of(instruction) != LW_BARRIER && (may_hold || lw_may_poll(instruction));
            lw_each (lw_node *, next, &node->successors) {
                has_spread |= may_hold && !at_start[next->index] && lw_is_back_edge(node, next);
                at_start[next->index] |= may_hold;
            }
        }
    }
    return at_start;
}

/* Each region has its own copy of all that it can reach. With many barriers behind branches that would take quadratic
 * room, so a block that too many regions reach starts one of its own. A region's *origin* is the node of its cut. */
static void cut_at_crowded_joins(const lw_divergence *analysis, lw_list *points) {
    const lw_cfg *cfg = analysis->cfg;
    lw_map cut_blocks = {0}, is_point = {0};
    lw_each (LLVMValueRef, point, points) {
        lw_put(&cut_blocks, LLVMGetInstructionParent(point), point);
        lw_put(&is_point, point, point);
    }
    const bool *may_hold_lock = find_lock_holders(cfg);
    lw_list *origins_at_end = lw_new(lw_list, cfg->count);
    lw_each_node (node, cfg) {
        lw_list *origins = &origins_at_end[node->index];
        lw_each (lw_node *, from, &node->predecessors)
            add_origins(origins, &origins_at_end[from->index]);
        /* The node stands in for the kernel's start, and for the regions that come round a loop. */
        if (!node->parent || (lw_is_header(node) && has_cut(&cut_blocks, cfg, node)))
            lw_push(origins, node);
        LLVMValueRef first = lw_first_after_phis(node->block);
        bool is_crowded = origins->count > MOST_COPIES && !lw_is_masked(analysis, node) && !may_hold_lock[node->index];
        if (is_crowded && !lw_get(&is_point, first))
            lw_push(points, first);
        if (is_crowded || lw_get(&cut_blocks, node->block)) {
            *origins = (lw_list){0};
            lw_push(origins, node->block);
        }
    }
}

lw_list lw_find_cut_points(lw_unit *unit) {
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
    if (!lw_cpu(unit)->barriers_diverge)
        cut_at_crowded_joins(analysis, &points);
    return points;
}
