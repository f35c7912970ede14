/* Asks /proc and /sys. */
#include "base/os/limits.h"

#include "base/os/linux/limits.h"
#include "base/os/memory.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

/* Only the start, since the kernel takes long to make all of /proc/cpuinfo. Gives "" on failure. */
static char *read_start(const char *path, char *text, size_t capacity) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? 0 : read(file, text, capacity - 1);
    text[size < 0 ? 0 : size] = 0;
    if (file >= 0)
        close(file);
    return text;
}

/* The word at that index of the file, as a number; 0 for "max", a negative number or no file. */
static uint64_t read_number(const char *folder, const char *name, unsigned index) {
    char path[PATH_MAX + 64], text[64];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    const char *word = read_start(path, text, sizeof text);
    for (; index; index--)
        word += strcspn(word, " ");
    return *word == '-' ? 0 : strtoull(word, NULL, 10);
}

static void tighten(uint64_t *limit, uint64_t amount, uint64_t unit) {
    if (amount && unit)
        *limit = MIN(*limit, (amount - 1) / unit + 1);
}

static void read_limits_in(const char *folder, const char *controllers, lw_cgroup_limits *limits) {
    if (!*controllers) {
        tighten(&limits->cores, read_number(folder, "cpu.max", 0), read_number(folder, "cpu.max", 1));
        tighten(&limits->memory_size, read_number(folder, "memory.max", 0), 1);
    } else if (strstr(controllers, "memory")) {
        tighten(&limits->memory_size, read_number(folder, "memory.limit_in_bytes", 0), 1);
    } else if (strstr(controllers, "cpu")) {
        tighten(&limits->cores, read_number(folder, "cpu.cfs_quota_us", 0),
                read_number(folder, "cpu.cfs_period_us", 0));
    }
}

/* A line is "ID:CONTROLLERS:PATH". */
static void read_limits_of_line(char *line, const char *mount, lw_cgroup_limits *limits) {
    strsep(&line, ":");
    const char *controllers = strsep(&line, ":");
    char folder[PATH_MAX];
    if (!line || snprintf(folder, sizeof folder, "%s/%s%s", mount, controllers, line) >= (int)sizeof folder)
        return;
    char *top = folder + strlen(mount) + 1 + strlen(controllers);
    for (char *end = top + strlen(top); end; end = strrchr(top, '/')) {
        *end = 0;
        read_limits_in(folder, controllers, limits);
    }
}

lw_cgroup_limits lw_read_cgroup_limits(const char *membership, const char *mount) {
    lw_cgroup_limits limits = {UINT64_MAX, UINT64_MAX};
    char *copy = strdup(membership), *rest = copy;
    for (char *line; (line = strsep(&rest, "\n"));)
        read_limits_of_line(line, mount, &limits);
    free(copy);
    return limits;
}

unsigned lw_allowed_cores(void) {
    cpu_set_t sets[8];
    if (sched_getaffinity(0, sizeof sets, sets) == 0)
        return CPU_COUNT_S(sizeof sets, sets);
    return MAX(sysconf(_SC_NPROCESSORS_ONLN), 1);
}

unsigned lw_parse_clock_mhz(const char *cpuinfo) {
    const char *line = strstr(cpuinfo, "cpu MHz");
    return line && (line = strchr(line, ':')) ? strtoul(line + 1, NULL, 10) : 0;
}

static unsigned find_clock_mhz(void) {
    uint64_t khz = read_number("/sys/devices/system/cpu/cpu0/cpufreq", "cpuinfo_max_freq", 0);
    if (khz)
        return khz / 1000;
    char text[512];
    return lw_parse_clock_mhz(read_start("/proc/cpuinfo", text, sizeof text));
}

static uint64_t find_cache_size(void) {
    uint64_t kib = read_number("/sys/devices/system/cpu/cpu0/cache", "index3/size", 0);
    if (!kib)
        kib = read_number("/sys/devices/system/cpu/cpu0/cache", "index2/size", 0);
    return kib ? kib << 10 : (uint64_t)MAX(sysconf(_SC_LEVEL2_CACHE_SIZE), 0);
}

lw_resources lw_find_resources(void) {
    char membership[2 * PATH_MAX];
    read_start("/proc/self/cgroup", membership, sizeof membership);
    lw_cgroup_limits limits = lw_read_cgroup_limits(membership, "/sys/fs/cgroup");
    uint64_t cores = lw_allowed_cores();
    uint64_t memory_size = (uint64_t)sysconf(_SC_PHYS_PAGES) * lw_page_size();
    return (lw_resources){
        .thread_count = MIN(cores, limits.cores),
        .clock_mhz = find_clock_mhz(),
        .memory_size = MIN(memory_size, limits.memory_size),
        .cache_size = find_cache_size(),
    };
}

static uint64_t limit_on(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) || limit.rlim_cur == RLIM_INFINITY ? UINT64_MAX : limit.rlim_cur;
}

uint64_t lw_address_limit(void) {
    return limit_on(RLIMIT_AS);
}

uint64_t lw_file_size_limit(void) {
    return limit_on(RLIMIT_FSIZE);
}

uint64_t lw_address_room(void) {
    uint64_t limit = lw_address_limit();
    if (limit == UINT64_MAX)
        return limit;
    uint64_t used = read_number("/proc/self", "statm", 0) * lw_page_size();
    return limit - MIN(used, limit);
}
