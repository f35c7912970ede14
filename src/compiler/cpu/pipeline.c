/* The CPU's pipeline. */
#include "compiler/cpu/pipeline.h"

#include "compiler/builtins/link.h"
#include "compiler/cpu/check/check.h"
#include "compiler/cpu/passes/passes.h"
#include "compiler/cpu/vectorize/choose.h"
#include "compiler/cpu/vectorize/vectorize.h"

#include <llvm-c/Support.h>

#define COMBINE "instcombine<no-verify-fixpoint>"
#define TIDY "early-cse<memssa>," COMBINE ",simplifycfg"

static const lw_pass preparation[] = {
    {"excuse-offered-values", lw_excuse_offered_values, NULL},
    {"keep-in-step", lw_keep_in_step, NULL},
    {"link-builtins", lw_link_builtins, NULL},
    {"retarget", lw_retarget_to_processor, NULL},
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
    {"choose-lanes", lw_choose_lanes, NULL},
    {"lay-out-tile-frames", lw_lay_out_tile_frames, NULL},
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
    {"split-long-blocks", lw_split_long_blocks, NULL},
    {"avoid-faults", lw_avoid_processor_faults, NULL},
    {"show-variables", lw_show_variables, NULL},
};

static void begin(lw_unit *unit, const lw_request *request) {
    lw_cpu_state *cpu = unit->target = lw_new(lw_cpu_state, 1);
    cpu->variant = request->variant;
    cpu->isa = lw_isa_of(cpu->variant.isa);
    if (unit->effort >= LW_EFFORT_SCALAR)
        cpu->variant.width = 1;
    else if (unit->effort == LW_EFFORT_PLAIN && !cpu->variant.width)
        cpu->variant.width = cpu->isa->vector_bytes / sizeof(float);
    unit->debug &= !(cpu->variant.facts & LW_CPU_CHECKED);
}

void lw_compile_variables_for_cpu(lw_unit *unit, const lw_request *request) {
    begin(unit, request);
    lw_retarget_to_processor(unit);
}

void lw_compile_for_cpu(lw_unit *unit, const lw_request *request) {
    const char *options[] = {"lanework-compile", "-unroll-threshold=400", "-pragma-unroll-threshold=6000",
                             LW_INLINE_WIDE_CONVERSIONS};
    LLVMParseCommandLineOptions(LW_COUNT(options), options, "");
    if (unit->wants_quick && unit->optimize && unit->effort == LW_EFFORT_FULL) {
        unit->effort = LW_EFFORT_PLAIN;
        unit->is_quick = true;
        unit->best_milliseconds = 100;
    }
    begin(unit, request);
    unit->sub_group_size = lw_cpu_sub_group_size(request->variant.isa, unit->info->required_sub_group_size);
    unit->largest_group = LW_CPU_MAX_GROUP_SIZE;
    bool optimizes = unit->optimize && !(request->variant.facts & LW_CPU_CHECKED);

    lw_run_passes(unit, preparation, LW_COUNT(preparation));
    if (optimizes)
        lw_run_passes(unit, optimization, LW_COUNT(optimization));
    if (optimizes && unit->effort == LW_EFFORT_FULL)
        lw_run_passes(unit, unrolling, LW_COUNT(unrolling));
    lw_run_passes(unit, scalarization, LW_COUNT(scalarization));
    lw_run_passes(unit, vectorization, LW_COUNT(vectorization));
}
