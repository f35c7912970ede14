/* Anonymous mappings. */
#include "base/os/memory.h"

#include <link.h>
#include <linux/mman.h>
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

size_t lw_page_size(void) {
    return getpagesize();
}

/* Maps more than is wanted, and gives back what lies before and after the aligned part. */
static void *map_aligned(size_t size, size_t alignment, int flags) {
    size_t page = lw_page_size();
    size_t excess = alignment > page ? alignment - page : 0;
    char *start = mmap(NULL, size + excess, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    size_t before = excess ? -(uintptr_t)start % alignment : 0;
    size_t whole_pages = (size + page - 1) / page * page;
    if (before)
        munmap(start, before);
    if (excess > before)
        munmap(start + before + whole_pages, excess - before);
    return start + before;
}

void *lw_map_pages(size_t size, size_t alignment, unsigned flags) {
    int kind = MAP_PRIVATE | MAP_ANONYMOUS;
    if (flags & LW_MAP_SPARSE)
        kind |= MAP_NORESERVE;
    if (flags & LW_MAP_STACK)
        kind |= MAP_STACK;
    void *pages = map_aligned(size, alignment, kind);
    if (pages && flags & (LW_MAP_HUGE_PAGES | LW_MAP_SMALL_PAGES))
        madvise(pages, size, flags & LW_MAP_HUGE_PAGES ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    return pages;
}

void lw_unmap_pages(void *pages, size_t size) {
    munmap(pages, size);
}

bool lw_protect_pages(void *pages, size_t size, lw_page_access access) {
    static const int protections[] = {
        [LW_PAGES_CLOSED] = PROT_NONE,
        [LW_PAGES_READABLE] = PROT_READ,
        [LW_PAGES_WRITABLE] = PROT_READ | PROT_WRITE,
        [LW_PAGES_EXECUTABLE] = PROT_READ | PROT_EXEC,
    };
    return mprotect(pages, size, protections[access]) == 0;
}

void lw_discard_pages(void *pages, size_t size) {
    madvise(pages, size, MADV_DONTNEED);
}

bool lw_is_page_mapped(const void *page) {
    unsigned char is_resident;
    return mincore((void *)page, 1, &is_resident) == 0;
}

void *lw_allocate_aligned(size_t size, size_t alignment) {
    return aligned_alloc(alignment, size);
}

void lw_free_aligned(void *memory) {
    free(memory);
}

void lw_trim_heap(void) {
    malloc_trim(0);
}

/* Each piece of advice may be refused. Code gets huge pages only if the linker has aligned its segments for them. The
 * page cache then keeps it that way for later processes, so only the first pays for the collapse. */
static int load_segments(struct dl_phdr_info *program, size_t info_size, void *unused) {
    (void)info_size;
    (void)unused;
    for (unsigned i = 0; i < program->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &program->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD)
            continue;
        uintptr_t address = program->dlpi_addr + segment->p_vaddr, lead = address % lw_page_size();
        void *start = (void *)(address - lead);
        size_t size = lead + segment->p_memsz;
        if (!(segment->p_flags & PF_W)) {
            madvise(start, size, MADV_HUGEPAGE);
            madvise(start, size, MADV_COLLAPSE);
        } else if (segment->p_memsz > segment->p_filesz + lw_page_size()) {
            madvise(start, size, MADV_POPULATE_WRITE);
        }
    }
    return 1; /* the libraries come after the program */
}

void lw_load_program_in_bulk(void) {
    dl_iterate_phdr(load_segments, NULL);
}
