/* dlopen has no hook before a library's constructors, but it runs first those of an object that is marked INITFIRST. So
 * the library is loaded as what such an object needs. That object, the usher, is made in memory and holds no code: its
 * one constructor is a function of this file. */
#include "base/os/linux/usher.h"

#include "base/os/file.h"

#include <dlfcn.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SEGMENT_COUNT = 3 };

/* The linker gives this name to the header of the object that holds this code. */
extern const Elf64_Ehdr own_header __asm__("__ehdr_start") __attribute__((visibility("hidden")));

typedef struct {
    Elf64_Ehdr header;
    Elf64_Phdr segments[SEGMENT_COUNT];
    Elf64_Dyn dynamic[8];
    Elf64_Sym no_symbol;
    void (*constructor)(void);
    char names[64];
} usher;

static struct {
    const struct link_map *program;
    char usher_path[32];
    void (*prepare)(const struct link_map *library);
} current;

/* The loader lists objects in the order of their loading. */
static void construct(void) {
    const struct link_map *map = current.program;
    while (map && strcmp(map->l_name, current.usher_path) != 0)
        map = map->l_next;
    if (map && map->l_next)
        current.prepare(map->l_next);
}

static Elf64_Phdr segment(Elf64_Word type, size_t offset, size_t size, size_t alignment) {
    return (Elf64_Phdr){type, PF_R | PF_W, offset, offset, offset, size, size, alignment};
}

static usher make_usher(const char *needed) {
    enum { NEEDED_OFFSET = 1 }; /* the first name is the empty one */
    usher made = {
        .header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                   .e_type = ET_DYN,
                   .e_machine = own_header.e_machine,
                   .e_version = EV_CURRENT,
                   .e_phoff = offsetof(usher, segments),
                   .e_ehsize = sizeof made.header,
                   .e_phentsize = sizeof *made.segments,
                   .e_phnum = SEGMENT_COUNT},
        .segments = {segment(PT_LOAD, 0, sizeof made, sysconf(_SC_PAGESIZE)),
                     segment(PT_DYNAMIC, offsetof(usher, dynamic), sizeof made.dynamic, 1),
                     segment(PT_GNU_STACK, 0, 0, 1)},
        .dynamic = {{DT_NEEDED, {NEEDED_OFFSET}},
                    {DT_STRTAB, {offsetof(usher, names)}},
                    {DT_STRSZ, {sizeof made.names}},
                    {DT_SYMTAB, {offsetof(usher, no_symbol)}},
                    {DT_INIT_ARRAY, {offsetof(usher, constructor)}},
                    {DT_INIT_ARRAYSZ, {sizeof made.constructor}},
                    {DT_FLAGS_1, {DF_1_INITFIRST}}},
        .constructor = construct,
    };
    snprintf(made.names + NEEDED_OFFSET, sizeof made.names - NEEDED_OFFSET, "%s", needed);
    return made;
}

/* dlopen knows objects by their paths, so this one is spelled unlike any that the program may have used. */
static void *load_usher(int file, const char *needed, int flags) {
    usher bytes = make_usher(needed);
    snprintf(current.usher_path, sizeof current.usher_path, "/proc/self/./fd/%d", file);
    bool is_ready =
        lw_write_all(file, &bytes, sizeof bytes) && !dlinfo(dlopen(NULL, RTLD_LAZY), RTLD_DI_LINKMAP, &current.program);
    return is_ready ? dlopen(current.usher_path, flags) : NULL;
}

void *lw_usher_library(const char *name, int flags, void (*prepare)(const struct link_map *library)) {
    current.prepare = prepare;
    int file = memfd_create("usher", MFD_CLOEXEC);
    void *loaded_usher = file >= 0 ? load_usher(file, name, flags) : NULL;
    void *library = dlopen(name, flags);
    if (loaded_usher)
        dlclose(loaded_usher);
    if (file >= 0)
        close(file);
    return library;
}
