/* Reading Linux's own texts about the machine. */
#pragma once

#include <stdint.h>

/* The tightest limits of a process's cgroups and of their ancestors, in version 1 or 2; UINT64_MAX for none. */
typedef struct {
    uint64_t cores, memory_size;
} lw_cgroup_limits;

/* `membership` is the text of /proc/self/cgroup, and `mount` the folder where the cgroups are mounted. */
lw_cgroup_limits lw_read_cgroup_limits(const char *membership, const char *mount);

/* From the text of /proc/cpuinfo; 0 if it does not tell. */
unsigned lw_parse_clock_mhz(const char *cpuinfo);
