/* What this system calls things. */
#pragma once

/* Any of these characters ends a folder's name in a path. The first is the usual one. */
extern const char lw_folder_separators[];
/* Between the paths in a variable. */
extern const char lw_path_separator[];
/* The variable that lists folders in which to look for libraries. */
extern const char lw_library_path_variable[];
/* The file of OpenCL's ICD loader. */
extern const char lw_loader_name[];
/* A POSIX shell. */
extern const char lw_shell_path[];
