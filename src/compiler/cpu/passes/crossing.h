/* The points at which the work-item function is cut, and the values that live across them. */
#pragma once

#include "compiler/cpu/state/state.h"

typedef enum {
    LW_RECOMPUTED, /* wherever it is used, which keeps its strides and its root in sight */
    LW_ONCE_PER_GROUP,
    LW_IN_FRAME,
} lw_keeping;

typedef struct {
    LLVMValueRef value;
    lw_keeping keeping;
    bool *is_live;         /* at each cut */
    lw_carried carried;    /* if kept once per group */
    uint64_t frame_offset; /* if kept in the frame */
} lw_crossing;

typedef struct {
    const lw_divergence *analysis;
    lw_list blocks;   /* a region starts at each; the first is the entry */
    lw_map regions;   /* by those blocks */
    lw_list kept;     /* of lw_crossing, but for the recomputed ones */
    lw_map crossings; /* by value */
} lw_cuts;

/* Finds what lives across the cuts, and reserves its place. */
void lw_find_crossings(lw_cpu_state *cpu, lw_cuts *cuts);
/* `noalias` holds for the whole function. A region cannot see where a pointer that it inherits came from, so the
 * parameters to which one may lead lose the attribute. */
void lw_withdraw_noalias(const lw_unit *unit, const lw_cuts *cuts);
/* Whether the value is cheap to compute again from parameters and values that the whole group shares. */
bool lw_can_recompute(const lw_divergence *analysis, LLVMValueRef value);
/* The type in which a value is kept in a frame. */
LLVMTypeRef lw_stored_type(LLVMValueRef value);
