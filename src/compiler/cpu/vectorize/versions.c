/* Each further pattern costs a copy of the function. When the budget cannot pay for one, a version is made general
 * enough to serve both calls. That can be done in place, as a function is analysed only after all its callers. */
#include "compiler/cpu/vectorize/versions.h"

#include "compiler/analysis/instructions.h"
#include "compiler/cpu/state/state.h"
#include "compiler/passes/budget.h"

#include <string.h>

enum { MOST_PATTERNS = 4 };

/* An argument travels as its leaders or as vectors, and not as both; so strides beside vectors become a guess. */
static lw_shape passable(const lw_lanes *lanes, lw_shape shape) {
    unsigned within = lw_within_vector(lanes);
    if (shape.trust == LW_EXACT && !(shape.unknown & within))
        return shape;
    bool has_strides = lw_has_few_leaders(&shape, within) && shape.varies & within;
    lw_shape passed = has_strides ? lw_guess_shape(shape, 0) : lw_opaque_shape(shape.varies);
    passed.strays = shape.strays;
    return passed;
}

/* Of the function's own arguments only the strides count, or nearly every call would have a pattern of its own. */
static void simplify_pattern(lw_version *version) {
    for (unsigned i = 0; i < LLVMCountParams(version->scalar); i++) {
        lw_shape *shape = &version->shapes[i];
        *shape = passable(&version->lanes, *shape);
        if (i < LW_INPUT_ARGUMENTS)
            continue;
        shape->alignment = 0;
        shape->significant = 64;
        shape->positional = shape->follows_group = false;
        shape->strays = true;
    }
}

static bool has_same_pattern(const lw_version *a, const lw_version *b) {
    for (unsigned i = 0; i < LLVMCountParams(a->scalar); i++)
        if (!lw_same_shape(&a->shapes[i], &b->shapes[i]))
            return false;
    return a->is_masked == b->is_masked;
}

/* The most special pattern that serves the calls of both. */
static lw_version join(const lw_version *a, const lw_version *b) {
    unsigned count = LLVMCountParams(a->scalar);
    lw_version joined = {a->scalar, a->lanes, lw_new(lw_shape, count), .is_masked = a->is_masked || b->is_masked};
    for (unsigned i = 0; i < count; i++)
        joined.shapes[i] = lw_join_shapes(a->shapes[i], b->shapes[i]);
    simplify_pattern(&joined);
    return joined;
}

typedef struct {
    lw_unit *unit;
    lw_map by_scalar; /* lists of versions */
} planner;

static lw_list *versions_of(planner *p, LLVMValueRef scalar) {
    if (!lw_get(&p->by_scalar, scalar))
        lw_put(&p->by_scalar, scalar, lw_new(lw_list, 1));
    return lw_get(&p->by_scalar, scalar);
}

/* One that serves as it is, or else the last, made more general. */
static lw_version *share(const lw_list *alike, const lw_version *wanted) {
    lw_each (lw_version *, version, alike) {
        lw_version joined = join(version, wanted);
        if (has_same_pattern(&joined, version))
            return version;
    }
    lw_version *last = alike->items[alike->count - 1];
    *last = join(last, wanted);
    return last;
}

static lw_version *version_for(planner *p, lw_version *wanted) {
    lw_list alike = {0}, *all = versions_of(p, wanted->scalar);
    lw_each (lw_version *, version, all) {
        if (memcmp(&version->lanes, &wanted->lanes, sizeof wanted->lanes) != 0)
            continue;
        if (has_same_pattern(version, wanted))
            return version;
        lw_push(&alike, version);
    }
    bool may_add =
        !alike.count || (alike.count < MOST_PATTERNS &&
                         lw_try_to_spend(p->unit, LW_FOR_CALL_PATTERNS, lw_instruction_count(wanted->scalar)));
    if (!may_add)
        return share(&alike, wanted);
    lw_push(all, wanted);
    return wanted;
}

static void plan_call(planner *p, lw_lane_plan *plan, const lw_node *node, LLVMValueRef call) {
    lw_version *wanted = lw_new(lw_version, 1);
    *wanted = (lw_version){
        .scalar = lw_callee(call),
        .lanes = plan->analysis->lanes,
        .shapes = lw_new(lw_shape, lw_operand_count(call)),
        .is_masked = lw_is_masked(plan->analysis, node),
    };
    for (unsigned i = 0; i < lw_operand_count(call); i++)
        wanted->shapes[i] = lw_shape_of(plan->analysis, LLVMGetOperand(call, i));
    simplify_pattern(wanted);
    lw_put(&plan->callees, call, version_for(p, wanted));
}

static void plan_calls(planner *p, lw_lane_plan *plan) {
    lw_each_node (node, plan->analysis->cfg)
        lw_each_instruction (instruction, node->block)
            if (lw_is_real_call(instruction))
                plan_call(p, plan, node, instruction);
}

static lw_divergence *analyze(const lw_unit *unit, const lw_version *version) {
    lw_divergence *analysis = lw_new(lw_divergence, 1);
    *analysis = (lw_divergence){
        .cfg = lw_build_cfg(version->scalar),
        .lanes = version->lanes,
        .parameters = version->shapes,
        .partial = version->is_masked,
        .small_objects = lw_cpu(unit)->variant.facts & LW_CPU_SMALL_OBJECTS,
    };
    lw_analyze_divergence(analysis);
    return analysis;
}

lw_list lw_plan_versions(lw_unit *unit, const lw_list *plans) {
    planner p = {.unit = unit};
    lw_each (lw_lane_plan *, plan, plans)
        plan_calls(&p, plan);
    lw_list functions = lw_call_tree(unit->root), versions = {0};
    lw_each (LLVMValueRef, function, &functions) {
        lw_each (lw_version *, version, versions_of(&p, function)) {
            version->plan.analysis = analyze(unit, version);
            plan_calls(&p, &version->plan);
            lw_push(&versions, version);
        }
    }
    return versions;
}
