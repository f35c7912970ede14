/* What this machine offers, as far as this process may use it. Whatever cannot be found out has a safe value. */
#pragma once

#include <stdint.h>

/* The cores that this thread may run on. It is quick, and knows no quota. */
unsigned lw_allowed_cores(void);

typedef struct {
    unsigned thread_count; /* by the allowed cores and any quota of time */
    unsigned clock_mhz;
    uint64_t memory_size, cache_size;
} lw_resources;

lw_resources lw_find_resources(void);

/* The bytes of address space that `ulimit -v` allows, and those of them that are unused; UINT64_MAX for no limit. */
uint64_t lw_address_limit(void);
uint64_t lw_address_room(void);
/* With less than this unused, a thread that is not a must should not start. */
enum { LW_ROOM_FOR_A_THREAD = 256 << 20 };

/* To write a larger file would end the process. UINT64_MAX for no limit. */
uint64_t lw_file_size_limit(void);
