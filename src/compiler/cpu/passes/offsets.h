/* Mirrors each pointer of a family with a 32-bit offset into the family's variables, which lie end to end. */
#pragma once

#include "compiler/cpu/passes/families.h"

enum { LW_LARGEST_UNIT = 8 }; /* each variable starts at a multiple of it */

typedef struct {
    const lw_private_family *family;
    lw_map by_pointer;
    uint64_t size; /* of all the variables */
} lw_offsets;

/* Comparisons and calls then use the offsets, and only the accesses are left to the caller. */
lw_offsets lw_mirror_pointers(const lw_private_family *family);
LLVMValueRef lw_offset_of(lw_offsets *offsets, LLVMValueRef pointer);
