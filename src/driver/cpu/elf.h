/* Loads the compiler's relocatable objects into memory. No page is ever both writable and executable. */
#pragma once

#include "base/wire.h"
#include "driver/cpu/pages.h"

/* Start from {0}; the owner calls lw_elf_unload, also after a failure. */
typedef struct {
    lw_text file; /* the object, with the address of each loaded section in its header */
    lw_pages pages;
} lw_elf;

/* What the object does not define comes from `other`, which may be NULL, or from lw_elf_import.
 * A failure's reason is added to `log`. */
bool lw_elf_load(lw_bytes object, const lw_elf *other, lw_elf *loaded, lw_text *log);
void lw_elf_unload(lw_elf *loaded);

/* NULL where the object does not define it. `size` may be NULL. */
void *lw_elf_symbol(const lw_elf *loaded, const char *name, size_t *size);

/* No less than the object's functions take if they all call each other once; 0 if it does not tell for each. */
size_t lw_elf_stack_size(const lw_elf *loaded);

/* The functions that LLVM's code generator may call; 0 for any other name. */
uintptr_t lw_elf_import(const char *name);
