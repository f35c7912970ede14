/* The state shared by the files that build a vector function from a scalar one. */
#pragma once

#include "compiler/analysis/instructions.h"
#include "compiler/cpu/vectorize/access.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ir/unit.h"

/* What stands for one scalar value. A value whose strides are exact within a vector has only scalars, and its
 * vector is made where it is needed. One whose leaders make good addresses has both. */
typedef struct {
    lw_shape shape;
    LLVMValueRef *scalars; /* one for each leader, or NULL */
    LLVMValueRef *vectors; /* one for each part that differs, or NULL */
    unsigned scalar_count, vector_count;
} lw_forms;

typedef struct {
    const lw_divergence *analysis;
    const lw_isa *isa;
    const lw_map *accesses;
    const lw_map *callees;      /* the lw_version for each real call */
    const lw_map *never_poison; /* from lw_find_never_poison */
    unsigned width, part_count, vector_bits;
    bool streams; /* stores to lw_is_output objects may bypass the caches */
    LLVMValueRef function;
    LLVMBuilderRef builder;
    LLVMValueRef spare;        /* memory that inactive lanes may read and write */
    LLVMBasicBlockRef give_up; /* where a failed speculation goes; NULL in a version, which makes none */
    lw_map forms;
    LLVMValueRef *masks; /* the active lanes of each part; NULL when all are */
    bool may_be_idle;    /* some part may have none */
} lw_emitter;

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name to declare
#define lw_each_part(part, emitter) for (unsigned part = 0; (part) < (emitter)->part_count; (part)++)

/* values.c */
LLVMTypeRef lw_widen(const lw_emitter *e, LLVMTypeRef type);
/* Empty forms for a shape. With `wants_scalars`, it gets those even where it needs vectors. */
lw_forms *lw_new_forms(const lw_emitter *e, lw_shape shape, bool wants_scalars);
/* Makes room for the forms that the value's shape calls for, which the caller fills in. */
lw_forms *lw_define(lw_emitter *e, LLVMValueRef value);
/* The lane that scalars[index] stands for, and the part that vectors[index] does. */
unsigned lw_leader_lane(const lw_forms *forms, unsigned index);
unsigned lw_distinct_part(const lw_emitter *e, const lw_forms *forms, unsigned index);
LLVMValueRef lw_vector_of(const lw_emitter *e, LLVMValueRef value, unsigned part);
LLVMValueRef lw_scalar_of(const lw_emitter *e, LLVMValueRef value, unsigned lane);
/* The leader's value plus the lane's offset, whatever the trust in the strides. */
LLVMValueRef lw_extrapolate(const lw_emitter *e, LLVMValueRef value, unsigned lane);
/* A constant vector: the offsets of lanes, cut down to `bits` of their number, divided by `scale`. */
LLVMValueRef lw_lane_offsets(const lw_emitter *e, const lw_shape *shape, unsigned bits, int64_t scale,
                             LLVMTypeRef type);
/* For a value that has only vectors, or only scalars, however it is shared among the parts. */
void lw_set_part(lw_emitter *e, LLVMValueRef value, unsigned part, LLVMValueRef result);

/* Whether the lanes of one vector may hold different values. */
bool lw_differs_in_vector(const lw_emitter *e, LLVMValueRef value);

/* A vector of pointers as 64-bit integers. Nothing else may compare such a vector, or convert it. */
LLVMValueRef lw_addresses_as_integers(const lw_emitter *e, LLVMValueRef pointers);

/* All ones where no mask is in force. */
LLVMValueRef lw_mask_of(const lw_emitter *e, unsigned part);
/* The mask as an integer, a bit for each lane. */
LLVMValueRef lw_mask_bits(LLVMBuilderRef builder, LLVMValueRef mask);
LLVMValueRef lw_any(LLVMBuilderRef builder, LLVMValueRef mask);
LLVMValueRef lw_all(LLVMBuilderRef builder, LLVMValueRef mask);

/* operations.c */
/* Declares the form of a math primitive that takes and gives vectors. */
LLVMValueRef lw_widen_primitive(LLVMValueRef primitive, unsigned width);
void lw_emit_pure(lw_emitter *e, LLVMValueRef instruction);
LLVMValueRef lw_emit_scalar_copy(const lw_emitter *e, LLVMValueRef instruction, unsigned lane);

/* quotients.c */
LLVMValueRef lw_emit_division(const lw_emitter *e, LLVMValueRef instruction, LLVMValueRef *operands);
/* An inactive lane may hold a zero that a branch kept from the division. */
LLVMValueRef lw_nonzero(const lw_emitter *e, LLVMValueRef divisor);

/* checks.c */
void lw_emit_speculation_check(lw_emitter *e, LLVMValueRef instruction);

/* memory.c */
void lw_emit_access(lw_emitter *e, const lw_access *access);

/* addresses.c: a vector of addresses as base + offsets * scale, or, with no base, as pointers in `offsets`. */
typedef struct {
    LLVMValueRef base, offsets;
    int64_t scale;
    bool may_be_far; /* the base from its object, so that an active lane's offset may lie next to a wrap-around */
    /* If not NULL, `offsets` is the sum of these two, a vector and a scalar. A picture's rows have the first in common.
     */
    LLVMValueRef own, shared;
} lw_spread;

/* With `wants_own`, `own` and `shared` are set where possible. */
lw_spread lw_spread_address(const lw_emitter *e, LLVMValueRef address, unsigned part, bool wants_own);
/* For an address near its root, which becomes the base. */
lw_spread lw_spread_from_root(const lw_emitter *e, LLVMValueRef address, unsigned part);
LLVMValueRef lw_spread_pointers(const lw_emitter *e, const lw_spread *spread);
LLVMValueRef lw_spread_lane(const lw_emitter *e, const lw_spread *spread, unsigned lane);
/* Addresses reach scalar registers through memory. A load is cheaper than an extraction; and some CPUs, given
 * extracted addresses, take each access for the one before and must start over. */
LLVMValueRef lw_spill_lanes(LLVMBuilderRef builder, LLVMValueRef vector);
LLVMValueRef lw_spilled_lane(LLVMBuilderRef builder, LLVMValueRef spilled, LLVMValueRef lane);
/* The address in a lane that may be inactive, such that the strides lead from it to the active lanes' addresses. */
LLVMValueRef lw_window_address(const lw_emitter *e, LLVMValueRef address, unsigned lane);

/* calls.c */
void lw_emit_real_call(lw_emitter *e, LLVMValueRef call);
/* For a version of `scalar`: gives its parameters their forms, and returns the masks that it is passed, or NULL. */
LLVMValueRef *lw_receive_arguments(lw_emitter *e, LLVMValueRef scalar);

/* serial.c */
void lw_emit_serial(lw_emitter *e, LLVMValueRef instruction);

/* atomics.c: returns false if the lanes' updates cannot be combined into one. */
bool lw_emit_combined_atomic(lw_emitter *e, LLVMValueRef instruction);
bool lw_can_combine_atomic(const lw_divergence *analysis, LLVMValueRef instruction);

/* exchange.c */
void lw_emit_shuffle(lw_emitter *e, LLVMValueRef call);
void lw_emit_ballot(lw_emitter *e, LLVMValueRef call);
