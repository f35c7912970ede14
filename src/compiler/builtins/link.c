/* Resolves each declared built-in function in one of three ways: the library defines it, a generator writes it in
 * place, or it repeats a scalar function of the library. Any of them may declare more, so this goes in rounds. */
#include "compiler/builtins/link.h"

#include "compiler/builtins/elementwise.h"
#include "compiler/builtins/generate.h"
#include "compiler/builtins/library.h"
#include "compiler/ir/portable.h"

#include <string.h>

bool lw_is_builtin(const char *mangled_name) {
    lw_signature signature = lw_demangle(mangled_name);
    return lw_find_symbol(mangled_name) || lw_find_rule(&signature) || lw_find_scalar_overload(&signature);
}

static lw_list calls_of(LLVMValueRef function) {
    lw_list calls = {0};
    lw_each_use (use, function) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsACallInst(user) && LLVMGetCalledValue(user) == function)
            lw_push(&calls, user);
    }
    return calls;
}

/* The program's calls keep its own function, while the library's still reach the built-in one. */
static void move_aside_if_builtin(LLVMValueRef function) {
    if (LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv || !lw_is_builtin(lw_name(function)))
        return;
    const char *name = lw_format("%s.own", lw_name(function));
    LLVMSetValueName2(function, name, strlen(name));
}

static void prefer_relaxed_overload(LLVMValueRef function) {
    lw_signature signature = lw_demangle(lw_name(function));
    const char *name =
        lw_format("%s%s", lw_mangled_prefix(lw_format("relaxed_%s", signature.name)), signature.mangled_parameters);
    if (!signature.count || !lw_is_builtin(name))
        return;
    LLVMValueRef relaxed = lw_declare(LLVMGetGlobalParent(function), name, LLVMGlobalGetValueType(function));
    LLVMSetFunctionCallConv(relaxed, LLVMGetFunctionCallConv(function));
    lw_list calls = calls_of(function);
    lw_each (LLVMValueRef, call, &calls)
        if (lw_is_relaxed(call))
            LLVMSetOperand(call, LLVMGetNumOperands(call) - 1, relaxed);
}

static LLVMTypeRef stored_type(const lw_signature *signature) {
    const lw_parameter *last = &signature->parameters[signature->count - 1];
    return last->is_pointer ? lw_parameter_type(last) : NULL;
}

/* Returns false for what is no built-in function. */
static bool resolve(const lw_unit *unit, lw_library *library, LLVMValueRef function) {
    const lw_library_symbol *symbol = lw_find_symbol(lw_name(function));
    if (symbol) {
        lw_import(library, unit->module, symbol);
        return true;
    }
    lw_signature signature = lw_demangle(lw_name(function));
    const lw_rule *rule = lw_find_rule(&signature);
    if (rule) {
        lw_list calls = calls_of(function);
        lw_each (LLVMValueRef, call, &calls)
            lw_apply_rule(unit, rule, &signature, call);
        return calls.count > 0;
    }
    symbol = lw_find_scalar_overload(&signature);
    if (symbol)
        lw_define_elementwise(function, lw_import(library, unit->module, symbol), stored_type(&signature));
    return symbol;
}

static bool resolve_round(const lw_unit *unit) {
    LLVMModuleRef module = unit->module;
    lw_library library = {0};
    bool changed = false;
    /* Declarations that are added meanwhile come last, and are reached in the same round. */
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function))
        if (LLVMIsDeclaration(function) && LLVMGetFirstUse(function) && !LLVMGetIntrinsicID(function))
            changed |= resolve(unit, &library, function);
    lw_link_imports(&library, module);
    return changed;
}

/* Clang makes every OpenCL function convergent, which would keep the queries from being moved or merged. */
static void free_to_move(LLVMValueRef query) {
    unsigned convergent = LLVMGetEnumAttributeKind(lw_attribute("convergent", 0));
    LLVMRemoveEnumAttributeAtIndex(query, LLVMAttributeFunctionIndex, convergent);
    lw_list calls = calls_of(query);
    lw_each (LLVMValueRef, call, &calls)
        LLVMRemoveCallSiteEnumAttribute(call, LLVMAttributeFunctionIndex, convergent);
}

static bool is_query(LLVMValueRef function) {
    bool involves_warp = lw_starts_with(lw_name(function), LW_WARP_PRIMITIVE);
    return lw_starts_with(lw_name(function), "__lw_") && !involves_warp && lw_leaves_memory_alone(function);
}

static void tidy(LLVMModuleRef module) {
    lw_each_function (function, module) {
        if (LLVMIsDeclaration(function) && !LLVMGetFirstUse(function))
            LLVMDeleteFunction(function);
        else if (is_query(function))
            free_to_move(function);
    }
    lw_each_function (function, module)
        if (LLVMGetLinkage(function) == LLVMLinkOnceODRLinkage &&
            LLVMGetFunctionCallConv(function) != LLVMSPIRKERNELCallConv)
            LLVMSetLinkage(function, LLVMInternalLinkage);
}

static void allow_undefined_operands(LLVMValueRef call) {
    unsigned noundef = LLVMGetEnumAttributeKind(lw_attribute("noundef", 0));
    for (unsigned i = LLVMAttributeReturnIndex; i <= LLVMGetNumArgOperands(call); i++)
        LLVMRemoveCallSiteEnumAttribute(call, i, noundef);
}

/* A work-item whose value no other asks for need not have set it:
 *
 *     int start; if (lane == 0) start = atomic_add(...); start = sub_group_broadcast(start, 0);
 *
 * Clang promises that every argument is defined, from which LLVM would conclude that all take the branch. The promise
 * passes from caller to callee on inlining, so it must go everywhere. */
static void allow_undefined_values(LLVMModuleRef module) {
    lw_each_function (function, module) {
        for (unsigned i = LLVMAttributeReturnIndex; i <= LLVMCountParams(function); i++)
            lw_remove_attribute(function, i, "noundef");
        lw_list calls = calls_of(function);
        lw_each (LLVMValueRef, call, &calls)
            allow_undefined_operands(call);
    }
}

void lw_link_builtins(lw_unit *unit) {
    lw_each_function (function, unit->module) {
        if (LLVMIsDeclaration(function))
            continue;
        move_aside_if_builtin(function);
        LLVMAddTargetDependentFunctionAttr(function, LW_FROM_PROGRAM, "");
        /* From here on it marks the library's rare routines, which alone stay calls. */
        lw_remove_attribute(function, LLVMAttributeFunctionIndex, "cold");
    }
    lw_each_function (function, unit->module)
        if (LLVMIsDeclaration(function))
            prefer_relaxed_overload(function);
    while (resolve_round(unit))
        continue;
    tidy(unit->module);
    allow_undefined_values(unit->module);
}
