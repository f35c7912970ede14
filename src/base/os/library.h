/* Shared libraries, which stay loaded once they are opened. */
#pragma once

enum {
    LW_LIBRARY_LAZY = 1,   /* a function that it imports may be missing, until it is called */
    LW_LIBRARY_GLOBAL = 2, /* libraries that are opened later may import from it */
    LW_LIBRARY_LOADED = 4, /* only if this process has it already */
    LW_LIBRARY_PINNED = 8, /* it stays even if others close it more often than they opened it */
};

/* `name` is a path, or a file's name for the system to search for. NULL on failure. */
void *lw_open_library(const char *name, unsigned flags);
/* Why this thread's latest opening or search failed. Ask once; the text lasts until its next call to this file's
 * functions. */
const char *lw_library_failure(void);
void *lw_find_export(void *library, const char *name);

/* Grows whenever this process unloads a library. */
unsigned long long lw_count_unloaded_libraries(void);

/* The path of the library or program that holds this address, as it was opened; NULL if none does. */
const char *lw_library_at(const void *address);
