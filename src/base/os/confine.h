/* Limits that a process of our own sets for itself. Not for the driver, whose process is somebody else's. */
#pragma once

#include <stddef.h>
#include <stdint.h>

void lw_end_with_parent(void);
/* For a parent that was gone before that call: ends it now if the other end of its standard output is closed. */
void lw_end_if_unheard(void);
/* Ends it after so many seconds, in place of any earlier such limit; 0 for never. */
void lw_end_after(unsigned seconds);
void lw_forbid_core_dumps(void);
/* Past this, allocations fail. */
void lw_limit_memory(uint64_t size);
/* For the first thread. If its stack outgrows `size` (120 MiB at most), `message` goes to standard error before the
 * process ends. */
void lw_limit_stack(size_t size, const char *message);
