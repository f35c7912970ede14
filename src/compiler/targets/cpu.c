/* The CPU's pipeline. */
#include "compiler/targets/cpu.h"

#include "compiler/builtins/link.h"
#include "compiler/check/check.h"
#include "compiler/passes/passes.h"
#include "compiler/targets/isa.h"
#include "compiler/targets/x86.h"

#include <llvm-c/Support.h>

#define COMBINE "instcombine<no-verify-fixpoint>"
#define TIDY "early-cse<memssa>," COMBINE ",simplifycfg"

static const lw_pass preparation[] = {
    {"excuse-offered-values", lw_excuse_offered_values, NULL},
    {"keep-in-step", lw_keep_in_step, NULL},
    {"link-builtins", lw_link_builtins, NULL},
    {"retarget", lw_retarget_to_x86, NULL},
    {"fold-constant-queries", lw_fold_constant_queries, NULL},
    {"guard-divisors", lw_guard_divisors, NULL},
    {"hold-votes", lw_hold_votes_in_regions, NULL},
    {"pin-variables", lw_pin_variables, NULL},
    {"wrap-kernel", lw_wrap_kernel, NULL},
    {"add-checks", lw_add_checks, NULL},
    {"inline", NULL, "cgscc(inline<only-mandatory>,function(sroa,early-cse,simplifycfg))"},
    {"empty-inlined", lw_empty_inlined_functions, NULL},
    {"repeat-pins", lw_repeat_pins, NULL},
    {"find-plain-talk", lw_find_plain_talk, NULL},
    {"choose-traversal", lw_choose_traversal, NULL},
    {"answer-queries", lw_answer_queries, NULL},
};

/* Nothing here duplicates code along a branch, or widens a counter: either costs little in one lane, and much in 16. */
static const lw_pass optimization[] = {
    {"discourage-wide-integers", lw_discourage_wide_integers, NULL},
    {"simplify", NULL, "globaldce,function(sroa," TIDY ",loop-mssa(loop-rotate,licm),simplifycfg)"},
    {"fold-math", lw_fold_math_primitives, NULL},
};

static const lw_pass unrolling[] = {
    {"mark-unrolling", lw_mark_unrolling, NULL},
    {"unroll", NULL, "function(loop(loop-deletion,loop-unroll-full),sroa," TIDY ")"},
};

static const lw_pass scalarization[] = {
    {"fold-unrolled-math", lw_fold_math_primitives, NULL},
    {"scalarize", lw_scalarize, NULL},
    {"expand-copies", lw_expand_copies, NULL},
    {"simplify-scalars", NULL, "function(sroa," TIDY ",loop-mssa(licm),dse,adce)"},
    {"merge-stores", NULL, "function(simplifycfg<hoist-common-insts>,mldst-motion<split-footer-bb>," TIDY ")"},
    {"forget-scopes", lw_forget_scopes, NULL},
    {"narrow-integers", lw_narrow_integers, NULL},
    {"find-local-atomics", lw_find_local_atomics, NULL},
    {"find-deferrable-atomics", lw_find_deferrable_atomics, NULL},
    {"describe-buffers", lw_describe_buffers, NULL},
    {"split-inductions", lw_split_inductions, NULL},
    {"unroll-rows", lw_unroll_rows, NULL},
};

static const lw_pass vectorization[] = {
    {"allow-wide-integers", lw_allow_wide_integers, NULL},
    {"split-at-barriers", lw_split_at_barriers, NULL},
    {"limit-regions", lw_limit_regions, NULL},
    {"vectorize", lw_vectorize, NULL},
    {"group-loops", lw_add_group_loops, NULL},
    {"unlock-local-atomics", lw_unlock_local_atomics, NULL},
    {"select-math", lw_select_math_primitives, NULL},
    {"assemble", NULL, "globaldce,function(mem2reg,adce),always-inline,globaldce"},
    {"clean-up", NULL, "function(sroa,early-cse," COMBINE ",simplifycfg,loop-mssa(licm))"},
    {"simplify-counters", lw_simplify_counters, NULL},
    {"clean-up-counters", NULL, "function(early-cse,adce)"},
    {"defer-atomics", lw_defer_atomics, NULL},
    {"widen-masks", lw_widen_masks, NULL},
    {"guard-mask-shifts", lw_guard_mask_shifts, NULL},
    {"split-long-blocks", lw_split_long_blocks, NULL},
    {"guard-quotients", lw_guard_quotients, NULL},
    {"show-variables", lw_show_variables, NULL},
};

void lw_compile_for_cpu(lw_unit *unit) {
    const char *options[] = {"lanework-compile", "-unroll-threshold=400", "-pragma-unroll-threshold=6000",
                             LW_INLINE_WIDE_CONVERSIONS};
    LLVMParseCommandLineOptions(LW_COUNT(options), options, "");
    if (unit->effort >= LW_EFFORT_SCALAR)
        unit->variant.width = 1;
    else if (unit->effort == LW_EFFORT_PLAIN && !unit->variant.width)
        unit->variant.width = lw_isa_of(&unit->variant)->vector_bytes / sizeof(float);
    bool optimizes = unit->optimize && !(unit->variant.facts & LW_CPU_CHECKED);

    lw_run_passes(unit, preparation, LW_COUNT(preparation));
    if (optimizes)
        lw_run_passes(unit, optimization, LW_COUNT(optimization));
    if (optimizes && unit->effort == LW_EFFORT_FULL)
        lw_run_passes(unit, unrolling, LW_COUNT(unrolling));
    lw_run_passes(unit, scalarization, LW_COUNT(scalarization));
    lw_run_passes(unit, vectorization, LW_COUNT(vectorization));
}
