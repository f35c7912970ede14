/* Temporary folders. */
#include "base/scratch.h"

bool lw_make_scratch_folder(lw_text *path) {
    char folder[LW_PATH_SIZE];
    if (!lw_make_temporary_folder(folder))
        return false;
    lw_text_add(path, folder);
    if (path->failed)
        lw_remove_tree(folder);
    return !path->failed;
}
