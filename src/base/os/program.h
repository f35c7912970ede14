/* Runs the user's own program, found as a shell would find it, with our streams and our environment. `words` ends
 * with NULL. For our own commands. */
#pragma once

#include "base/os/ending.h"

/* The program takes this process's place. Returns only if it cannot, with the errno for that. */
int lw_become_program(char **words);

/* Starts it beside us; one at a time. Returns 0, or the errno for which it did not start. From now on interrupts reach
 * the program and not us. A signal handler calls `on_news` when the program may have ended. */
int lw_start_program(char **words, void (*on_news)(void));
/* Does not wait. */
bool lw_has_program_ended(lw_ending *ending);
