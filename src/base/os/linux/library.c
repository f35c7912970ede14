/* The dynamic linker. */
#include "base/os/library.h"

#include <dlfcn.h>
#include <link.h>
#include <stddef.h>

void *lw_open_library(const char *name, unsigned flags) {
    int native = flags & LW_LIBRARY_LAZY ? RTLD_LAZY : RTLD_NOW;
    if (flags & LW_LIBRARY_GLOBAL)
        native |= RTLD_GLOBAL;
    if (flags & LW_LIBRARY_LOADED)
        native |= RTLD_NOLOAD;
    if (flags & LW_LIBRARY_PINNED)
        native |= RTLD_NODELETE;
    return dlopen(name, native);
}

const char *lw_library_failure(void) {
    return dlerror();
}

void *lw_find_export(void *library, const char *name) {
    return dlsym(library, name);
}

const char *lw_library_at(const void *address) {
    Dl_info symbol;
    struct link_map *object = NULL;
    if (!dladdr1(address, &symbol, (void **)&object, RTLD_DL_LINKMAP))
        return NULL;
    return object->l_name[0] ? object->l_name : "/proc/self/exe";
}

static int read_unloaded(struct dl_phdr_info *library, size_t size, void *count) {
    (void)size;
    *(unsigned long long *)count = library->dlpi_subs;
    return 1;
}

unsigned long long lw_count_unloaded_libraries(void) {
    unsigned long long count = 0;
    dl_iterate_phdr(read_unloaded, &count);
    return count;
}
