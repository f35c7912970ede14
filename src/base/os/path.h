/* Paths and folders. Paths are UTF-8. A function that returns false leaves the cause in errno. */
#pragma once

#include <stdbool.h>

enum { LW_PATH_SIZE = 4096 };

enum { LW_MAY_FIND = 0, LW_MAY_READ = 1, LW_MAY_WRITE = 2, LW_MAY_RUN = 4 /* or enter, for a folder */ };

bool lw_may_access(const char *path, unsigned rights);
bool lw_is_absolute_path(const char *path);
/* Absolute, and without links. */
bool lw_resolve_path(const char *path, char resolved[LW_PATH_SIZE]);
/* The folder that holds the path's last part, going by the text alone: "." for a bare name. */
void lw_parent_folder(const char *path, char parent[LW_PATH_SIZE]);

bool lw_find_working_folder(char path[LW_PATH_SIZE]);
bool lw_enter_folder(const char *path);

/* Replaces what has the new name, in one step. */
bool lw_rename_file(const char *from, const char *to);
bool lw_remove_file(const char *path);
bool lw_make_link(const char *path, const char *target);

/* Like mkdir -p. */
bool lw_make_folders(const char *path, unsigned mode);
/* Visits the names in it, less "." and "..", in the order of their bytes. The visitor may remove files. */
bool lw_visit_folder(const char *path, void (*visit)(const char *name, void *context), void *context);

/* Makes an empty folder, private to the user, among the temporary files. Its path is absolute. */
bool lw_make_temporary_folder(char path[LW_PATH_SIZE]);
/* Removes a folder with all that is in it. Symbolic links are removed, not followed. */
void lw_remove_tree(const char *path);

/* Where the user's programs keep their caches. It need not exist yet. */
bool lw_find_cache_folder(char path[LW_PATH_SIZE]);
