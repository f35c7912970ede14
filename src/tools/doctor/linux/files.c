/* Reading the file system. */
#include "tools/doctor/linux/files.h"
#include "base/escape.h"
#include "base/file.h"
#include "tools/doctor/system.h"

#include <glob.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

lw_binary_file *lw_read_native_binary(const void *data, size_t size) {
    return lw_read_elf(data, size);
}

bool lw_is_sound_library(const lw_binary_file *binary, const char *architecture) {
    return binary && !binary->damage && binary->is_library && lw_binary_suits(binary, architecture);
}

const char *lw_own_architecture(void) {
    extern const ElfW(Ehdr) __ehdr_start; /* the linker's name for this program's own header */
    return lw_read_elf(&__ehdr_start, sizeof __ehdr_start)->architecture;
}

const char *lw_real_path(const char *path) {
    char resolved[LW_PATH_SIZE];
    return lw_resolve_path(path, resolved) ? lw_phrase("%s", resolved) : path;
}

bool lw_path_exists(const char *path) {
    lw_file_facts facts;
    return lw_inspect_link(path, &facts);
}

bool lw_is_folder(const char *path) {
    lw_file_facts facts;
    return lw_inspect_path(path, &facts) && facts.kind == LW_FILE_FOLDER;
}

lw_pool_list lw_glob(const char *pattern) {
    lw_pool_list paths = {0};
    glob_t matches;
    if (glob(pattern, 0, NULL, &matches) != 0)
        return paths;
    for (size_t i = 0; i < matches.gl_pathc; i++)
        lw_pool_list_add(&paths, lw_phrase("%s", matches.gl_pathv[i]));
    globfree(&matches);
    return paths;
}

static void add_name(const char *name, void *names) {
    lw_pool_list_add(names, lw_phrase("%s", name));
}

lw_pool_list lw_list_folder(const char *folder) {
    lw_pool_list names = {0}, paths = {0};
    lw_visit_folder(folder, add_name, &names);
    lw_each_item (const char, name, names)
        lw_pool_list_add(&paths, lw_path_in(folder, name));
    return paths;
}

const char *lw_read_line(const char *path) {
    lw_text contents = {0};
    lw_file_read(path, 1 << 16, &contents);
    return lw_split(lw_pool_text(&contents), "\n").items[0];
}

const char *lw_nonempty_variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* Remedies spell control characters out, which only $'...' reads back. */
static const char *quote_with_escapes(const char *word) {
    lw_text text = {0};
    for (; *word; word++) {
        bool is_plain = *word >= ' ' && *word <= '~' && !strchr("'\\", *word);
        lw_text_format(&text, is_plain ? "%c" : "\\x%02x", (unsigned char)*word);
    }
    return lw_phrase("$'%s'", lw_pool_text(&text));
}

const char *lw_quote(const char *word) {
    if (strcmp(lw_visible(word), word) != 0)
        return quote_with_escapes(word);
    lw_text text = {0};
    lw_escape_shell(&text, word);
    return lw_pool_text(&text);
}

const char *lw_sudo_for(const char *folder) {
    while (folder && !lw_path_exists(folder) && strcmp(folder, lw_folder_of(folder)) != 0)
        folder = lw_folder_of(folder);
    return geteuid() == 0 || (folder && lw_may_access(folder, LW_MAY_WRITE)) ? "" : "sudo ";
}
