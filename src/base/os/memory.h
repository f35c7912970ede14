/* Pages of memory, straight from the system. On failure the cause is in errno. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

size_t lw_page_size(void);

enum {
    LW_MAP_SPARSE = 1,      /* much of it may never be touched, so it may be larger than the machine's memory */
    LW_MAP_STACK = 2,       /* code will run with it as its stack */
    LW_MAP_HUGE_PAGES = 4,  /* on huge pages, if the system has any */
    LW_MAP_SMALL_PAGES = 8, /* never on huge pages */
};

/* Zeroed pages to read and write, or NULL. The alignment is a power of two, or 0 for a page's. They are unmapped as
 * a whole, with the same size. */
void *lw_map_pages(size_t size, size_t alignment, unsigned flags);
void lw_unmap_pages(void *pages, size_t size);

typedef enum { LW_PAGES_CLOSED, LW_PAGES_READABLE, LW_PAGES_WRITABLE, LW_PAGES_EXECUTABLE } lw_page_access;

/* Writable and executable pages are readable too. */
bool lw_protect_pages(void *pages, size_t size, lw_page_access access);
/* Gives back their memory, and keeps their addresses. Their contents are lost. */
void lw_discard_pages(void *pages, size_t size);
/* Whether anybody in this process has mapped the page that starts there. */
bool lw_is_page_mapped(const void *page);

/* From malloc's heap, or NULL. The size is a multiple of the alignment. Not every system's `free` takes it back. */
void *lw_allocate_aligned(size_t size, size_t alignment);
void lw_free_aligned(void *memory);

/* Gives the free pages within malloc's heap back to the system. */
void lw_trim_heap(void);

/* For a large program of our own with a short life: brings its code and variables in with few page faults. */
void lw_load_program_in_bulk(void);
