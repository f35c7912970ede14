/* Opens the budget, and chooses what to inline. This is also where the compiler settles on quick code, if the best
 * would take long: quick code is what the same passes make of a budget that is next to nothing. */
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/passes/passes.h"
#include "compiler/cpu/passes/share_calls.h"
#include "compiler/passes/budget.h"

enum {
    LEAST_BUDGET = 40000,
    BUDGET_PER_INSTRUCTION = 4,
    QUICK_BUDGET = 64,
    BARRIER_SIZE = 100, /* it makes a region, with its loops and what crosses into it */
    LONGEST_WAIT =
        20, /* in milliseconds; for less, quick code would save too little to be worth a second compilation */
};

/* Whether they do shows only after inlining. */
static bool may_run_in_step(const lw_unit *unit) {
    return lw_uses_primitive(unit, "__lw_sub_group_") || lw_uses_primitive(unit, LW_IN_STEP) ||
           (lw_observes_group(unit) && lw_shares_local_memory(unit));
}

/* A debugger's variables and the checker's hooks are placed in the code as it was written, and are followed within
 * one function. */
static bool is_watched(const lw_unit *unit) {
    return unit->debug || lw_cpu(unit)->variant.facts & LW_CPU_CHECKED;
}

void lw_tidy_functions(lw_unit *unit) {
    const lw_cpu_variant *variant = &lw_cpu(unit)->variant;
    if (is_watched(unit))
        return;
    lw_tidy_each_function(unit);
    lw_specialize_images(unit, LW_INPUT_ARGUMENTS, variant->known, variant->known_count);
}

/* Fitted to the kernels of real programs. A small kernel costs more for its size, as it gets tiles and second copies.
 */
static unsigned milliseconds_for(double size) {
    enum { START = 8, SMALL = 400 };
    return LW_MIN(START + size / 20 + LW_MIN(size, SMALL) / 4, UINT32_MAX);
}

/* By __attribute__((hot)), the source says what the driver would otherwise have to find out. */
static bool is_declared_hot(const lw_unit *unit) {
    lw_each_function (function, unit->module)
        if (lw_find_attribute(function, LLVMAttributeFunctionIndex, "hot"))
            return true;
    return false;
}

static void choose_speed(lw_unit *unit, const lw_call_graph *graph) {
    double most = graph->source_size + unit->budget.limit;
    double best_size = lw_foresee_inlining(graph, lw_largest_inlined(unit, graph), most);
    unit->best_milliseconds = milliseconds_for(best_size);
    bool could_do_better = unit->optimize && unit->effort == LW_EFFORT_FULL;
    bool is_worth_hurrying = unit->best_milliseconds > LONGEST_WAIT && !is_declared_hot(unit);
    unit->is_quick = could_do_better && (unit->wants_quick || (unit->allows_quick && is_worth_hurrying));
}

void lw_plan_growth(lw_unit *unit) {
    if (is_watched(unit)) {
        lw_open_budget(unit, lw_instructions_below(unit->root).count, LEAST_BUDGET, BUDGET_PER_INSTRUCTION);
        lw_inline_everything(unit);
        return;
    }
    lw_root_rules rules = {.barriers = true, .locks = may_run_in_step(unit), .barrier_size = BARRIER_SIZE};
    lw_call_graph graph = lw_build_call_graph(unit, rules);
    lw_open_budget(unit, graph.source_size, LEAST_BUDGET, BUDGET_PER_INSTRUCTION);
    lw_allow_shared_calls(unit, &graph);
    choose_speed(unit, &graph);
    if (unit->is_quick || unit->effort > LW_EFFORT_FULL) {
        lw_open_budget(unit, graph.source_size, QUICK_BUDGET, 0);
        lw_allow_shared_calls(unit, &graph);
    }
    lw_choose_inlined(unit, &graph);
    lw_share_calls(unit, &graph);
}

void lw_pass_cpu_inputs(lw_unit *unit) {
    lw_pass_inputs(unit, LW_INPUT_ARGUMENTS, true);
}
