/* Tells the kinds of call apart, and walks the real ones. */
#include "compiler/analysis/calls.h"

#include <string.h>

static bool has_attribute(LLVMValueRef function, const char *name) {
    return lw_find_attribute(function, LLVMAttributeFunctionIndex, name) != NULL;
}

static bool calls_definition(LLVMValueRef instruction) {
    LLVMValueRef callee = lw_callee(instruction);
    return callee && !LLVMIsDeclaration(callee);
}

bool lw_is_rare_function(LLVMValueRef function) {
    return has_attribute(function, "cold") && has_attribute(function, "noinline");
}

bool lw_is_rare_call(LLVMValueRef instruction) {
    return calls_definition(instruction) && lw_is_rare_function(lw_callee(instruction));
}

bool lw_is_real_call(LLVMValueRef instruction) {
    return calls_definition(instruction) && !lw_is_rare_function(lw_callee(instruction));
}

bool lw_callee_has(LLVMValueRef instruction, const char *attribute) {
    return calls_definition(instruction) &&
           LLVMGetStringAttributeAtIndex(lw_callee(instruction), LLVMAttributeFunctionIndex, attribute,
                                         strlen(attribute));
}

static void add_after_callees(lw_list *finished, lw_map *seen, LLVMValueRef function) {
    lw_put(seen, function, function);
    lw_each_in_function (instruction, function)
        if (lw_is_real_call(instruction) && !lw_get(seen, lw_callee(instruction)))
            add_after_callees(finished, seen, lw_callee(instruction));
    lw_push(finished, function);
}

lw_list lw_call_tree(LLVMValueRef function) {
    lw_list finished = {0}, callers_first = {0};
    add_after_callees(&finished, &(lw_map){0}, function);
    while (finished.count)
        lw_push(&callers_first, lw_pop(&finished));
    return callers_first;
}

lw_list lw_instructions_below(LLVMValueRef function) {
    lw_list functions = lw_call_tree(function), instructions = {0};
    lw_each (LLVMValueRef, each, &functions)
        lw_each_in_function (instruction, each)
            lw_push(&instructions, instruction);
    return instructions;
}

size_t lw_instruction_count(LLVMValueRef function) {
    size_t count = 0;
    lw_each_in_function (instruction, function)
        count++;
    return count;
}
