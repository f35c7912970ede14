/* A stand-in for libcuda, with two cards. Streams move only while they are queried, a step at a time, so that a missing
 * order shows. It cannot run PTX: it knows the kernels of fixture.c by their names. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

enum { MOCK_MEMORY_SIZE = 64 << 20, MOCK_BYTES_A_MICROSECOND = 16 << 10 };

extern struct mock {
    atomic_int start_result;
    atomic_int failure;        /* what a query gives in place of success, unless this is 0 */
    atomic_int refusal;        /* likewise for a launch */
    atomic_int kernel_failure; /* the next kernel to run leaves this, once, to an event after it */
    atomic_int refused_amount; /* unless this is 0, a launch that adds as much is refused */
    atomic_bool is_stalled;    /* no kernel finishes */
    atomic_int starts, grids, graph_launches, pinned_blocks, modules;
    atomic_int kernel_stack_size, stack_limit;
    atomic_int stack_growths; /* launches that found the limit too low */
    atomic_int array_refusal;
    atomic_int textures, renewals;              /* the objects that exist, and the copies into arrays that have run */
    atomic_int links, constructions;            /* launches of those entries */
    atomic_size_t refused_size;                 /* unless this is 0, a copy of as many bytes is refused */
    atomic_size_t copied_bytes, pageable_bytes; /* the second counts those from or to memory that is not pinned */
} mock;
