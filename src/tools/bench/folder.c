/* The temporary folder in which kernels are built. Drivers disagree about quoting in -I, so they get only short names:
 *
 *     own/lanework_function.h  the math
 *     beside                   a link to the folder of the user's file, for what that includes
 *     device/                  the headers that let C's ways compile as OpenCL C
 *
 * A compiler looks in `own` and `device` before `beside`. So they link to folders that lie as deep in ours as the
 * user's does in the root, and the user's "../common.h" is not taken from /tmp.
 */
#include "base/file.h"
#include "base/scratch.h"
#include "tools/bench/embedded.h"
#include "tools/bench/internal.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* Empty, for OpenCL C has their contents built in, or c_names.cl brings them. */
static const char *const c_headers[] = {"float",  "limits", "math",   "stdbool", "stddef",
                                        "stdint", "stdio",  "stdlib", "tgmath"};

bool lw_bench_write_file(lw_bench *bench, const char *name, const char *text) {
    lw_text path = {0};
    lw_text_format(&path, "%s/%s", bench->folder.data, name);
    bool written = lw_file_write(lw_text_string(&path), text, strlen(text), 0600) ||
                   lw_bench_fail(bench, "cannot write %s: %s", lw_text_string(&path), strerror(errno));
    lw_text_free(&path);
    return written;
}

static bool make_subfolder(lw_bench *bench, const char *name) {
    lw_text path = {0};
    lw_text_format(&path, "%s/%s", bench->folder.data, name);
    bool made = lw_make_folders(lw_text_string(&path), 0700) ||
                lw_bench_fail(bench, "cannot make %s: %s", lw_text_string(&path), strerror(errno));
    lw_text_free(&path);
    return made;
}

static bool make_link(lw_bench *bench, const char *name, const char *target) {
    lw_text path = {0};
    lw_text_format(&path, "%s/%s", bench->folder.data, name);
    bool made = lw_make_link(lw_text_string(&path), target) ||
                lw_bench_fail(bench, "cannot make the link %s: %s", lw_text_string(&path), strerror(errno));
    lw_text_free(&path);
    return made;
}

static bool make_deep_folder(lw_bench *bench, const char *name, const char *home) {
    char place[LW_PATH_SIZE + 16];
    snprintf(place, sizeof place, "%s.root%s", name, home ? home : "");
    return make_subfolder(bench, place) && make_link(bench, name, place);
}

static bool write_device_headers(lw_bench *bench) {
    bool written = true;
    for (size_t i = 0; written && i < LW_COUNT(c_headers); i++) {
        char name[32];
        snprintf(name, sizeof name, "device/%s.h", c_headers[i]);
        written = lw_bench_write_file(bench, name, "\n");
    }
    return written && lw_bench_write_file(bench, "device/lanework_c_names.h", lw_bench_c_names_text);
}

/* On a device, our empty <math.h> would otherwise hide a "math.h" of the user's. */
static bool link_to_neighbours(lw_bench *bench, const char *home) {
    bool linked = make_link(bench, "beside", home);
    for (size_t i = 0; linked && i < LW_COUNT(c_headers); i++) {
        char name[32], header[LW_PATH_SIZE + 16];
        snprintf(name, sizeof name, "own/%s.h", c_headers[i]);
        snprintf(header, sizeof header, "%s/%s.h", home, c_headers[i]);
        linked = !lw_may_access(header, LW_MAY_FIND) || make_link(bench, name, header);
    }
    return linked;
}

bool lw_bench_make_folder(lw_bench *bench, const char *math, const char *home) {
    if (!lw_make_scratch_folder(&bench->folder))
        return lw_bench_fail(bench, "cannot make a temporary folder (%s); set TMPDIR to a writable one",
                             strerror(errno));
    /* A closed pipe or a signal can end us where we cannot tidy up. */
    bench->guard = lw_start_folder_guard(bench->folder.data);
    return make_deep_folder(bench, "own", home) && make_deep_folder(bench, "device", home) &&
           lw_bench_write_file(bench, "own/lanework_function.h", math) && write_device_headers(bench) &&
           (!home || link_to_neighbours(bench, home));
}

void lw_bench_remove_folder(lw_bench *bench) {
    if (bench->folder.data)
        lw_remove_tree(bench->folder.data);
    lw_stop_folder_guard(bench->guard);
    lw_text_free(&bench->folder);
}
