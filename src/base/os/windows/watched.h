/* Starting a watched child on Windows, which has no fork. */
#pragma once

#include "base/os/watched.h"

#include <wchar.h>

/* On failure, GetLastError has the cause. An exception's code becomes the child's exit code. */
bool lw_start_watched_child(const wchar_t *program, wchar_t *command_line, lw_watched_child *child);
/* The child calls this first, so that no dialog waits for a click and no debugger starts. */
void lw_fail_quietly(void);
