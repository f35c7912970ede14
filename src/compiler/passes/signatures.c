/* Gives each kept function the inputs from which its queries will be answered. Where the target wants a plain
 * signature, the result and all that is no scalar go through private memory:
 *
 *     y = f(n, v4);      =>      a = v4;  f(inputs, n, &a, &result);  y = result;
 *
 * A struct that is passed by value is copied by the function itself. */
#include "compiler/analysis/calls.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/passes.h"

#include <string.h>

typedef struct {
    LLVMValueRef old, fresh;
    unsigned input_count, own_count;
    bool is_plain;
    LLVMTypeRef stored_result; /* NULL unless the result goes through memory */
} change;

static bool goes_through_memory(const change *c, unsigned position) {
    return c->is_plain && !lw_is_scalar(LLVMTypeOf(LLVMGetParam(c->old, position)));
}

/* A truth value is no whole byte. */
static LLVMTypeRef stored_type(LLVMTypeRef type) {
    return type == lw_int_type(1) ? lw_int_type(32) : type;
}

static LLVMValueRef take_over(const change *c, LLVMValueRef root) {
    LLVMTypeRef *types = lw_parameter_types(root, c->own_count + 1), pointer = lw_pointer_type(LW_PRIVATE);
    unsigned count = c->input_count;
    for (unsigned i = 0; i < c->own_count; i++)
        types[count++] = goes_through_memory(c, i) ? pointer : LLVMTypeOf(LLVMGetParam(c->old, i));
    if (c->stored_result)
        types[count++] = pointer;
    LLVMTypeRef result = c->stored_result ? lw_void_type() : LLVMGetReturnType(LLVMGlobalGetValueType(c->old));
    LLVMValueRef fresh = lw_take_over_function(c->old, LLVMFunctionType(result, types, count, false));
    lw_remove_attribute(fresh, LLVMAttributeFunctionIndex, "memory");
    lw_remove_attribute(fresh, LLVMAttributeFunctionIndex, "speculatable");
    return fresh;
}

static LLVMValueRef own_copy(const change *c, LLVMBuilderRef builder, unsigned position, LLVMTypeRef type) {
    LLVMAttributeRef aligned = lw_find_attribute(c->old, position + 1, "align");
    unsigned alignment = aligned ? LLVMGetEnumAttributeValue(aligned) : 1;
    LLVMValueRef copy = lw_variable(c->fresh, type), given = LLVMGetParam(c->fresh, c->input_count + position);
    LLVMSetAlignment(copy, LW_MAX(LLVMGetAlignment(copy), alignment));
    LLVMValueRef size = lw_int64(lw_size_of(LLVMGetGlobalParent(c->fresh), type));
    LLVMBuildMemCpy(builder, copy, alignment, given, alignment, size);
    return LLVMBuildPointerCast(builder, copy, LLVMTypeOf(given), "");
}

static void receive_argument(const change *c, LLVMBuilderRef builder, unsigned position) {
    LLVMValueRef old = LLVMGetParam(c->old, position), given = LLVMGetParam(c->fresh, c->input_count + position);
    LLVMAttributeRef by_value = lw_find_attribute(c->old, position + 1, "byval");
    if (by_value)
        given = own_copy(c, builder, position, LLVMGetTypeAttributeValue(by_value));
    else if (goes_through_memory(c, position))
        given = LLVMBuildLoad2(builder, LLVMTypeOf(old), given, "");
    else if (lw_find_attribute(c->old, position + 1, "noalias"))
        lw_add_attribute(c->fresh, c->input_count + position + 1, "noalias");
    LLVMReplaceAllUsesWith(old, given);
}

static void store_result(const change *c, LLVMValueRef end) {
    LLVMBuilderRef builder = lw_builder_before(end);
    LLVMValueRef result = LLVMGetOperand(end, 0);
    if (LLVMTypeOf(result) != c->stored_result)
        result = LLVMBuildZExt(builder, result, c->stored_result, "");
    LLVMBuildStore(builder, result, LLVMGetLastParam(c->fresh));
    LLVMBuildRetVoid(builder);
    LLVMInstructionEraseFromParent(end);
}

static void adapt_body(const change *c) {
    LLVMBuilderRef builder = lw_builder_before(LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(c->fresh)));
    for (unsigned i = 0; i < c->own_count; i++)
        receive_argument(c, builder, i);
    lw_each_in_function (end, c->fresh)
        if (c->stored_result && lw_opcode(end) == LLVMRet)
            store_result(c, end);
}

/* All the calls in one function share their variables. */
static LLVMValueRef variable_for(LLVMValueRef *variable, LLVMValueRef caller, LLVMTypeRef type) {
    return *variable ? *variable : (*variable = lw_variable(caller, type));
}

static void change_call(const change *c, LLVMValueRef call, LLVMValueRef *variables) {
    LLVMValueRef caller = lw_function_of(call);
    LLVMBuilderRef builder = lw_builder_before(call);
    lw_list arguments = {0};
    for (unsigned i = 0; i < c->input_count; i++)
        lw_push(&arguments, LLVMGetParam(caller, i));
    for (unsigned i = 0; i < c->own_count; i++) {
        LLVMValueRef argument = LLVMGetOperand(call, i);
        if (goes_through_memory(c, i)) {
            LLVMBuildStore(builder, argument, variable_for(&variables[i], caller, LLVMTypeOf(argument)));
            argument = variables[i];
        }
        lw_push(&arguments, argument);
    }
    if (c->stored_result)
        lw_push(&arguments, variable_for(&variables[c->own_count], caller, c->stored_result));
    LLVMValueRef result = lw_call(builder, c->fresh, (LLVMValueRef *)arguments.items, arguments.count);
    if (c->stored_result) {
        LLVMValueRef stored = LLVMBuildLoad2(builder, c->stored_result, variables[c->own_count], "");
        result = LLVMTypeOf(call) == c->stored_result ? stored : LLVMBuildIsNotNull(builder, stored, "");
    }
    lw_replace(call, result);
}

/* Its callers have their inputs already. */
static void change_function(const lw_unit *unit, change c) {
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(c.old));
    c.own_count = LLVMCountParams(c.old);
    c.stored_result = c.is_plain && result != lw_void_type() ? stored_type(result) : NULL;
    c.fresh = take_over(&c, unit->root);
    adapt_body(&c);
    lw_map variables_by_caller = {0};
    lw_list calls = lw_users(c.old);
    lw_each (LLVMValueRef, call, &calls) {
        if (!lw_get(&variables_by_caller, lw_function_of(call)))
            lw_put(&variables_by_caller, lw_function_of(call), lw_new(LLVMValueRef, c.own_count + 1));
        change_call(&c, call, lw_get(&variables_by_caller, lw_function_of(call)));
    }
    LLVMDeleteFunction(c.old);
}

void lw_pass_inputs(lw_unit *unit, unsigned input_count, bool is_plain) {
    lw_list functions = lw_call_tree(unit->root);
    lw_each (LLVMValueRef, function, &functions)
        if (function != unit->root)
            change_function(unit, (change){.old = function, .input_count = input_count, .is_plain = is_plain});
}
