/* Reading the file system, and writing commands about it. Results live in the pool. */
#pragma once

#include "tools/doctor/binary.h"

bool lw_is_sound_library(const lw_binary_file *binary, const char *architecture);

/* The path itself when it cannot be resolved. */
const char *lw_real_path(const char *path);
/* A link that leads nowhere exists too. */
bool lw_path_exists(const char *path);
bool lw_is_folder(const char *path);
/* Sorted paths. */
lw_pool_list lw_glob(const char *pattern);
lw_pool_list lw_list_folder(const char *folder);
/* The first line, or "" when there is none. */
const char *lw_read_line(const char *path);
/* NULL when the variable is unset or empty. */
const char *lw_nonempty_variable(const char *name);

/* One word for the shell. */
const char *lw_quote(const char *word);
/* "sudo " or "": what a command needs that changes this folder, or anything of the system's for NULL. */
const char *lw_sudo_for(const char *folder);
