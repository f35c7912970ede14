/* Large blocks are mapped on huge pages, staggered against each other, and reused: faulting their pages in again
 * would cost more than most kernels that use them. The *sweeper*, a thread that lives only while there is
 * something to give back, returns what has not been reused after a moment. */
#include "driver/runtime/block.h"

#include "base/machine.h"
#include "base/macros.h"
#include "base/os/clock.h"
#include "base/os/thread.h"
#include "driver/runtime/lock.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    PAGE = 4096,
    HUGE_PAGE = 2 << 20,
    SMALLEST_MAPPING = 64 << 10,
    /* Kernels written for GPUs often read a little past the end, and get away with it there. */
    SLACK = 256,
    /* Streams that advance together would otherwise share their cache sets and the low twelve bits of their
     * addresses, by which the CPU guesses whether a load depends on a store. */
    STAGGER = 2 * PAGE + 2560,
    STAGGER_STEPS = 16,
    SPARE_COUNT = 32,
    SPARE_BYTES = 512 << 20,
    SHARE_OF_ADDRESS_LIMIT = 16,
    SPARE_NS = 200 * 1000 * 1000,
    WORTH_TRIMMING = 8 << 20,
};

typedef struct {
    lw_block block;
    uint64_t expiry;
} spare;

static void reset_in_child(void);

static lw_lock lock = {.reset_in_child = reset_in_child};
static spare spares[SPARE_COUNT]; /* oldest first */
static size_t spare_count, spare_bytes;
static size_t small_bytes, most_small_bytes; /* from malloc: now, and at most since its heap was trimmed */
static bool has_sweeper;

static lw_block remove_spare(size_t index) {
    lw_block block = spares[index].block;
    memmove(&spares[index], &spares[index + 1], (--spare_count - index) * sizeof *spares);
    spare_bytes -= block.mapping_size;
    return block;
}

static bool reuse_spare(lw_block *block, size_t size, size_t alignment) {
    lw_lock_acquire(&lock);
    for (size_t i = spare_count; i-- > 0 && !block->data;) {
        const lw_block *kept = &spares[i].block;
        size_t room = (char *)kept->mapping + kept->mapping_size - kept->data;
        if (room >= size && room - size <= size / 4 && (uintptr_t)kept->data % alignment == 0)
            *block = remove_spare(i);
    }
    lw_lock_release(&lock);
    return block->data;
}

static void release_oldest_spare(void) {
    lw_block oldest = remove_spare(0);
    munmap(oldest.mapping, oldest.mapping_size);
}

static void release_spares_beyond(size_t count, size_t bytes) {
    while (spare_count > count || spare_bytes > bytes)
        release_oldest_spare();
}

static void reset_in_child(void) {
    release_spares_beyond(0, 0);
    has_sweeper = false;
}

static bool heap_has_shrunk(void) {
    return most_small_bytes - small_bytes >= WORTH_TRIMMING;
}

static void *sweep(void *unused) {
    static atomic_int never_rung;
    for (uint64_t pause = SPARE_NS; pause;) {
        lw_sleep_on(&never_rung, 0, pause);
        lw_lock_acquire(&lock);
        uint64_t now = lw_nanoseconds();
        while (spare_count && spares[0].expiry <= now)
            release_oldest_spare();
        bool trims = heap_has_shrunk();
        if (trims)
            most_small_bytes = small_bytes;
        pause = spare_count ? spares[0].expiry - now : 0;
        has_sweeper = pause;
        lw_lock_release(&lock);
        if (trims)
            malloc_trim(0); /* by itself, malloc gives back only the end of its heap */
    }
    return unused;
}

static bool call_sweeper(void) {
    has_sweeper = has_sweeper || lw_start_thread(sweep, NULL);
    return has_sweeper;
}

/* Under a limit on address space, the program's very next malloc may need the room. */
static size_t room_for_spares(void) {
    return LW_MIN(lw_address_limit() / SHARE_OF_ADDRESS_LIMIT, (size_t)SPARE_BYTES);
}

static bool keep_as_spare(const lw_block *block) {
    size_t room = room_for_spares();
    if (block->mapping_size > room)
        return false;
    lw_lock_acquire(&lock);
    bool keeps = call_sweeper();
    if (keeps) {
        release_spares_beyond(SPARE_COUNT - 1, room - block->mapping_size);
        spares[spare_count++] = (spare){*block, lw_nanoseconds() + SPARE_NS};
        spare_bytes += block->mapping_size;
    }
    lw_lock_release(&lock);
    return keeps;
}

static bool allocate_small(lw_block *block, size_t size, size_t alignment) {
    if (!(block->data = aligned_alloc(alignment, LW_ROUND_UP(size, alignment))))
        return false;
    block->small_size = size;
    lw_lock_acquire(&lock);
    small_bytes += size;
    most_small_bytes = LW_MAX(most_small_bytes, small_bytes);
    lw_lock_release(&lock);
    return true;
}

static void free_small(const lw_block *block) {
    free(block->data);
    lw_lock_acquire(&lock);
    small_bytes -= block->small_size;
    if (heap_has_shrunk())
        call_sweeper();
    lw_lock_release(&lock);
}

static char *map_aligned(size_t size, size_t alignment) {
    size_t excess = alignment - PAGE;
    /* A GPU's buffer may be larger than the host's memory, and never touch it. */
    char *start = mmap(NULL, size + excess, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    size_t before = -(uintptr_t)start % alignment;
    if (before)
        munmap(start, before);
    if (excess > before)
        munmap(start + before + size, excess - before);
    return start + before;
}

static bool map_block(lw_block *block, size_t size, size_t alignment) {
    static atomic_uint turn;
    bool huge = size >= HUGE_PAGE;
    size_t offset = LW_ROUND_UP((size_t)(turn++ % STAGGER_STEPS + 1) * (huge ? STAGGER : STAGGER % PAGE), alignment);
    size_t mapping_size = LW_ROUND_UP(offset + size, PAGE);
    char *mapping = map_aligned(mapping_size, LW_MAX(alignment, huge ? (size_t)HUGE_PAGE : PAGE));
    if (!mapping)
        return false;
    if (huge)
        madvise(mapping, mapping_size, MADV_HUGEPAGE);
    *block = (lw_block){.data = mapping + offset, .mapping = mapping, .mapping_size = mapping_size};
    return true;
}

bool lw_block_allocate(lw_block *block, size_t size, size_t alignment) {
    *block = (lw_block){0};
    if (size > SIZE_MAX / 4 || alignment > SIZE_MAX / 4)
        return false;
    size += SLACK;
    alignment = LW_MAX(alignment, (size_t)LW_BLOCK_ALIGNMENT);
    if (size < SMALLEST_MAPPING)
        return allocate_small(block, size, alignment);
    if (reuse_spare(block, size, alignment) || map_block(block, size, alignment))
        return true;
    lw_block_release_spares();
    return map_block(block, size, alignment);
}

void lw_block_free(lw_block *block) {
    if (block->mapping && !keep_as_spare(block))
        munmap(block->mapping, block->mapping_size);
    else if (!block->mapping && block->data)
        free_small(block);
    *block = (lw_block){0};
}

void lw_block_release_spares(void) {
    lw_lock_acquire(&lock);
    release_spares_beyond(0, 0);
    lw_lock_release(&lock);
}
