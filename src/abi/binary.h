/* The program binary: portable IR, with a description of its kernels. Users store these, so every later release
 * must open every version that was ever written. */
#pragma once

#include "abi/kernel.h"
#include "base/wire.h"

/* The values of CL_PROGRAM_BINARY_TYPE_*. */
typedef enum { LW_BINARY_OBJECT = 1, LW_BINARY_LIBRARY = 2, LW_BINARY_EXECUTABLE = 4 } lw_binary_type;

typedef enum {
    LW_BINARY_UNOPTIMIZED = 1 << 0,       /* -cl-opt-disable */
    LW_BINARY_DEBUG = 1 << 1,             /* -g */
    LW_BINARY_HAS_VARIABLES = 1 << 2,     /* there are mutable program-scope variables */
    LW_BINARY_HAS_CONSTRUCTORS = 1 << 3,  /* LW_CONSTRUCTOR_KERNEL must run before any other */
    LW_BINARY_FLUSHES_DENORMALS = 1 << 4, /* -cl-denorms-are-zero */
    LW_BINARY_DIVIDES_EXACTLY = 1 << 5,   /* -cl-fp32-correctly-rounded-divide-sqrt */
} lw_binary_flag;

typedef struct {
    uint32_t type;           /* lw_binary_type */
    uint32_t flags;          /* lw_binary_flag */
    uint32_t target;         /* lw_target, whose features the source was compiled for */
    uint64_t variables_size; /* of the program-scope variables in global memory */
    uint64_t largest_object; /* the size of the largest variable or table at program scope */
    uint32_t kernel_count;   /* 0 but in an executable */
    lw_kernel_info *kernels;
    const char *options; /* of the build or link that made it */
    /* One module after another. A large executable has several such *pieces*, so that to compile a kernel costs the
     * same whatever else its program holds. */
    lw_bytes bitcode;
    uint32_t piece_count;
    uint64_t *piece_ends;
} lw_binary;

/* Mutable program-scope variables have symbols that start so. One object holds them for all of a program's kernels. */
#define LW_VARIABLE_PREFIX "lw.variable."
/* It takes no arguments, runs as one work-item, and is not among the described kernels. */
#define LW_CONSTRUCTOR_KERNEL "lw.construct"

void lw_binary_write(const lw_binary *binary, lw_text *out);
/* Writes a binary that has this kernel alone, and only the pieces that it needs. */
void lw_binary_write_excerpt(const lw_binary *binary, const lw_kernel_info *kernel, lw_text *out);

/* Returns NULL, or why the bytes are no binary. The result points into them; the caller calls lw_binary_free. */
const char *lw_binary_read(lw_bytes bytes, lw_binary *binary);
void lw_binary_free(lw_binary *binary);

/* Whether the bytes begin as a binary does. */
bool lw_looks_like_binary(lw_bytes bytes);
/* NULL where there is none. */
const lw_kernel_info *lw_binary_find_kernel(const lw_binary *binary, const char *name);

/* The pieces that the kernel needs, in their order. For NULL, all. */
uint32_t lw_binary_count_pieces(const lw_binary *binary, const lw_kernel_info *kernel);
lw_bytes lw_binary_piece(const lw_binary *binary, const lw_kernel_info *kernel, uint32_t index);
