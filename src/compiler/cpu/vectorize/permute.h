/* Rearranges the elements of several vectors into several others, with few two-input shuffles. */
#pragma once

#include "compiler/ir/ir.h"

typedef struct {
    int *picks; /* for each element: its source's position times the sources' length, plus its own; or -1 */
    unsigned length;
    LLVMValueRef result;
} lw_selection;

/* The sources all have one type. A register holds `register_length` elements. The picks are overwritten. */
void lw_permute(LLVMBuilderRef builder, LLVMValueRef *sources, unsigned source_count, lw_selection *outputs,
                unsigned output_count, unsigned register_length);
