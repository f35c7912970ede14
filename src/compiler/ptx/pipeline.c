/* The pipeline for NVIDIA's GPUs. The hardware runs the work-items, so after the entry is made LLVM does the rest. */
#include "compiler/ptx/pipeline.h"

#include "compiler/builtins/link.h"
#include "compiler/ir/reply.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/budget.h"
#include "compiler/ptx/passes.h"
#include "compiler/ptx/text.h"

#include <string.h>

#define TRIPLE "nvptx64-nvidia-cuda"

/* Newest first, each with the oldest PTX that serves it. The driver compiles PTX for any later GPU too. */
static const struct {
    uint32_t sm, ptx;
} architectures[] = {{90, 78}, {89, 78}, {86, 78}, {80, 78}, {75, 70}, {70, 70}, {61, 70}, {60, 70}, {50, 70}};

static void start_ptx(void) {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
}

static LLVMTargetMachineRef make_machine(const lw_unit *unit) {
    LLVMCodeGenOptLevel level = unit->effort == LW_EFFORT_NONE ? LLVMCodeGenLevelNone : LLVMCodeGenLevelDefault;
    uint32_t sm = lw_ptx(unit)->variant.sm;
    for (size_t i = 0; i < LW_COUNT(architectures); i++) {
        if (architectures[i].sm > sm)
            continue;
        LLVMTargetRef target = LLVMGetTargetFromName("nvptx64");
        const char *gpu = lw_format("sm_%u", architectures[i].sm);
        const char *features = lw_format("+ptx%u", architectures[i].ptx);
        return LLVMCreateTargetMachine(target, TRIPLE, gpu, features, level, LLVMRelocDefault, LLVMCodeModelDefault);
    }
    lw_fatal("a GPU of compute capability %u.%u is too old", sm / 10, sm % 10);
}

static void retarget(lw_unit *unit) {
    start_ptx();
    unit->machine = make_machine(unit);
    LLVMSetTarget(unit->module, TRIPLE);
    LLVMSetModuleDataLayout(unit->module, LLVMCreateTargetDataLayout(unit->machine));
    lw_each_function (function, unit->module) {
        lw_use_c_convention(function);
        if (unit->flushes_denormals && !LLVMIsDeclaration(function))
            LLVMAddTargetDependentFunctionAttr(function, "denormal-fp-math-f32", "preserve-sign,preserve-sign");
    }
}

/* There is no quick code, so the first launch waits for all of this budget. */
static void plan_growth(lw_unit *unit) {
    enum { LEAST_BUDGET = 30000, BUDGET_PER_INSTRUCTION = 2 };
    lw_tidy_each_function(unit);
    lw_specialize_images(unit, 1, lw_ptx(unit)->variant.known, lw_ptx(unit)->variant.known_count);
    /* A warp's members are worked out within one function, which must show all that they may wait for. */
    bool exchanges = lw_uses_primitive(unit, "__lw_sub_group_");
    lw_root_rules rules = {.barriers = exchanges, .exchanges = true, .locks = exchanges, .barrier_size = 1};
    lw_call_graph graph = lw_build_call_graph(unit, rules);
    if (unit->effort == LW_EFFORT_FULL)
        lw_open_budget(unit, graph.source_size, LEAST_BUDGET, BUDGET_PER_INSTRUCTION);
    else
        lw_open_budget(unit, graph.source_size, 0, 0);
    lw_choose_inlined(unit, &graph);
}

static void pass_launch(lw_unit *unit) {
    lw_pass_inputs(unit, 1, false);
}

static const lw_pass preparation[] = {
    {"use-gpu-math", .run = lw_use_ptx_math},
    {"use-warp-reductions", .run = lw_use_warp_reductions},
    {"narrow-fences", .run = lw_narrow_fences},
    {"link-builtins", .run = lw_link_builtins},
    {"renumber-spaces", .run = lw_renumber_address_spaces},
    {"retarget", .run = retarget},
    {"fold-constant-queries", .run = lw_fold_ptx_queries},
    {"guard-divisors", .run = lw_guard_divisors},
    {"hold-votes", .run = lw_hold_votes},
    {"add-entry", .run = lw_add_ptx_entry},
    {"plan-growth", .run = plan_growth},
    {"forget-names", .run = lw_forget_names},
    {"inline", .llvm = "cgscc(inline<only-mandatory>,function(sroa,early-cse,simplifycfg)),globaldce"},
    {"empty-inlined", .run = lw_empty_inlined_functions},
    {"pass-inputs", .run = pass_launch},
    {"align-local-variables", .run = lw_align_local_variables},
    {"answer-queries", .run = lw_answer_ptx_queries},
    {"simplify", .llvm = "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)"},
    {"find-whole-warps", .run = lw_find_whole_warps},
    {"lower-warps", .run = lw_lower_warp_primitives},
    {"align-texels", .run = lw_align_texels},
    {"keep-null-pointers", .run = lw_keep_null_pointers},
};

static const lw_pass optimization[] = {
    {"rotate", .llvm = "function(infer-address-spaces,loop(loop-rotate))"},
    {"mark-unrolling", .run = lw_mark_unrolling},
    {"optimize", .llvm = "default<O3>"},
    {"keep-sums-in-tiles", .run = lw_keep_sums_in_tiles},
    {"promise-read-only", .run = lw_promise_read_only},
    {"relax-divisions", .run = lw_relax_divisions},
};

static const lw_pass plain_optimization[] = {
    {"optimize-plainly", .llvm = "function(infer-address-spaces,sroa,gvn,loop-mssa(licm),adce,simplifycfg)"},
};

static const lw_pass completion[] = {
    {"place-local-variables", .run = lw_place_local_variables},
    {"lower-texture-reads", .run = lw_lower_texture_reads},
    /* This only after LLVM, which shows where the operands come from. */
    {"lower-matrices", .run = lw_lower_matrix_primitives},
    {"scope-atomics", .run = lw_scope_atomics},
    {"keep-atomic-denormals", .run = lw_keep_atomic_denormals},
    {"clean-up", .llvm = "globaldce,strip"},
    {"import-variables", .run = lw_import_ptx_variables},
    {"avoid-faults", .run = lw_avoid_ptx_faults},
    {"await-earlier-grid", .run = lw_await_earlier_grid},
};

static const lw_pass variable_passes[] = {
    {"renumber-spaces", .run = lw_renumber_address_spaces},
    {"retarget", .run = retarget},
    {"fold-null-casts", .run = lw_fold_null_casts},
    {"export-variables", .run = lw_export_ptx_variables},
    {"clean-up", .llvm = "globaldce,strip"},
};

static void begin(lw_unit *unit, const lw_request *request) {
    unit->target = lw_new(lw_ptx_state, 1);
    lw_ptx(unit)->variant = request->cuda_variant;
}

void lw_compile_variables_for_ptx(lw_unit *unit, const lw_request *request) {
    begin(unit, request);
    lw_run_passes(unit, variable_passes, LW_COUNT(variable_passes));
}

void lw_compile_for_ptx(lw_unit *unit, const lw_request *request) {
    /* A warp runs its instructions in order, so only unrolling lets one round's latency hide behind the next. */
    lw_configure_llvm(unit, 1200, 30000);
    lw_set_llvm_options((const char *[]){"-unroll-partial-threshold=400", "-unroll-max-count=16", NULL});
    /* NVIDIA's assembler takes 0.1 s for a table of 300 jumps, and 13 s for one of 3,000. */
    lw_set_llvm_options((const char *[]){"-max-jump-table-size=128", NULL});
    unit->width = LW_CUDA_WARP_SIZE;
    unit->sub_group_size = lw_cuda_sub_group_size(unit->info->required_sub_group_size);
    unit->largest_group = LW_CUDA_MAX_GROUP_SIZE;
    unit->has_textures = unit->info->flags & LW_KERNEL_MAY_FILTER;
    begin(unit, request);
    lw_run_passes(unit, preparation, LW_COUNT(preparation));
    if (unit->optimize && unit->effort == LW_EFFORT_FULL)
        lw_run_passes(unit, optimization, LW_COUNT(optimization));
    else if (unit->optimize && unit->effort == LW_EFFORT_PLAIN)
        lw_run_passes(unit, plain_optimization, LW_COUNT(plain_optimization));
    lw_run_passes(unit, completion, LW_COUNT(completion));
}

lw_bytes lw_finish_ptx(lw_bytes ptx) {
    const char *line = lw_find_unexpected_ptx(lw_format("%.*s", (int)ptx.size, (const char *)ptx.data));
    if (line)
        lw_fatal("internal error: LLVM wrote PTX of an unexpected form: %.*s", (int)strcspn(line, "\n"), line);
    return lw_guard_ptx_text(ptx);
}
