/* Waiting for a child. */
#pragma once

#include "base/os/ending.h"

#include <sys/types.h>

/* `options` are waitpid's. False while the child lives. */
bool lw_collect_child(pid_t child, int options, lw_ending *ending);
