/* What the things in portable IR are: the IR of a program binary, as no pass has changed it yet. */
#pragma once

#include "compiler/ir/unit.h"

/* Metadata on a source's own access through a pointer that it computed in bytes, as in *(int *)(bytes + 1). */
#define LW_CAST_FROM_BYTES "lw.cast_from_bytes"

bool lw_is_kernel(LLVMValueRef function);
/* Clang puts a kernel's code in a function of its own, which the kernel calls. */
bool lw_is_kernel_body(LLVMValueRef function);
/* An attribute that tells a function from the library's, once both are linked. */
#define LW_FROM_PROGRAM "lw.from_program"
bool lw_is_from_program(LLVMValueRef function);
/* A variable in global memory that a kernel can change. */
bool lw_is_program_variable(LLVMValueRef global);
/* The name as the source spells it. */
const char *lw_source_name(LLVMValueRef value);

/* The private variable that the address names as a whole, or NULL. */
LLVMValueRef lw_variable_at(LLVMValueRef address);
/* Adds its loads and stores to the list. Fails if its address gets anywhere else. */
bool lw_list_accesses(LLVMValueRef variable, lw_list *accesses);
