/* How each load and store will be carried out. The cost model and the emitter read the same plans.
 *
 * Accesses that interleave, such as the fields of one struct, are planned together. Lanes whose addresses lie close
 * together share a *window*, which is moved whole and shuffled; a vector has one window or several. */
#pragma once

#include "compiler/analysis/divergence.h"
#include "compiler/cpu/state/processor.h"

typedef enum {
    LW_ONE_ADDRESS, /* the same for a whole vector */
    LW_LOOK_UP,     /* shuffles of a table in registers */
    LW_WINDOWS,
    LW_GATHER,    /* or scatter, by the instruction */
    LW_EACH_LANE, /* a window for each lane, whose address comes out of a vector */
    LW_IRREGULAR, /* a type that vectors store differently from arrays */
} lw_method;

typedef struct {
    LLVMValueRef instruction;
    int offset; /* in elements, from the access's address */
} lw_member;

typedef struct {
    enum {
        LW_WHOLE_CONSTANT,  /* the object is a small constant */
        LW_SHORT_INDEX,     /* the index has few bits */
        LW_NEAR_FIRST_LANE, /* it begins at the first lane's address, and a test says whether it holds the others' */
    } kind;
    unsigned length; /* in elements */
} lw_table;

enum { LW_MAX_MEMBERS = 16 };

typedef struct {
    LLVMValueRef leader; /* the member at which all are emitted: the first load, or the last store */
    LLVMValueRef address;
    LLVMTypeRef type;
    unsigned size;
    bool is_store;
    lw_member members[LW_MAX_MEMBERS];
    unsigned count;

    lw_method method;
    unsigned window_bits; /* the lane bits that stay within one window */
    unsigned part_run;    /* the part bits along which each lane has consecutive elements, as in a transposition */
    /* The windows are right only if a test at run time says so; otherwise `fallback` is used. */
    bool check_addresses, check_all_active;
    lw_method fallback;
    bool idles_at_root; /* in a load lane by lane, the inactive ones read the object's start */
    bool has_two_runs;  /* the last lanes may lie in a window of their own, further on */
    lw_table table;     /* of a look-up, which may need `fallback` too */
    /* The memory is this thread's alone and has slack at both ends, so whole vectors can stand in for masked moves. */
    bool blends;
} lw_access;

/* A map from each load and store to its lw_access. */
lw_map *lw_plan_accesses(const lw_divergence *analysis, const lw_isa *isa);

/* In elements from the address in the window's first lane. */
typedef struct {
    int first, length;
} lw_extent;

lw_extent lw_window_extent(const lw_access *access, const lw_shape *shape, unsigned window_bits);

/* The lane bits along which the access must be repeated. */
unsigned lw_access_varies(const lw_divergence *analysis, const lw_access *access, bool masked);
