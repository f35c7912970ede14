/* Speculation: code for the inside of the range, where bounds checks pass, clamps and mirrors do nothing and a tile
 * lies within one row. Such an instruction gets the simpler shape, at the price of a scalar check. When a check fails
 * the tile starts again in the general code, so only what comes before the first lasting effect can be speculated. */
#pragma once

#include "compiler/analysis/divergence.h"

/* The instructions at which starting again is harmless and likely to pay, as a set. Stores to `unshared`, a
 * parameter or NULL, are no side effect. */
lw_map *lw_find_speculation(const lw_cfg *cfg, LLVMValueRef unshared, bool buffers_may_overlap);

/* NULL unless the operands' shapes allow it. A comparison or a division is returned itself, and is taken to do the
 * same in all lanes. For any other instruction this is the operand that it is taken to pass on unchanged. `shape` gets
 * the result's. */
LLVMValueRef lw_speculate(const lw_divergence *analysis, LLVMValueRef instruction, lw_shape *shape);
