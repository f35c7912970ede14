/* A *poll* is the access whose result keeps a work-item in a loop, and a *release* a later write to what it reads. */
#include "compiler/analysis/waits.h"

#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"

typedef struct {
    const lw_divergence *analysis;
    LLVMValueRef poll;
    const lw_node *loop;  /* in which it polls */
    const lw_node *whole; /* that loop, or the one around it that goes on to take the lock */
} search;

/* The writes that may be releases, by whether a sub-group function comes between the loop and them. */
typedef struct {
    lw_list ahead, behind;
} candidates;

static const lw_node *node_of(const search *s, LLVMValueRef value) {
    return lw_defining_node(s->analysis->cfg, value);
}

/* Nothing need have been hoisted from the loop. */
static bool is_invariant(const search *s, LLVMValueRef value) {
    enum { MOST_STEPS = 32 };
    lw_list pending = {0};
    lw_push(&pending, value);
    lw_each (LLVMValueRef, step, &pending) {
        if (!lw_in_loop(node_of(s, step), s->loop))
            continue;
        if (lw_role_of(step) != LW_PURE || pending.count > MOST_STEPS)
            return false;
        for (unsigned i = 0; i < lw_operand_count(step); i++)
            lw_push(&pending, LLVMGetOperand(step, i));
    }
    return true;
}

static bool has_polled_address(const search *s, LLVMValueRef instruction) {
    if (!lw_address_of(instruction))
        return false;
    lw_address own = lw_split_address(lw_address_of(instruction), false);
    lw_address polled = lw_split_address(lw_address_of(s->poll), false);
    return lw_same_but_for_constant(&own, &polled) && own.constant == polled.constant;
}

/* Each work-item waits until one shared word shows its own number. */
static bool waits_for_ticket(const search *s, LLVMValueRef load) {
    lw_each_use (use, load) {
        LLVMValueRef test = LLVMGetUser(use);
        if (lw_opcode(test) != LLVMICmp)
            continue;
        LLVMValueRef ticket = LLVMGetOperand(test, LLVMGetOperand(test, 0) == load);
        if (is_invariant(s, ticket) && !lw_is_uniform(s->analysis, ticket))
            return lw_is_uniform(s->analysis, lw_address_of(load));
    }
    return false;
}

static bool takes_lock(const search *s, LLVMValueRef poll) {
    LLVMOpcode opcode = lw_opcode(poll);
    if (opcode == LLVMStore || !is_invariant(s, lw_address_of(poll)))
        return false;
    if (opcode == LLVMLoad)
        return waits_for_ticket(s, poll);
    LLVMValueRef operand = LLVMGetOperand(poll, 1);
    if (opcode == LLVMAtomicCmpXchg)
        return is_invariant(s, operand) && operand != LLVMGetOperand(poll, 2);
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(poll);
    if (operation != LLVMAtomicRMWBinOpXchg && LLVMIsNull(operand))
        return waits_for_ticket(s, poll);
    bool sets_bits =
        operation == LLVMAtomicRMWBinOpXchg || operation == LLVMAtomicRMWBinOpOr || operation == LLVMAtomicRMWBinOpAnd;
    return sets_bits && is_invariant(s, operand);
}

/* The loop for which the instruction polls the same address, or NULL. */
static const lw_node *loop_of_fellow_poll(const search *s, const lw_node *node, LLVMValueRef instruction) {
    return has_polled_address(s, instruction) ? lw_waiting_loop(s->analysis, node, instruction) : NULL;
}

/* A loop that only reads may be the first half of taking a lock: `do while (*lock); while (!take(lock));` */
static void find_whole_loop(search *s) {
    const lw_node *outer = s->loop->outer_loop;
    s->whole = s->loop;
    if (!outer || lw_opcode(s->poll) != LLVMLoad)
        return;
    for (unsigned i = s->loop->loop_end; i < outer->loop_end; i++) {
        const lw_node *node = s->analysis->cfg->nodes[i];
        lw_each_instruction (other, node->block)
            if (loop_of_fellow_poll(s, node, other) == outer && lw_opcode(other) != LLVMLoad && takes_lock(s, other))
                s->whole = outer;
    }
}

static bool leaves_with_lock(const search *s) {
    bool takes = false;
    for (unsigned i = s->whole->index; i < s->whole->loop_end; i++) {
        const lw_node *node = s->analysis->cfg->nodes[i];
        lw_each_instruction (other, node->block) {
            if (loop_of_fellow_poll(s, node, other))
                takes |= takes_lock(s, other);
            else if (has_polled_address(s, other) && lw_opcode(other) != LLVMLoad)
                return false;
        }
    }
    return takes;
}

static bool exchanges_in(const lw_cfg *cfg, const lw_node *loop) {
    for (unsigned i = loop->index; i < loop->loop_end; i++)
        lw_each_instruction (instruction, cfg->nodes[i]->block)
            if (lw_involves_sub_group(instruction))
                return true;
    return false;
}

/* The search stays within the round of a loop that has sub-group functions, whose lanes must stay together. It also
 * ends with the next wait for the same address. */
static unsigned end_of_search(const search *s) {
    const lw_cfg *cfg = s->analysis->cfg;
    unsigned end = cfg->count;
    for (const lw_node *outer = s->whole->outer_loop; outer; outer = outer->outer_loop)
        if (exchanges_in(cfg, outer))
            end = LW_MIN(end, outer->loop_end);
    for (unsigned i = s->whole->loop_end; i < end; i++)
        lw_each_instruction (instruction, cfg->nodes[i]->block)
            if (loop_of_fellow_poll(s, cfg->nodes[i], instruction))
                end = i + 1;
    return end;
}

static bool may_release(const search *s, LLVMValueRef instruction, bool only_certain) {
    LLVMValueRef address = lw_address_of(instruction);
    if (lw_is_real_call(instruction))
        return !only_certain;
    if (!address || lw_opcode(instruction) == LLVMLoad)
        return false;
    return only_certain ? has_polled_address(s, instruction)
                        : lw_may_overlap(lw_object_of(address), lw_object_of(lw_address_of(s->poll)));
}

/* How far a way from the loop has come. */
typedef enum { UNREACHED, AHEAD, BEHIND } progress;

/* A way ends at a barrier, and at a write to the very address that is polled. */
static progress follow_block(const search *s, const lw_node *node, progress state, bool only_certain,
                             candidates *found) {
    if (state == AHEAD && lw_is_header(node) && exchanges_in(s->analysis->cfg, node))
        state = BEHIND;
    lw_each_instruction (instruction, node->block) {
        if (state == UNREACHED || lw_role_of(instruction) == LW_BARRIER)
            return UNREACHED;
        if (lw_involves_sub_group(instruction))
            state = BEHIND;
        if (may_release(s, instruction, only_certain)) {
            lw_push(state == AHEAD ? &found->ahead : &found->behind, instruction);
            state = only_certain ? UNREACHED : state;
        }
    }
    return state;
}

static candidates find_candidates(const search *s, bool only_certain) {
    const lw_cfg *cfg = s->analysis->cfg;
    progress *at_end = lw_new(progress, cfg->count);
    candidates found = {0};
    for (unsigned i = s->whole->index, end = end_of_search(s); i < end; i++) {
        progress state = UNREACHED;
        lw_each (lw_node *, from, &cfg->nodes[i]->predecessors)
            state = LW_MAX(state, at_end[from->index]);
        at_end[i] = i < s->whole->loop_end ? AHEAD : follow_block(s, cfg->nodes[i], state, only_certain, &found);
    }
    return found;
}

static bool clears_word(LLVMValueRef write) {
    if (lw_opcode(write) == LLVMStore)
        return (LLVMIsAtomic(write) || LLVMGetVolatile(write)) && LLVMIsNull(LLVMGetOperand(write, 0));
    return lw_opcode(write) == LLVMAtomicRMW && LLVMGetAtomicRMWBinOp(write) == LLVMAtomicRMWBinOpXchg &&
           LLVMIsNull(LLVMGetOperand(write, 1));
}

/* Too many releases ahead of a sub-group function do no harm. One behind it parts that function's lanes, so it counts
 * only for a lock, whose holder has no other way to it. */
static void choose_releases(const search *s, lw_wait *wait) {
    bool is_lock = leaves_with_lock(s);
    candidates found = find_candidates(s, true);
    bool is_certain = found.ahead.count || (is_lock && found.behind.count);
    if (!is_certain)
        found = find_candidates(s, false);
    wait->releases = found.ahead;
    lw_each (LLVMValueRef, write, &found.ahead)
        is_lock &= is_certain || !clears_word(write);
    lw_each (LLVMValueRef, write, &found.behind) {
        bool opens_lock = is_lock && (is_certain || clears_word(write));
        if (opens_lock && !lw_waiting_loop(s->analysis, node_of(s, write), write)) {
            lw_push(&wait->releases, write);
            wait->holds_exchange = true;
        }
    }
}

static bool is_on_every_way(const lw_node *start, const lw_node *node) {
    bool is_ancestor = start->index <= node->index && node->index < start->subtree_end;
    return is_ancestor && (!start->loop || lw_in_loop(node, start->loop));
}

static const lw_node *find_start(const search *s, const lw_list *releases) {
    const lw_node *start = s->whole->parent;
    lw_each (LLVMValueRef, release, releases)
        while (!is_on_every_way(start, node_of(s, release)))
            start = start->parent;
    return start;
}

static bool swaps_changing_values(const search *s, LLVMValueRef instruction) {
    if (lw_opcode(instruction) != LLVMAtomicCmpXchg || !has_polled_address(s, instruction))
        return false;
    LLVMValueRef expected = LLVMGetOperand(instruction, 1), desired = LLVMGetOperand(instruction, 2);
    return !is_invariant(s, expected) && !is_invariant(s, desired);
}

/* A compare-and-swap that expects what it last saw fails only because another has succeeded, and waits for nobody. */
static bool only_retries(const search *s) {
    for (unsigned i = s->loop->index; i < s->loop->loop_end; i++)
        lw_each_instruction (swap, s->analysis->cfg->nodes[i]->block)
            if (swaps_changing_values(s, swap))
                return true;
    return false;
}

static lw_wait *wait_of(lw_list *waits, const lw_node *loop) {
    lw_each (lw_wait *, wait, waits)
        if (wait->loop == loop)
            return wait;
    lw_wait *wait = lw_new(lw_wait, 1);
    *wait = (lw_wait){.loop = loop, .start = loop->parent};
    lw_push(waits, wait);
    return wait;
}

static void add_poll(search *s, lw_list *waits) {
    lw_wait own = {0};
    find_whole_loop(s);
    choose_releases(s, &own);
    if (!own.releases.count)
        return;
    lw_wait *wait = wait_of(waits, s->loop);
    wait->holds_exchange |= own.holds_exchange;
    lw_each (LLVMValueRef, release, &own.releases)
        if (!lw_contains(&wait->releases, release))
            lw_push(&wait->releases, release);
    const lw_node *start = find_start(s, &wait->releases);
    wait->start = start->index < wait->start->index ? start : wait->start;
}

bool lw_has_polling_loop(LLVMValueRef function) {
    lw_list functions = lw_call_tree(function);
    lw_map called_in_loops = {0};
    lw_each (LLVMValueRef, each, &functions) {
        const lw_cfg *cfg = lw_build_cfg(each);
        lw_each_node (node, cfg) {
            if (!node->loop && !lw_get(&called_in_loops, each))
                continue;
            lw_each_instruction (instruction, node->block) {
                if (lw_may_poll(instruction))
                    return true;
                if (lw_is_real_call(instruction))
                    lw_put(&called_in_loops, lw_callee(instruction), instruction);
            }
        }
    }
    return false;
}

lw_list lw_find_waits(const lw_divergence *analysis) {
    lw_list waits = {0};
    lw_each_node (node, analysis->cfg) {
        lw_each_instruction (instruction, node->block) {
            /* Where work-items run in step, a kept function polls only if no loop of the source's is around it. */
            for (const lw_node *loop = node->loop; loop && lw_address_of(instruction); loop = loop->outer_loop) {
                search s = {analysis, instruction, loop, NULL};
                if (lw_waits_in(analysis, loop, instruction) && !only_retries(&s))
                    add_poll(&s, &waits);
            }
        }
    }
    return waits;
}
