/* Rearranges the elements of several vectors into several others, with few two-input shuffles. */
#pragma once

#include "compiler/ir/ir.h"

/* A register consists of *blocks*, and shuffles that keep each element within its block are the cheap ones. */
enum { LW_BLOCK_BYTES = 16 };

typedef struct {
    int *picks; /* for each element: its source's position times the sources' length, plus its own; or -1 */
    unsigned length;
    LLVMValueRef result;
} lw_selection;

/* With several blocks, the picks and the lengths describe one, and the same happens in each. */
typedef struct {
    LLVMBuilderRef builder;
    unsigned register_length; /* in elements */
    unsigned blocks;
} lw_shuffler;

/* The sources all have one type. The picks are overwritten. */
void lw_permute(const lw_shuffler *shuffler, LLVMValueRef *sources, unsigned source_count, lw_selection *outputs,
                unsigned output_count);
/* For sources of two blocks, and outputs of one or two. It shuffles within the blocks, and then moves whole ones.
 * Returns false, with nothing changed, if some block of an output draws on both of the sources' blocks. */
bool lw_permute_by_blocks(LLVMBuilderRef builder, LLVMValueRef *sources, unsigned source_count, lw_selection *outputs,
                          unsigned output_count);
/* Of a power of two of vectors of one type, which it overwrites. */
LLVMValueRef lw_concatenate(LLVMBuilderRef builder, LLVMValueRef *pieces, unsigned count);
