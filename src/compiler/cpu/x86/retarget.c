/* Retargets a portable module to x86-64. */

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
