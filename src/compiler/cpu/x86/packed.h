/* The primitives on bytes and shorts that lie packed in 32-bit lanes. Each takes and gives whole registers. */
#pragma once

#include "compiler/ir/ir.h"

LLVMValueRef lw_build_sum_of_distances(LLVMBuilderRef builder, LLVMValueRef *operands);
LLVMValueRef lw_build_dot_of_shorts(LLVMBuilderRef builder, LLVMValueRef *operands);
LLVMValueRef lw_build_high_bytes(LLVMBuilderRef builder, LLVMValueRef *operands);
