/* Finds functions in the embedded bitcode library, and links in those that a module declares. */
#pragma once

#include "compiler/builtins/signature.h"
#include "compiler/library/library.h"

#include <llvm-c/Core.h>

/* NULL where the library does not define the symbol. */
const lw_library_symbol *lw_find_symbol(const char *name);
/* The overload that computes one element of the function with this signature, or NULL. */
const lw_library_symbol *lw_find_scalar_overload(const lw_signature *signature);

/* The library's modules that have been opened for the next link. Start from {0}. */
typedef struct {
    LLVMModuleRef *modules;
} lw_library;

/* Declares the symbol in `module`, and remembers to link it. */
LLVMValueRef lw_import(lw_library *library, LLVMModuleRef module, const lw_library_symbol *symbol);
/* Links what has been imported, with `linkonce_odr` linkage. This replaces the declarations, and may add others. */
void lw_link_imports(lw_library *library, LLVMModuleRef module);
