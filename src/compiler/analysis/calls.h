/* Calls that outlast inlining. A *real call* goes to a function that the budget or `noinline` has kept, and that runs
 * in lanes as its caller does. A *rare call* goes to one of the library's slow paths, and runs one lane at a time. */
#pragma once

#include "compiler/ir/ir.h"

/* Attributes of a kept function, for what it or any function below it does. */
#define LW_EXCHANGES "lw.exchanges" /* it has sub-group functions */
#define LW_POLLS "lw.polls"         /* it reads memory that another work-item may be about to change */

/* Any defined function can be asked. */
bool lw_is_rare_function(LLVMValueRef function);
bool lw_is_rare_call(LLVMValueRef instruction);
bool lw_is_real_call(LLVMValueRef instruction);
/* Whether it is a real call of a function with that attribute. */
bool lw_callee_has(LLVMValueRef instruction, const char *attribute);
/* The function, and then each that it reaches by real calls, once and after all its callers. */
lw_list lw_call_tree(LLVMValueRef function);
/* Those of all the functions in that tree. It is a snapshot, so the caller may add and erase. */
lw_list lw_instructions_below(LLVMValueRef function);

size_t lw_instruction_count(LLVMValueRef function);
