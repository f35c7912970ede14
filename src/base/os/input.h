/* Gives standard input a path, for readers that open their file themselves. */
#pragma once

/* Call it once. If the input cannot be read, now or later, some thread calls `give_up` with the errno; that must end
 * the process. */
const char *lw_path_of_input(void (*give_up)(int cause));
