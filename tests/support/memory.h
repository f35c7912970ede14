/* The test's own memory: how much it has, and a limit on more. */
#pragma once

#include <stddef.h>

typedef struct {
    size_t mapped, resident;
} lw_test_memory;

lw_test_memory lw_test_measure_memory(void);

/* Limits the address space to this much more than is mapped once every other thread sleeps. */
void lw_test_leave_room(size_t bytes);
