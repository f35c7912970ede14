/* The files that Clang sees. Each path on disk is looked at once, and recorded for the cache. */
#include "base/os/assembly.h"
#include "base/os/file.h"
#include "compiler/front/front.h"
#include "compiler/ir/reply.h"

#include <errno.h>
#include <string.h>

extern const char lw_base_header[], lw_base_header_end[];
/* The two files are one string, and our declarations are its end. */
#define BASE_HEADER LW_LABEL("lw_base_header") ".incbin \"" LW_BASE_HEADER_PATH "\"\n"
#define DECLARATIONS LW_LABEL("lw_declarations") ".incbin \"" LW_DECLARATIONS_PATH "\"\n"
LW_ASSEMBLE_CONSTANTS(BASE_HEADER DECLARATIONS LW_LABEL("lw_base_header_end") ".byte 0");

typedef struct {
    const char *path;
    lw_source_file file;
    lw_dependency seen; /* of those on disk */
} entry;

static lw_list given, on_disk;
static bool is_fleeting, takes_ptx;

/* Drops "./", "name/../" and repeated slashes. */
static char *plain_path(const char *path) {
    char *plain = lw_new(char, strlen(path) + 2), *end = plain;
    if (*path == '/')
        *end++ = '/';
    for (char *floor = end; *(path += strspn(path, "/"));) {
        size_t length = strcspn(path, "/");
        bool is_up = length == 2 && lw_starts_with(path, "..");
        if (is_up && end > floor) {
            for (end--; end > floor && end[-1] != '/';)
                end--;
        } else if (length != 1 || *path != '.') {
            end = mempcpy(end, path, length);
            *end++ = '/';
            floor = is_up ? end : floor;
        }
        path += length;
    }
    end[end > plain ? -1 : 0] = '\0';
    return plain;
}

static void fill(lw_source_file *file, const char *name, lw_bytes bytes) {
    bytes = lw_clean_source(name, bytes);
    if (takes_ptx)
        bytes = lw_allow_ptx_registers(bytes);
    file->text = bytes.data;
    file->size = bytes.size;
    is_fleeting |= strstr(bytes.data, "__DATE__") || strstr(bytes.data, "__TIME__");
}

static entry *give(const char *path) {
    entry *added = lw_new(entry, 1);
    added->path = plain_path(path);
    added->file = (lw_source_file){.device = UINT64_MAX, .inode = given.count, .text = ""};
    lw_push(&given, added);
    return added;
}

static _Noreturn void refuse_size(const char *name) {
    lw_fatal("%s is larger than the limit of %zu MiB", name, LW_MAX_SOURCE_SIZE >> 20);
}

void lw_open_files(const lw_request *request) {
    takes_ptx = request->target == LW_TARGET_CUDA;
    lw_source_file *header = &give(LW_BASE_HEADER)->file;
    header->text = lw_base_header;
    header->size = lw_base_header_end - lw_base_header;
    for (uint32_t i = 0; i < request->input_count; i++) {
        if (request->inputs[i].bytes.size > LW_MAX_SOURCE_SIZE)
            refuse_size(request->inputs[i].name);
        fill(&give(request->inputs[i].name)->file, request->inputs[i].name, request->inputs[i].bytes);
    }
}

static entry *find_in(const lw_list *entries, const char *path) {
    lw_each (entry *, candidate, entries)
        if (strcmp(candidate->path, path) == 0)
            return candidate;
    return NULL;
}

static bool holds_given_file(const char *folder) {
    lw_each (entry *, candidate, &given)
        if (lw_starts_with(candidate->path, folder) && candidate->path[strlen(folder)] == '/')
            return true;
    return false;
}

static entry *look_on_disk(const char *path) {
    entry *added = lw_new(entry, 1);
    lw_text contents = {0};
    lw_file_facts facts = {0};
    added->path = lw_format("%s", path);
    added->seen = lw_look_at(added->path, &contents);
    if (added->seen.kind == LW_PATH_ABSENT || added->seen.kind == LW_PATH_UNREADABLE || !lw_inspect_path(path, &facts))
        added->file.error = errno;
    if (added->file.error == EFBIG)
        refuse_size(path);
    added->file.is_folder = added->seen.kind == LW_PATH_FOLDER;
    added->file.device = facts.volume;
    added->file.inode = facts.number;
    fill(&added->file, path, lw_bytes_of_text(&contents));
    lw_text_free(&contents);
    lw_push(&on_disk, added);
    return added;
}

const lw_source_file *lw_find_file(const char *path) {
    const char *plain = plain_path(path);
    entry *found = find_in(&given, plain);
    if (found)
        return &found->file;
    if (holds_given_file(plain)) {
        found = give(plain);
        found->file.is_folder = true;
        return &found->file;
    }
    found = find_in(&on_disk, path);
    return &(found ? found : look_on_disk(path))->file;
}

void lw_report_files(lw_reply *reply) {
    reply->is_fleeting = is_fleeting;
    reply->dependencies = lw_new(lw_dependency, on_disk.count);
    lw_each (entry *, file, &on_disk)
        reply->dependencies[reply->dependency_count++] = file->seen;
}
