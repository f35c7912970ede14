/* Frames: the memory that each work-item has to itself. See lw_cpu_state for their layout. */
#pragma once

#include "compiler/cpu/state/state.h"

/* Fixes how many frames are interleaved, and which work-item gets which. */
void lw_begin_frames(lw_unit *unit, unsigned frame_lanes);
/* Returns the object's offset in a frame. */
uint64_t lw_reserve_in_frame(lw_cpu_state *cpu, uint64_t size, uint64_t alignment);
/* The address of the work-item's first `unit_size` bytes of the object at `offset`. Its next ones follow after those
 * of all the interleaved frames. */
LLVMValueRef lw_frame_address(LLVMBuilderRef builder, const lw_cpu_state *cpu, uint64_t offset, uint64_t unit_size);
/* Once all is reserved: fixes the layout of scratch memory, and answers the primitives that depend on it. */
void lw_end_frames(lw_unit *unit);

/* The bytes in the allocas of a function and of the kept functions below it. */
uint64_t lw_private_size(LLVMValueRef function);

/* An alloca or a `local` variable may ask for more alignment than scratch memory has. It then needs this many more
 * bytes, and its place among them is found at run time. */
uint64_t lw_alignment_slack(LLVMValueRef variable);
LLVMValueRef lw_align_within_slack(LLVMBuilderRef builder, LLVMValueRef variable, LLVMValueRef address);
