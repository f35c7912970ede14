/* Lets lanes that run in step take turns at a spin lock. A lane that leaves a loop waits for the others to leave it
 * too, so the holder of the lock would wait for those that wait for it. The loop is therefore stretched over the
 * release, and the lanes that have failed try again only after that:
 *
 *                                       again: if (resumes) goto retry;
 *     a;                                       a;
 *     while (!take(lock));      =>      retry: if (!take(lock)) { resumes = true; goto again; }
 *     b;                                       b;
 *     release(lock);                           release(lock);
 *                                              if (ballot(0)) goto again;
 *
 * A sub-group function in `b` then has the lanes that got through in one round. The others stand back only once some
 * lane has got through, so a lock that one lane takes for its whole sub-group keeps that together. */
#include "compiler/analysis/waits.h"
#include "compiler/ir/reply.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/passes.h"

#include <stdlib.h>

/* A loop whose jump back is sent by way of `again`. Jumps stand for their blocks, which get split. */
typedef struct {
    const lw_node *header;
    LLVMValueRef into_loop, back;
    bool holds_exchange;
} diverted_loop;

/* One `again`, for waits whose stretches would otherwise cut across each other. */
typedef struct {
    const lw_node *start;
    unsigned end; /* the index past its last node */
    lw_list waits;
    LLVMValueRef from_start;
    lw_list loops; /* of diverted_loop */
} stretch;

static stretch *stretch_of(const lw_cfg *cfg, const lw_wait *wait) {
    stretch *s = lw_new(stretch, 1);
    *s = (stretch){.start = wait->start, .end = wait->loop->loop_end};
    lw_push(&s->waits, (void *)wait);
    lw_each (LLVMValueRef, release, &wait->releases) {
        const lw_node *node = lw_defining_node(cfg, release);
        s->end = LW_MAX(s->end, node->index + 1);
        for (const lw_node *loop = node->loop; loop && loop->index > s->start->index; loop = loop->outer_loop)
            s->end = LW_MAX(s->end, loop->loop_end);
    }
    return s;
}

static bool resumes_within(const stretch *s, const stretch *other) {
    lw_each (const lw_wait *, wait, &s->waits)
        if (other->start->index < wait->loop->index && wait->loop->index < other->end)
            return true;
    return false;
}

/* Whether the lanes that resume would jump into the middle of the other. */
static bool cuts_across(const stretch *s, const stretch *other) {
    if (s == other || !s->waits.count || s->start->index > other->start->index || !resumes_within(s, other))
        return false;
    return s->start == other->start ? resumes_within(other, s) : other->waits.count > 0;
}

static void join_crossing_stretches(const lw_list *stretches) {
    for (bool has_joined = true; has_joined;) {
        has_joined = false;
        lw_each (stretch *, s, stretches) {
            lw_each (stretch *, other, stretches) {
                if (!cuts_across(s, other))
                    continue;
                while (other->waits.count)
                    lw_push(&s->waits, lw_pop(&other->waits));
                s->end = LW_MAX(s->end, other->end);
                has_joined = true;
            }
        }
    }
}

static diverted_loop *divert(const lw_cfg *cfg, stretch *s, const lw_node *header) {
    lw_each (diverted_loop *, loop, &s->loops)
        if (loop->header == header)
            return loop;
    diverted_loop *loop = lw_new(diverted_loop, 1);
    *loop = (diverted_loop){header, LLVMGetBasicBlockTerminator(header->parent->block),
                            LLVMGetBasicBlockTerminator(cfg->nodes[header->loop_end - 1]->block), false};
    lw_push(&s->loops, loop);
    return loop;
}

/* The loops between the start and a wait go by way of `again` too, or resuming would be a second way into them. */
static void plan_loops(const lw_divergence *analysis, stretch *s) {
    s->from_start = LLVMGetBasicBlockTerminator(s->start->block);
    lw_each (const lw_wait *, wait, &s->waits) {
        /* A ballot sees only one vector, and not whether a lane of another has got through. */
        if (wait->holds_exchange && lw_lane_bits(&analysis->lanes) > lw_vector_bits(&analysis->lanes))
            lw_fatal("a sub-group function stands inside a spin lock, in a kernel whose work-items also pass values "
                     "through memory without a barrier; move it out of the lock");
        divert(analysis->cfg, s, wait->loop)->holds_exchange = wait->holds_exchange;
        for (const lw_node *outer = wait->loop; outer && outer->index > s->start->index; outer = outer->outer_loop)
            divert(analysis->cfg, s, outer);
    }
}

/* Makes the lanes go round at once for as long as none has got through. Returns where they resume. */
static LLVMBasicBlockRef spin_until_one_is_through(const diverted_loop *loop, LLVMBuilderRef builder) {
    lw_split_block_before(loop->into_loop);
    LLVMBasicBlockRef retry = LLVMGetInstructionParent(loop->into_loop);
    LLVMValueRef arrived = lw_variable(lw_function_of(loop->back), lw_int_type(64));
    LLVMBuilderRef entering = lw_builder_before(loop->into_loop);
    LLVMBuildStore(entering, lw_build_ballot(entering, true), arrived);

    LLVMValueRef left = lw_build_ballot(builder, true);
    LLVMValueRef is_any_through =
        LLVMBuildICmp(builder, LLVMIntNE, left, LLVMBuildLoad2(builder, lw_int_type(64), arrived, ""), "");
    lw_continue_if(builder, is_any_through, LLVMGetSuccessor(loop->back, 0), false);
    return retry;
}

static void build_stretch(const stretch *s) {
    LLVMValueRef function = lw_function_of(s->from_start), resumed = lw_variable(function, lw_int_type(32));
    LLVMBuilderRef dispatch = lw_open_gap_before(s->from_start);
    LLVMBasicBlockRef again = lw_next_block(dispatch, "again");
    LLVMBuildStore(dispatch, lw_int32(0), resumed);
    lw_continue_in(dispatch, again);
    /* It keeps LLVM from threading the jumps past this block. */
    lw_build_ballot(dispatch, false);
    LLVMValueRef wanted = LLVMBuildLoad2(dispatch, lw_int_type(32), resumed, "");

    lw_each (const diverted_loop *, loop, &s->loops) {
        LLVMBasicBlockRef stand_back = lw_new_block(function, "stand_back");
        LLVMBuilderRef builder = lw_builder_at_end(stand_back);
        LLVMBasicBlockRef retry =
            loop->holds_exchange ? spin_until_one_is_through(loop, builder) : LLVMGetSuccessor(loop->back, 0);
        LLVMValueRef number = lw_int32(loop->header->index);
        LLVMBuildStore(builder, number, resumed);
        LLVMBuildBr(builder, again);
        LLVMSetSuccessor(loop->back, 0, stand_back);
        lw_continue_if(dispatch, LLVMBuildICmp(dispatch, LLVMIntNE, wanted, number, ""), retry, false);
    }
    LLVMBuildBr(dispatch, LLVMGetInstructionParent(s->from_start));
    lw_each (const lw_wait *, wait, &s->waits)
        lw_each (LLVMValueRef, release, &wait->releases)
            lw_add_way_never_taken(LLVMGetNextInstruction(release), again);
}

/* Of two with one start, the first to be built goes around the other. */
static int longest_first(const void *a, const void *b) {
    return (int)(*(stretch *const *)b)->end - (int)(*(stretch *const *)a)->end;
}

bool lw_take_turns(lw_unit *unit, const lw_divergence *analysis) {
    lw_list waits = lw_find_waits(analysis), stretches = {0};
    if (!waits.count)
        return false;
    lw_each (const lw_wait *, wait, &waits)
        lw_push(&stretches, stretch_of(analysis->cfg, wait));
    join_crossing_stretches(&stretches);
    qsort(stretches.items, stretches.count, sizeof *stretches.items, longest_first);
    lw_each (stretch *, s, &stretches)
        plan_loops(analysis, s);

    /* With all values in variables, jumps can be added freely. */
    LLVMValueRef function = LLVMGetBasicBlockParent(analysis->cfg->nodes[0]->block);
    lw_run_llvm_on(unit, function, "reg2mem");
    lw_each (const stretch *, s, &stretches)
        if (s->waits.count)
            build_stretch(s);
    lw_run_llvm_on(unit, function, "mem2reg");
    lw_canonicalize_branches(unit, function);
    return true;
}
