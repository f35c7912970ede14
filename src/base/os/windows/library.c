/* DLLs. What one needs is looked for in its own folder first. */
#include "base/os/library.h"

#include "base/os/windows/wide.h"

#include <stdlib.h>
#include <windows.h>

static _Thread_local DWORD latest_error;

/* Windows binds every import at once, and by the name of its DLL, so "lazy" and "global" mean nothing here. */
void *lw_open_library(const char *name, unsigned flags) {
    wchar_t *wide = lw_to_wide(name);
    HMODULE library = NULL;
    if (wide && !(flags & LW_LIBRARY_LOADED))
        library = LoadLibraryExW(wide, NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
    else if (wide)
        GetModuleHandleExW(0, wide, &library);
    latest_error = wide ? GetLastError() : ERROR_NOT_ENOUGH_MEMORY;
    if (library && flags & LW_LIBRARY_PINNED)
        GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN, wide, &library);
    free(wide);
    return library;
}

const char *lw_library_failure(void) {
    return lw_describe_error(latest_error);
}

void *lw_find_export(void *library, const char *name) {
    void *address = (void *)GetProcAddress(library, name);
    latest_error = GetLastError();
    return address;
}
