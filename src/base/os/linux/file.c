/* Descriptors. */
#include "base/os/file.h"

#include "base/os/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

int lw_open_file(const char *path, unsigned flags, unsigned mode) {
    int native = O_CLOEXEC;
    if (flags & LW_OPEN_WRITE)
        native |= O_WRONLY;
    if (flags & LW_OPEN_APPEND)
        native |= O_WRONLY | O_APPEND;
    if (flags & LW_OPEN_CREATE)
        native |= O_CREAT;
    if (flags & LW_OPEN_NEW)
        native |= O_CREAT | O_EXCL;
    if (flags & LW_OPEN_WARY)
        native |= O_NOFOLLOW | O_NONBLOCK;
    if (flags & LW_OPEN_EMPTIED)
        native |= O_TRUNC;
    return open(path, native, mode);
}

bool lw_close_file(int descriptor) {
    return close(descriptor) == 0;
}

int lw_make_memory_file(const char *name) {
    return memfd_create(name, MFD_CLOEXEC);
}

int lw_make_nameless_file(void) {
    char folder[LW_PATH_SIZE], path[LW_PATH_SIZE + sizeof "/file"];
    if (!lw_make_temporary_folder(folder))
        return -1;
    snprintf(path, sizeof path, "%s/file", folder);
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    lw_remove_tree(folder);
    return descriptor;
}

void lw_path_of_file(int descriptor, char path[LW_PATH_SIZE]) {
    snprintf(path, LW_PATH_SIZE, "/proc/self/fd/%d", descriptor);
}

void lw_path_for_others(int descriptor, char path[LW_PATH_SIZE]) {
    snprintf(path, LW_PATH_SIZE, "/proc/%d/fd/%d", getpid(), descriptor);
}

void lw_send_output_to_errors(void) {
    dup2(STDERR_FILENO, STDOUT_FILENO);
}

ptrdiff_t lw_read_some(int descriptor, void *bytes, size_t size) {
    ssize_t count;
    do
        count = read(descriptor, bytes, size);
    while (count < 0 && errno == EINTR);
    return count;
}

bool lw_write_all(int descriptor, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(descriptor, (const char *)bytes + done, size - done);
        if (written >= 0)
            done += written;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

bool lw_read_range(int descriptor, uint64_t offset, void *bytes, size_t size) {
    return pread(descriptor, bytes, size, (off_t)offset) == (ssize_t)size;
}

bool lw_resize_file(int descriptor, uint64_t size) {
    return ftruncate(descriptor, (off_t)size) == 0;
}

bool lw_set_file_mode(int descriptor, unsigned mode) {
    return fchmod(descriptor, mode) == 0;
}

bool lw_touch_file(int descriptor) {
    return futimens(descriptor, NULL) == 0;
}

bool lw_is_terminal(int descriptor) {
    return isatty(descriptor);
}

const void *lw_map_file(const char *path, size_t size) {
    int descriptor = lw_open_file(path, LW_OPEN_READ, 0);
    if (descriptor < 0)
        return NULL;
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    int cause = errno;
    close(descriptor);
    errno = cause;
    return bytes == MAP_FAILED ? NULL : bytes;
}

static lw_file_kind kind_of(mode_t mode) {
    switch (mode & S_IFMT) {
    case S_IFREG:
        return LW_FILE_REGULAR;
    case S_IFDIR:
        return LW_FILE_FOLDER;
    case S_IFLNK:
        return LW_FILE_LINK;
    case S_IFIFO:
        return LW_FILE_PIPE;
    default:
        return LW_FILE_OTHER;
    }
}

static bool translate(const struct stat *status, lw_file_facts *facts) {
    /* Unsigned, so that a stamp from beyond the year 2262 wraps around. */
    uint64_t modified = (uint64_t)status->st_mtim.tv_sec * LW_SECOND + status->st_mtim.tv_nsec;
    *facts = (lw_file_facts){
        .kind = kind_of(status->st_mode),
        .size = status->st_size,
        .volume = status->st_dev,
        .number = status->st_ino,
        .modified = (int64_t)modified,
        .mode = status->st_mode & 0777,
        .is_own = status->st_uid == geteuid(),
        .others_may_write = status->st_mode & (S_IWGRP | S_IWOTH),
    };
    return true;
}

bool lw_inspect_file(int descriptor, lw_file_facts *facts) {
    struct stat status;
    return fstat(descriptor, &status) == 0 && translate(&status, facts);
}

bool lw_inspect_path(const char *path, lw_file_facts *facts) {
    struct stat status;
    return stat(path, &status) == 0 && translate(&status, facts);
}

bool lw_inspect_link(const char *path, lw_file_facts *facts) {
    struct stat status;
    return lstat(path, &status) == 0 && translate(&status, facts);
}

int lw_copy_descriptor(int descriptor) {
    return fcntl(descriptor, F_DUPFD_CLOEXEC, LW_ERROR_DESCRIPTOR + 1);
}
