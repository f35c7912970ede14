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

/* The signals by which a crash ends a process. The list ends with 0. */
extern const int lw_crash_signals[];

/* For our own commands. If that signal comes, these go to standard output and standard error before it ends the
 * process. They must last, and are written as they are, since nothing can be trusted by then. */
void lw_leave_last_words(int number, const char *output, const char *errors);
