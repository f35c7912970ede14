/* A malloc for the compiler, which lives briefly, allocates all the time, and must run only one thread at a time. With
 * libc's it spends a tenth of its time there, and on the page faults of a heap that starts out small.
 *
 * Sizes are rounded up to classes. Blocks are cut from huge pages one after another, and a freed one waits in the list
 * of its class. Very large blocks are mappings of their own. The word before each block holds its size. */
#include "base/os/memory.h"

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A sanitizer brings its own. */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

/* libc's own calls must come here too. */
#define EXPORTED __attribute__((visibility("default")))

enum {
    ALIGNMENT = 16,
    HEADER = sizeof(size_t),
    /* Classes are ALIGNMENT apart up to this size, and from there on each doubling has STEPS of them. */
    SMALL_BITS = 10,
    SMALL = 1 << SMALL_BITS,
    STEP_BITS = 2,
    STEPS = 1 << STEP_BITS,
    LARGE_BITS = 22,
    LARGE = 1 << LARGE_BITS,
    CLASS_COUNT = SMALL / ALIGNMENT + (LARGE_BITS - SMALL_BITS) * STEPS + 1,
    HUGE_PAGE = 2 << 20,
    REGION = 16 << 20,
    /* Set in the header of a block that lies inside another for its alignment. The other bits say how far. */
    IS_INNER = 1,
};

typedef struct free_block {
    struct free_block *next;
} free_block;

static free_block *free_lists[CLASS_COUNT];
static char *unused;
static size_t unused_size;

static size_t *header_of(void *block) {
    return (size_t *)block - 1;
}

/* Takes a size with its header, up to LARGE, and rounds it up to that of its class. */
static inline unsigned classify(size_t *size) {
    if (*size <= SMALL) {
        *size = roundup(*size, ALIGNMENT);
        return *size / ALIGNMENT;
    }
    unsigned top_bit = 63 - __builtin_clzll(*size - 1), step_bits = top_bit - STEP_BITS;
    size_t steps = ((*size - 1) >> step_bits) + 1;
    *size = steps << step_bits;
    return SMALL / ALIGNMENT + (top_bit - SMALL_BITS) * STEPS + steps - STEPS;
}

static void *map_block(size_t size) {
    if (size > SIZE_MAX / 2) {
        errno = ENOMEM;
        return NULL;
    }
    size_t whole = roundup(size + HEADER, ALIGNMENT);
    char *pages = lw_map_pages(whole + HEADER, HUGE_PAGE, LW_MAP_HUGE_PAGES);
    if (!pages)
        return NULL;
    *header_of(pages + ALIGNMENT) = whole;
    return pages + ALIGNMENT;
}

static void *cut_block(size_t size) {
    if (size > unused_size) {
        char *region = lw_map_pages(REGION, HUGE_PAGE, LW_MAP_HUGE_PAGES);
        if (!region)
            return NULL;
        unused = region + ALIGNMENT;
        unused_size = REGION - ALIGNMENT;
    }
    char *block = unused;
    unused += size;
    unused_size -= size;
    *header_of(block) = size;
    return block;
}

/* Memory that was never used is zero already. */
static inline void *allocate(size_t size, bool clears) {
    if (size > LARGE - HEADER)
        return map_block(size);
    size_t whole = size + HEADER;
    free_block **list = &free_lists[classify(&whole)], *block = *list;
    if (!block)
        return cut_block(whole);
    *list = block->next;
    return clears ? memset(block, 0, size) : block;
}

static size_t room_in(void *block) {
    size_t header = *header_of(block);
    if (header & IS_INNER)
        return room_in((char *)block - (header - IS_INNER)) - (header - IS_INNER);
    return header - HEADER;
}

EXPORTED void *malloc(size_t size) {
    return allocate(size, false);
}

EXPORTED void *calloc(size_t count, size_t size) {
    size_t bytes;
    return allocate(__builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes, true);
}

EXPORTED void free(void *block) {
    if (!block)
        return;
    size_t size = *header_of(block);
    if (size & IS_INNER) {
        block = (char *)block - (size - IS_INNER);
        size = *header_of(block);
    }
    if (size > LARGE) {
        lw_unmap_pages((char *)block - ALIGNMENT, size + HEADER);
        return;
    }
    free_block **list = &free_lists[classify(&size)], *freed = block;
    freed->next = *list;
    *list = freed;
}

EXPORTED void *realloc(void *block, size_t size) {
    size_t room = block ? room_in(block) : 0;
    if (block && size <= room)
        return block;
    void *larger = allocate(size, false);
    if (larger && block) {
        memcpy(larger, block, room);
        free(block);
    }
    return larger;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size) {
    if (alignment <= ALIGNMENT)
        return allocate(size, false);
    size_t padded;
    char *outer = allocate(__builtin_add_overflow(size, alignment, &padded) ? SIZE_MAX : padded, false);
    if (!outer)
        return NULL;
    size_t offset = alignment - (uintptr_t)outer % alignment;
    *header_of(outer + offset) = offset | IS_INNER;
    return outer + offset;
}

/* The C++ library uses one or the other, depending on how it was built. */
EXPORTED int posix_memalign(void **block, size_t alignment, size_t size) {
    *block = aligned_alloc(alignment, size);
    return *block ? 0 : ENOMEM;
}

#endif
