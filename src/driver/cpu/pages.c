/* A *chunk* has a zone for each kind of segment, which is handed out from its start. Neighbours get the same
 * protection, so the system counts a zone as one mapping. Addresses are not reused, but a freed page takes no memory,
 * and a chunk goes with its last object. */
#include "driver/cpu/pages.h"

#include "base/macros.h"
#include "base/os/memory.h"
#include "driver/runtime/lock.h"

#include <stdlib.h>

enum { ZONE_SIZE = 1 << 20 };

typedef struct lw_chunk {
    char *mapping;
    size_t mapping_size;
    char *next[LW_SEGMENT_COUNT], *end[LW_SEGMENT_COUNT];
    size_t object_count;
} chunk;

static lw_lock lock;
static chunk *current;

static chunk *new_chunk(const size_t sizes[LW_SEGMENT_COUNT], size_t alignment, unsigned flags) {
    chunk *made = calloc(1, sizeof *made);
    if (!made)
        return NULL;
    for (lw_segment kind = 0; kind < LW_SEGMENT_COUNT; kind++)
        made->mapping_size += LW_ROUND_UP(sizes[kind], alignment);
    made->mapping = lw_map_pages(made->mapping_size, alignment, flags);
    if (!made->mapping) {
        free(made);
        return NULL;
    }
    char *zone = made->mapping;
    for (lw_segment kind = 0; kind < LW_SEGMENT_COUNT; kind++) {
        made->next[kind] = zone;
        zone += LW_ROUND_UP(sizes[kind], alignment);
        made->end[kind] = zone;
    }
    return made;
}

static bool take_from(chunk *source, lw_pages *pages) {
    if (!source)
        return false;
    for (lw_segment kind = 0; kind < LW_SEGMENT_COUNT; kind++)
        if (pages->sizes[kind] > (size_t)(source->end[kind] - source->next[kind]))
            return false;
    for (lw_segment kind = 0; kind < LW_SEGMENT_COUNT; kind++) {
        pages->starts[kind] = source->next[kind];
        source->next[kind] += pages->sizes[kind];
    }
    pages->chunk = source;
    source->object_count++;
    return true;
}

static bool take_from_shared_chunk(lw_pages *pages) {
    static const size_t zones[LW_SEGMENT_COUNT] = {ZONE_SIZE, ZONE_SIZE, ZONE_SIZE};
    lw_lock_acquire(&lock);
    bool taken = take_from(current, pages);
    if (!taken) {
        current = new_chunk(zones, lw_page_size(), LW_MAP_SMALL_PAGES);
        taken = take_from(current, pages);
    }
    lw_lock_release(&lock);
    return taken;
}

bool lw_pages_allocate(lw_pages *pages, size_t alignment) {
    bool can_share = alignment == lw_page_size();
    for (lw_segment kind = 0; kind < LW_SEGMENT_COUNT; kind++)
        can_share &= pages->sizes[kind] <= ZONE_SIZE;
    return can_share ? take_from_shared_chunk(pages) : take_from(new_chunk(pages->sizes, alignment, 0), pages);
}

void lw_pages_free(lw_pages *pages) {
    chunk *owner = pages->chunk;
    if (!owner)
        return;
    for (lw_segment kind = 0; kind < LW_SEGMENT_COUNT; kind++)
        lw_discard_pages(pages->starts[kind], pages->sizes[kind]);
    *pages = (lw_pages){0};
    lw_lock_acquire(&lock);
    bool is_empty = !--owner->object_count;
    if (is_empty && owner == current)
        current = NULL;
    lw_lock_release(&lock);
    if (is_empty) {
        lw_unmap_pages(owner->mapping, owner->mapping_size);
        free(owner);
    }
}
