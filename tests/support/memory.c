/* From /proc. */
#include "support/memory.h"

#include "support/check.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static bool read_line(const char *path, char *line, int size) {
    FILE *file = fopen(path, "r");
    if (!file)
        return false;
    bool has_line = fgets(line, size, file);
    fclose(file);
    return has_line;
}

lw_test_memory lw_test_measure_memory(void) {
    char line[256], *rest;
    REQUIRE(read_line("/proc/self/statm", line, sizeof line));
    size_t mapped = strtoul(line, &rest, 10), resident = strtoul(rest, NULL, 10);
    return (lw_test_memory){mapped * getpagesize(), resident * getpagesize()};
}

static unsigned count_waking_threads(void) {
    glob_t threads;
    REQUIRE(glob("/proc/self/task/*/stat", 0, NULL, &threads) == 0);
    unsigned count = 0;
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        char line[256];
        count += read_line(threads.gl_pathv[i], line, sizeof line) && !strstr(line, ") S ");
    }
    globfree(&threads);
    return count;
}

/* While a thread starts, malloc maps 128 MiB for it and then gives half of that back. A limit that was worked out
 * meanwhile would be off by 64 MiB. */
void lw_test_leave_room(size_t bytes) {
    while (count_waking_threads() > 1)
        usleep(100);
    struct rlimit limit;
    REQUIRE(getrlimit(RLIMIT_AS, &limit) == 0);
    limit.rlim_cur = lw_test_measure_memory().mapped + bytes;
    REQUIRE(setrlimit(RLIMIT_AS, &limit) == 0);
}
