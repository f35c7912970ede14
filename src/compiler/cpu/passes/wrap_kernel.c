/* Makes the function that runs one work-item: it takes every input as a parameter and calls the kernel, which is
 * always inlined. Arguments that the variant knows become constants. */
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/passes/passes.h"
#include "compiler/cpu/state/frames.h"
#include "compiler/ir/rewrite.h"

#include <llvm-c/DebugInfo.h>

static void find_local_variables(lw_unit *unit) {
    lw_cpu_state *cpu = lw_cpu(unit);
    lw_each_global (global, unit->module)
        if (lw_points_to(global, LW_LOCAL))
            lw_push(&cpu->local_variables, global);
    cpu->local_types = lw_new(LLVMTypeRef, cpu->local_variables.count);
    cpu->local_offsets = lw_new(uint64_t, cpu->local_variables.count);
    for (size_t i = 0; i < cpu->local_variables.count; i++) {
        LLVMValueRef global = cpu->local_variables.items[i];
        cpu->local_types[i] = LLVMGlobalGetValueType(global);
        cpu->local_offsets[i] = LW_ROUND_UP(cpu->local_size, LW_MAX(LLVMGetAlignment(global), 64));
        uint64_t size = lw_size_of(unit->module, LLVMGlobalGetValueType(global)) + lw_alignment_slack(global);
        cpu->local_size = cpu->local_offsets[i] + size;
    }
}

static void describe_inputs(const lw_unit *unit, LLVMValueRef function) {
    const lw_cpu_state *cpu = lw_cpu(unit);
    LLVMAddAttributeAtIndex(function, LW_INPUT_LAUNCH + 1, lw_attribute("dereferenceable", sizeof(lw_cpu_launch)));
    LLVMAddAttributeAtIndex(function, LW_INPUT_LAUNCH + 1, lw_attribute("align", _Alignof(lw_cpu_launch)));
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        unsigned argument = i - LW_INPUT_ARGUMENTS;
        bool is_buffer = argument < cpu->argument_count && !lw_points_to(LLVMGetParam(function, i), LW_LOCAL) &&
                         !cpu->copied_types[argument];
        bool is_alone = !is_buffer || lw_cpu(unit)->variant.facts & LW_CPU_DISTINCT_BUFFERS ||
                        lw_find_attribute(unit->kernel, argument + 1, "noalias");
        if (is_alone && lw_is_kind(LLVMTypeOf(LLVMGetParam(function, i)), LLVMPointerTypeKind))
            lw_add_attribute(function, i + 1, "noalias");
        lw_add_attribute(function, i + 1, "noundef");
    }
}

static LLVMValueRef declare_function(const lw_unit *unit) {
    const lw_cpu_state *cpu = lw_cpu(unit);
    unsigned count = LW_INPUT_ARGUMENTS + cpu->argument_count + cpu->local_variables.count;
    LLVMTypeRef *types = lw_new(LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++) {
        if (i < LW_INPUT_LAUNCH)
            types[i] = lw_int_type(64);
        else
            types[i] = lw_pointer_type(i < LW_INPUT_ARGUMENTS ? LW_PRIVATE : LW_LOCAL);
    }
    LLVMGetParamTypes(LLVMGlobalGetValueType(unit->kernel), types + LW_INPUT_ARGUMENTS);
    LLVMTypeRef type = LLVMFunctionType(lw_void_type(), types, count, false);
    LLVMValueRef function = lw_sibling_function(unit->kernel, "lw.work_item", type);
    LLVMSetLinkage(function, LLVMExternalLinkage);
    lw_remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
    lw_remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
    lw_remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
    describe_inputs(unit, function);
    return function;
}

static void call_kernel(const lw_unit *unit) {
    const lw_cpu_state *cpu = lw_cpu(unit);
    LLVMValueRef *arguments = lw_new(LLVMValueRef, cpu->argument_count);
    for (unsigned i = 0; i < cpu->argument_count; i++)
        arguments[i] = LLVMGetParam(unit->root, LW_INPUT_ARGUMENTS + i);
    for (unsigned i = 0; i < cpu->variant.known_count; i++) {
        const lw_known_argument *known = &cpu->variant.known[i];
        LLVMTypeRef type = LLVMTypeOf(arguments[known->index]);
        if (lw_is_kind(type, LLVMIntegerTypeKind))
            arguments[known->index] = lw_integer(type, known->value);
    }
    LLVMBuilderRef builder = lw_builder_at_end(lw_new_block(unit->root, ""));
    lw_call(builder, unit->kernel, arguments, cpu->argument_count);
    LLVMBuildRetVoid(builder);
}

static void ready_for_inlining(const lw_unit *unit, LLVMValueRef function) {
    /* Inlined, `restrict` would let LLVM move accesses across barriers. The kernel's own is kept, more carefully. */
    if (lw_observes_group(unit) || function == unit->kernel)
        for (unsigned i = 0; i < LLVMCountParams(function); i++)
            lw_remove_attribute(function, i + 1, "noalias");
    lw_ready_for_inlining(unit, function);
}

void lw_wrap_kernel(lw_unit *unit) {
    lw_cpu_state *cpu = lw_cpu(unit);
    cpu->subprogram = LLVMGetSubprogram(unit->kernel);
    cpu->has_barriers = lw_observes_group(unit) && lw_calls_of(unit, "__lw_barrier").count > 0;
    cpu->argument_count = LLVMCountParams(unit->kernel);
    cpu->copied_types = lw_new(LLVMTypeRef, cpu->argument_count);
    for (unsigned i = 0; i < cpu->argument_count; i++) {
        LLVMAttributeRef by_value = lw_find_attribute(unit->kernel, i + 1, "byval");
        cpu->copied_types[i] = by_value ? LLVMGetTypeAttributeValue(by_value) : NULL;
    }
    find_local_variables(unit);
    unit->root = declare_function(unit);
    call_kernel(unit);
    lw_each_function (function, unit->module)
        if (function != unit->root && !LLVMIsDeclaration(function))
            ready_for_inlining(unit, function);
    unit->kernel = NULL;
}
