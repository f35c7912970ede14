/* The one wrapper that runs, verifies and prints every pass. */
#include "compiler/ir/unit.h"

#include "compiler/ir/ir.h"
#include "compiler/ir/reply.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Support.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdio.h>
#include <string.h>

void lw_set_llvm_options(const char *const *own) {
    lw_list options = {0};
    lw_push(&options, "lanework-compile");
    for (; *own; own++)
        lw_push(&options, (void *)*own);
    LLVMParseCommandLineOptions((int)options.count, (const char *const *)options.items, "");
}

void lw_configure_llvm(lw_unit *unit, unsigned unroll_threshold, unsigned pragma_unroll_threshold) {
    unit->unroll_threshold = unroll_threshold;
    unit->pragma_unroll_threshold = pragma_unroll_threshold;
    const char *options[] = {
        lw_format("-unroll-threshold=%u", unroll_threshold),
        lw_format("-pragma-unroll-threshold=%u", pragma_unroll_threshold),
        "-expand-fp-convert-bits=64", /* or converting a 128-bit integer to or from a real calls a library */
        NULL,
    };
    lw_set_llvm_options(options);
}

static void check_pipeline(LLVMErrorRef error, const char *pipeline) {
    if (error)
        lw_fatal("internal error: cannot run '%s': %s", pipeline, LLVMGetErrorMessage(error));
}

/* Lanes are ours to fill: LLVM's vectorizers run only where a pipeline names them. */
static LLVMPassBuilderOptionsRef pipeline_options(void) {
    static LLVMPassBuilderOptionsRef options;
    if (!options) {
        options = LLVMCreatePassBuilderOptions();
        LLVMPassBuilderOptionsSetLoopVectorization(options, false);
        LLVMPassBuilderOptionsSetLoopInterleaving(options, false);
        LLVMPassBuilderOptionsSetSLPVectorization(options, false);
    }
    return options;
}

void lw_run_llvm(lw_unit *unit, const char *pipeline) {
    check_pipeline(LLVMRunPasses(unit->module, pipeline, unit->machine, pipeline_options()), pipeline);
}

void lw_run_llvm_on(lw_unit *unit, LLVMValueRef function, const char *pipeline) {
    check_pipeline(LLVMRunPassesOnFunction(function, pipeline, unit->machine, pipeline_options()), pipeline);
}

static void print_if_asked(lw_unit *unit, const lw_pass *pass) {
    if (!unit->print_after || (strcmp(unit->print_after, "all") != 0 && strcmp(unit->print_after, pass->name) != 0))
        return;
    char *text = LLVMPrintModuleToString(unit->module);
    lw_text_format(&unit->printed, "; *** after %s ***\n%s\n", pass->name, text);
    LLVMDisposeMessage(text);
}

static void verify(lw_unit *unit, const lw_pass *pass) {
    char *message = NULL;
    if (!LLVMVerifyModule(unit->module, LLVMReturnStatusAction, &message))
        return;
    fputs(lw_text_string(&unit->printed), stderr);
    lw_fatal("internal error: the IR is broken after the pass '%s':\n%s", pass->name, message);
}

void lw_run_passes(lw_unit *unit, const lw_pass *passes, size_t count) {
    for (const lw_pass *pass = passes; pass < passes + count; pass++) {
        if (pass->is_refinement && unit->is_quick)
            continue;
        if (pass->run)
            pass->run(unit);
        else
            lw_run_llvm(unit, pass->llvm);
        lw_stop_after_errors();
        lw_push(&unit->pass_names, (void *)pass->name);
        print_if_asked(unit, pass);
        if (unit->verify)
            verify(unit, pass);
    }
}

lw_list lw_calls_of(const lw_unit *unit, const char *name) {
    LLVMValueRef function = LLVMGetNamedFunction(unit->module, name);
    return function ? lw_users(function) : (lw_list){0};
}

bool lw_uses_primitive(const lw_unit *unit, const char *prefix) {
    lw_each_function (function, unit->module)
        if (lw_starts_with(lw_name(function), prefix) && LLVMGetFirstUse(function))
            return true;
    return false;
}

void lw_remark_on(lw_unit *unit, LLVMValueRef instruction, const char *kind, const char *reason) {
    unsigned length = 0, line = instruction ? LLVMGetDebugLocLine(instruction) : 0;
    const char *name = line ? LLVMGetDebugLocFilename(instruction, &length) : NULL;
    lw_each (lw_remark *, earlier, &unit->remarks)
        if (earlier->line == line && strcmp(earlier->kind, kind) == 0 && strcmp(earlier->reason, reason) == 0 &&
            (!line || strncmp(earlier->file, name, length) == 0))
            return;
    lw_remark *remark = lw_new(lw_remark, 1);
    unsigned column = line ? LW_MAX(LLVMGetDebugLocColumn(instruction), 1) : 0; /* a large source has none */
    *remark = (lw_remark){name ? lw_format("%.*s", (int)length, name) : NULL, line, column, kind, reason};
    lw_push(&unit->remarks, remark);
}
