/* Some libraries, such as NVIDIA's, tear themselves down in exit handlers. Handlers run newest first, so the program's
 * older ones, and all its destructors, would find such a library dead. So its own imports of __cxa_atexit are pointed
 * at a list here. That runs when it or this library is finalized, whichever is first, so that it still precedes their
 * destructors. No other library's handlers are touched. */
#include "base/os/lasting_library.h"

#include "base/os/library.h"
#include "base/os/linux/usher.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct handler {
    struct handler *next;
    void (*function)(void *);
    void *argument;
} handler;

void finalize_library(void *library) __asm__("__cxa_finalize");

static handler *_Atomic postponed; /* newest first */

static int postpone(void (*function)(void *), void *argument, void *library) {
    (void)library;
    handler *added = malloc(sizeof *added);
    if (!added)
        return -1;
    *added = (handler){postponed, function, argument};
    while (!atomic_compare_exchange_weak(&postponed, &added->next, added))
        continue;
    return 0;
}

__attribute__((destructor)) static void run_postponed(void) {
    for (handler *due = atomic_exchange(&postponed, NULL), *next; due; due = next) {
        next = due->next;
        due->function(due->argument);
        free(due);
    }
}

static void run_postponed_and_finalize(void *library) {
    run_postponed();
    finalize_library(library);
}

/* The loader has made the addresses among these absolute. 0 if there is none. */
static uintptr_t dynamic_entry(const struct link_map *map, Elf64_Sxword tag) {
    const Elf64_Dyn *entry = map->l_ld;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

static void redirect(uintptr_t slot, void *function) {
    uintptr_t page_size = sysconf(_SC_PAGESIZE);
    if (!mprotect((void *)(slot - slot % page_size), page_size, PROT_READ | PROT_WRITE))
        *(void **)slot = function;
}

static void redirect_in_table(const struct link_map *map, Elf64_Sxword table_tag, Elf64_Sxword size_tag) {
    const Elf64_Sym *symbols = (const Elf64_Sym *)dynamic_entry(map, DT_SYMTAB);
    const char *names = (const char *)dynamic_entry(map, DT_STRTAB);
    const Elf64_Rela *relocations = (const Elf64_Rela *)dynamic_entry(map, table_tag);
    size_t count = dynamic_entry(map, size_tag) / sizeof *relocations;
    for (size_t i = 0; i < count; i++) {
        const char *name = names + symbols[ELF64_R_SYM(relocations[i].r_info)].st_name;
        uintptr_t slot = map->l_addr + relocations[i].r_offset;
        if (strcmp(name, "__cxa_atexit") == 0)
            redirect(slot, postpone);
        if (strcmp(name, "__cxa_finalize") == 0)
            redirect(slot, run_postponed_and_finalize);
    }
}

static void postpone_exit_handlers(const struct link_map *library) {
    redirect_in_table(library, DT_JMPREL, DT_PLTRELSZ);
    redirect_in_table(library, DT_RELA, DT_RELASZ);
}

void *lw_open_lasting_library(const char *name, unsigned flags) {
    return lw_usher_library(name, flags & LW_LIBRARY_LAZY ? RTLD_LAZY : RTLD_NOW, postpone_exit_handlers);
}
