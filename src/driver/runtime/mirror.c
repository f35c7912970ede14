/* Rooms may share their first and last pages with their neighbours. Such a page stays open, which harms nobody. */
#include "driver/runtime/mirror.h"

#include "base/macros.h"
#include "base/os/memory.h"

atomic_bool lw_has_opened_mirror;

bool lw_mirror_open(lw_room room) {
    lw_has_opened_mirror = true;
    uintptr_t page = lw_page_size();
    uintptr_t start = room.address / page * page, end = LW_ROUND_UP(room.address + room.size, page);
    return lw_protect_pages((void *)start, end - start, LW_PAGES_WRITABLE);
}

void lw_mirror_close(lw_room room) {
    uintptr_t page = lw_page_size();
    uintptr_t start = LW_ROUND_UP(room.address, page), end = (room.address + room.size) / page * page;
    if (start >= end)
        return;
    lw_discard_pages((void *)start, end - start);
    lw_protect_pages((void *)start, end - start, LW_PAGES_CLOSED);
}
