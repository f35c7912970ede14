/* Which lanes of a warp take part in a shuffle, a vote or the sub-group's barrier. */
#pragma once

#include "compiler/ir/unit.h"

typedef struct {
    LLVMValueRef call;    /* of a primitive */
    LLVMValueRef members; /* a variable that holds them there, as bits of the warp; NULL for an empty ballot */
} lw_exchange;

/* Adds the code that computes them to the entry, and returns a list of lw_exchange. */
lw_list lw_find_members(lw_unit *unit);

/* The set of the entry's blocks that all 32 lanes of a warp are sure to run together. It may add blocks. */
lw_map lw_blocks_of_whole_warps(lw_unit *unit);

LLVMValueRef lw_lane_in_warp(LLVMBuilderRef builder);
/* The lane of the warp at which the work-item's sub-group starts. */
LLVMValueRef lw_first_lane(const lw_unit *unit, LLVMBuilderRef builder);
/* Comes before each instruction that waits for the members. */
void lw_store_before_meeting(const lw_unit *unit, LLVMBuilderRef builder, LLVMValueRef members);
/* The members for which `vote` holds. */
LLVMValueRef lw_warp_ballot(const lw_unit *unit, LLVMBuilderRef builder, LLVMValueRef members, LLVMValueRef vote);
