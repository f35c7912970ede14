/* Maps each program or library once, by whatever path it is reached. */
#include "base/os/file.h"
#include "tools/doctor/system.h"

#include <errno.h>
#include <string.h>

typedef struct {
    lw_file_facts facts;
    const lw_binary_file *binary;
} opened_file;

static lw_binary_file *map_binary(const char *path, const lw_file_facts *facts) {
    if (facts->kind != LW_FILE_REGULAR)
        return LW_NEW(lw_binary_file,
                      .damage = facts->kind == LW_FILE_FOLDER ? "is a folder" : "is not a regular file");
    const void *data = facts->size ? lw_map_file(path, facts->size) : "";
    if (!data)
        return LW_NEW(lw_binary_file, .damage = lw_phrase("cannot be read: %s", strerror(errno)));
    return lw_read_native_binary(data, facts->size);
}

const lw_binary_file *lw_open_binary_file(const char *path) {
    static lw_pool_list opened;
    lw_file_facts facts;
    if (!lw_inspect_path(path, &facts))
        return NULL;
    lw_each_item (const opened_file, file, opened)
        if (lw_is_same_file(&file->facts, &facts))
            return file->binary;
    lw_binary_file *binary = map_binary(path, &facts);
    binary->path = path;
    lw_pool_list_add(&opened, LW_NEW(opened_file, facts, binary));
    return binary;
}
