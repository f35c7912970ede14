/* Maps compound types part by part, and spares the many modules in which nothing changes. */
#include "compiler/ir/retype.h"

#include "compiler/shims/shims.h"

static LLVMTypeRef (*replace_simple)(LLVMTypeRef type);
static lw_map known;

static LLVMTypeRef mapped(LLVMTypeRef type);

static LLVMTypeRef mapped_compound(LLVMTypeRef type) {
    unsigned count = LLVMGetNumContainedTypes(type);
    LLVMTypeRef *parts = lw_new(LLVMTypeRef, count);
    LLVMGetSubtypes(type, parts);
    bool changed = false;
    for (unsigned i = 0; i < count; i++) {
        changed |= mapped(parts[i]) != parts[i];
        parts[i] = mapped(parts[i]);
    }
    if (!changed)
        return type;
    if (lw_is_kind(type, LLVMArrayTypeKind))
        return LLVMArrayType2(parts[0], LLVMGetArrayLength2(type));
    if (lw_is_vector(type))
        return LLVMVectorType(parts[0], lw_element_count(type));
    if (lw_is_kind(type, LLVMStructTypeKind))
        return LLVMStructTypeInContext(lw_context(), parts, count, LLVMIsPackedStruct(type));
    return LLVMFunctionType(parts[0], parts + 1, count - 1, LLVMIsFunctionVarArg(type));
}

static LLVMTypeRef mapped(LLVMTypeRef type) {
    LLVMTypeRef result = lw_get(&known, type);
    if (!result) {
        bool is_simple = lw_is_kind(type, LLVMTargetExtTypeKind) || LLVMGetNumContainedTypes(type) == 0;
        result = is_simple ? replace_simple(type) : mapped_compound(type);
        lw_put(&known, type, result);
    }
    return result;
}

static bool changes(LLVMTypeRef type) {
    return mapped(type) != type;
}

/* A null pointer of one address space may be cast to another, so a constant's own type does not tell. */
static bool changes_value(LLVMValueRef value) {
    bool has_parts = LLVMIsAConstant(value) && !LLVMIsAGlobalValue(value);
    for (int i = 0; has_parts && i < LLVMGetNumOperands(value); i++)
        if (changes_value(LLVMGetOperand(value, i)))
            return true;
    return changes(LLVMTypeOf(value));
}

static bool changes_function(LLVMValueRef function) {
    lw_each_in_function (instruction, function) {
        if (LLVMIsAAllocaInst(instruction) && changes(LLVMGetAllocatedType(instruction)))
            return true;
        for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
            if (changes_value(LLVMGetOperand(instruction, i)))
                return true;
        if (changes(LLVMTypeOf(instruction)))
            return true;
    }
    return changes(LLVMGlobalGetValueType(function));
}

static bool changes_module(LLVMModuleRef module) {
    lw_each_global (global, module)
        if (changes(LLVMTypeOf(global)) || changes(LLVMGlobalGetValueType(global)) ||
            (LLVMGetInitializer(global) && changes_value(LLVMGetInitializer(global))))
            return true;
    lw_each_function (function, module)
        if (changes_function(function))
            return true;
    return false;
}

void lw_replace_types(LLVMModuleRef module, LLVMTypeRef (*replace)(LLVMTypeRef type)) {
    replace_simple = replace;
    known = (lw_map){0};
    if (changes_module(module))
        lw_retype_module(module, mapped);
}
