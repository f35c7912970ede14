/* The moves between memory and a part's vectors, once memory.c has found the addresses. */
#pragma once

#include "compiler/cpu/vectorize/emitter.h"
#include "compiler/cpu/vectorize/permute.h"

/* One access, for one part. */
typedef struct {
    lw_emitter *e;
    const lw_access *access;
    lw_shape shape;
    unsigned part;
    LLVMValueRef values[LW_MAX_MEMBERS]; /* a vector for each member: a store's input, a load's result */
    /* Where the windows begin: an address for each one's first lane, or else a spread whose offsets were spilled. */
    LLVMValueRef *starts;
    lw_spread spilled;
} lw_part_access;

/* Loads `type` or stores `value`, through a pointer or a vector of them, under a mask or none. */
LLVMValueRef lw_move(const lw_part_access *t, LLVMTypeRef type, LLVMValueRef value, LLVMValueRef pointer,
                     LLVMValueRef mask);
/* Moves every window whole; `window_bits` are the lane bits that stay within one. */
void lw_move_windows(lw_part_access *t, unsigned window_bits, bool masked);
/* The address of the window that begins in this lane. */
LLVMValueRef lw_window_start(const lw_part_access *t, unsigned lane);
/* Makes each lane a window. Inactive lanes are sent to spare memory, which needs no branches, unless they idle at the
 * root. */
void lw_spill_spread(lw_part_access *t, lw_spread spread);
/* Spare memory, in the address space of a pointer or a vector of them. */
LLVMValueRef lw_spare_like(const lw_emitter *e, LLVMValueRef pointer);
/* Under a mask: the pointer, or spare memory if the part has no active lane. */
LLVMValueRef lw_spare_if_idle(const lw_emitter *e, LLVMValueRef pointer, unsigned part);

/* words.c: both return false, with nothing emitted, for an access that they do not suit. The first is without a mask.
 */
bool lw_load_as_words(lw_part_access *t, unsigned window_bits);
bool lw_gather_triples(lw_part_access *t, lw_spread spread);

/* prefetch.c: once the windows have their starts. */
void lw_prefetch_for_later_group(const lw_part_access *t);

/* look_up.c */
void lw_look_up_constant(lw_part_access *t);
/* For a table of any other kind, and a spread that has a base. Goes to `otherwise` where a test fails. */
void lw_look_up_or(lw_part_access *t, const lw_spread *spread, LLVMBasicBlockRef otherwise);
