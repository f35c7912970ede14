/* The *budget*: by how many instructions the compiler may grow a kernel, and what it spent them on. */
#pragma once

#include <stdint.h>

typedef enum {
    LW_FOR_INLINING,
    LW_FOR_UNROLLING,
    LW_FOR_TILES,         /* of several vectors */
    LW_FOR_SECOND_COPIES, /* of a region, for whole tiles */
    LW_FOR_CALL_PATTERNS, /* a called function, for further shapes of its arguments */
    LW_BUDGET_USE_COUNT,
} lw_budget_use;

enum { LW_USUAL_BUDGET = 100, LW_UNLIMITED_BUDGET = 1000000 }; /* in percent */

/* Sent as bytes, so it has no padding. */
typedef struct {
    uint64_t source_size; /* of the kernel and all that it calls, each function counted once */
    uint64_t limit;
    uint64_t spent[LW_BUDGET_USE_COUNT];
} lw_budget;
