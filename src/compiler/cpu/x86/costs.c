/* The cost model's constants for x86-64. */
#include "compiler/cpu/x86/costs.h"

const lw_costs lw_x86_costs = {
    /* Instructions, in the time of one simple scalar instruction. */
    .per_tile = 2,                      /* the loop over tiles: a counter and a branch */
    .vector_operation = 1.5,            /* fewer ports take vectors than scalars */
    .scalar_indexing = 0.5,             /* beside vector work, it runs on ports that are otherwise idle */
    .slow_operation = 8,                /* a division or a square root is not pipelined */
    .divergent_branch = 2,              /* for each part: a mask for either side */
    .spill = 6,                         /* a store, and the loads that follow */
    .spilled_when_short_lived = 0.0625, /* a register allocator spills what lives long */
    .combined_atomic = 4,               /* for each part: adding up the lanes, which then share one update */
    .serial_lane = 5,                   /* taking a lane's operands out of their vectors, and the operation */
    .serial_in_scalar_code = 2.5,       /* the operation alone */
    .real_call = 200,                   /* a kept function is seldom smaller, and is taken to gain by lanes */

    /* Memory, in the same unit. */
    .scattered_lane = 4,       /* a move for one lane, and getting its address */
    .gathered_lane = 5,        /* the instruction is microcoded, and no quicker than moves */
    .address_check = 8,        /* comparing the addresses with a guess */
    .shuffle_round = 0.5,      /* of a window's move, for each doubling of the fields that share it */
    .transposing_shuffles = 3, /* for each part of a run but the first, which alone moves */
    .miss = 80, /* a loop that jumps through global memory misses the cache once for each row of its tile */
    .miss_in_scalar_code = 20, /* neighbouring work-items find some of those lines still there */
    .far_move = 2,             /* such a loop is also short of bandwidth */
    .line = 4,                 /* for each cache line that a tile touches outside loops */
    .excess_stream = 4,        /* for each row that is walked beyond those that the prefetcher follows */

    /* Latencies, in cycles, and what a cycle costs. */
    .load_latency = 5,    /* from the first cache */
    .gather_latency = 40, /* the last lane arrives long after the first */
    .slow_latency = 14,   /* of a division or a square root */
    .real_latency = 4,    /* of a floating-point sum or product */
    .recurring = 2.5,     /* where each round of a loop waits for it: what the CPU could have done meanwhile */
    .long_chain = 64,     /* cycles; the scheduler's queues hold less of a chain than that */
    .stalled = 4.5,       /* where such a chain is all that runs: three vector operations */
    .overlapped = 0.6,    /* where later work can fill the wait */

    /* How often a block runs, compared with the code around it. */
    .loop_rounds = 12,              /* loops are mostly short, but outweigh what is around them */
    .rarely = 0.001,                /* a slow path of the library, or a branch that __builtin_expect speaks against */
    .idle_lanes = 1.4,              /* a loop that lanes leave one by one runs as long as its slowest */
    .idle_lanes_per_doubling = 0.1, /* and more parts make that worse */

    /* Factors on a whole tile. */
    .doubling = 1.06,         /* what doubling the parts must gain, to pay for its code */
    .cramped_doubling = 1.09, /* the same with few registers, where it also brings spills */
    .large_doubling = 1.15,   /* on top of either, where the code outgrows the caches and is slow to make */
    .general_lane = 1.5,      /* what the tiles leave over runs in the general code, under masks */
    .typical_row = 256,       /* work-items; a speculation tends to fail at both ends of each row */
    .row_lanes_used = 0.5,    /* of the lanes, where LLVM vectorizes a work-item's own rows: many are short */

    /* Whether a kernel keeps its own vector types, in the time of an instruction on a whole register. */
    .scalar_integer = 0.25,  /* more ports take these than vectors */
    .shorter_vector = 0.6,   /* most CPUs run fewer of their widest instructions at once than shorter ones */
    .full_rate_bits = 256,   /* the widest register of which that is not so */
    .keeping_vectors = 1.05, /* lanes keep more work in flight, but the widest types would lack the registers for it */

    /* Whether to branch around code that no lane wants, in simple operations. */
    .worth_skipping = 16, /* testing a mask and branching, given mispredictions */
    .skipped_window = 3,  /* an access by windows: a move and its shuffles */

    /* Whether an access moves windows. */
    .sparsest_window = 4,     /* a window beats single moves if one element in this many is wanted, */
    .near_bytes = 32,         /* or if a load's lanes are this close */
    .most_masked_windows = 4, /* in a vector; with more, their masks or checks cost more than the windows save */

    /* Whether a table is short enough for a look-up. */
    .lanes_per_shuffle = 4,      /* so many single moves cost as much as a shuffle across a register, and its blend */
    .lanes_per_byte_shuffle = 2, /* one within blocks is cheaper, and a byte is dearer to insert */

    /* Sizes. */
    .line_bytes = 64,         /* of a cache line */
    .prefetched_streams = 16, /* that the first cache's prefetcher follows */
    .reserved_registers = 2,  /* for masks and constants */
    .roomy_registers = 32,    /* from here on registers are not few */
    .tiny_function = 24,      /* instructions; so short a function's calls overlap entirely */
    .short_life = 48,         /* instructions; a value that lives no longer is seldom the one to be spilled */
    .horizon = 300,           /* instructions that the CPU looks ahead */
    .private_budget = 16384,  /* bytes of private memory for all parts together, so that they stay in the first cache */
    .short_row_bytes = 512,   /* of a group, in a buffer; the prefetcher needs longer runs to catch on */
    .fewest_short_rows = 8,   /* in a group; it does follow a few such rows from one group to the next */
    .prefetched_bytes = 128,  /* how far ahead such rows are fetched, at least */
};
