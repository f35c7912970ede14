/* Works out, for each block, the set of later blocks at which lanes may be waiting, and from it the routes. */
#include "compiler/analysis/linearize.h"

typedef struct {
    const lw_cfg *cfg;
    lw_route *routes;
    lw_list *waiting;   /* for each node: where other lanes may be waiting while it runs */
    unsigned *furthest; /* for each node: the last node at which it may leave lanes waiting */
} planner;

static bool add_once(lw_list *set, lw_node *node) {
    bool is_new = !lw_contains(set, node);
    if (is_new)
        lw_push(set, node);
    return is_new;
}

static lw_node *earliest(const lw_list *set, lw_node *best) {
    lw_each (lw_node *, node, set)
        if (!best || node->index < best->index)
            best = node;
    return best;
}

/* The vector moves to `next`, and all the other places stay waiting. Returns whether that was news. */
static bool hand_over(planner *p, const lw_list *places, const lw_node *next) {
    bool changed = false;
    lw_each (lw_node *, place, places)
        if (place != next)
            changed |= add_once(&p->waiting[next->index], place);
    return changed;
}

/* Returns whether a loop's header has learnt of lanes that wait at an exit. */
static bool route_node(planner *p, lw_node *node) {
    lw_route *route = &p->routes[node->index];
    const lw_list *waiting = &p->waiting[node->index];
    route->skip = earliest(waiting, NULL);
    for (size_t i = 0; i < node->successors.count; i++) {
        lw_node *target = node->successors.items[i];
        if (lw_is_back_edge(node, target)) {
            route->next[i] = target;
            if (route->skip)
                hand_over(p, waiting, route->skip);
            return hand_over(p, waiting, target);
        }
        lw_list targets = route->diverges ? node->successors : (lw_list){&node->successors.items[i], 1, 1};
        route->next[i] = earliest(waiting, earliest(&targets, NULL));
        hand_over(p, waiting, route->next[i]);
        hand_over(p, &targets, route->next[i]);
        p->routes[target->index].merges |= lw_contains(waiting, target);
        if (route->diverges || route->next[i] != target)
            p->furthest[node->index] = LW_MAX(p->furthest[node->index], target->index);
    }
    return false;
}

static bool may_leave_lanes_past(const planner *p, unsigned first, unsigned end, unsigned limit) {
    for (unsigned i = first; i < end; i++)
        if (p->furthest[i] > limit)
            return true;
    return false;
}

/* Whether the loop may go round while lanes wait at one of its exits. Others may have waited there before it began,
 * from an earlier round of an outer loop. */
static bool loses_lanes(const planner *p, const lw_node *header) {
    lw_each (lw_node *, place, &p->waiting[header->loop_end - 1])
        lw_each (lw_node *, predecessor, &place->predecessors)
            if (lw_in_loop(predecessor, header))
                return true;
    return false;
}

/* A node has the lanes of its dominator, unless some may have been left waiting further on. */
static lw_node *find_mask_owner(const planner *p, lw_node *node) {
    lw_node *from = node->parent;
    if (!from)
        return node;
    if (lw_is_header(node))
        return loses_lanes(p, node) ? node : p->routes[from->index].mask_owner;
    if (lw_is_header(from) && !lw_in_loop(node, from))
        from = from->parent;
    return may_leave_lanes_past(p, from->index, node->index, node->index) ? node : p->routes[from->index].mask_owner;
}

void lw_linearize(const lw_cfg *cfg, lw_route *routes) {
    planner p = {cfg, routes, lw_new(lw_list, cfg->count), lw_new(unsigned, cfg->count)};
    for (bool again = true; again;) {
        again = false;
        lw_each_node (node, cfg)
            again |= route_node(&p, node);
    }
    lw_each_node (node, cfg)
        routes[node->index].mask_owner = find_mask_owner(&p, node);
}
