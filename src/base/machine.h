/* What this machine offers, as far as this process may use it. */
#pragma once

#include <stdint.h>

typedef struct {
    char name[49], vendor[13];
    unsigned thread_count; /* by the affinity mask and the cgroup's quota */
    unsigned clock_mhz;
    uint64_t memory_size, cache_size;
} lw_machine;

lw_machine lw_inspect_machine(void);

/* The bytes of address space that `ulimit -v` allows, and those of them that are unused; UINT64_MAX for no limit. */
uint64_t lw_address_limit(void);
uint64_t lw_address_room(void);

/* The tightest limits of a process's cgroups and of their ancestors, in version 1 or 2; UINT64_MAX for none. */
typedef struct {
    uint64_t cores, memory_size;
} lw_cgroup_limits;

/* `membership` is the text of /proc/self/cgroup, and `mount` the folder where the cgroups are mounted. */
lw_cgroup_limits lw_read_cgroup_limits(const char *membership, const char *mount);

/* From the text of /proc/cpuinfo; 0 if it does not tell. */
unsigned lw_parse_clock_mhz(const char *cpuinfo);
