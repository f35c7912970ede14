/* A GPU's work-items share a range by taking every so-manyth element. Run to its end for one tile, such a loop jumps
 * through memory and outruns the prefetcher. So the whole group takes each round together, for as long as all are in
 * it:
 *
 *                                            for (first = a; all have two more rounds; first += s) {
 *                                                body(first + id);
 *     for (i = a + id; i < n; i += s)   =>       barrier();
 *         body(i);                           }
 *                                            for (i = first + id; i < n; i += s)
 *                                                body(i);
 *
 * The new loop needs no masks. It leaves each work-item a round of the old one, so what follows sees no change. */
#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/passes/passes.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/budget.h"

enum {
    SMALLEST_GROUP = 64,  /* a tile can cover a smaller one */
    MOST_PHIS = 6,        /* each goes through the frame in every round */
    LONGEST_BODY = 120,   /* instructions; a longer one hides the wait for memory */
    NARROWEST_INDEX = 16, /* bits; it must hold every id */
    MOST_LOOPS = 8,
    DEEPEST_SUM = 6,
};

typedef struct {
    const lw_divergence *analysis;
    const lw_node *guard, *preheader, *header, *test;
    LLVMValueRef id, index, step, bound;
    LLVMIntPredicate less;
} strided_loop;

/* For a value that is the id plus something uniform: what it is in the group's first work-item. Otherwise NULL. With no
 * builder, only whether it is NULL counts. */
static LLVMValueRef without_id(const strided_loop *loop, LLVMBuilderRef builder, LLVMValueRef value, unsigned depth) {
    LLVMOpcode opcode = lw_opcode(value);
    if (lw_is_first_id(value, LLVMGetParamParent(loop->id)))
        return LLVMConstNull(LLVMTypeOf(value));
    if (depth && opcode == LLVMTrunc && LLVMGetIntTypeWidth(LLVMTypeOf(value)) >= NARROWEST_INDEX) {
        LLVMValueRef wide = without_id(loop, builder, LLVMGetOperand(value, 0), depth - 1);
        return wide && builder ? LLVMBuildTrunc(builder, wide, LLVMTypeOf(value), "") : wide;
    }
    if (!depth || !(opcode == LLVMAdd || (opcode == LLVMOr && LLVMGetIsDisjoint(value))))
        return NULL;
    unsigned shared = lw_is_uniform(loop->analysis, LLVMGetOperand(value, 1));
    if (!lw_is_uniform(loop->analysis, LLVMGetOperand(value, shared)))
        return NULL;
    LLVMValueRef rest = without_id(loop, builder, LLVMGetOperand(value, !shared), depth - 1);
    return rest && builder ? LLVMBuildAdd(builder, rest, LLVMGetOperand(value, shared), "") : rest;
}

/* The new loop stands before the guard, and so before the preheader. */
static bool is_known_at_guard(const strided_loop *loop, LLVMValueRef value) {
    const lw_node *home = lw_defining_node(loop->analysis->cfg, value);
    return home != loop->preheader && !lw_in_loop(home, loop->header);
}

/* A size of the range is read, and perhaps narrowed, only where it is needed. It is as safe to read before the guard.
 */
static void lift_to_guard(const strided_loop *loop, LLVMValueRef value) {
    if (lw_defining_node(loop->analysis->cfg, value) != loop->preheader)
        return;
    LLVMValueRef launch = LLVMGetParam(lw_function_of(value), LW_INPUT_LAUNCH);
    bool reads_launch = lw_opcode(value) == LLVMLoad && lw_object_of(lw_address_of(value)) == launch;
    bool is_field = lw_opcode(value) == LLVMGetElementPtr && !lw_split_gep(value).count;
    if (!reads_launch && !is_field && !LLVMIsACastInst(value))
        return;
    lift_to_guard(loop, LLVMGetOperand(value, 0));
    if (!is_known_at_guard(loop, LLVMGetOperand(value, 0)))
        return;
    LLVMInstructionRemoveFromParent(value);
    LLVMInsertIntoBuilder(lw_builder_before(LLVMGetBasicBlockTerminator(loop->guard->block)), value);
}

static bool is_shared_at_guard(const strided_loop *loop, LLVMValueRef value) {
    lift_to_guard(loop, value);
    return is_known_at_guard(loop, value) && lw_is_uniform(loop->analysis, value);
}

/* Reads the block's condition as `value < bound`, on which it goes to `next`. */
static LLVMValueRef read_test(strided_loop *loop, const lw_node *node, const lw_node *next) {
    LLVMValueRef test = lw_condition_of(node->block);
    if (!test || lw_opcode(test) != LLVMICmp || node->successors.items[0] != next)
        return NULL;
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
    bool is_swapped = predicate == LLVMIntUGT || predicate == LLVMIntSGT;
    if (is_swapped)
        predicate = predicate == LLVMIntUGT ? LLVMIntULT : LLVMIntSLT;
    LLVMValueRef bound = LLVMGetOperand(test, !is_swapped);
    bool agrees = !loop->bound || (loop->bound == bound && loop->less == predicate);
    if (!agrees || (predicate != LLVMIntULT && predicate != LLVMIntSLT) || !is_shared_at_guard(loop, bound))
        return NULL;
    loop->bound = bound;
    loop->less = predicate;
    return LLVMGetOperand(test, is_swapped);
}

static bool find_index(strided_loop *loop) {
    const lw_node *latch = loop->analysis->cfg->nodes[loop->header->loop_end - 1];
    loop->test = latch->predecessors.items[0];
    if (latch->predecessors.count != 1 || !LLVMIsATerminatorInst(LLVMGetFirstInstruction(latch->block)))
        return false;
    LLVMValueRef next = read_test(loop, loop->test, latch), start = read_test(loop, loop->guard, loop->preheader);
    if (!next || !start || lw_opcode(next) != LLVMAdd || !without_id(loop, NULL, start, DEEPEST_SUM))
        return false;
    unsigned phis = 0;
    lw_each_phi (phi, loop->header->block) {
        LLVMValueRef initial = lw_incoming_from(phi, loop->preheader->block);
        if (++phis > MOST_PHIS || !is_known_at_guard(loop, initial))
            return false;
        bool steps = LLVMGetOperand(next, 0) == phi || LLVMGetOperand(next, 1) == phi;
        if (steps && initial == start && lw_incoming_from(phi, latch->block) == next)
            loop->index = phi;
    }
    loop->step = LLVMGetOperand(next, LLVMGetOperand(next, 0) == loop->index);
    return loop->index && is_shared_at_guard(loop, loop->step);
}

static bool depends_on_index(const strided_loop *loop, LLVMValueRef value, unsigned depth) {
    if (value == loop->index || !depth || !lw_opcode(value) || lw_role_of(value) != LW_PURE)
        return value == loop->index;
    for (unsigned i = 0; i < lw_operand_count(value); i++)
        if (depends_on_index(loop, LLVMGetOperand(value, i), depth - 1))
            return true;
    return false;
}

/* The size of the loop and its preheader; 0 if they do anything that could mind a barrier, or could not gain by it. */
static size_t size_if_suitable(const strided_loop *loop) {
    bool walks_buffer = false;
    size_t size = 0;
    for (unsigned i = loop->preheader->index; i < loop->header->loop_end; i++) {
        const lw_node *node = loop->analysis->cfg->nodes[i];
        lw_each (const lw_node *, next, &node->successors)
            if (!lw_in_loop(next, loop->header) && node != loop->test)
                return 0;
        lw_each_instruction (instruction, node->block) {
            lw_role role = lw_role_of(instruction);
            bool is_access = role == LW_LOAD || role == LW_STORE;
            if (is_access ? LLVMGetVolatile(instruction) : role != LW_PURE && role != LW_PHI && role != LW_TERMINATOR)
                return 0;
            LLVMValueRef address = is_access ? lw_address_of(instruction) : NULL;
            walks_buffer |= lw_points_to(address, LW_GLOBAL) && depends_on_index(loop, address, DEEPEST_SUM);
            size++;
        }
    }
    return walks_buffer && size <= LONGEST_BODY ? size : 0;
}

/* Whether the instruction reads memory that the nodes from `begin` to `end` may write. */
static bool reads_what_changes(const lw_cfg *cfg, LLVMValueRef load, unsigned begin, unsigned end) {
    if (lw_role_of(load) != LW_LOAD || lw_get_metadata(load, "invariant.load"))
        return false;
    LLVMValueRef object = lw_object_of(lw_address_of(load));
    for (unsigned i = begin; i < end; i++) {
        lw_each_instruction (instruction, cfg->nodes[i]->block) {
            if (!lw_has_effect(instruction) || lw_role_of(instruction) == LW_BARRIER)
                continue;
            LLVMValueRef address = lw_address_of(instruction);
            if (!address || lw_may_overlap(lw_object_of(address), object))
                return true;
        }
    }
    return false;
}

/* The preheader runs before the new loop, and again before the old one. */
static bool can_enter_twice(const strided_loop *loop) {
    const lw_node *header = loop->header;
    lw_each_instruction (instruction, loop->preheader->block)
        if (lw_has_effect(instruction) ||
            reads_what_changes(loop->analysis->cfg, instruction, header->index, header->loop_end))
            return false;
    return true;
}

/* The values that decide whether the group reaches the new barrier, and how often. */
static lw_list find_deciders(const strided_loop *loop) {
    lw_list deciders = {0};
    lw_push(&deciders, lw_condition_of(loop->guard->block));
    lw_push(&deciders, loop->step);
    unsigned end = loop->guard->index;
    for (const lw_node *outer = loop->guard->loop; outer; outer = outer->outer_loop)
        end = outer->loop_end;
    for (unsigned i = 0; i < end; i++) {
        LLVMValueRef condition = lw_condition_of(loop->analysis->cfg->nodes[i]->block);
        if (condition && lw_is_uniform(loop->analysis, condition))
            lw_push(&deciders, condition);
    }
    return deciders;
}

/* A read from one address counts as uniform. But a flag such as `found` may change between two tiles. */
static bool all_tiles_agree(const strided_loop *loop) {
    const lw_cfg *cfg = loop->analysis->cfg;
    lw_list pending = find_deciders(loop);
    lw_map seen = {0};
    for (LLVMValueRef value; (value = lw_pop(&pending));) {
        if (!lw_opcode(value) || lw_get(&seen, value))
            continue;
        lw_put(&seen, value, value);
        if (reads_what_changes(cfg, value, 0, cfg->count))
            return false;
        for (unsigned i = 0; i < lw_operand_count(value); i++)
            lw_push(&pending, LLVMGetOperand(value, i));
    }
    return true;
}

/* What the loop carries, but for its index, must stay in the first cache for the whole group. */
static bool frames_stay_close(const lw_unit *unit, const strided_loop *loop) {
    uint64_t bytes = 0;
    lw_each_phi (phi, loop->header->block)
        bytes += phi == loop->index ? 0 : lw_size_of(unit->module, LLVMTypeOf(phi));
    return bytes * lw_cpu(unit)->extent[0] <= lw_cpu(unit)->isa->costs->private_budget;
}

static bool describe_loop(const lw_unit *unit, const lw_node *header, strided_loop *loop) {
    loop->header = header;
    loop->preheader = header->parent;
    loop->guard = loop->preheader->parent;
    loop->id = LLVMGetParam(unit->root, LW_INPUT_ID);
    bool is_guarded = loop->preheader->predecessors.count == 1 && loop->preheader->predecessors.items[0] == loop->guard;
    if (!is_guarded || lw_opcode(LLVMGetFirstInstruction(loop->preheader->block)) == LLVMPHI ||
        loop->preheader->index + 1 != header->index || lw_is_masked(loop->analysis, loop->guard))
        return false;
    int64_t step;
    return find_index(loop) && frames_stay_close(unit, loop) &&
           !(lw_is_constant(loop->step, &step) && step < (int64_t)lw_cpu(unit)->extent[0]);
}

/* Whether all work-items pass the test, in the round that begins at `first` and in the next. */
static LLVMValueRef have_two_rounds(const lw_unit *unit, const strided_loop *loop, LLVMBuilderRef builder,
                                    LLVMValueRef first) {
    LLVMValueRef group = lw_integer(LLVMTypeOf(first), (int64_t)lw_cpu(unit)->extent[0]), both = NULL;
    for (unsigned round = 0; round < 2; round++) {
        LLVMValueRef is_inside = LLVMBuildICmp(builder, loop->less, first, loop->bound, "");
        LLVMValueRef left = LLVMBuildSub(builder, loop->bound, first, "");
        is_inside = LLVMBuildAnd(builder, is_inside, LLVMBuildICmp(builder, LLVMIntUGE, left, group, ""), "");
        both = both ? LLVMBuildAnd(builder, both, is_inside, "") : is_inside;
        first = LLVMBuildAdd(builder, first, loop->step, "");
    }
    return both;
}

static LLVMValueRef copy_of(const lw_map *copies, LLVMValueRef value) {
    return lw_get(copies, value) ? lw_get(copies, value) : value;
}

static LLVMBasicBlockRef copy_of_block(const lw_map *copies, LLVMBasicBlockRef block) {
    return LLVMValueAsBasicBlock(copy_of(copies, LLVMBasicBlockAsValue(block)));
}

/* The preheader and the loop. */
static void copy_blocks(const strided_loop *loop, lw_map *copies) {
    lw_list originals = {0};
    for (unsigned i = loop->preheader->index; i < loop->header->loop_end; i++) {
        LLVMBasicBlockRef block = loop->analysis->cfg->nodes[i]->block;
        LLVMBuilderRef builder = lw_builder_at_end(lw_new_block(LLVMGetBasicBlockParent(block), ""));
        lw_put(copies, LLVMBasicBlockAsValue(block), LLVMBasicBlockAsValue(LLVMGetInsertBlock(builder)));
        lw_each_instruction (original, block) {
            bool is_phi = lw_opcode(original) == LLVMPHI;
            lw_put(copies, original,
                   is_phi ? LLVMBuildPhi(builder, LLVMTypeOf(original), "") : lw_copy(builder, original));
            lw_push(&originals, original);
        }
    }
    lw_each (LLVMValueRef, original, &originals) {
        LLVMValueRef copy = copy_of(copies, original);
        for (int i = 0; i < LLVMGetNumOperands(original); i++) {
            LLVMValueRef operand = copy_of(copies, LLVMGetOperand(original, i));
            if (lw_opcode(original) != LLVMPHI) {
                LLVMSetOperand(copy, i, operand);
                continue;
            }
            LLVMBasicBlockRef from = copy_of_block(copies, LLVMGetIncomingBlock(original, i));
            LLVMAddIncoming(copy, &operand, &from, 1);
        }
    }
}

/* Makes the copy count the first work-item's index, and returns that index for the next round. */
static LLVMValueRef share_index(const strided_loop *loop, lw_map *copies, LLVMValueRef start, LLVMBuilderRef at_end) {
    LLVMValueRef own = copy_of(copies, loop->index);
    LLVMValueRef first = LLVMBuildPhi(lw_builder_before(own), LLVMTypeOf(own), "");
    LLVMValueRef next = LLVMBuildAdd(at_end, first, loop->step, "");
    LLVMBasicBlockRef preheader = copy_of_block(copies, loop->preheader->block);
    for (unsigned i = 0; i < LLVMCountIncoming(own); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(own, i);
        LLVMAddIncoming(first, from == preheader ? &start : &next, &from, 1);
    }
    LLVMBuilderRef builder = lw_builder_before(lw_first_after_phis(LLVMGetInstructionParent(own)));
    LLVMValueRef id = LLVMBuildTruncOrBitCast(builder, loop->id, LLVMTypeOf(own), "");
    bool is_signed = loop->less == LLVMIntSLT;
    LLVMValueRef sum = is_signed ? LLVMBuildNSWAdd(builder, first, id, "") : LLVMBuildNUWAdd(builder, first, id, "");
    lw_replace(own, sum);
    lw_put(copies, loop->index, sum);
    return next;
}

/* The old loop starts from where the new one has got to. */
static void hand_on(const strided_loop *loop, const lw_map *copies, LLVMBasicBlockRef before, LLVMValueRef first,
                    LLVMValueRef last_first) {
    LLVMBasicBlockRef latch = loop->analysis->cfg->nodes[loop->header->loop_end - 1]->block;
    LLVMBasicBlockRef from[] = {before, copy_of_block(copies, loop->test->block)};
    LLVMValueRef guard = LLVMGetBasicBlockTerminator(loop->guard->block);
    lw_each_phi (phi, loop->header->block) {
        unsigned entry = LLVMGetIncomingBlock(phi, 0) == latch;
        LLVMValueRef values[] = {LLVMGetIncomingValue(phi, entry), copy_of(copies, LLVMGetIncomingValue(phi, !entry))};
        LLVMBuilderRef builder = lw_builder_before(LLVMGetFirstInstruction(loop->guard->block));
        LLVMValueRef start = LLVMBuildPhi(builder, LLVMTypeOf(phi), "");
        LLVMAddIncoming(start, phi == loop->index ? (LLVMValueRef[]){first, last_first} : values, from, 2);
        if (phi == loop->index) {
            builder = lw_builder_before(guard);
            start = LLVMBuildAdd(builder, start, LLVMBuildTruncOrBitCast(builder, loop->id, LLVMTypeOf(phi), ""), "");
        }
        LLVMSetOperand(phi, entry, start);
    }
}

static void join_rounds(const lw_unit *unit, const strided_loop *loop, LLVMValueRef barrier) {
    lw_map copies = {0};
    copy_blocks(loop, &copies);
    LLVMBuilderRef before = lw_open_gap_before(LLVMGetBasicBlockTerminator(loop->guard->block));
    LLVMValueRef start = lw_incoming_from(loop->index, loop->preheader->block);
    LLVMValueRef first = without_id(loop, before, start, DEEPEST_SUM);
    LLVMBasicBlockRef skipped_from = LLVMGetInsertBlock(before);
    LLVMBuildCondBr(before, have_two_rounds(unit, loop, before, first), copy_of_block(&copies, loop->preheader->block),
                    loop->guard->block);

    LLVMValueRef branch = copy_of(&copies, LLVMGetBasicBlockTerminator(loop->test->block));
    LLVMBuilderRef at_end = lw_builder_before(branch);
    lw_copy(at_end, barrier);
    LLVMValueRef next = share_index(loop, &copies, first, at_end);
    hand_on(loop, &copies, skipped_from, first, next);
    LLVMSetCondition(branch, have_two_rounds(unit, loop, at_end, next));
    LLVMSetSuccessor(branch, 1, loop->guard->block);
}

static LLVMValueRef find_barrier(LLVMValueRef function) {
    lw_each_in_function (instruction, function)
        if (lw_role_of(instruction) == LW_BARRIER)
            return instruction;
    return NULL;
}

static bool join_next_loop(lw_unit *unit, LLVMValueRef barrier) {
    lw_canonicalize(unit, unit->root);
    const lw_divergence *analysis = lw_analyze_group(unit, unit->root);
    lw_each_node (header, analysis->cfg) {
        strided_loop loop = {.analysis = analysis, .less = LLVMIntULT};
        if (!lw_is_header(header) || !describe_loop(unit, header, &loop))
            continue;
        size_t size = size_if_suitable(&loop);
        if (size && can_enter_twice(&loop) && all_tiles_agree(&loop) &&
            lw_try_to_spend(unit, LW_FOR_SECOND_COPIES, size)) {
            join_rounds(unit, &loop, barrier);
            return true;
        }
    }
    return false;
}

/* A loop that has been joined no longer starts at the index that its guard tests, and so is not found again. */
void lw_join_rounds(lw_unit *unit) {
    const lw_cpu_state *cpu = lw_cpu(unit);
    bool has_long_row = cpu->extent[0] >= SMALLEST_GROUP && cpu->extent[1] == 1 && cpu->extent[2] == 1;
    LLVMValueRef barrier = unit->optimize && has_long_row && cpu->has_barriers ? find_barrier(unit->root) : NULL;
    if (!barrier || cpu->variant.facts & LW_CPU_CHECKED)
        return;
    for (unsigned count = 0; count < MOST_LOOPS && join_next_loop(unit, barrier); count++)
        continue;
}
