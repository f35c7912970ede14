/* Retargets a portable module to x86-64. */

#include "compiler/analysis/calls.h"
#include "compiler/cpu/state/state.h"
#include "compiler/ir/reply.h"
#include "compiler/ir/rewrite.h"
#include "compiler/shims/shims.h"

#include <string.h>

static const char TRIPLE[] = "x86_64-unknown-linux-gnu";

static void retarget_function(const lw_unit *unit, LLVMValueRef function) {
    lw_use_c_convention(function);
    if (LLVMIsDeclaration(function))
        return;
    /* Without these LLVM splits 512-bit vectors in two. */
    LLVMAddTargetDependentFunctionAttr(function, "min-legal-vector-width", "512");
    LLVMAddTargetDependentFunctionAttr(function, "prefer-vector-width", "512");
    LLVMAddTargetDependentFunctionAttr(function, "frame-pointer", unit->debug ? "all" : "none");
    /* Otherwise every spilled vector straddles two cache lines. */
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            lw_attribute("alignstack", lw_cpu(unit)->isa->vector_bytes));
    if (unit->flushes_denormals)
        LLVMAddTargetDependentFunctionAttr(function, "denormal-fp-math", "preserve-sign,preserve-sign");
    /* A large frame must not step over the stack's guard page. */
    LLVMAddTargetDependentFunctionAttr(function, "probe-stack", "inline-asm");
}

void lw_discourage_wide_integers(lw_unit *unit) {
    const char *layout = LLVMGetDataLayoutStr(unit->module), *widest = strstr(layout, "32:64-S");
    if (!widest)
        lw_fatal("internal error: the data layout '%s' does not name the native integers as expected", layout);
    int length_before = (int)(widest - layout);
    const char *after = widest + strlen("32:64");
    LLVMSetDataLayout(unit->module, lw_format("%.*s32%s", length_before, layout, after));
}

void lw_allow_wide_integers(lw_unit *unit) {
    LLVMSetModuleDataLayout(unit->module, LLVMCreateTargetDataLayout(unit->machine));
}

/* For AVX2, LLVM would turn each gather into a branch and a load for every lane, which is slow to run and slower still
 * to compile. Its own vectorizers must not know, or they would prefer the instruction to plain moves. */
void lw_allow_gathers(lw_unit *unit) {
    lw_each_function (function, unit->module)
        if (!LLVMIsDeclaration(function) && lw_cpu(unit)->isa->has_gather)
            LLVMAddTargetDependentFunctionAttr(function, "target-features", "+fast-gather");
}

/* Registers are still allocated well: without that the code would be made a fifth sooner, but run three times as long.
 * The combiner's time soars in the long chains of arithmetic that large kernels have, and they gain little by it. */
void lw_hurry_code_generator(lw_unit *unit) {
    enum { LARGEST_COMBINED = 2500 };
    /* Loops of such vector code gain nothing by strength reduction, which takes a fifth of their time to compile. */
    if (!unit->is_quick && lw_cpu(unit)->keeps_vectors && lw_runs_one_item(lw_cpu(unit)))
        lw_set_llvm_options((const char *[]){"-disable-lsr", NULL});
    if (!unit->is_quick)
        return;
    size_t size = 0;
    lw_each_function (function, unit->module)
        size += lw_instruction_count(function);
    /* clang-format off */
    const char *options[] = {
        "-disable-cgp", "-disable-lsr", "-disable-constant-hoisting", "-disable-mergeicmps", "-disable-early-taildup",
        "-disable-machine-cse", "-disable-machine-licm", "-disable-machine-sink", "-disable-peephole",
        "-x86-machine-combiner=0", "-x86-cmov-converter=0", "-disable-x86-lea-opt", "-enable-misched=0",
        "-enable-shrink-wrap=0", "-disable-postra-machine-licm", "-disable-postra-machine-sink", "-disable-copyprop",
        "-disable-branch-fold", "-disable-tail-duplicate", "-disable-block-placement", "-disable-post-ra",
        size > LARGEST_COMBINED ? "-combiner-disabled" : NULL, NULL,
    };
    /* clang-format on */
    lw_set_llvm_options(options);
}

static void start_x86(void) {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeX86AsmParser();
}

void lw_retarget_to_processor(lw_unit *unit) {
    start_x86();
    LLVMTargetRef target;
    char *error;
    if (LLVMGetTargetFromTriple(TRIPLE, &target, &error))
        lw_fatal("internal error: %s", error);
    const char *cpu = lw_cpu(unit)->isa->cpu;
    LLVMCodeGenOptLevel level = unit->optimize ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelNone;
    unit->machine = LLVMCreateTargetMachine(target, TRIPLE, cpu, "", level, LLVMRelocPIC, LLVMCodeModelSmall);
    lw_emit_stack_sizes(unit->machine);
    LLVMSetTarget(unit->module, TRIPLE);
    lw_allow_wide_integers(unit);
    lw_each_function (function, unit->module)
        retarget_function(unit, function);
}
