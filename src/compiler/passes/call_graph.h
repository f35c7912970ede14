/* The functions that a kernel reaches, and how large it would grow by inlining them. */
#pragma once

#include "compiler/analysis/unrolling.h"

typedef struct {
    LLVMValueRef function;
    lw_loops loops;
    double *node_sizes;
    lw_list calls;       /* those in it that go to other routines */
    unsigned call_count; /* of those that go to it */

    /* What it or any function below it does. */
    bool exchanges, polls;
    bool needs_root; /* something that the target can do only in the function that wraps the kernel */

    bool is_rare, has_address_taken;
    bool must_be_inlined, wants_to_be_kept;

    /* What lw_foresee_inlining found. */
    bool is_kept;
    double size; /* with what is inlined into it, and unrolled */
} lw_routine;

typedef struct {
    lw_list routines; /* each after all that it calls, and so the root's last */
    lw_map by_function;
    double source_size;
} lw_call_graph;

/* What one target can do only in the root. */
typedef struct {
    bool barriers, exchanges;
    bool locks;            /* taking turns at one, where work-items run in step */
    unsigned barrier_size; /* the instructions that a barrier counts for */
} lw_root_rules;

lw_call_graph lw_build_call_graph(const lw_unit *unit, lw_root_rules rules);
/* Keeps each function that has several calls and more than `largest_inlined` instructions, and returns the size of
 * all that is then left, if no loop may unroll to more than `largest_loop`. */
double lw_foresee_inlining(const lw_call_graph *graph, double largest_inlined, double largest_loop);
