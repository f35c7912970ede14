/* The built-in library as the compiler sees it: modules of bitcode, and an index of what they define. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *bitcode;
    size_t size;
} lw_library_module;

typedef struct {
    const char *name; /* mangled */
    unsigned module;
} lw_library_symbol;

extern const lw_library_module lw_library_modules[];
extern const size_t lw_library_module_count;

/* Sorted by name. */
extern const lw_library_symbol lw_library_symbols[];
extern const size_t lw_library_symbol_count;
