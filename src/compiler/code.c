/* Machine code from an executable: for one kernel, or for the variables that all its kernels share. */
#include "compiler/code.h"

#include "abi/features.h"
#include "base/os/clock.h"
#include "compiler/cpu/pipeline.h"
#include "compiler/ir/reply.h"
#include "compiler/ir/rewrite.h"
#include "compiler/program/program.h"
#include "compiler/ptx/pipeline.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

/* Both ways to compile choose unit->machine, and leave the module ready for it. */
static const struct {
    void (*compile_kernel)(lw_unit *unit, const lw_request *request);
    void (*compile_variables)(lw_unit *unit, const lw_request *request);
    LLVMCodeGenFileType loadable;
    lw_bytes (*finish)(lw_bytes code); /* or NULL */
} targets[LW_TARGET_COUNT] = {
    [LW_TARGET_CPU] = {lw_compile_for_cpu, lw_compile_variables_for_cpu, LLVMObjectFile, NULL},
    [LW_TARGET_CUDA] = {lw_compile_for_ptx, lw_compile_variables_for_ptx, LLVMAssemblyFile, lw_finish_ptx},
};

/* The variables lie in another object, which may be far away. */
static void import_variables(LLVMModuleRef module) {
    lw_each_global (global, module) {
        if (!lw_starts_with(lw_name(global), LW_VARIABLE_PREFIX) || LLVMIsDeclaration(global) ||
            LLVMGetLinkage(global) == LLVMAvailableExternallyLinkage)
            continue;
        LLVMValueRef imported = LLVMAddGlobalInAddressSpace(module, LLVMGlobalGetValueType(global), "",
                                                            LLVMGetPointerAddressSpace(LLVMTypeOf(global)));
        const char *name = lw_format("%s", lw_name(global));
        if (LLVMIsGlobalConstant(global)) {
            LLVMSetGlobalConstant(imported, true);
            LLVMSetInitializer(imported, LLVMGetInitializer(global));
            LLVMSetLinkage(imported, LLVMAvailableExternallyLinkage);
        }
        LLVMSetAlignment(imported, LLVMGetAlignment(global));
        LLVMReplaceAllUsesWith(global, imported);
        LLVMDeleteGlobal(global);
        LLVMSetValueName2(imported, name, strlen(name));
    }
}

static void choose_kernel(lw_unit *unit, const lw_kernel_info *info) {
    unit->kernel = LLVMGetNamedFunction(unit->module, info->name);
    if (!unit->kernel || LLVMCountParams(unit->kernel) != info->argument_count)
        lw_fatal("the program's IR does not match its description of the kernel '%s'", info->name);
    unit->info = info;
}

static lw_bytes emit(lw_unit *unit, lw_output output, lw_target target) {
    /* Lines serve remarks, which are made by now. They would slow the code generator and clutter what is printed. */
    if (!unit->debug)
        LLVMStripModuleDebugInfo(unit->module);
    if (output == LW_OUTPUT_IR)
        return lw_bytes_of_string(LLVMPrintModuleToString(unit->module));
    LLVMCodeGenFileType type = output == LW_OUTPUT_ASSEMBLY ? LLVMAssemblyFile : targets[target].loadable;
    LLVMMemoryBufferRef buffer;
    char *message;
    LLVMSetTargetMachineAsmVerbosity(unit->machine, output == LW_OUTPUT_ASSEMBLY);
    if (LLVMTargetMachineEmitToMemoryBuffer(unit->machine, unit->module, type, &message, &buffer))
        lw_fatal("cannot make machine code: %s", message);
    lw_bytes code = {LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer)};
    return targets[target].finish ? targets[target].finish(code) : code;
}

static void report(const lw_unit *unit, lw_reply *reply) {
    if (unit->print_after && !unit->printed.size) {
        lw_text names = {0};
        lw_each (const char *, name, &unit->pass_names)
            lw_text_format(&names, "%s, ", name);
        lw_fatal("no pass is named '%s'; choose from %sall", unit->print_after, lw_text_string(&names));
    }
    reply->printed = lw_text_string(&unit->printed);
    reply->width = unit->width;
    reply->width_reason = unit->width_reason;
    reply->proposals = unit->proposals;
    reply->local_size = unit->own_local_size;
    reply->is_quick = unit->is_quick;
    reply->best_milliseconds = unit->best_milliseconds;
    reply->budget = unit->budget;
    reply->remarks = lw_new(lw_reply_remark, unit->remarks.count);
    lw_each (const lw_remark *, remark, &unit->remarks)
        reply->remarks[reply->remark_count++] =
            (lw_reply_remark){remark->file, remark->line, remark->column, remark->kind, remark->reason};
}

void lw_make_code(const lw_request *request, lw_reply *reply) {
    lw_binary binary = lw_open_binary(&request->inputs[0]);
    LLVMModuleRef module = lw_read_executable(&request->inputs[0], &binary, request->kernel);
    lw_drop_broken_promises(module);
    lw_unit unit = {
        .module = module,
        .optimize = !(binary.flags & (LW_BINARY_UNOPTIMIZED | LW_BINARY_DEBUG)) && request->effort < LW_EFFORT_NONE,
        .effort = request->effort,
        .allows_quick = request->allows_quick != LW_QUICK_OFF,
        .wants_quick = request->allows_quick == LW_QUICK_ALWAYS,
        .budget_percent = LW_USUAL_BUDGET + request->extra_budget,
        .debug = binary.flags & LW_BINARY_DEBUG,
        .flushes_denormals = binary.flags & LW_BINARY_FLUSHES_DENORMALS,
        .divides_exactly = binary.flags & LW_BINARY_DIVIDES_EXACTLY,
        .options = binary.options,
        .verify = request->verify,
        .print_after = *request->print_after ? request->print_after : NULL,
        .prints_costs = request->prints_costs,
        .alternative = &request->alternative,
    };
    if (request->kind == LW_REQUEST_VARIABLES) {
        lw_each_function (function, module)
            if (!LLVMIsDeclaration(function))
                lw_empty_function(function);
        targets[request->target].compile_variables(&unit, request);
    } else {
        static const lw_kernel_info constructors = {.name = LW_CONSTRUCTOR_KERNEL};
        bool is_constructors = strcmp(request->kernel, LW_CONSTRUCTOR_KERNEL) == 0;
        const lw_kernel_info *info = is_constructors ? &constructors : lw_binary_find_kernel(&binary, request->kernel);
        if (!info)
            lw_fatal("the program has no kernel named '%s'", request->kernel);
        import_variables(module);
        choose_kernel(&unit, info);
        targets[request->target].compile_kernel(&unit, request);
    }
    report(&unit, reply);
    reply->output = emit(&unit, request->output, request->target);
    if (!reply->is_quick)
        reply->best_milliseconds = lw_nanoseconds_used() / (LW_SECOND / 1000);
}
