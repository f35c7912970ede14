/* Foresees which of a function's loops would be unrolled in full, and how large the function would then be. */
#pragma once

#include "compiler/analysis/cfg.h"
#include "compiler/ir/unit.h"

typedef enum {
    LW_NO_WISH,
    LW_WISH_OF_ARRAY, /* its counter indexes a private array, which with constant indexes dissolves into registers */
    LW_WISH_OF_SOURCE,
    LW_WISH_AGAINST,
} lw_unroll_wish;

typedef struct {
    unsigned rounds; /* 0 if not known */
    lw_unroll_wish wish;

    /* What lw_foresee_unrolling found. */
    double unrolled_size;
    bool is_too_large; /* it would be unrolled but for `largest` */
} lw_loop_facts;

typedef struct {
    const lw_unit *unit;
    const lw_cfg *cfg;
    lw_loop_facts *facts; /* by the header's index */
} lw_loops;

/* With `will_be_inlined`, a pointer among the parameters counts as a private array. */
lw_loops lw_study_loops(const lw_unit *unit, LLVMValueRef function, bool will_be_inlined);
/* The function's size, given that of each node, if no loop may unroll to more than `largest` instructions. */
double lw_foresee_unrolling(const lw_loops *loops, const double *node_sizes, double largest);
/* The instructions in each node, by its index. */
double *lw_node_sizes(const lw_cfg *cfg);
