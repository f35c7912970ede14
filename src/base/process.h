/* Runs a child process to its end, whatever the host has done with its signals and descriptors. Any thread may call. */
#pragma once

#include "base/text.h"

typedef struct {
    /* Set by the caller. */
    const char *const *arguments; /* ends with NULL; the first is a path */
    const char *variable;         /* NAME=VALUE, added to the environment; or NULL */
    const char *input;
    size_t input_size;
    unsigned seconds;  /* the child is killed after so long, less any time that we are stopped; 0 for no limit */
    bool shares_group; /* so that it is killed with us; otherwise the terminal's signals do not reach it */

    /* What came of it. The caller frees the texts. */
    lw_text output, errors;
    bool timed_out;
    int signal;    /* that ended it, or 0 */
    int exit_code; /* -1 after a signal, and where the host collected the child before we could */
} lw_process;

/* Returns 0, or the errno for which the child did not start. It inherits the environment, less LD_PRELOAD. */
int lw_run_process(lw_process *process);
