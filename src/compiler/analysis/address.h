/* A pointer taken apart: root + the sum of scaled integers + a constant. */
#pragma once

#include "compiler/ir/ir.h"

typedef struct {
    LLVMValueRef value; /* sign-extended */
    int64_t scale;
} lw_term;

typedef struct {
    LLVMValueRef root;
    lw_term *terms;
    unsigned count;
    int64_t constant;
    /* The scales of the 32-bit values that were taken apart, or-ed. The sum holds modulo 2^32 times the lowest bit. */
    uint64_t wrapping_scales;
    bool may_start_outside; /* the step from the root does not promise that the root lies in its object */
} lw_address;

/* One step: the root is the GEP's own pointer operand. */
lw_address lw_split_gep(LLVMValueRef gep);
/* Through every GEP and cast. With `low_32_bits` the terms are simplified further, but add up only modulo 2^32. */
lw_address lw_split_address(LLVMValueRef pointer, bool low_32_bits);
bool lw_same_but_for_constant(const lw_address *a, const lw_address *b);

/* The one parameter, global or alloca that the pointer is derived from, or NULL. */
LLVMValueRef lw_object_of(LLVMValueRef pointer);
/* For a result of lw_object_of: whether it is a buffer that only gets written, by this or any other name. */
bool lw_is_output(LLVMValueRef object);
/* Whether the pointer is a variable's address, a buffer as the kernel got it, or where an image's texels begin. */
bool lw_starts_object(LLVMValueRef pointer);
/* For two results of lw_object_of. */
bool lw_may_overlap(LLVMValueRef a, LLVMValueRef b);
