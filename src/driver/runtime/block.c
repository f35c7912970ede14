/* Large blocks are mapped on huge pages, staggered against each other, and reused: faulting their pages in again
 * would cost more than most kernels that use them. Small ones come from malloc. */
#include "driver/runtime/block.h"

#include "base/macros.h"
#include "base/os/limits.h"
#include "base/os/memory.h"
#include "driver/runtime/lock.h"
#include "driver/runtime/spares.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

enum {
    ALIASING_PERIOD = 4096,
    HUGE_PAGE = 2 << 20,
    SMALLEST_MAPPING = 64 << 10,
    /* Kernels written for GPUs often read a little past the end, and get away with it there. */
    SLACK = 256,
    /* Streams that advance together would otherwise share their cache sets and the low twelve bits of their
     * addresses, by which the CPU guesses whether a load depends on a store. */
    STAGGER = 2 * ALIASING_PERIOD + 2560,
    STAGGER_STEPS = 16,
    SPARE_BYTES = 512 << 20,
    SHARE_OF_ADDRESS_LIMIT = 16,
    WORTH_TRIMMING = 8 << 20,
};

static lw_lock lock;
static size_t small_bytes, most_small_bytes; /* from malloc: now, and at most since its heap was trimmed */

static bool heap_has_shrunk(void) {
    return most_small_bytes - small_bytes >= WORTH_TRIMMING;
}

static void trim_heap_if_shrunk(void) {
    lw_lock_acquire(&lock);
    bool trims = heap_has_shrunk();
    if (trims)
        most_small_bytes = small_bytes;
    lw_lock_release(&lock);
    if (trims)
        lw_trim_heap(); /* by itself, malloc gives back only the end of its heap */
}

static lw_room room_of(const lw_block *block) {
    size_t lead = block->data - (char *)block->mapping;
    return (lw_room){.address = (uintptr_t)block->data, .size = block->mapping_size - lead, .lead = lead};
}

static lw_block block_of(lw_room room) {
    char *data = (char *)(uintptr_t)room.address;
    return (lw_block){.data = data, .mapping = data - room.lead, .mapping_size = room.lead + room.size};
}

static void unmap_spare(lw_spares *pool, lw_room room) {
    (void)pool;
    lw_block block = block_of(room);
    lw_unmap_pages(block.mapping, block.mapping_size);
}

static lw_spares spares = {.give_back = unmap_spare, .after_sweep = trim_heap_if_shrunk, .is_inherited = true};

/* Under a limit on address space, the program's very next malloc may need the room. */
static size_t room_for_spares(void) {
    return LW_MIN(lw_address_limit() / SHARE_OF_ADDRESS_LIMIT, (size_t)SPARE_BYTES);
}

static bool allocate_small(lw_block *block, size_t size, size_t alignment) {
    block->data = lw_allocate_aligned(LW_ROUND_UP(size, alignment), alignment);
    if (!block->data)
        return false;
    block->small_size = size;
    lw_lock_acquire(&lock);
    small_bytes += size;
    most_small_bytes = LW_MAX(most_small_bytes, small_bytes);
    lw_lock_release(&lock);
    return true;
}

static void free_small(const lw_block *block) {
    lw_free_aligned(block->data);
    lw_lock_acquire(&lock);
    small_bytes -= block->small_size;
    bool is_worth_trimming = heap_has_shrunk();
    lw_lock_release(&lock);
    if (is_worth_trimming)
        lw_spares_plan_sweep(&spares);
}

static bool map_block(lw_block *block, size_t size, size_t alignment) {
    static atomic_uint turn;
    bool huge = size >= HUGE_PAGE;
    size_t step = huge ? STAGGER : STAGGER % ALIASING_PERIOD, step_count = turn++ % STAGGER_STEPS + 1;
    size_t offset = LW_ROUND_UP(step_count * step, alignment);
    size_t mapping_size = LW_ROUND_UP(offset + size, lw_page_size());
    size_t mapping_alignment = huge ? LW_MAX(alignment, (size_t)HUGE_PAGE) : alignment;
    /* Sparse, since a GPU's buffer may be larger than the host's memory, and never touch it. */
    char *mapping = lw_map_pages(mapping_size, mapping_alignment, LW_MAP_SPARSE | (huge ? LW_MAP_HUGE_PAGES : 0));
    if (!mapping)
        return false;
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
    lw_room spare;
    if (lw_spares_take(&spares, size, alignment, &spare)) {
        *block = block_of(spare);
        return true;
    }
    if (map_block(block, size, alignment))
        return true;
    lw_block_release_spares();
    return map_block(block, size, alignment);
}

void lw_block_free(lw_block *block) {
    if (block->mapping)
        lw_spares_put(&spares, room_of(block), room_for_spares());
    else if (block->data)
        free_small(block);
    *block = (lw_block){0};
}

void lw_block_release_spares(void) {
    lw_spares_empty(&spares);
}
