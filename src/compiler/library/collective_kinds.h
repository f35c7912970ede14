/* How the linker tells the library which reduction or scan it wants. This file is both C and OpenCL C. */
#pragma once

typedef enum {
    LW_ADD,
    LW_MULTIPLY,
    LW_AND,
    LW_OR,
    LW_XOR,
    LW_SIGNED_MIN,
    LW_SIGNED_MAX,
    LW_UNSIGNED_MIN,
    LW_UNSIGNED_MAX,
    LW_REAL_ADD,
    LW_REAL_MULTIPLY,
    LW_REAL_MIN,
    LW_REAL_MAX,
} lw_collective_operation;

typedef enum { LW_REDUCE, LW_SCAN_INCLUSIVE, LW_SCAN_EXCLUSIVE } lw_collective_form;

/* Work-group functions talk through 64-bit slots of local memory: two of their own, then one for each sub-group. */
enum { LW_TOTAL_SLOT, LW_BROADCAST_SLOT, LW_SUB_GROUP_SLOTS };
