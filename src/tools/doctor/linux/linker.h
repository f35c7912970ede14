/* Where glibc's dynamic linker would find a library, worked out from the files alone. */
#pragma once

#include "tools/doctor/binary.h"

typedef struct lw_linked_file {
    const char *name;                       /* as it was asked for */
    const char *path;                       /* as it was found, which is what $ORIGIN goes by */
    const lw_binary_file *binary;           /* NULL when it was not found */
    const struct lw_linked_file *requester; /* NULL for the program */
    const char *way;                        /* "LD_LIBRARY_PATH", "the RUNPATH of ..." */
} lw_linked_file;

/* The modules of a process, in the order of loading. */
typedef struct {
    const char *architecture;
    lw_pool_list modules;
} lw_image;

/* A process after its start, with LD_PRELOAD. `program` may be NULL. */
lw_image lw_start_image(const lw_binary_file *program, const char *architecture);
lw_image lw_clone_image(const lw_image *image);

/* Every file of that name in the order of the search, whatever its architecture, as modules. */
lw_pool_list lw_search_library(const char *name, const lw_linked_file *requester);
/* The one that the linker takes. If none fits, the module's binary is NULL. */
const lw_linked_file *lw_choose_library(const lw_image *image, const char *name, const lw_linked_file *requester);
const lw_linked_file *lw_find_loaded(const lw_image *image, const char *name);

/* Adds a library and all that it needs. Returns them all, those that were there before too, the library first. */
lw_pool_list lw_load_library(lw_image *image, const char *name, const lw_linked_file *requester);

/* The paths of the libraries that can be found by a name which starts so. */
lw_pool_list lw_libraries_on_path(const char *prefix);
/* Whether it lies where the distribution's packages put libraries. */
bool lw_is_system_library(const char *path);

typedef struct {
    const char *name, *path;
} lw_cached_library;

/* The libraries in an ld.so.cache, which may be NULL, but for those built for particular processors. */
lw_pool_list lw_parse_linker_cache(const lw_binary_file *file);
