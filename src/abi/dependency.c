/* Looks at a path in one way, for the compiler that records it and for the cache that checks it. */
#include "abi/dependency.h"

#include "base/file.h"

#include <errno.h>

lw_dependency lw_look_at(const char *path, lw_text *contents) {
    lw_dependency seen = {.path = path, .kind = LW_PATH_UNREADABLE};
    lw_file_facts facts;
    if (!lw_inspect_path(path, &facts)) {
        seen.kind = LW_PATH_ABSENT;
    } else if (facts.kind == LW_FILE_FOLDER) {
        seen.kind = LW_PATH_FOLDER;
    } else if (facts.kind == LW_FILE_PIPE) {
        errno = ESPIPE; /* reading could wait for ever, and could not be repeated */
    } else if (lw_file_read(path, LW_MAX_SOURCE_SIZE, contents)) {
        seen.kind = LW_PATH_FILE;
        seen.hash = lw_hash_of(contents->data, contents->size);
    }
    return seen;
}

bool lw_dependency_holds(const lw_dependency *dependency) {
    lw_text contents = {0};
    lw_dependency seen = lw_look_at(dependency->path, &contents);
    lw_text_free(&contents);
    return seen.kind == dependency->kind && lw_hash_equals(seen.hash, dependency->hash);
}
