/* A child that runs code which nobody trusts to return, and whose output we follow as it comes. How one is started
 * differs: see watched.h in each system's folder. */
#pragma once

#include "base/os/ending.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
    intptr_t process, pipe; /* the system's handles */
    bool is_silent;         /* it has closed the pipe */
    bool has_ended;
    lw_ending ending;
} lw_watched_child;

/* Waits a moment for its standard output or error. Returns how many bytes came, which may be none, or -1 once the
 * child has ended and all that it wrote has been heard. */
ptrdiff_t lw_hear_child(lw_watched_child *child, void *bytes, size_t size);
/* Kills it if it still lives, and lets go of it. */
void lw_put_down_child(lw_watched_child *child);
