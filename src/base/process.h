/* Runs a child process to its end, and keeps what it wrote. Any thread may call. */
#pragma once

#include "base/os/child.h"
#include "base/text.h"

typedef struct {
    lw_child child; /* set by the caller */

    /* What came of it. The caller frees the texts. */
    lw_text output, errors;
    lw_ending ending;
} lw_process;

/* Returns 0, or the errno for which the child did not start. */
int lw_run_process(lw_process *process);
