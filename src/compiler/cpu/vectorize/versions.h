/* A kept function runs in lanes as one of its *versions*: one for each tile and each *pattern*, which is the shapes of
 * the arguments and whether there is a mask. */
#pragma once

#include "compiler/analysis/divergence.h"
#include "compiler/ir/unit.h"

/* A function's analysis for one tile, and the version that each of its real calls goes to. */
typedef struct {
    lw_divergence *analysis;
    lw_map callees;
} lw_lane_plan;

typedef struct {
    LLVMValueRef scalar;
    lw_lanes lanes;
    lw_shape *shapes; /* by position */
    bool is_masked;
    lw_lane_plan plan;
    LLVMValueRef function; /* NULL until the first call declares it */
} lw_version;

/* Fills in the callees of the regions' plans. Returns all the versions that they lead to, each after its callers. */
lw_list lw_plan_versions(lw_unit *unit, const lw_list *plans);
