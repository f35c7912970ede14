/* Loads a library with a look at it before it runs. One thread at a time may call. */
#pragma once

#include <link.h>

/* Like dlopen. Unless the library was loaded already, `prepare` gets it between its relocation and its constructors. */
void *lw_usher_library(const char *name, int flags, void (*prepare)(const struct link_map *library));
