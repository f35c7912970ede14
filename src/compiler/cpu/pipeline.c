/* The CPU's pipeline. */
#include "compiler/cpu/pipeline.h"

#include "compiler/builtins/link.h"
#include "compiler/cpu/check/check.h"
#include "compiler/cpu/passes/passes.h"
#include "compiler/cpu/vectorize/choose.h"
#include "compiler/cpu/vectorize/propose.h"
#include "compiler/cpu/vectorize/refill.h"
#include "compiler/cpu/vectorize/sieve.h"
#include "compiler/cpu/vectorize/vectorize.h"

#define COMBINE "instcombine<no-verify-fixpoint>"
#define TIDY "early-cse<memssa>," COMBINE ",simplifycfg"

static const lw_pass preparation[] = {
    {"excuse-offered-values", .run = lw_excuse_offered_values},
    {"keep-in-step", .run = lw_keep_in_step},
    {"link-builtins", .run = lw_link_builtins},
    {"retarget", .run = lw_retarget_to_processor},
    {"fold-constant-queries", .run = lw_fold_constant_queries},
    {"guard-divisors", .run = lw_guard_divisors},
    {"hold-votes", .run = lw_hold_votes_in_regions},
    {"pin-variables", .run = lw_pin_variables},
    {"wrap-kernel", .run = lw_wrap_kernel},
    {"tidy-functions", .run = lw_tidy_functions},
    {"settle-math", .run = lw_settle_math},
    {"plan-growth", .run = lw_plan_growth},
    {"add-checks", .run = lw_add_checks},
    {"inline", .llvm = "cgscc(inline<only-mandatory>,function(sroa,early-cse,simplifycfg))"},
    {"empty-inlined", .run = lw_empty_inlined_functions},
    {"pass-inputs", .run = lw_pass_cpu_inputs},
    {"repeat-pins", .run = lw_repeat_pins},
    {"find-plain-talk", .run = lw_find_plain_talk},
    {"choose-traversal", .run = lw_choose_traversal},
    {"answer-queries", .run = lw_answer_queries},
};

/* Rotating a loop and combining comparisons take quadratic time in a switch of thousands of cases. */
static bool is_sprawling(const lw_unit *unit) {
    enum { MOST_BLOCKS = 1000 };
    lw_each_function (function, unit->module)
        if (unit->is_quick && LLVMCountBasicBlocks(function) > MOST_BLOCKS)
            return true;
    return false;
}

static void simplify(lw_unit *unit) {
    const char *loops = is_sprawling(unit) ? "licm" : "loop-rotate,licm";
    lw_run_llvm(unit, lw_format("globaldce,function(sroa," TIDY ",loop-mssa(%s),simplifycfg)", loops));
}

static void specialize(lw_unit *unit) {
    lw_cpu(unit)->has_alternatives = lw_may_have_alternatives(unit);
    lw_fix_values(unit);
    if (unit->alternative->fixed_count)
        simplify(unit);
}

/* Nothing here duplicates code along a branch, or widens a counter: either costs little in one lane, and much in 16. */
static const lw_pass optimization[] = {
    {"discourage-wide-integers", .run = lw_discourage_wide_integers},
    {"forget-private-volatile", .run = lw_forget_private_volatile},
    {"simplify", .run = simplify},
    {"fix-values", .run = specialize},
    {"fold-math", .run = lw_fold_math_primitives},
};

static const lw_pass unrolling[] = {
    {"drop-single-rounds", .run = lw_drop_single_rounds},
    {"mark-unrolling", .run = lw_mark_unrolling},
    {"unroll", .llvm = "function(loop(loop-deletion,loop-unroll-full),sroa," TIDY ")"},
};

static const lw_pass scalarization[] = {
    {"fold-unrolled-math", .run = lw_fold_math_primitives},
    {"scalarize", .run = lw_scalarize},
    {"expand-copies", .run = lw_expand_copies},
    {"simplify-scalars", .llvm = "function(sroa," TIDY ",loop-mssa(licm),instsimplify,dse,adce)"},
    {"merge-stores", .llvm = "function(simplifycfg<hoist-common-insts>,mldst-motion<split-footer-bb>," TIDY ")",
     .is_refinement = true},
    {"pass-fields", .run = lw_pass_fields, .is_refinement = true},
    {"forget-scopes", .run = lw_forget_scopes},
    {"find-retries", .run = lw_find_retries},
    {"find-local-atomics", .run = lw_find_local_atomics},
    {"find-deferrable-atomics", .run = lw_find_deferrable_atomics},
    {"describe-buffers", .run = lw_describe_buffers},
    {"join-rounds", .run = lw_join_rounds, .is_refinement = true},
    {"split-inductions", .run = lw_split_inductions},
    {"split-local-vectors", .run = lw_split_local_vectors, .is_refinement = true},
    {"transpose-local-rows", .run = lw_transpose_local_rows, .is_refinement = true},
    {"forget-global-volatile", .run = lw_forget_global_volatile},
    {"unroll-rows", .run = lw_unroll_rows, .is_refinement = true},
    {"pack-sums", .run = lw_pack_sums, .is_refinement = true},
    {"narrow-integers", .run = lw_narrow_integers, .is_refinement = true},
    {"split-bounds", .run = lw_split_bounds, .is_refinement = true},
};

static void clean_up(lw_unit *unit) {
    const char *combine = is_sprawling(unit) ? "instsimplify" : COMBINE;
    lw_run_llvm(unit, lw_format("function(sroa,early-cse,%s,simplifycfg,loop-mssa(licm))", combine));
}

static const lw_pass vectorization[] = {
    {"allow-wide-integers", .run = lw_allow_wide_integers},
    {"split-at-barriers", .run = lw_split_at_barriers},
    {"limit-regions", .run = lw_limit_regions},
    {"release-votes", .run = lw_release_votes, .is_refinement = true},
    {"choose-lanes", .run = lw_choose_lanes},
    {"lay-out-tile-frames", .run = lw_lay_out_tile_frames},
    {"refill-lanes", .run = lw_refill_lanes},
    {"add-sieves", .run = lw_add_sieves, .is_refinement = true},
    {"vectorize", .run = lw_vectorize},
    {"group-loops", .run = lw_add_group_loops},
    {"unlock-local-atomics", .run = lw_unlock_local_atomics},
    {"select-math", .run = lw_select_math_primitives},
    {"assemble", .llvm = "globaldce,function(mem2reg,adce),always-inline,globaldce,deadargelim"},
    {"clean-up", .run = clean_up},
    {"simplify-counters", .run = lw_simplify_counters, .is_refinement = true},
    {"clean-up-counters", .llvm = "function(early-cse,adce)", .is_refinement = true},
    {"defer-atomics", .run = lw_defer_atomics},
    {"widen-masks", .run = lw_widen_masks},
    {"allow-gathers", .run = lw_allow_gathers},
    {"split-long-blocks", .run = lw_split_long_blocks},
    {"avoid-faults", .run = lw_avoid_processor_faults},
    {"show-variables", .run = lw_show_variables},
    {"hurry", .run = lw_hurry_code_generator},
};

static void begin(lw_unit *unit, const lw_request *request) {
    lw_cpu_state *cpu = unit->target = lw_new(lw_cpu_state, 1);
    cpu->variant = request->variant;
    cpu->isa = lw_isa_of(cpu->variant.isa);
    if (unit->effort == LW_EFFORT_FULL)
        cpu->tactic = lw_tactic_named(request->alternative.tactic.name);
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
    lw_configure_llvm(unit, 400, 6000);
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
