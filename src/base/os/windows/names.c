/* Windows's names. */
#include "base/os/names.h"

const char lw_folder_separators[] = "\\/";
const char lw_path_separator[] = ";";
const char lw_library_path_variable[] = "PATH";
const char lw_loader_name[] = "OpenCL.dll";
