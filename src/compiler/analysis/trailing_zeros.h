/* How an integer is aligned. */
#pragma once

#include "compiler/ir/ir.h"

/* How many of its lowest bits are sure to be zero, at most 64. */
unsigned lw_trailing_zeros(LLVMValueRef value);
