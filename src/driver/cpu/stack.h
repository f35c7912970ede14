/* Whose stack a kernel runs on. A thread of the application's is only ever used on its own, since a garbage collector
 * scans from its stack pointer to its stack's end. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    LW_MOST_BORROWED_STACK = 1 << 20, /* of a thread of the application's */
    LW_MOST_THREAD_STACK = 4 << 20,   /* of one of the driver's; past this a kernel gets a stack from its workbench */
};

/* Whether the calling thread, which is the application's, can lend that many bytes. */
bool lw_can_borrow_stack(size_t size);
