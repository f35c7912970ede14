/* The kernel as the CPU's passes see it: first the root, which runs a work-item and has all its inputs as
 * parameters, later that function cut at its barriers into regions, each with its own plan for the lanes. */
#pragma once

#include "compiler/analysis/divergence.h"
#include "compiler/cpu/state/processor.h"
#include "compiler/cpu/state/tactic.h"
#include "compiler/passes/passes.h"

/* The parameters. After them come the kernel's arguments, its `local` variables, and a region's uniform values; or a
 * kept function's own arguments. */
enum {
    LW_INPUT_ID = 0,   /* three, whose meaning the traversal gives */
    LW_INPUT_SLOT = 3, /* which of the frames is this work-item's */
    LW_INPUT_GROUP = 4,
    LW_INPUT_LOCAL_SIZE = 7,
    LW_INPUT_LAUNCH = 10,
    LW_INPUT_SCRATCH,
    LW_INPUT_CARRIED, /* a flag for each region, set to run it next; then the uniform values that cross barriers */
    LW_INPUT_ARGUMENTS,
};

/* Scratch memory holds, in this order: spare bytes for inactive lanes, the frames, and local memory. */
enum { LW_SPARE_SIZE = LW_CPU_SCRATCH_SLACK };

/* So many neighbouring work-items run in step on every GPU, and kernels rely on it. */
enum { LW_ITEMS_IN_STEP = 32 };

/* Metadata on an atomic sum that each thread will gather in a table of its own. */
#define LW_DEFERRED "lw.deferred"

typedef enum {
    LW_ITEMS,         /* the ids are global, less the offset; the kernel cannot tell its group */
    LW_MERGED_GROUPS, /* the same, as its groups share nothing and follow from the ids' bits */
    LW_GROUPS,        /* the ids are local */
    LW_FLAT_GROUPS,   /* the first id is the linear local id */
} lw_traversal;

/* A value that is the same throughout the group and lives across a barrier. */
typedef struct {
    LLVMTypeRef type;
    uint64_t offset; /* from LW_INPUT_CARRIED */
    lw_shape shape;
} lw_carried;

/* Tells which of `width` neighbours a region without lanes must run (vectorize/sieve.c). */
typedef struct {
    LLVMValueRef function; /* takes what a tile's function takes; NULL if the region has no sieve */
    unsigned width;
    uint64_t offset; /* from LW_INPUT_CARRIED, of the word in which it sets their bits */
} lw_sieve;

/* The neighbours along x that the lanes of one tile share out among themselves (vectorize/refill.c). */
typedef struct {
    unsigned size;   /* 0 where each lane runs one work-item */
    uint64_t offset; /* from LW_INPUT_CARRIED, of two 32-bit ids: the next that is free, and the end */
} lw_batch;

/* From the kernel's start, or from a barrier, to the next barriers or the end. */
typedef struct {
    unsigned index;
    LLVMValueRef function;
    lw_list inputs;     /* of lw_carried */
    lw_list successors; /* of lw_region */
    bool may_return;
    bool runs_once; /* it does nothing that differs between work-items */

    uint64_t extent[3]; /* of the ids for which it runs; 0 if known only at the launch */
    /* If not NULL, a function of the same parameters: ids along x from its result on have nothing to do. */
    LLVMValueRef limit;

    lw_lanes lanes;       /* all zero for one work-item at a time */
    bool is_in_step;      /* the tile's vectors rely on each other, so even `general` runs them together */
    LLVMValueRef full;    /* runs a whole tile unless a speculation fails; may be NULL */
    LLVMValueRef general; /* runs one vector of a tile, whatever the circumstances; may be NULL */
    lw_sieve sieve;
    lw_batch batch;
} lw_region;

typedef struct {
    lw_cpu_variant variant;
    lw_tactic tactic;
    bool has_alternatives; /* that the reply should propose */
    const lw_isa *isa;
    lw_list shown_variables; /* for a debugger: the metadata of the source's variables */

    LLVMMetadataRef subprogram; /* the kernel's debug information, or NULL */
    lw_traversal traversal;
    uint64_t extent[3];       /* of the ids; 0 if known only at the launch */
    size_t instruction_count; /* just before the cutting, with the kept functions */
    bool has_barriers;
    bool sums_in_loops;    /* some deferred sum stands in a loop */
    bool has_vector_types; /* that it could keep */
    bool keeps_vectors;    /* the source's own vector types fill the registers */

    unsigned argument_count;
    LLVMTypeRef *copied_types; /* for each argument: the struct that it passes by value, or NULL */
    lw_list local_variables;   /* the globals that they were */
    LLVMTypeRef *local_types;  /* which outlive those */
    uint64_t *local_offsets;   /* from the start of local memory */
    uint64_t local_size;

    /* A frame holds a work-item's private arrays and its values that cross barriers. The frames of `frame_lanes`
     * consecutive slots are interleaved, so that a vector reaches them with one access. */
    uint64_t frame_size, frame_alignment;
    unsigned frame_lanes;
    uint64_t slot_stride[3], slot_count;
    uint64_t local_start; /* in scratch memory */

    lw_list regions; /* the first is the start */
    uint64_t carried_size;
    bool barriers_diverge; /* not all work-items are known to reach the same barriers */
} lw_cpu_state;

static inline lw_cpu_state *lw_cpu(const lw_unit *unit) {
    return unit->target;
}

static inline bool lw_walks_groups(const lw_cpu_state *cpu) {
    return cpu->traversal == LW_GROUPS || cpu->traversal == LW_FLAT_GROUPS;
}

static inline bool lw_runs_one_item(const lw_cpu_state *cpu) {
    return cpu->extent[0] == 1 && cpu->extent[1] == 1 && cpu->extent[2] == 1;
}

/* What one call of the region's `general` runs. */
static inline lw_lanes lw_general_lanes(const lw_region *region) {
    const unsigned *vector = region->lanes.vector;
    return region->is_in_step ? region->lanes : (lw_lanes){.vector = {vector[0], vector[1], vector[2]}};
}

/* The shapes of the parameters of a region, or of the whole function if that is NULL. */
lw_shape *lw_parameter_shapes(const lw_unit *unit, const lw_region *region, const lw_lanes *lanes);
/* What differs anywhere within a group, in the whole root; or in a kept function, whatever its arguments. */
lw_divergence *lw_analyze_group(const lw_unit *unit, LLVMValueRef function);
/* Whether the value is the work-item's first id within its group, perhaps cast. */
bool lw_is_first_id(LLVMValueRef value, LLVMValueRef function);
bool lw_shares_local_memory(const lw_unit *unit);
/* Reads one of the 64-bit fields of lw_cpu_launch. */
LLVMValueRef lw_read_launch(LLVMBuilderRef builder, LLVMValueRef launch, size_t offset);
/* The bound below which ids, sizes and offsets lie, or 0. */
uint64_t lw_range_limit(const lw_unit *unit);
