/* Libraries that keep working through the program's exit handlers and destructors. One thread at a time may call. */
#pragma once

/* As lw_open_library, with no flag but LW_LIBRARY_LAZY. The library's own exit handlers wait until it, or the library
 * that holds this code, is finalized. That cannot be arranged for one that the process had loaded already. */
void *lw_open_lasting_library(const char *name, unsigned flags);
