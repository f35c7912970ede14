/* Walks the calls from a kernel: refuses what cannot run, and sums up what is used. */
#include "abi/features.h"
#include "compiler/builtins/link.h"
#include "compiler/builtins/signature.h"
#include "compiler/ir/ir.h"
#include "compiler/ir/reply.h"
#include "compiler/program/program.h"

#include <string.h>

/* By a part of a built-in function's name. */
static const struct {
    const char *part;
    uint32_t flags;
} builtin_flags[] = {
    {"group", LW_KERNEL_OBSERVES_GROUP},   {"barrier", LW_KERNEL_OBSERVES_GROUP},
    {"_local_", LW_KERNEL_OBSERVES_GROUP}, {"sub_group", LW_KERNEL_USES_SUB_GROUPS},
    {"printf", LW_KERNEL_USES_PRINTF},
};

typedef struct {
    lw_usage usage;
    bool is_open; /* it is on the path of calls that is being walked */
} summary;

static lw_map summaries;

static void add_local_variable(lw_usage *usage, LLVMValueRef variable) {
    usage->flags |= LW_KERNEL_OBSERVES_GROUP;
    if (!lw_contains(&usage->local_variables, variable))
        lw_push(&usage->local_variables, variable);
}

static bool is_first_complaint(LLVMValueRef about) {
    static lw_map complaints;
    bool is_first = !lw_get(&complaints, about);
    lw_put(&complaints, about, about);
    return is_first;
}

static void visit_constant(lw_usage *usage, LLVMValueRef constant, LLVMValueRef instruction) {
    if (LLVMIsAGlobalVariable(constant)) {
        if (LLVMGetPointerAddressSpace(LLVMTypeOf(constant)) == LW_LOCAL)
            add_local_variable(usage, constant);
        else if (LLVMIsDeclaration(constant) && is_first_complaint(constant))
            lw_error(instruction, "the variable '%s' is declared but never defined", lw_source_name(constant));
        else if (lw_is_program_variable(constant))
            usage->flags |= LW_KERNEL_USES_VARIABLES;
    } else if (LLVMIsAConstantExpr(constant)) {
        if (LLVMGetConstOpcode(constant) == LLVMIntToPtr &&
            (lw_points_to(constant, LW_GLOBAL) || lw_points_to(constant, LW_GENERIC)))
            usage->flags |= LW_KERNEL_INDIRECT_ACCESS;
        for (int i = 0; i < LLVMGetNumOperands(constant); i++)
            visit_constant(usage, LLVMGetOperand(constant, i), instruction);
    }
}

static bool may_filter(LLVMValueRef function) {
    lw_signature signature = lw_demangle(lw_name(function));
    bool reads_floats = !strcmp(signature.name, "read_imagef") || !strcmp(signature.name, "read_imageh");
    return reads_floats && signature.count == 3 && signature.parameters[2].kind == LW_REAL;
}

static uint32_t visit_declaration(LLVMValueRef function, LLVMValueRef call) {
    if (LLVMGetIntrinsicID(function))
        return 0;
    const char *name = lw_source_name(function);
    if (!lw_is_builtin(lw_name(function)) && is_first_complaint(function)) {
        if (strcmp(name, lw_name(function)) == 0)
            lw_error(call, "the function '%s' is declared but never defined", name);
        else
            lw_error(call, "neither the program nor this device defines '%s' (%s)", name, lw_name(function));
    }
    uint32_t flags = may_filter(function) ? LW_KERNEL_MAY_FILTER : 0;
    for (size_t i = 0; i < LW_COUNT(builtin_flags); i++)
        flags |= strstr(name, builtin_flags[i].part) ? builtin_flags[i].flags : 0;
    return flags;
}

static summary *summarize(LLVMValueRef function, LLVMValueRef call, uint32_t target);

static void visit_assembly(LLVMValueRef assembly, LLVMValueRef call, uint32_t target) {
    size_t length;
    LLVMGetInlineAsmAsmString(assembly, &length);
    if (length && target == LW_TARGET_CPU)
        lw_error(call, "the CPU device takes no inline assembly");
}

/* Returns the private memory that the call needs. */
static uint64_t visit_call(lw_usage *usage, LLVMValueRef call, uint32_t target) {
    LLVMValueRef callee = LLVMGetCalledValue(call);
    if (LLVMIsAInlineAsm(callee)) {
        visit_assembly(callee, call, target);
        return 0;
    }
    if (!LLVMIsAFunction(callee)) {
        lw_error(call, "OpenCL allows no call through a pointer");
        return 0;
    }
    if (LLVMGetCalledFunctionType(call) != LLVMGlobalGetValueType(callee))
        lw_error(call, "this call to '%s' does not match the function's definition", lw_source_name(callee));
    const summary *called = summarize(callee, call, target);
    if (called->is_open) {
        lw_error(call, "'%s' calls '%s' recursively, and OpenCL allows no recursion",
                 lw_source_name(lw_function_of(call)), lw_source_name(callee));
        return 0;
    }
    usage->flags |= called->usage.flags;
    lw_each (LLVMValueRef, variable, &called->usage.local_variables)
        add_local_variable(usage, variable);
    return called->usage.private_size;
}

/* Whether all that gets into the variable is stored there as a value of this type. */
static bool holds_only(LLVMValueRef variable, LLVMTypeRef type) {
    lw_list accesses = {0};
    if (!lw_list_accesses(variable, &accesses))
        return false;
    lw_each (LLVMValueRef, access, &accesses)
        if (lw_opcode(access) == LLVMStore && LLVMTypeOf(LLVMGetOperand(access, 0)) != type)
            return false;
    return true;
}

static bool reads_plain_variable(LLVMValueRef load) {
    static lw_map plain_types;
    LLVMValueRef variable = lw_variable_at(LLVMGetOperand(load, 0));
    if (!variable)
        return false;
    LLVMTypeRef type = LLVMGetAllocatedType(variable);
    if (!lw_get(&plain_types, variable))
        lw_put(&plain_types, variable, holds_only(variable, type) ? type : lw_void_type());
    return lw_get(&plain_types, variable) == LLVMTypeOf(load);
}

/* Whether the instruction gives a pointer to global memory that need not stem from any other pointer. */
static bool conjures_pointer(LLVMValueRef instruction) {
    LLVMTypeRef type = lw_element_type(LLVMTypeOf(instruction));
    if (!lw_is_kind(type, LLVMPointerTypeKind) || LLVMGetPointerAddressSpace(type) == LW_PRIVATE ||
        LLVMGetPointerAddressSpace(type) == LW_LOCAL)
        return false;
    switch (lw_opcode(instruction)) {
    case LLVMGetElementPtr:
    case LLVMAddrSpaceCast:
    case LLVMBitCast:
    case LLVMPHI:
    case LLVMSelect:
    case LLVMFreeze:
        return false;
    case LLVMCall:
        return !lw_callee(instruction);
    case LLVMLoad:
        return !reads_plain_variable(instruction);
    default:
        return true;
    }
}

static uint64_t saturating_add(uint64_t a, uint64_t b) {
    return a + b < a ? UINT64_MAX : a + b;
}

static void visit_body(lw_usage *usage, LLVMValueRef function, uint32_t target) {
    uint64_t deepest_call = 0;
    lw_each_in_function (instruction, function) {
        if (lw_opcode(instruction) == LLVMAlloca) {
            uint64_t size = lw_size_of(LLVMGetGlobalParent(function), LLVMGetAllocatedType(instruction));
            usage->private_size = saturating_add(usage->private_size, size);
            if (!LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)))
                lw_error(instruction, "OpenCL allows no private memory of a size that is not constant");
        } else if (lw_opcode(instruction) == LLVMCall) {
            uint64_t size = visit_call(usage, instruction, target);
            deepest_call = LW_MAX(deepest_call, size);
        } else if (lw_opcode(instruction) == LLVMIndirectBr || lw_opcode(instruction) == LLVMCallBr) {
            lw_error(instruction, "OpenCL allows no jump through a pointer or from inline assembly");
        }
        if (conjures_pointer(instruction))
            usage->flags |= LW_KERNEL_INDIRECT_ACCESS;
        for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
            visit_constant(usage, LLVMGetOperand(instruction, i), instruction);
    }
    usage->private_size = saturating_add(usage->private_size, deepest_call);
}

static summary *summarize(LLVMValueRef function, LLVMValueRef call, uint32_t target) {
    summary *result = lw_get(&summaries, function);
    if (result)
        return result;
    result = lw_new(summary, 1);
    lw_put(&summaries, function, result);
    result->is_open = true;
    if (LLVMIsDeclaration(function))
        result->usage.flags = visit_declaration(function, call);
    else
        visit_body(&result->usage, function, target);
    result->is_open = false;
    return result;
}

const lw_usage *lw_check_function(LLVMValueRef function, uint32_t target) {
    return &summarize(function, NULL, target)->usage;
}
