/* Runs a probe in a child of fork, which keeps LD_PRELOAD as a program would. */
#include "base/os/library.h"
#include "base/os/linux/watched.h"
#include "tools/doctor/system.h"

#include <errno.h>
#include <string.h>

void *lw_open_probed_library(const lw_probe_request *request) {
    lw_each_item (const char, path, request->preloads)
        if (!lw_open_library(lw_file_name(path), LW_LIBRARY_LAZY | LW_LIBRARY_LOADED)) /* never a second libc */
            lw_open_library(path, LW_LIBRARY_LAZY | LW_LIBRARY_GLOBAL);
    return lw_open_library(request->library, request->as_khronos ? 0 : LW_LIBRARY_LAZY);
}

static void probe(const void *request) {
    lw_probe_library(request);
}

const char *lw_start_probe(const lw_probe_request *request, lw_watched_child *child) {
    return lw_fork_watched_child(probe, request, child) ? NULL : strerror(errno);
}

const char *lw_describe_ending(lw_ending ending) {
    if (ending.signal)
        return lw_phrase("was killed by signal %d (%s)", ending.signal, lw_describe_signal(ending.signal));
    return lw_phrase("ended the process with status %d", ending.exit_code);
}
