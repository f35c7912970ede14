/* Short ways to say what LLVM's C API says at length. */
#pragma once

#include "compiler/ir/memory.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <stdint.h>

#define lw_each_function(function, module)                                      \
    for (LLVMValueRef function = LLVMGetFirstFunction(module), function##_next; \
         (function) && (function##_next = LLVMGetNextFunction(function), 1); (function) = function##_next)
#define lw_each_global(global, module)                                    \
    for (LLVMValueRef global = LLVMGetFirstGlobal(module), global##_next; \
         (global) && (global##_next = LLVMGetNextGlobal(global), 1); (global) = global##_next)
#define lw_each_block(block, function) \
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); (block); (block) = LLVMGetNextBasicBlock(block))
/* The body may erase the current instruction. */
#define lw_each_instruction(instruction, block)                                          \
    for (LLVMValueRef instruction = LLVMGetFirstInstruction(block), instruction##_next;  \
         (instruction) && (instruction##_next = LLVMGetNextInstruction(instruction), 1); \
         (instruction) = instruction##_next)
/* Two nested loops, so leave it with `return` and not `break`. */
#define lw_each_in_function(instruction, function) \
    lw_each_block (instruction##_block, function)  \
        lw_each_instruction (instruction, instruction##_block)
#define lw_each_use(use, value) for (LLVMUseRef use = LLVMGetFirstUse(value); (use); (use) = LLVMGetNextUse(use))

/* The one context in which everything lives. */
LLVMContextRef lw_context(void);
LLVMTypeRef lw_void_type(void);
LLVMTypeRef lw_int_type(unsigned bits);
LLVMTypeRef lw_pointer_type(unsigned address_space);
LLVMBasicBlockRef lw_new_block(LLVMValueRef function, const char *name);

const char *lw_name(LLVMValueRef value);
/* 0 for what is no instruction. */
LLVMOpcode lw_opcode(LLVMValueRef value);
/* The same, but also of a constant expression. */
LLVMOpcode lw_operator_of(LLVMValueRef value);
/* NULL, and "", for what calls no function: inline assembly too. */
LLVMValueRef lw_callee(LLVMValueRef value);
const char *lw_callee_name(LLVMValueRef value);
LLVMValueRef lw_function_of(LLVMValueRef instruction);
unsigned lw_position_of(LLVMValueRef parameter);
/* The pointer that a load, store or atomic goes through, or NULL. */
LLVMValueRef lw_address_of(LLVMValueRef instruction);
/* A snapshot, so that the caller may change the uses. A user of two operands appears twice. */
lw_list lw_users(LLVMValueRef value);

bool lw_is_kind(LLVMTypeRef type, LLVMTypeKind kind);
bool lw_is_vector(LLVMTypeRef type);
/* Neither a vector, nor an array, nor a struct. */
bool lw_is_scalar(LLVMTypeRef type);
/* Whether the type, or its elements', is floating-point. */
bool lw_is_real(LLVMTypeRef type);
/* A vector's element type; any other type itself. */
LLVMTypeRef lw_element_type(LLVMTypeRef type);
/* 1 for what is no vector. */
unsigned lw_element_count(LLVMTypeRef type);
uint64_t lw_size_of(LLVMModuleRef module, LLVMTypeRef type);
/* False for NULL, and for what is no pointer. */
bool lw_points_to(LLVMValueRef value, unsigned address_space);

LLVMValueRef lw_int32(int64_t value);
LLVMValueRef lw_int64(int64_t value);
/* A constant of any integer type or vector of integers; the value is cut to fit. */
LLVMValueRef lw_integer(LLVMTypeRef type, int64_t value);
/* Whether `value` is a constant integer of at most 64 bits, which is then sign-extended into `result`. */
bool lw_is_constant(LLVMValueRef value, int64_t *result);

/* The builder takes over the instruction's source location. */
LLVMBuilderRef lw_builder_before(LLVMValueRef instruction);
/* For a parameter, or an instruction that is no phi. */
LLVMBuilderRef lw_builder_after(LLVMValueRef value);
LLVMBuilderRef lw_builder_at_end(LLVMBasicBlockRef block);
/* An alloca in the function's entry block. */
LLVMValueRef lw_variable(LLVMValueRef function, LLVMTypeRef type);
lw_list lw_allocas_of(LLVMValueRef function);
uint64_t lw_alloca_size(LLVMValueRef alloca);
/* Finds or declares the function. */
LLVMValueRef lw_declare(LLVMModuleRef module, const char *name, LLVMTypeRef type);
LLVMValueRef lw_call(LLVMBuilderRef builder, LLVMValueRef function, LLVMValueRef *arguments, unsigned count);
/* `types` are the intrinsic's overloaded types. */
LLVMValueRef lw_call_intrinsic(LLVMBuilderRef builder, const char *name, LLVMTypeRef *types, unsigned type_count,
                               LLVMValueRef *arguments, unsigned count);
/* An array and its length, as two arguments. */
#define LW_VALUES(...) (LLVMValueRef[]){__VA_ARGS__}, LW_COUNT(((LLVMValueRef[]){__VA_ARGS__}))
#define LW_TYPES(...) (LLVMTypeRef[]){__VA_ARGS__}, LW_COUNT(((LLVMTypeRef[]){__VA_ARGS__}))

/* Replaces every use of the instruction, then erases it. */
void lw_replace(LLVMValueRef instruction, LLVMValueRef replacement);

/* `index` is LLVMAttributeFunctionIndex, LLVMAttributeReturnIndex, or a parameter's position plus 1. */
LLVMAttributeRef lw_attribute(const char *name, uint64_t value);
void lw_add_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name);
void lw_remove_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name);
LLVMAttributeRef lw_find_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name);
bool lw_leaves_memory_alone(LLVMValueRef function);
