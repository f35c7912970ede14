/* Linux's names. */
#include "base/os/names.h"

const char lw_folder_separators[] = "/";
const char lw_path_separator[] = ":";
const char lw_library_path_variable[] = "LD_LIBRARY_PATH";
const char lw_loader_name[] = "libOpenCL.so.1";
const char lw_shell_path[] = "/bin/sh";
