/* The pipeline for NVIDIA's GPUs. The hardware runs the work-items, so after the entry is made LLVM does the rest. */
#include "compiler/ptx/pipeline.h"

#include "compiler/builtins/link.h"
#include "compiler/ir/reply.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ptx/passes.h"
#include "compiler/ptx/text.h"

#include <llvm-c/Support.h>
#include <string.h>

#define TRIPLE "nvptx64-nvidia-cuda"

/* Newest first, each with the oldest PTX that serves it. The driver compiles PTX for any later GPU too. */
static const struct {
    uint32_t sm, ptx;
} architectures[] = {{90, 78}, {89, 78}, {86, 71}, {80, 70}, {75, 70}, {70, 70}, {61, 70}, {60, 70}, {50, 70}};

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

static const lw_pass preparation[] = {
    {"use-gpu-math", lw_use_ptx_math, NULL},
    {"use-warp-reductions", lw_use_warp_reductions, NULL},
    {"narrow-fences", lw_narrow_fences, NULL},
    {"link-builtins", lw_link_builtins, NULL},
    {"renumber-spaces", lw_renumber_address_spaces, NULL},
    {"retarget", retarget, NULL},
    {"fold-constant-queries", lw_fold_ptx_queries, NULL},
    {"guard-divisors", lw_guard_divisors, NULL},
    {"hold-votes", lw_hold_votes, NULL},
    {"add-entry", lw_add_ptx_entry, NULL},
    {"inline", NULL, "cgscc(inline<only-mandatory>,function(sroa,early-cse,simplifycfg)),globaldce"},
    {"empty-inlined", lw_empty_inlined_functions, NULL},
    {"align-local-variables", lw_align_local_variables, NULL},
    {"answer-queries", lw_answer_ptx_queries, NULL},
    {"simplify", NULL, "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)"},
    {"lower-warps", lw_lower_warp_primitives, NULL},
    {"align-texels", lw_align_texels, NULL},
    {"keep-null-pointers", lw_keep_null_pointers, NULL},
};

static const lw_pass optimization[] = {
    {"rotate", NULL, "function(infer-address-spaces,loop(loop-rotate))"},
    {"mark-unrolling", lw_mark_unrolling, NULL},
    {"optimize", NULL, "default<O3>"},
    {"promise-read-only", lw_promise_read_only, NULL},
    {"relax-divisions", lw_relax_divisions, NULL},
};

static const lw_pass plain_optimization[] = {
    {"optimize-plainly", NULL, "function(infer-address-spaces,sroa,gvn,loop-mssa(licm),adce,simplifycfg)"},
};

static const lw_pass completion[] = {
    {"place-local-variables", lw_place_local_variables, NULL},
    {"scope-atomics", lw_scope_atomics, NULL},
    {"clean-up", NULL, "globaldce"},
    {"avoid-faults", lw_avoid_ptx_faults, NULL},
    {"await-earlier-grid", lw_await_earlier_grid, NULL},
};

void lw_compile_for_ptx(lw_unit *unit, const lw_request *request) {
    /* A warp runs its instructions in order, so only unrolling lets one round's latency hide behind the next. */
    const char *options[] = {"lanework-compile",
                             "-unroll-threshold=1200",
                             "-pragma-unroll-threshold=30000",
                             "-unroll-partial-threshold=400",
                             "-unroll-max-count=16",
                             LW_INLINE_WIDE_CONVERSIONS};
    LLVMParseCommandLineOptions(LW_COUNT(options), options, "");
    unit->width = LW_CUDA_WARP_SIZE;
    unit->sub_group_size = lw_cuda_sub_group_size(unit->info->required_sub_group_size);
    unit->largest_group = LW_CUDA_MAX_GROUP_SIZE;
    unit->target = lw_new(lw_ptx_state, 1);
    lw_ptx(unit)->variant = request->cuda_variant;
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
