/* The constants of the cost model, which vectorize/cost.c combines. Each processor has one table of them, where each
 * stands with its reason. They need only rank the choices. */
#pragma once

typedef struct {
    /* Instructions, in the time of one simple scalar instruction. */
    double per_tile, vector_operation, scalar_indexing, slow_operation, divergent_branch, spill;
    double spilled_when_short_lived, combined_atomic, serial_lane, serial_in_scalar_code, real_call;

    /* Memory, in the same unit. */
    double scattered_lane, gathered_lane, address_check, shuffle_round, transposing_shuffles, miss;
    double miss_in_scalar_code, far_move, line, excess_stream;

    /* Latencies, in cycles, and what a cycle costs. */
    double load_latency, gather_latency, slow_latency, real_latency, recurring, overlapped, long_chain, stalled;

    /* How often a block runs, compared with the code around it. */
    double loop_rounds, rarely, idle_lanes, idle_lanes_per_doubling;

    /* Factors on a whole tile. */
    double doubling, cramped_doubling, large_doubling, general_lane, typical_row, row_lanes_used;

    /* Whether a kernel keeps its own vector types, in the time of an instruction on a whole register. */
    double scalar_integer, shorter_vector, full_rate_bits, keeping_vectors;

    /* Whether to branch around code that no lane wants, in simple operations. */
    unsigned worth_skipping, skipped_window;

    /* Whether an access moves windows. */
    unsigned sparsest_window, near_bytes, most_masked_windows;

    /* Whether a table is short enough for a look-up. */
    unsigned lanes_per_shuffle, lanes_per_byte_shuffle;

    /* Sizes. */
    double line_bytes, prefetched_streams, reserved_registers, roomy_registers, tiny_function, short_life, horizon;
    unsigned private_budget, short_row_bytes, fewest_short_rows, prefetched_bytes;
} lw_costs;
