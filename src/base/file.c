/* Whole files, and paths relative to our own. */
#include "base/file.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail(int cause) {
    errno = cause;
    return false;
}

bool lw_file_read_descriptor(int descriptor, size_t limit, lw_text *contents) {
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && (size_t)status.st_size > limit)
        return fail(EFBIG);
    char block[8192];
    for (size_t total = 0;;) {
        ssize_t size = read(descriptor, block, sizeof block);
        if (size < 0 && errno == EINTR)
            continue;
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
    bool closed = close(descriptor) == 0;
    return succeeded ? closed : fail(cause);
}

bool lw_file_read(const char *path, size_t limit, lw_text *contents) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    return descriptor >= 0 && close_after(descriptor, lw_file_read_descriptor(descriptor, limit, contents));
}

bool lw_write_all(int descriptor, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(descriptor, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += LW_MAX(written, 0);
    }
    return true;
}

static int create_beside(const char *path, mode_t mode, char temporary[PATH_MAX]) {
    static atomic_uint serial;
    const char *slash = strrchr(path, '/');
    int folder_length = slash ? (int)(slash + 1 - path) : 0;
    for (;;) {
        if (snprintf(temporary, PATH_MAX, "%.*s.%d-%u.tmp", folder_length, path, getpid(), serial++) >= PATH_MAX) {
            errno = ENAMETOOLONG;
            return -1;
        }
        int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
    }
}

static bool replace(const char *path, const void *bytes, size_t size, mode_t mode, bool is_exact) {
    char temporary[PATH_MAX];
    int descriptor = create_beside(path, mode, temporary);
    if (descriptor < 0)
        return false;
    if (is_exact)
        fchmod(descriptor, mode);
    if (close_after(descriptor, lw_write_all(descriptor, bytes, size)) && rename(temporary, path) == 0)
        return true;
    int cause = errno;
    unlink(temporary);
    return fail(cause);
}

/* As /dev/stdout is, where the shell has sent it to a file, perhaps to the end of a log. */
static bool is_standard_output(const struct stat *file) {
    struct stat stream;
    return fstat(STDOUT_FILENO, &stream) == 0 && stream.st_dev == file->st_dev && stream.st_ino == file->st_ino;
}

bool lw_file_write(const char *path, const void *bytes, size_t size, mode_t mode) {
    struct stat status;
    if (lstat(path, &status) != 0)
        return replace(path, bytes, size, mode, false);
    if (stat(path, &status) == 0 && is_standard_output(&status))
        return lw_write_all(STDOUT_FILENO, bytes, size);
    char target[PATH_MAX];
    if (S_ISREG(status.st_mode))
        return replace(realpath(path, target) ? target : path, bytes, size, status.st_mode & 0777, true);
    int descriptor = open(path, O_WRONLY | O_CLOEXEC | (S_ISLNK(status.st_mode) ? O_CREAT : 0), mode);
    return descriptor >= 0 && close_after(descriptor, lw_write_all(descriptor, bytes, size));
}

static bool make_folder(const char *path, mode_t mode) {
    struct stat status;
    if (stat(path, &status) == 0)
        return S_ISDIR(status.st_mode) || fail(ENOTDIR);
    return mkdir(path, mode) == 0 || errno == EEXIST;
}

bool lw_make_folders(const char *path, mode_t mode) {
    char prefix[PATH_MAX];
    if (snprintf(prefix, sizeof prefix, "%s", path) >= PATH_MAX)
        return fail(ENAMETOOLONG);
    for (char *slash = prefix; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (!make_folder(prefix, mode))
            return false;
        *slash = '/';
    }
    return make_folder(prefix, mode);
}

static char own_root[PATH_MAX];
static bool own_root_known;

/* Runs at load time, because a library opened by a relative path is lost once the host changes its directory. */
__attribute__((constructor)) static void find_own_root(void) {
    Dl_info symbol;
    struct link_map *object = NULL;
    if (!dladdr1(own_root, &symbol, (void **)&object, RTLD_DL_LINKMAP))
        return;
    if (!realpath(object->l_name[0] ? object->l_name : "/proc/self/exe", own_root))
        return;
    for (int level = 0; level < 2; level++) {
        char *slash = strrchr(own_root, '/');
        if (slash)
            *slash = '\0';
    }
    own_root_known = true;
}

bool lw_own_path(const char *relative, lw_text *path) {
    if (!own_root_known)
        return fail(ENOENT);
    lw_text_format(path, "%s/%s", own_root, relative);
    return !path->failed || fail(ENOMEM);
}
