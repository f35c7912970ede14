/* Builds the control-flow graph: reverse postorder, dominators (Cooper, Harvey and Kennedy), natural loops, and last
 * the compact order that partial linearization needs. Nothing recurses, as kernels can have very many blocks. */
#include "compiler/analysis/cfg.h"

lw_node *lw_node_of(const lw_cfg *cfg, LLVMBasicBlockRef block) {
    return lw_get(&cfg->by_block, block);
}

lw_node *lw_defining_node(const lw_cfg *cfg, LLVMValueRef value) {
    return lw_opcode(value) ? lw_node_of(cfg, LLVMGetInstructionParent(value)) : NULL;
}

static lw_node *add_node(lw_cfg *cfg, LLVMBasicBlockRef block) {
    lw_node *node = lw_new(lw_node, 1);
    node->block = block;
    lw_put(&cfg->by_block, block, node);
    return node;
}

static bool is_empty(LLVMBasicBlockRef block) {
    return LLVMGetFirstInstruction(block) == LLVMGetBasicBlockTerminator(block);
}

/* A node on the search's path, and the successors that it has yet to try, from the end. */
typedef struct {
    lw_node *node;
    lw_list untried;
} visit;

/* An empty successor is visited last and so comes first: blending its values then costs nothing. */
static visit *begin_visit(lw_cfg *cfg, LLVMBasicBlockRef block) {
    visit *begun = lw_new(visit, 1);
    begun->node = add_node(cfg, block);
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = LLVMGetNumSuccessors(terminator); i-- > 0;)
        if (is_empty(LLVMGetSuccessor(terminator, i)))
            lw_push(&begun->untried, LLVMGetSuccessor(terminator, i));
    for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++)
        if (!is_empty(LLVMGetSuccessor(terminator, i)))
            lw_push(&begun->untried, LLVMGetSuccessor(terminator, i));
    return begun;
}

static void sort_in_reverse_postorder(lw_cfg *cfg, LLVMValueRef function) {
    lw_list path = {0}, finished = {0};
    lw_push(&path, begin_visit(cfg, LLVMGetEntryBasicBlock(function)));
    while (path.count) {
        visit *last = path.items[path.count - 1];
        LLVMBasicBlockRef next = lw_pop(&last->untried);
        if (!next)
            lw_push(&finished, ((visit *)lw_pop(&path))->node);
        else if (!lw_node_of(cfg, next))
            lw_push(&path, begin_visit(cfg, next));
    }
    cfg->nodes = lw_new(lw_node *, finished.count + 1);
    for (lw_node *node; (node = lw_pop(&finished));) {
        node->index = cfg->count++;
        cfg->nodes[node->index] = node;
    }
}

static void link_nodes(lw_cfg *cfg) {
    lw_each_node (node, cfg) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(node->block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
            lw_node *successor = lw_node_of(cfg, LLVMGetSuccessor(terminator, i));
            lw_push(&node->successors, successor);
            lw_push(&successor->predecessors, node);
        }
    }
}

static lw_node *common_dominator(lw_node *a, lw_node *b) {
    while (a != b) {
        if (a->index > b->index)
            a = a->parent;
        else
            b = b->parent;
    }
    return a;
}

/* In a reducible graph, one pass that ignores back edges is enough. */
static void find_dominators(lw_cfg *cfg) {
    lw_each_node (node, cfg)
        lw_each (lw_node *, from, &node->predecessors)
            if (!lw_is_back_edge(from, node))
                node->parent = node->parent ? common_dominator(node->parent, from) : from;
}

static lw_node *outermost_loop_so_far(lw_node *node) {
    node = node->loop ? node->loop : node;
    while (node->outer_loop)
        node = node->outer_loop;
    return node;
}

static void collect_loop(lw_node *header) {
    lw_list pending = {0};
    lw_each (lw_node *, from, &header->predecessors)
        if (lw_is_back_edge(from, header))
            lw_push(&pending, from);
    if (pending.count)
        header->loop = header;
    for (lw_node *node; (node = lw_pop(&pending));) {
        node = outermost_loop_so_far(node);
        if (node->index <= header->index)
            continue;
        if (lw_is_header(node))
            node->outer_loop = header;
        else
            node->loop = header;
        lw_each (lw_node *, from, &node->predecessors)
            lw_push(&pending, from);
    }
}

static bool is_inside(const lw_node *node, const lw_node *header) {
    const lw_node *loop = node->loop;
    while (loop && loop != header)
        loop = loop->outer_loop;
    return loop != NULL;
}

static void find_loops(lw_cfg *cfg) {
    for (unsigned i = cfg->count; i-- > 0;)
        collect_loop(cfg->nodes[i]);
    lw_each_node (node, cfg) {
        for (lw_node *loop = node->loop; loop; loop = loop->outer_loop)
            node->depth++;
        for (lw_node *loop = node->parent ? node->parent->loop : NULL; loop && !is_inside(node, loop);
             loop = loop->outer_loop)
            node->parent = loop;
    }
}

/* A preorder walk of the dominator tree, with a header's children inside its loop ahead of those outside. */
static void sort_compactly(lw_cfg *cfg) {
    lw_list *children = lw_new(lw_list, cfg->count), pending = {0};
    for (int inside = 0; inside < 2; inside++)
        for (unsigned i = cfg->count; i-- > 1;)
            if (is_inside(cfg->nodes[i], cfg->nodes[i]->parent) == inside)
                lw_push(&children[cfg->nodes[i]->parent->index], cfg->nodes[i]);
    lw_push(&pending, cfg->nodes[0]);
    for (unsigned i = 0; i < cfg->count; i++) {
        lw_node *node = lw_pop(&pending);
        lw_each (lw_node *, child, &children[node->index])
            lw_push(&pending, child);
        node->index = i;
        cfg->nodes[i] = node;
    }
    for (unsigned i = cfg->count; i-- > 0;) {
        lw_node *node = cfg->nodes[i];
        node->subtree_end = LW_MAX(node->subtree_end, i + 1);
        if (node->parent)
            node->parent->subtree_end = LW_MAX(node->parent->subtree_end, node->subtree_end);
        for (lw_node *loop = node->loop; loop && !loop->loop_end; loop = loop->outer_loop)
            loop->loop_end = i + 1;
    }
}

static lw_cfg *graph_with_dominators(LLVMValueRef function) {
    lw_cfg *cfg = lw_new(lw_cfg, 1);
    sort_in_reverse_postorder(cfg, function);
    link_nodes(cfg);
    find_dominators(cfg);
    return cfg;
}

bool lw_is_reducible(LLVMValueRef function) {
    const lw_cfg *cfg = graph_with_dominators(function);
    lw_each_node (node, cfg)
        lw_each (lw_node *, to, &node->successors)
            if (lw_is_back_edge(node, to) && common_dominator(node, to) != to)
                return false;
    return true;
}

lw_cfg *lw_build_cfg(LLVMValueRef function) {
    lw_cfg *cfg = graph_with_dominators(function);
    find_loops(cfg);
    sort_compactly(cfg);
    return cfg;
}
