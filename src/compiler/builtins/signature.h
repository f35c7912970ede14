/* What a function's mangled name says about it. LLVM's types alone cannot tell `int` from `uint`. */
#pragma once

#include <stdbool.h>

enum { LW_MAX_PARAMETERS = 16 };

typedef enum { LW_OPAQUE, LW_SIGNED, LW_UNSIGNED, LW_REAL } lw_number_kind;

/* A pointer is described by what it points to. Qualifiers and `_Atomic` are dropped. */
typedef struct {
    lw_number_kind kind;
    unsigned bits, count;
    bool is_pointer;
    const char *opaque_name; /* such as "ocl_image2d_ro"; "" for a number */
} lw_parameter;

typedef struct {
    const char *name;
    const char *mangled_parameters;
    unsigned count;
    lw_parameter parameters[LW_MAX_PARAMETERS];
} lw_signature;

/* A name that is not mangled, or not in the way that built-in functions are, is taken whole and has no parameters. */
lw_signature lw_demangle(const char *symbol);
/* The start that the symbols of all overloads of `name` share. */
char *lw_mangled_prefix(const char *name);

/* Whether it is one of the built-in fences, whose first argument has these flags. */
bool lw_is_fence_function(const char *mangled_name);
enum { LW_LOCAL_MEM_FENCE = 1, LW_GLOBAL_MEM_FENCE = 2 };
