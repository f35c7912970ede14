/* Asks LLVM to unroll fully the loops that index a private array, well past its usual limit: with constant indexes
 * the array dissolves into registers. If the budget cannot pay for all that would be unrolled, the loops that would
 * grow largest stay loops. */
#include "compiler/analysis/calls.h"
#include "compiler/analysis/unrolling.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/budget.h"
#include "compiler/passes/passes.h"

#include <math.h>

typedef struct {
    lw_loops loops;
    const double *node_sizes;
} studied_function;

static double foresee(const lw_list *functions, double largest) {
    double size = 0;
    lw_each (const studied_function *, each, functions)
        size += lw_foresee_unrolling(&each->loops, each->node_sizes, largest);
    return size;
}

static void mark(lw_unit *unit, const lw_node *header, const lw_loop_facts *facts) {
    if (!facts->is_too_large && facts->wish != LW_WISH_OF_ARRAY)
        return;
    LLVMMetadataRef name =
        lw_metadata_string(facts->is_too_large ? "llvm.loop.unroll.disable" : "llvm.loop.unroll.full");
    lw_each (lw_node *, latch, &header->predecessors) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(latch->block);
        if (!lw_is_back_edge(latch, header))
            continue;
        lw_set_loop_property(branch, &name, 1);
        if (facts->is_too_large)
            lw_remark_on(unit, branch, "loop", "unrolling it would pass the budget");
    }
}

void lw_mark_unrolling(lw_unit *unit) {
    lw_list functions = lw_call_tree(unit->root), studied = {0};
    lw_each (LLVMValueRef, function, &functions) {
        studied_function *each = lw_new(studied_function, 1);
        each->loops = lw_study_loops(unit, function, false);
        each->node_sizes = lw_node_sizes(each->loops.cfg);
        lw_push(&studied, each);
    }
    double rolled = foresee(&studied, 0);
    lw_spend(unit, LW_FOR_INLINING, rolled - unit->budget.source_size);

    double largest = rolled + lw_budget_left(unit);
    while (!lw_try_to_spend(unit, LW_FOR_UNROLLING, foresee(&studied, largest) - rolled))
        largest = floor(largest / 2);
    lw_each (const studied_function *, each, &studied)
        lw_each_node (header, each->loops.cfg)
            if (lw_is_header(header))
                mark(unit, header, &each->loops.facts[header->index]);
}
