/* The search order of ld.so(8): RPATH, LD_LIBRARY_PATH, RUNPATH, the cache, the system's folders. */
#include "tools/doctor/linux/linker.h"
#include "tools/doctor/linux/files.h"

#include <stdlib.h>
#include <string.h>

/* The layout of /etc/ld.so.cache. Offsets of strings count from the magic text, which an older table may precede. */
static const char cache_magic[] = "glibc-ld.so.cache1.1";
enum { CACHE_COUNT = 20, CACHE_ENTRIES = 48, ENTRY_NAME = 4, ENTRY_PATH = 8, ENTRY_HWCAP = 16, ENTRY_SIZE = 24 };

lw_pool_list lw_parse_linker_cache(const lw_binary_file *file) {
    lw_pool_list entries = {0};
    const unsigned char *start = file && file->size ? memmem(file->data, file->size, cache_magic, CACHE_COUNT) : NULL;
    if (!start)
        return entries;
    const lw_binary_file cache = {.data = start, .size = file->size - (start - file->data)};
    uint64_t count = LW_MIN(lw_binary_number(&cache, CACHE_COUNT, 4), cache.size / ENTRY_SIZE);
    for (uint64_t entry = CACHE_ENTRIES; count; count--, entry += ENTRY_SIZE) {
        const char *name = lw_binary_string(&cache, lw_binary_number(&cache, entry + ENTRY_NAME, 4));
        const char *path = lw_binary_string(&cache, lw_binary_number(&cache, entry + ENTRY_PATH, 4));
        if (name && path && !lw_binary_number(&cache, entry + ENTRY_HWCAP, 8))
            lw_pool_list_add(&entries, LW_NEW(lw_cached_library, name, path));
    }
    return entries;
}

static const lw_pool_list *cache_entries(void) {
    static lw_pool_list entries;
    if (!entries.count)
        entries = lw_parse_linker_cache(lw_open_binary_file("/etc/ld.so.cache"));
    return &entries;
}

static const lw_pool_list *system_folders(void) {
    static lw_pool_list folders;
    if (!folders.count) {
        folders = lw_glob("/lib/*-linux-*");
        lw_pool_list_extend(&folders, lw_glob("/usr/lib/*-linux-*"));
        lw_pool_list_extend(&folders, lw_split("/lib64:/usr/lib64:/lib32:/usr/lib32:/lib:/usr/lib", ":"));
    }
    return &folders;
}

bool lw_is_system_library(const char *path) {
    return lw_pool_list_has_string(*system_folders(), lw_folder_of(path));
}

static const char *expand_origin(const char *folder, const lw_linked_file *owner) {
    static const char *const spellings[] = {"${ORIGIN}", "$ORIGIN"};
    for (size_t i = 0; owner && i < LW_COUNT(spellings); i++)
        if (lw_starts_with(folder, spellings[i]))
            return lw_real_path(lw_phrase("%s%s", lw_folder_of(owner->path), folder + strlen(spellings[i])));
    return *folder ? folder : ".";
}

typedef struct {
    const char *name;
    const lw_linked_file *requester;
    lw_pool_list found;
} search;

static void try_path(search *search, const char *path, const char *way) {
    const lw_binary_file *binary = lw_open_binary_file(path);
    lw_each_item (const lw_linked_file, earlier, search->found)
        if (earlier->binary == binary)
            return;
    if (binary)
        lw_pool_list_add(&search->found, LW_NEW(lw_linked_file, search->name, path, binary, search->requester, way));
}

static void try_folders(search *search, lw_pool_list folders, const lw_linked_file *owner, const char *way) {
    lw_each_item (const char, folder, folders)
        try_path(search, lw_path_in(expand_origin(folder, owner), search->name), way);
}

static void try_rpaths(search *search) {
    for (const lw_linked_file *owner = search->requester; owner; owner = owner->requester)
        if (owner->binary->rpath && !owner->binary->runpath)
            try_folders(search, lw_split(owner->binary->rpath, ":"), owner, lw_phrase("the RPATH of %s", owner->path));
}

static lw_pool_list library_path(void) {
    return lw_split(lw_nonempty_variable("LD_LIBRARY_PATH"), ":;");
}

lw_pool_list lw_search_library(const char *name, const lw_linked_file *requester) {
    search search = {.name = name, .requester = requester};
    if (strchr(name, '/')) {
        try_path(&search, expand_origin(name, requester), "its path");
        return search.found;
    }
    const char *runpath = requester ? requester->binary->runpath : NULL;
    if (!runpath)
        try_rpaths(&search);
    try_folders(&search, library_path(), NULL, "LD_LIBRARY_PATH");
    if (runpath)
        try_folders(&search, lw_split(runpath, ":"), requester, lw_phrase("the RUNPATH of %s", requester->path));
    lw_each_item (const lw_cached_library, entry, *cache_entries())
        if (strcmp(entry->name, name) == 0)
            try_path(&search, entry->path, "/etc/ld.so.cache");
    try_folders(&search, *system_folders(), NULL, "the system's folders");
    return search.found;
}

/* The linker passes over a file of another architecture, but stops at a damaged one. */
const lw_linked_file *lw_choose_library(const lw_image *image, const char *name, const lw_linked_file *requester) {
    lw_pool_list found = lw_search_library(name, requester);
    lw_each_item (const lw_linked_file, module, found)
        if (!module->binary->architecture || lw_binary_suits(module->binary, image->architecture))
            return module;
    return LW_NEW(lw_linked_file, .name = name, .requester = requester);
}

const lw_linked_file *lw_find_loaded(const lw_image *image, const char *name) {
    lw_each_item (const lw_linked_file, module, image->modules) {
        const char *soname = module->binary ? module->binary->soname : NULL;
        if (strcmp(module->name, name) == 0 || (soname && strcmp(soname, name) == 0))
            return module;
    }
    return NULL;
}

static void require(lw_image *image, lw_pool_list *closure, const char *name, const lw_linked_file *requester) {
    const lw_linked_file *module = lw_find_loaded(image, name);
    if (!module) {
        module = lw_choose_library(image, name, requester);
        lw_pool_list_add(&image->modules, module);
    }
    lw_pool_list_add_once(closure, module);
}

static void complete(lw_image *image, lw_pool_list *closure) {
    for (size_t i = 0; i < closure->count; i++) {
        const lw_linked_file *module = closure->items[i];
        if (module->binary)
            lw_each_item (const char, name, module->binary->needed)
                require(image, closure, name, module);
    }
}

lw_pool_list lw_load_library(lw_image *image, const char *name, const lw_linked_file *requester) {
    lw_pool_list closure = {0};
    require(image, &closure, name, requester);
    complete(image, &closure);
    return closure;
}

lw_image lw_start_image(const lw_binary_file *program, const char *architecture) {
    lw_image image = {.architecture = architecture};
    lw_pool_list closure = {0}, preloads = lw_split(lw_nonempty_variable("LD_PRELOAD"), ": ");
    const lw_linked_file *root = NULL;
    if (program) {
        root = LW_NEW(lw_linked_file, .name = program->path, .path = lw_real_path(program->path), .binary = program);
        lw_pool_list_add(&image.modules, root);
        lw_pool_list_add(&closure, root);
    }
    lw_each_item (const char, name, preloads)
        if (*name && lw_choose_library(&image, name, root)->binary)
            require(&image, &closure, name, root);
    complete(&image, &closure);
    return image;
}

lw_image lw_clone_image(const lw_image *image) {
    lw_image copy = {.architecture = image->architecture};
    lw_pool_list_extend(&copy.modules, image->modules);
    return copy;
}

lw_pool_list lw_libraries_on_path(const char *prefix) {
    lw_pool_list paths = {0}, folders = library_path();
    lw_pool_list_extend(&folders, *system_folders());
    lw_each_item (const char, folder, folders)
        lw_pool_list_extend(&paths, lw_glob(lw_path_in(expand_origin(folder, NULL), lw_phrase("%s*", prefix))));
    lw_each_item (const lw_cached_library, entry, *cache_entries())
        if (lw_starts_with(entry->name, prefix))
            lw_pool_list_add(&paths, entry->path);
    return paths;
}
