/* Recognizes arithmetic on bytes and shorts, in the forms that LLVM gives it. */
#pragma once

#include "compiler/ir/ir.h"

/* A byte or a short: a field of a 32-bit word, or else what a load gives. */
typedef struct {
    LLVMValueRef word, load; /* one of them is NULL */
    unsigned offset;         /* in bytes, within the word */
    unsigned size;
    bool is_signed; /* as it was widened; if it has not been, false */
} lw_small_integer;

/* Whether the value is such an integer, or one that has been widened. */
bool lw_is_small_integer(LLVMValueRef value, lw_small_integer *found);
/* Whether the 32-bit value is |a - b| of two unsigned bytes. */
bool lw_is_byte_distance(LLVMValueRef value, lw_small_integer operands[2]);
/* Whether it is the 32-bit product of two bytes, or of two signed shorts. */
bool lw_is_small_product(LLVMValueRef value, lw_small_integer operands[2]);
