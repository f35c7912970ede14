/* Host memory for buffers, images and shared allocations. Any thread may call. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { LW_BLOCK_ALIGNMENT = 128 }; /* that of long16 */

typedef struct {
    char *data;
    void *mapping; /* NULL for a block from malloc */
    size_t mapping_size;
    size_t small_size; /* of a block from malloc */
} lw_block;

/* `alignment` is 0 or a power of two. The contents are unspecified. */
bool lw_block_allocate(lw_block *block, size_t size, size_t alignment);
/* Accepts {0}. */
void lw_block_free(lw_block *block);

/* Some freed blocks are kept for reuse for a moment; this gives them back to the system now. */
void lw_block_release_spares(void);
