/* The cache is one folder: a file for each entry, named by its key, and a tally of the space that they take. */
#include "driver/runtime/cache.h"

#include "base/file.h"
#include "base/settings.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { FORMAT_VERSION = 1, NAME_LENGTH = 32, BLOCK_SIZE = 4096, HOUR = 3600 };

static uint64_t block_limit(void) {
    return (lw_setting_number(LW_SETTING_CACHE_MB) << 20) / BLOCK_SIZE;
}

static bool find_folder(lw_text *path) {
    const char *chosen = lw_setting_text(LW_SETTING_CACHE_DIR);
    const char *shared = secure_getenv("XDG_CACHE_HOME"), *home = secure_getenv("HOME");
    if (!lw_setting_number(LW_SETTING_CACHE))
        return false;
    if (chosen)
        lw_text_add(path, chosen);
    else if (shared && shared[0] == '/')
        lw_text_format(path, "%s/lanework", shared);
    else if (home && home[0] == '/')
        lw_text_format(path, "%s/.cache/lanework", home);
    return path->size && !path->failed;
}

static void write_name(lw_hash key, char name[NAME_LENGTH + 1]) {
    snprintf(name, NAME_LENGTH + 1, "%016" PRIx64 "%016" PRIx64, key.high, key.low);
}

static bool add_name(lw_text *path, lw_hash key) {
    char name[NAME_LENGTH + 1];
    write_name(key, name);
    lw_text_format(path, "/%s", name);
    return !path->failed;
}

void lw_cache_write_entry(lw_hash key, lw_bytes value, lw_text *entry) {
    lw_write_u32(entry, FORMAT_VERSION);
    lw_text_append(entry, &key, sizeof key);
    lw_write_bytes(entry, value);
    lw_seal(entry);
}

static bool read_header(lw_reader *reader, lw_hash *key) {
    uint32_t version = lw_read_u32(reader);
    lw_read_raw(reader, key, sizeof *key);
    return !reader->failed && version == FORMAT_VERSION;
}

bool lw_cache_read_entry(lw_hash key, lw_bytes entry, lw_bytes *value) {
    if (!lw_unseal(&entry))
        return false;
    lw_reader reader = {.rest = entry};
    lw_hash stored_key;
    bool has_header = read_header(&reader, &stored_key);
    *value = lw_read_bytes(&reader);
    return has_header && !reader.failed && lw_hash_equals(key, stored_key);
}

/* An entry becomes code in this process, so it counts only if nobody else could have written it. */
static bool read_own_file(const char *path, lw_text *contents) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    struct stat status;
    bool done = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid() &&
                !(status.st_mode & (S_IWGRP | S_IWOTH)) &&
                lw_file_read_descriptor(descriptor, block_limit() * BLOCK_SIZE, contents);
    if (done && status.st_mtime < time(NULL) - HOUR)
        futimens(descriptor, NULL); /* what was used last is evicted last */
    close(descriptor);
    return done;
}

bool lw_cache_get(lw_hash key, lw_text *entry, lw_bytes *value) {
    lw_text path = {0};
    bool found = find_folder(&path) && add_name(&path, key) && read_own_file(path.data, entry) &&
                 lw_cache_read_entry(key, lw_bytes_of_text(entry), value);
    lw_text_free(&path);
    return found;
}

typedef struct {
    struct timespec used;
    uint64_t blocks;
    char name[NAME_LENGTH + 1];
} listed_entry;

static int compare_newest_first(const void *a, const void *b) {
    struct timespec first = ((const listed_entry *)a)->used, second = ((const listed_entry *)b)->used;
    if (first.tv_sec != second.tv_sec)
        return first.tv_sec < second.tv_sec ? 1 : -1;
    return (first.tv_nsec < second.tv_nsec) - (first.tv_nsec > second.tv_nsec);
}

/* As lw_file_write names them. A killed process may leave one behind. */
static bool is_temporary(const char *name) {
    int length = 0;
    sscanf(name, ".%*[0-9]-%*[0-9].tmp%n", &length);
    return length && !name[length];
}

/* The name that a file should have, going by its start. False unless that is an entry's. */
static bool read_proper_name(DIR *folder, const char *name, char proper_name[NAME_LENGTH + 1]) {
    int descriptor = openat(dirfd(folder), name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    char start[sizeof(uint32_t) + sizeof(lw_hash)];
    ssize_t size = read(descriptor, start, sizeof start);
    close(descriptor);
    lw_reader reader = {.rest = {start, LW_MAX(size, 0)}};
    lw_hash key = {0};
    bool is_entry = read_header(&reader, &key);
    write_name(key, proper_name);
    return is_entry;
}

/* The user may have chosen a folder that holds other files too, even some that are named by a hash. */
static void list_entries(DIR *folder, lw_text *list) {
    for (struct dirent *file; (file = readdir(folder));) {
        bool has_entry_name = strspn(file->d_name, "0123456789abcdef") == NAME_LENGTH && !file->d_name[NAME_LENGTH];
        if (!has_entry_name && !is_temporary(file->d_name))
            continue;
        struct stat status;
        char proper_name[NAME_LENGTH + 1];
        if (fstatat(dirfd(folder), file->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode) ||
            !read_proper_name(folder, file->d_name, proper_name))
            continue;
        if (!has_entry_name && status.st_mtime < time(NULL) - HOUR)
            unlinkat(dirfd(folder), file->d_name, 0);
        if (strcmp(file->d_name, proper_name) != 0)
            continue;
        listed_entry entry = {status.st_mtim, LW_DIVIDE_UP((uint64_t)status.st_size, BLOCK_SIZE), ""};
        memcpy(entry.name, file->d_name, NAME_LENGTH);
        lw_text_append(list, &entry, sizeof entry);
    }
}

/* Keeps the newest entries that fit, and returns the blocks that they take. */
static uint64_t evict(DIR *folder, uint64_t room) {
    lw_text list = {0};
    list_entries(folder, &list);
    listed_entry *entries = (listed_entry *)list.data;
    size_t count = list.size / sizeof *entries, kept = 0;
    uint64_t blocks = 0;
    if (count)
        qsort(entries, count, sizeof *entries, compare_newest_first);
    while (kept < count && blocks + entries[kept].blocks <= room)
        blocks += entries[kept++].blocks;
    for (size_t i = kept; i < count; i++)
        unlinkat(dirfd(folder), entries[i].name, 0);
    lw_text_free(&list);
    return blocks;
}

/* The tally's length is the number of blocks in use: appending needs no lock, and the folder is seldom listed. */
static void account(const char *path, uint64_t blocks) {
    static const char marks[256];
    DIR *folder = opendir(path);
    if (!folder)
        return;
    int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    int tally = openat(dirfd(folder), "lanework-tally", flags, 0600);
    bool counted = tally >= 0;
    for (uint64_t done = 0; counted && done < blocks; done += sizeof marks)
        counted = lw_write_all(tally, marks, LW_MIN(blocks - done, sizeof marks));
    uint64_t total = counted ? (uint64_t)lseek(tally, 0, SEEK_END) : 0;
    if (total <= blocks || total > block_limit()) {
        total = evict(folder, block_limit() * 3 / 4);
        if (tally >= 0 && ftruncate(tally, (off_t)total) != 0)
            unlinkat(dirfd(folder), "lanework-tally", 0);
    }
    if (tally >= 0)
        close(tally);
    closedir(folder);
}

/* Past the process's limit on the size of a file, a write would end it with SIGXFSZ. */
static bool may_write(size_t entry_size) {
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur >= LW_MAX(entry_size, 2 * block_limit());
}

void lw_cache_put(lw_hash key, lw_bytes value) {
    lw_text path = {0}, entry = {0};
    if (find_folder(&path) && lw_make_folders(path.data, 0700))
        lw_cache_write_entry(key, value, &entry);
    size_t folder_length = path.size;
    uint64_t blocks = LW_DIVIDE_UP(entry.size, BLOCK_SIZE);
    if (blocks && !entry.failed && blocks <= block_limit() / 2 && may_write(entry.size) && add_name(&path, key)) {
        unlink(path.data); /* a link or a pipe of this name must not be written through */
        bool written = lw_file_write(path.data, entry.data, entry.size, 0600);
        path.data[folder_length] = '\0';
        if (written)
            account(path.data, blocks);
    }
    lw_text_free(&entry);
    lw_text_free(&path);
}
