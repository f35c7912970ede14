/* Libraries that are opened on demand. */
#include "libraries/fft/files/files.h"

#include <dlfcn.h>

void *lw_library_function(const char *library, const char *name, lw_text *why) {
    void *handle = dlopen(library, RTLD_NOW), *function = handle ? dlsym(handle, name) : NULL;
    if (!function)
        lw_refuse(why, "this needs %s: %s", library, dlerror());
    return function;
}
