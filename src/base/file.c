/* Whole files, and paths relative to our own. */
#include "base/file.h"

#include "base/os/library.h"
#include "base/os/process.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static bool fail(int cause) {
    errno = cause;
    return false;
}

bool lw_file_read_descriptor(int descriptor, size_t limit, lw_text *contents) {
    lw_file_facts facts;
    if (lw_inspect_file(descriptor, &facts) && facts.kind == LW_FILE_REGULAR && facts.size > limit)
        return fail(EFBIG);
    char block[8192];
    for (size_t total = 0;;) {
        ptrdiff_t size = lw_read_some(descriptor, block, sizeof block);
        if (size < 0)
            return false;
        total += size;
        if (total > limit)
            return fail(EFBIG);
        lw_text_append(contents, block, size);
        if (contents->failed)
            return fail(ENOMEM);
        if (size == 0)
            return true;
    }
}

/* Closes the descriptor and keeps the first failure's errno. */
static bool close_after(int descriptor, bool succeeded) {
    int cause = errno;
    bool closed = lw_close_file(descriptor);
    return succeeded ? closed : fail(cause);
}

bool lw_file_read(const char *path, size_t limit, lw_text *contents) {
    int descriptor = lw_open_file(path, LW_OPEN_READ, 0);
    return descriptor >= 0 && close_after(descriptor, lw_file_read_descriptor(descriptor, limit, contents));
}

static int create_beside(const char *path, unsigned mode, char temporary[LW_PATH_SIZE]) {
    static atomic_uint serial;
    const char *slash = strrchr(path, '/');
    int folder_length = slash ? (int)(slash + 1 - path) : 0;
    for (;;) {
        int length =
            snprintf(temporary, LW_PATH_SIZE, "%.*s.%u-%u.tmp", folder_length, path, lw_process_id(), serial++);
        if (length >= LW_PATH_SIZE) {
            errno = ENAMETOOLONG;
            return -1;
        }
        int descriptor = lw_open_file(temporary, LW_OPEN_WRITE | LW_OPEN_NEW, mode);
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
    }
}

static bool replace(const char *path, const void *bytes, size_t size, unsigned mode, bool is_exact) {
    char temporary[LW_PATH_SIZE];
    int descriptor = create_beside(path, mode, temporary);
    if (descriptor < 0)
        return false;
    if (is_exact)
        lw_set_file_mode(descriptor, mode);
    if (close_after(descriptor, lw_write_all(descriptor, bytes, size)) && lw_rename_file(temporary, path))
        return true;
    int cause = errno;
    lw_remove_file(temporary);
    return fail(cause);
}

/* As /dev/stdout is, where the shell has sent it to a file, perhaps to the end of a log. */
static bool is_standard_output(const lw_file_facts *file) {
    lw_file_facts stream;
    return lw_inspect_file(LW_OUTPUT_DESCRIPTOR, &stream) && lw_is_same_file(&stream, file);
}

bool lw_file_write(const char *path, const void *bytes, size_t size, unsigned mode) {
    lw_file_facts facts;
    if (!lw_inspect_link(path, &facts))
        return replace(path, bytes, size, mode, false);
    if (lw_inspect_path(path, &facts) && is_standard_output(&facts))
        return lw_write_all(LW_OUTPUT_DESCRIPTOR, bytes, size);
    char target[LW_PATH_SIZE];
    if (facts.kind == LW_FILE_REGULAR)
        return replace(lw_resolve_path(path, target) ? target : path, bytes, size, facts.mode, true);
    bool leads_nowhere = facts.kind == LW_FILE_LINK;
    int descriptor = lw_open_file(path, LW_OPEN_WRITE | (leads_nowhere ? LW_OPEN_CREATE : 0), mode);
    return descriptor >= 0 && close_after(descriptor, lw_write_all(descriptor, bytes, size));
}

static char own_root[LW_PATH_SIZE];
static bool own_root_known;

static void cut_last_name(char *path) {
    char *slash = strrchr(path, '/');
    if (slash)
        *slash = '\0';
}

/* Runs at load time, because a library opened by a relative path is lost once the host changes its directory. */
__attribute__((constructor)) static void find_own_root(void) {
    const char *own_file = lw_library_at(own_root);
    if (!own_file || !lw_resolve_path(own_file, own_root))
        return;
    cut_last_name(own_root);
    if (lw_ends_with(own_root, "/lib/lanework"))
        cut_last_name(own_root);
    cut_last_name(own_root);
    own_root_known = true;
}

bool lw_own_path(const char *relative, lw_text *path) {
    if (!own_root_known)
        return fail(ENOENT);
    lw_text_format(path, "%s/%s", own_root, relative);
    return !path->failed || fail(ENOMEM);
}
