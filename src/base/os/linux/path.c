/* Paths and folders. */
#include "base/os/path.h"

#include "base/os/process.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(LW_PATH_SIZE >= PATH_MAX, "realpath needs more room");

static bool fail(int cause) {
    errno = cause;
    return false;
}

static bool join(char path[LW_PATH_SIZE], const char *start, const char *end) {
    return snprintf(path, LW_PATH_SIZE, "%s%s", start, end) < LW_PATH_SIZE || fail(ENAMETOOLONG);
}

bool lw_may_access(const char *path, unsigned rights) {
    int reading = rights & LW_MAY_READ ? R_OK : 0;
    int writing = rights & LW_MAY_WRITE ? W_OK : 0;
    int running = rights & LW_MAY_RUN ? X_OK : 0;
    return access(path, reading | writing | running) == 0;
}

bool lw_is_absolute_path(const char *path) {
    return path[0] == '/';
}

bool lw_resolve_path(const char *path, char resolved[LW_PATH_SIZE]) {
    return realpath(path, resolved);
}

void lw_parent_folder(const char *path, char parent[LW_PATH_SIZE]) {
    char copy[LW_PATH_SIZE];
    join(copy, path, "");
    join(parent, dirname(copy), "");
}

bool lw_find_working_folder(char path[LW_PATH_SIZE]) {
    return getcwd(path, LW_PATH_SIZE);
}

bool lw_enter_folder(const char *path) {
    return chdir(path) == 0;
}

bool lw_rename_file(const char *from, const char *to) {
    return rename(from, to) == 0;
}

bool lw_remove_file(const char *path) {
    return unlink(path) == 0;
}

bool lw_make_link(const char *path, const char *target) {
    return symlink(target, path) == 0;
}

static bool make_folder(const char *path, mode_t mode) {
    struct stat status;
    if (stat(path, &status) == 0)
        return S_ISDIR(status.st_mode) || fail(ENOTDIR);
    return mkdir(path, mode) == 0 || errno == EEXIST;
}

bool lw_make_folders(const char *path, unsigned mode) {
    char prefix[LW_PATH_SIZE];
    if (!join(prefix, path, ""))
        return false;
    for (char *slash = prefix; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (!make_folder(prefix, mode))
            return false;
        *slash = '/';
    }
    return make_folder(prefix, mode);
}

static int compare_names(const struct dirent **first, const struct dirent **second) {
    return strcmp((*first)->d_name, (*second)->d_name);
}

bool lw_visit_folder(const char *path, void (*visit)(const char *name, void *context), void *context) {
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, compare_names);
    if (count < 0)
        return false;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            visit(name, context);
        free(entries[i]);
    }
    free(entries);
    return true;
}

bool lw_make_temporary_folder(char path[LW_PATH_SIZE]) {
    const char *parents[] = {getenv("TMPDIR"), "/tmp", getenv("XDG_RUNTIME_DIR"), "/var/tmp", "/dev/shm"};
    for (size_t i = 0; i < sizeof parents / sizeof *parents; i++) {
        char parent[LW_PATH_SIZE];
        if (parents[i] && lw_resolve_path(parents[i], parent) && join(path, parent, "/lanework-XXXXXX") &&
            mkdtemp(path))
            return true;
    }
    return false;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position) {
    (void)status;
    (void)kind;
    (void)position;
    remove(path);
    return 0;
}

void lw_remove_tree(const char *path) {
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

bool lw_find_cache_folder(char path[LW_PATH_SIZE]) {
    const char *chosen = lw_trusted_variable("XDG_CACHE_HOME"), *home = lw_trusted_variable("HOME");
    if (chosen && lw_is_absolute_path(chosen))
        return join(path, chosen, "");
    if (home && lw_is_absolute_path(home))
        return join(path, home, "/.cache");
    return fail(ENOENT);
}
