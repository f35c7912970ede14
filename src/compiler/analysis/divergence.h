/* Finds every value's shape and every block's route for one function and one tile of lanes. Each depends on the
 * other: a branch on a varying value diverges, and a phi where divergent paths meet varies. */
#pragma once

#include "compiler/analysis/linearize.h"
#include "compiler/analysis/shape.h"

/* Metadata on the accesses of a loop that only retries a compare-and-swap. */
#define LW_RETRIES "lw.retries"

typedef struct {
    /* The question. */
    const lw_cfg *cfg;
    lw_lanes lanes;
    const lw_shape *parameters;  /* by position */
    const lw_map *given;         /* the lw_shape of instructions that differ for no visible reason; may be NULL */
    bool partial;                /* some lanes may be inactive from the start */
    bool small_objects;          /* see LW_CPU_SMALL_OBJECTS */
    const lw_map *may_speculate; /* a set of instructions, from lw_find_speculation; may be NULL */
    LLVMValueRef usually_true;   /* a condition to speculate on, whatever it comes from; may be NULL */
    /* Work-items that take turns, and do not run in step, may read different values at one address: with a volatile
     * load, or with any load from the loop on in which they wait for each other. That loop may be NULL. */
    bool takes_turns;
    const lw_node *first_wait;

    /* The answer. */
    lw_route *routes; /* by a node's index */
    lw_map shapes;
    lw_map speculated; /* the instructions whose shape holds only if a check passes: see lw_speculate */
    bool speculates;
} lw_divergence;

void lw_analyze_divergence(lw_divergence *analysis);
/* For work-items that need not run in step. It sets `takes_turns` and `first_wait` itself. */
lw_divergence *lw_analyze_taking_turns(lw_divergence question);

lw_shape lw_shape_of(const lw_divergence *analysis, LLVMValueRef value);
bool lw_is_uniform(const lw_divergence *analysis, LLVMValueRef value);
/* Whether an active lane's address is within 32 bits of its root. */
bool lw_is_near_root(const lw_divergence *analysis, LLVMValueRef pointer);
/* Whether some lane may be inactive in this node. */
bool lw_is_masked(const lw_divergence *analysis, const lw_node *node);
/* Whether the instruction polls memory for a loop around it that lanes leave at different times, as they do a spin
 * lock's. In lanes, the holder of the lock would wait for the others to leave the loop in which they wait for it. */
bool lw_waits_in(const lw_divergence *analysis, const lw_node *loop, LLVMValueRef instruction);
/* The header of the innermost such loop, or NULL. */
const lw_node *lw_waiting_loop(const lw_divergence *analysis, const lw_node *node, LLVMValueRef instruction);

/* The shape of a pure instruction's result, from its operands'. */
lw_shape lw_derive_shape(const lw_divergence *analysis, LLVMValueRef instruction);
