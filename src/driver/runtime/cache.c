/* The cache is one folder: a file for each entry, named by its key, and a tally of the space that they take. */
#include "driver/runtime/cache.h"

#include "base/file.h"
#include "base/os/clock.h"
#include "base/os/file.h"
#include "base/os/limits.h"
#include "base/os/path.h"
#include "base/settings.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FORMAT_VERSION = 1, NAME_LENGTH = 32, BLOCK_SIZE = 4096 };

#define HOUR (INT64_C(3600) * LW_SECOND)
#define TALLY_NAME "lanework-tally"

static uint64_t block_limit(void) {
    return (lw_setting_number(LW_SETTING_CACHE_MB) << 20) / BLOCK_SIZE;
}

static bool find_folder(lw_text *path) {
    const char *chosen = lw_setting_text(LW_SETTING_CACHE_DIR);
    char shared[LW_PATH_SIZE];
    if (!lw_setting_number(LW_SETTING_CACHE))
        return false;
    if (chosen)
        lw_text_add(path, chosen);
    else if (lw_find_cache_folder(shared))
        lw_text_format(path, "%s/lanework", shared);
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

static bool is_old(const lw_file_facts *facts) {
    return facts->modified < lw_calendar_time() - HOUR;
}

/* An entry becomes code in this process, so it counts only if nobody else could have written it. */
static bool is_trusted(const lw_file_facts *facts) {
    return facts->kind == LW_FILE_REGULAR && facts->is_own && !facts->others_may_write;
}

static bool read_own_file(const char *path, lw_text *contents) {
    int descriptor = lw_open_file(path, LW_OPEN_READ | LW_OPEN_WARY, 0);
    if (descriptor < 0)
        return false;
    lw_file_facts facts;
    bool done = lw_inspect_file(descriptor, &facts) && is_trusted(&facts) &&
                lw_file_read_descriptor(descriptor, block_limit() * BLOCK_SIZE, contents);
    if (done && is_old(&facts))
        lw_touch_file(descriptor); /* what was used last is evicted last */
    lw_close_file(descriptor);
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
    int64_t used;
    uint64_t blocks;
    char name[NAME_LENGTH + 1];
} listed_entry;

static int compare_newest_first(const void *a, const void *b) {
    const listed_entry *first = a, *second = b;
    return (first->used < second->used) - (first->used > second->used);
}

/* As lw_file_write names them. A killed process may leave one behind. */
static bool is_temporary(const char *name) {
    int length = 0;
    sscanf(name, ".%*[0-9]-%*[0-9].tmp%n", &length);
    return length && !name[length];
}

static bool join_path(const char *folder, const char *name, char path[LW_PATH_SIZE]) {
    return snprintf(path, LW_PATH_SIZE, "%s/%s", folder, name) < LW_PATH_SIZE;
}

/* The name that a file should have, going by its start. False unless that is an entry's. */
static bool read_proper_name(const char *path, char proper_name[NAME_LENGTH + 1]) {
    int descriptor = lw_open_file(path, LW_OPEN_READ | LW_OPEN_WARY, 0);
    if (descriptor < 0)
        return false;
    char start[sizeof(uint32_t) + sizeof(lw_hash)];
    ptrdiff_t size = lw_read_some(descriptor, start, sizeof start);
    lw_close_file(descriptor);
    lw_reader reader = {.rest = {start, LW_MAX(size, 0)}};
    lw_hash key = {0};
    bool is_entry = read_header(&reader, &key);
    write_name(key, proper_name);
    return is_entry;
}

typedef struct {
    const char *folder;
    lw_text entries; /* of listed_entry */
} listing;

/* The user may have chosen a folder that holds other files too, even some that are named by a hash. */
static void list_if_entry(const char *name, void *context) {
    listing *list = context;
    bool has_entry_name = strspn(name, "0123456789abcdef") == NAME_LENGTH && !name[NAME_LENGTH];
    if (!has_entry_name && !is_temporary(name))
        return;
    char path[LW_PATH_SIZE], proper_name[NAME_LENGTH + 1];
    lw_file_facts facts;
    bool is_file =
        join_path(list->folder, name, path) && lw_inspect_link(path, &facts) && facts.kind == LW_FILE_REGULAR;
    if (!is_file || !read_proper_name(path, proper_name))
        return;
    if (!has_entry_name && is_old(&facts))
        lw_remove_file(path);
    if (strcmp(name, proper_name) != 0)
        return;
    listed_entry entry = {facts.modified, LW_DIVIDE_UP(facts.size, BLOCK_SIZE), ""};
    memcpy(entry.name, name, NAME_LENGTH);
    lw_text_append(&list->entries, &entry, sizeof entry);
}

/* Keeps the newest entries that fit, and returns the blocks that they take. */
static uint64_t evict(const char *folder, uint64_t room) {
    listing list = {.folder = folder};
    lw_visit_folder(folder, list_if_entry, &list);
    listed_entry *entries = (listed_entry *)list.entries.data;
    size_t count = list.entries.size / sizeof *entries, kept = 0;
    uint64_t blocks = 0;
    if (count)
        qsort(entries, count, sizeof *entries, compare_newest_first);
    while (kept < count && blocks + entries[kept].blocks <= room)
        blocks += entries[kept++].blocks;
    for (size_t i = kept; i < count; i++) {
        char path[LW_PATH_SIZE];
        if (join_path(folder, entries[i].name, path))
            lw_remove_file(path);
    }
    lw_text_free(&list.entries);
    return blocks;
}

/* The tally's length is the number of blocks in use: appending needs no lock, and the folder is seldom listed.
 * Returns the new length, or 0 if that is not known. */
static uint64_t add_to_tally(int tally, uint64_t blocks) {
    static const char marks[256];
    for (uint64_t done = 0; done < blocks; done += sizeof marks)
        if (!lw_write_all(tally, marks, LW_MIN(blocks - done, sizeof marks)))
            return 0;
    lw_file_facts facts;
    return lw_inspect_file(tally, &facts) ? facts.size : 0;
}

static void account(const char *folder, uint64_t blocks) {
    char path[LW_PATH_SIZE];
    if (!join_path(folder, TALLY_NAME, path))
        return;
    int tally = lw_open_file(path, LW_OPEN_APPEND | LW_OPEN_CREATE | LW_OPEN_WARY, 0600);
    uint64_t total = tally >= 0 ? add_to_tally(tally, blocks) : 0;
    bool was_uncounted = total <= blocks;
    if (was_uncounted || total > block_limit()) {
        total = evict(folder, block_limit() * 3 / 4);
        if (tally >= 0 && !lw_resize_file(tally, total))
            lw_remove_file(path);
    }
    if (tally >= 0)
        lw_close_file(tally);
}

/* To pass the process's limit on the size of a file, with an entry or with the tally, would end it. */
static bool may_write(size_t entry_size) {
    return lw_file_size_limit() >= LW_MAX(entry_size, 2 * block_limit());
}

void lw_cache_put(lw_hash key, lw_bytes value) {
    lw_text path = {0}, entry = {0};
    if (find_folder(&path) && lw_make_folders(path.data, 0700))
        lw_cache_write_entry(key, value, &entry);
    size_t folder_length = path.size;
    uint64_t blocks = LW_DIVIDE_UP(entry.size, BLOCK_SIZE);
    bool fits = blocks <= block_limit() / 2 && may_write(entry.size);
    if (blocks && !entry.failed && fits && add_name(&path, key)) {
        lw_remove_file(path.data); /* a link or a pipe of this name must not be written through */
        bool written = lw_file_write(path.data, entry.data, entry.size, 0600);
        path.data[folder_length] = '\0';
        if (written)
            account(path.data, blocks);
    }
    lw_text_free(&entry);
    lw_text_free(&path);
}
