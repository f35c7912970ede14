/* How another process came to its end. */
#pragma once

#include <stdbool.h>

typedef struct {
    int signal;      /* that ended it, or 0 */
    int exit_code;   /* -1 after a signal, and where the host collected the child before we could */
    bool timed_out;  /* we ended it, since its time was up */
    bool was_killed; /* somebody else ended it, such as the system when memory is short */
} lw_ending;

/* "Segmentation fault". */
const char *lw_describe_signal(int number);

/* Ends this process by that signal, if it is one that ends a process. It leaves no core dump. */
void lw_end_by_signal(int number);
