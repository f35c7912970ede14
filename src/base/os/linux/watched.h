/* Starting a watched child on Linux. */
#pragma once

#include "base/os/watched.h"

/* Calls `run` in a copy of this process, which has no input. False, with errno, if there is none to be had. */
bool lw_fork_watched_child(void (*run)(const void *argument), const void *argument, lw_watched_child *child);
