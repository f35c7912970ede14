/* Programs write `volatile` to guide a GPU's compiler, or in case. It matters only where one work-item watches what
 * another does. Elsewhere it keeps variables out of registers, and accesses out of vectors. */
#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/passes/passes.h"
#include "compiler/ir/rewrite.h"

static bool is_volatile(LLVMValueRef instruction) {
    lw_role role = lw_role_of(instruction);
    return (role == LW_LOAD || role == LW_STORE) && LLVMGetVolatile(instruction);
}

/* One that was meant to keep a rounding has done so by now, as the math is settled. */
void lw_forget_private_volatile(lw_unit *unit) {
    lw_list instructions = lw_instructions_below(unit->root);
    lw_each (LLVMValueRef, instruction, &instructions) {
        if (!is_volatile(instruction))
            continue;
        LLVMValueRef address = lw_address_of(instruction);
        if (lw_points_to(address, LW_PRIVATE) || lw_points_to(lw_object_of(address), LW_PRIVATE))
            LLVMSetVolatile(instruction, false);
    }
}

/* Whether the value follows from the loop's counters, and from what was known before the loop. */
static bool follows_from_counters(const lw_cfg *cfg, const lw_node *loop, LLVMValueRef value) {
    lw_list pending = {0};
    lw_map seen = {0};
    for (; value; value = lw_pop(&pending)) {
        const lw_node *node = lw_defining_node(cfg, value);
        if (!lw_in_loop(node, loop) || lw_get(&seen, value))
            continue;
        lw_put(&seen, value, value);
        if (lw_role_of(value) != LW_PURE && !(lw_role_of(value) == LW_PHI && node == loop))
            return false;
        for (unsigned i = 0; i < lw_operand_count(value); i++)
            lw_push(&pending, LLVMGetOperand(value, i));
    }
    return true;
}

/* Whether nothing that the loop reads has a say in when it ends. Each test that leads out must be made in every round.
 */
static bool is_counted(const lw_cfg *cfg, const lw_node *loop) {
    const lw_node *latch = cfg->nodes[loop->loop_end - 1];
    bool has_exit = false;
    for (unsigned i = loop->index; i < loop->loop_end; i++) {
        const lw_node *node = cfg->nodes[i];
        lw_each (lw_node *, next, &node->successors) {
            if (lw_in_loop(next, loop))
                continue;
            bool is_in_every_round = node->loop == loop && latch->index < node->subtree_end;
            if (!is_in_every_round || !follows_from_counters(cfg, loop, lw_condition_of(node->block)))
                return false;
            has_exit = true;
        }
    }
    return has_exit;
}

typedef struct {
    const lw_cfg *cfg;
    enum { UNJUDGED, COUNTED, WITH_BARRIER, MAY_WAIT } * kinds; /* of the loops, by their headers' indexes */
} judge;

static int kind_of(const judge *j, const lw_node *loop) {
    if (j->kinds[loop->index] == UNJUDGED && lw_loop_has_barrier(j->cfg, loop))
        j->kinds[loop->index] = WITH_BARRIER;
    else if (j->kinds[loop->index] == UNJUDGED)
        j->kinds[loop->index] = is_counted(j->cfg, loop) ? COUNTED : MAY_WAIT;
    return j->kinds[loop->index];
}

/* A whole group may wait in a loop that has a barrier. An inner loop's walk through memory is still made again in each
 * of its rounds, as no compiler could lift it out. */
static bool may_watch(const judge *j, const lw_node *node, LLVMValueRef access) {
    bool walks = false;
    for (const lw_node *loop = node->loop; loop; loop = loop->outer_loop) {
        if (kind_of(j, loop) != COUNTED)
            return kind_of(j, loop) == MAY_WAIT || !walks;
        walks |= lw_in_loop(lw_defining_node(j->cfg, lw_address_of(access)), loop);
    }
    return false;
}

static bool may_synchronize(LLVMValueRef instruction) {
    if (lw_points_to(lw_address_of(instruction), LW_LOCAL))
        return false;
    bool is_atomic_or_call = lw_role_of(instruction) == LW_SERIAL && !lw_is_rare_call(instruction);
    return is_atomic_or_call || lw_opcode(instruction) == LLVMFence || lw_calls(instruction, LW_SUB_GROUP_IN_STEP);
}

/* All or none, since a kernel that waits anywhere also relies on the order of its other accesses. */
void lw_forget_global_volatile(lw_unit *unit) {
    lw_list accesses = {0};
    lw_each_in_function (instruction, unit->root) {
        if (!unit->optimize || may_synchronize(instruction))
            return;
        if (is_volatile(instruction) && !lw_points_to(lw_address_of(instruction), LW_LOCAL))
            lw_push(&accesses, instruction);
    }
    if (!accesses.count)
        return;
    judge j = {.cfg = lw_build_cfg(unit->root)};
    j.kinds = lw_allocate(j.cfg->count, sizeof *j.kinds);
    lw_each (LLVMValueRef, access, &accesses) {
        const lw_node *node = lw_defining_node(j.cfg, access);
        if (!node || !lw_points_to(lw_object_of(lw_address_of(access)), LW_GLOBAL) || may_watch(&j, node, access))
            return;
    }
    lw_each (LLVMValueRef, access, &accesses)
        LLVMSetVolatile(access, false);
}
