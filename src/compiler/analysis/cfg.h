/* A function's control-flow graph with its dominators and loops, which LLVM's C API does not give. It is a snapshot:
 * changing a branch outdates it. The function must be reducible. */
#pragma once

#include "compiler/ir/ir.h"

typedef struct lw_node lw_node;
struct lw_node {
    LLVMBasicBlockRef block;
    unsigned index; /* in lw_cfg.nodes */
    lw_list predecessors, successors;
    /* The immediate dominator, with each loop seen from outside as one node: its header. */
    lw_node *parent;
    unsigned subtree_end; /* this node's descendants are the nodes from index + 1 up to here */
    lw_node *loop;        /* the header of the innermost loop that holds this node, or NULL */
    unsigned depth;       /* how many loops hold it */

    /* For a loop's header. */
    lw_node *outer_loop;
    unsigned loop_end; /* the loop is the nodes from index up to here; the last is a latch */
};

typedef struct {
    /* The reachable blocks, in an order in which only back edges point backwards and in which each loop, and each
     * node with its descendants, is a run without gaps. */
    lw_node **nodes;
    unsigned count;
    lw_map by_block;
} lw_cfg;

/* Whether each loop has only one way in. */
bool lw_is_reducible(LLVMValueRef function);
lw_cfg *lw_build_cfg(LLVMValueRef function);
/* NULL for an unreachable block. */
lw_node *lw_node_of(const lw_cfg *cfg, LLVMBasicBlockRef block);
/* NULL for what is no instruction. */
lw_node *lw_defining_node(const lw_cfg *cfg, LLVMValueRef value);

static inline bool lw_is_header(const lw_node *node) {
    return node->loop == node;
}

static inline bool lw_in_loop(const lw_node *node, const lw_node *header) {
    return node && header->index <= node->index && node->index < header->loop_end;
}

static inline bool lw_is_back_edge(const lw_node *from, const lw_node *to) {
    return to->index <= from->index;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name to declare
#define lw_each_node(node, cfg) for (lw_node **node##_at = (cfg)->nodes, *node; (node = *node##_at); node##_at++)
// NOLINTEND(bugprone-macro-parentheses)
