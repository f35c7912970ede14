/* What this machine offers, as far as this process may use it. */
#pragma once

#include "base/os/limits.h"

typedef struct {
    char name[49], vendor[13];
    unsigned thread_count; /* by the affinity mask and the cgroup's quota */
    unsigned clock_mhz;
    uint64_t memory_size, cache_size;
} lw_machine;

lw_machine lw_inspect_machine(void);
