/* A module is opened lazily, so that a link reads the bodies of only those functions that it needs. */
#include "compiler/builtins/library.h"

#include "compiler/ir/ir.h"
#include "compiler/ir/reply.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <string.h>

/* The first symbol that does not sort before `name`; there may be none. */
static const lw_library_symbol *first_from(const char *name) {
    size_t low = 0, high = lw_library_symbol_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (strcmp(lw_library_symbols[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return lw_library_symbols + low;
}

static bool exists(const lw_library_symbol *symbol) {
    return symbol < lw_library_symbols + lw_library_symbol_count;
}

const lw_library_symbol *lw_find_symbol(const char *name) {
    const lw_library_symbol *symbol = first_from(name);
    return exists(symbol) && strcmp(symbol->name, name) == 0 ? symbol : NULL;
}

static bool is_scalar_form(const lw_signature *scalar, const lw_signature *wanted) {
    for (unsigned i = 0; i < scalar->count; i++) {
        const lw_parameter *a = &scalar->parameters[i], *b = &wanted->parameters[i];
        if (a->count != 1 || a->kind == LW_OPAQUE || a->kind != b->kind || a->bits != b->bits ||
            a->is_pointer != b->is_pointer)
            return false;
    }
    return scalar->count == wanted->count;
}

const lw_library_symbol *lw_find_scalar_overload(const lw_signature *signature) {
    if (!signature->count)
        return NULL;
    const char *prefix = lw_mangled_prefix(signature->name);
    for (const lw_library_symbol *symbol = first_from(prefix); exists(symbol) && lw_starts_with(symbol->name, prefix);
         symbol++) {
        lw_signature candidate = lw_demangle(symbol->name);
        if (is_scalar_form(&candidate, signature))
            return symbol;
    }
    return NULL;
}

static void link_only_if_used(LLVMValueRef global) {
    if (!LLVMIsDeclaration(global) && LLVMGetLinkage(global) == LLVMExternalLinkage)
        LLVMSetLinkage(global, LLVMLinkOnceODRLinkage);
}

static LLVMModuleRef open_module(const lw_library_module *stored, LLVMModuleRef user) {
    LLVMMemoryBufferRef bitcode = LLVMCreateMemoryBufferWithMemoryRange(stored->bitcode, stored->size, "", false);
    LLVMModuleRef module;
    if (LLVMGetBitcodeModuleInContext2(lw_context(), bitcode, &module))
        lw_fatal("internal error: the built-in library is damaged");
    LLVMSetTarget(module, LLVMGetTarget(user));
    LLVMSetDataLayout(module, LLVMGetDataLayoutStr(user));
    lw_each_function (function, module)
        link_only_if_used(function);
    lw_each_global (global, module)
        link_only_if_used(global);
    return module;
}

LLVMValueRef lw_import(lw_library *library, LLVMModuleRef module, const lw_library_symbol *symbol) {
    if (!library->modules)
        library->modules = lw_new(LLVMModuleRef, lw_library_module_count);
    LLVMModuleRef *home = &library->modules[symbol->module];
    if (!*home)
        *home = open_module(&lw_library_modules[symbol->module], module);
    LLVMValueRef original = LLVMGetNamedFunction(*home, symbol->name);
    if (!original)
        lw_fatal("internal error: %s is no function of the built-in library", symbol->name);
    LLVMValueRef function = lw_declare(module, symbol->name, LLVMGlobalGetValueType(original));
    LLVMSetFunctionCallConv(function, LLVMGetFunctionCallConv(original));
    return function;
}

void lw_link_imports(lw_library *library, LLVMModuleRef module) {
    for (size_t i = 0; library->modules && i < lw_library_module_count; i++)
        if (library->modules[i] && LLVMLinkModules2(module, library->modules[i]))
            lw_fatal("internal error: the built-in library could not be linked");
    library->modules = NULL;
}
