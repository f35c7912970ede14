/* cuInit registers an exit handler that shuts CUDA down. Handlers run newest first, so the program's older ones, and
 * all its destructors, would find the card dead, and our threads could be in the middle of a copy when it dies. CUDA
 * has no way to turn that off. So libcuda's own import of __cxa_atexit is pointed at a function that does nothing, and
 * the system takes the card back, as it does after _exit. No other library's handlers are touched. */
#include "devices/cuda/exit.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static int ignore_handler(void (*handler)(void *), void *argument, void *library) {
    (void)handler, (void)argument, (void)library;
    return 0;
}

/* The loader has made the addresses among these absolute. 0 if there is none. */
static uintptr_t dynamic_entry(const struct link_map *map, Elf64_Sxword tag) {
    const Elf64_Dyn *entry = map->l_ld;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

static void redirect(uintptr_t slot) {
    uintptr_t page_size = sysconf(_SC_PAGESIZE);
    if (!mprotect((void *)(slot - slot % page_size), page_size, PROT_READ | PROT_WRITE))
        *(__typeof__(&ignore_handler) *)slot = ignore_handler;
}

static void redirect_in_table(const struct link_map *map, Elf64_Sxword table_tag, Elf64_Sxword size_tag) {
    const Elf64_Sym *symbols = (const Elf64_Sym *)dynamic_entry(map, DT_SYMTAB);
    const char *names = (const char *)dynamic_entry(map, DT_STRTAB);
    const Elf64_Rela *relocations = (const Elf64_Rela *)dynamic_entry(map, table_tag);
    size_t count = dynamic_entry(map, size_tag) / sizeof *relocations;
    for (size_t i = 0; i < count; i++) {
        size_t symbol = ELF64_R_SYM(relocations[i].r_info);
        if (symbol && strcmp(names + symbols[symbol].st_name, "__cxa_atexit") == 0)
            redirect(map->l_addr + relocations[i].r_offset);
    }
}

void lw_keep_alive_at_exit(void *library) {
    struct link_map *map;
    if (dlinfo(library, RTLD_DI_LINKMAP, &map))
        return;
    redirect_in_table(map, DT_JMPREL, DT_PLTRELSZ);
    redirect_in_table(map, DT_RELA, DT_RELASZ);
}
