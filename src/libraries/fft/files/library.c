/* Libraries that are opened on demand. */
#include "base/os/library.h"
#include "libraries/fft/files/files.h"

void *lw_library_function(const char *library, const char *name, lw_text *why) {
    void *handle = lw_open_library(library, 0);
    void *function = handle ? lw_find_export(handle, name) : NULL;
    if (!function)
        lw_refuse(why, "this needs %s: %s", library, lw_library_failure());
    return function;
}
