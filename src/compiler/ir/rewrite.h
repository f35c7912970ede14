/* Changes to the IR for which LLVM's C API has no call. */
#pragma once

#include "compiler/ir/ir.h"

#define lw_each_phi(phi, block)                                                        \
    for (LLVMValueRef phi = LLVMGetFirstInstruction(block); lw_opcode(phi) == LLVMPHI; \
         (phi) = LLVMGetNextInstruction(phi))

LLVMValueRef lw_incoming_from(LLVMValueRef phi, LLVMBasicBlockRef block);
LLVMValueRef lw_first_after_phis(LLVMBasicBlockRef block);

/* Moves what precedes `instruction` into a new block, which takes over the predecessors and is returned. */
LLVMBasicBlockRef lw_split_block_before(LLVMValueRef instruction);
/* Splits the block likewise, and returns a builder in the first half, which the caller must lead on to the second. */
LLVMBuilderRef lw_open_gap_before(LLVMValueRef instruction);
/* Inserts a copy at the builder, which keeps its operands and its source location. */
LLVMValueRef lw_copy(LLVMBuilderRef builder, LLVMValueRef instruction);
/* Removes the promises (nsw, exact, inbounds and so on) that make a result poison when they are broken. */
void lw_drop_promises(LLVMValueRef instruction);
/* Turns the constant expressions built on `global` into instructions, so that only instructions use it in code. */
void lw_expand_constant_users(LLVMValueRef global);
/* Only where the function's instructions use it. */
void lw_replace_uses_in(LLVMValueRef function, LLVMValueRef value, LLVMValueRef replacement);
/* Copies the attributes at one index from one function to another. */
void lw_copy_attributes(LLVMValueRef to, LLVMValueRef from, LLVMAttributeIndex index);
void lw_forget_argument_attributes(LLVMValueRef call, unsigned position);
/* A new internal function with the attributes of `model`. */
LLVMValueRef lw_sibling_function(LLVMValueRef model, const char *name, LLVMTypeRef type);
/* A sibling that takes the name and the blocks of `old`. The caller replaces the parameters and the calls. */
LLVMValueRef lw_take_over_function(LLVMValueRef old, LLVMTypeRef type);
/* Leaves only an address, for a function that nothing will call. */
void lw_empty_function(LLVMValueRef function);
/* For the function and its calls, in place of SPIR's. */
void lw_use_c_convention(LLVMValueRef function);
/* The parameters' types, with room for `extra` more. */
LLVMTypeRef *lw_parameter_types(LLVMValueRef function, unsigned extra);

LLVMValueRef lw_byte_offset(LLVMBuilderRef builder, LLVMValueRef pointer, LLVMValueRef offset);
/* The next address that is a multiple of `alignment`. */
LLVMValueRef lw_align_up(LLVMBuilderRef builder, LLVMValueRef pointer, uint64_t alignment);
/* Its position. Some bit must be set. */
LLVMValueRef lw_lowest_set_bit(LLVMBuilderRef builder, LLVMValueRef bits);
/* These two take a scalar for a vector of one element. */
LLVMValueRef lw_element_of(LLVMBuilderRef builder, LLVMValueRef value, unsigned index);
LLVMValueRef lw_with_element(LLVMBuilderRef builder, LLVMValueRef value, unsigned index, LLVMValueRef element);
LLVMValueRef lw_splat(LLVMBuilderRef builder, LLVMValueRef scalar, unsigned count);
/* An index below 0 leaves that element undefined. `second` may be NULL. */
LLVMValueRef lw_shuffle(LLVMBuilderRef builder, LLVMValueRef first, LLVMValueRef second, const int *indexes,
                        unsigned count);

/* `for (counter = first; counter < end; counter += step)`, which runs at least once. */
typedef struct {
    LLVMValueRef counter, end, step;
    LLVMBasicBlockRef header;
} lw_loop;

lw_loop lw_begin_loop(LLVMBuilderRef builder, LLVMValueRef first, LLVMValueRef end, uint64_t step);
void lw_end_loop(LLVMBuilderRef builder, const lw_loop *loop);
/* A new block in the builder's function. */
LLVMBasicBlockRef lw_next_block(LLVMBuilderRef builder, const char *name);
/* Ends the builder's block with a jump to `block`, and goes on there. */
void lw_continue_in(LLVMBuilderRef builder, LLVMBasicBlockRef block);
/* Goes on in a new block if `condition` holds, else at `otherwise`, which is the rare case if `likely` is set. */
void lw_continue_if(LLVMBuilderRef builder, LLVMValueRef condition, LLVMBasicBlockRef otherwise, bool likely);
/* NULL where the instruction has none of that kind. */
LLVMValueRef lw_get_metadata(LLVMValueRef instruction, const char *kind);
void lw_set_metadata(LLVMValueRef instruction, const char *kind, LLVMMetadataRef node);
/* Sets metadata that has no contents. */
void lw_mark(LLVMValueRef instruction, const char *kind);
LLVMMetadataRef lw_metadata_string(const char *string);
/* Replaces the properties of the loop that `latch` closes with one: a name and its values. */
void lw_set_loop_property(LLVMValueRef latch, LLVMMetadataRef *property, size_t count);
