/* Reading the file system. */
#include "tools/doctor/linux/files.h"
#include "base/escape.h"
#include "base/file.h"
#include "tools/doctor/system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    dev_t device;
    ino_t inode;
    const lw_binary *binary;
} opened_file;

static lw_binary *map_binary(const char *path, const struct stat *status) {
    if (!S_ISREG(status->st_mode))
        return LW_NEW(lw_binary, .damage = S_ISDIR(status->st_mode) ? "is a folder" : "is not a regular file");
    if (!status->st_size)
        return lw_read_elf("", 0);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    void *data = file < 0 ? MAP_FAILED : mmap(NULL, status->st_size, PROT_READ, MAP_PRIVATE, file, 0);
    const char *failure = strerror(errno);
    if (file >= 0)
        close(file);
    if (data == MAP_FAILED)
        return LW_NEW(lw_binary, .damage = lw_phrase("cannot be read: %s", failure));
    return lw_read_elf(data, status->st_size);
}

const lw_binary *lw_open_binary(const char *path) {
    static lw_list opened;
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    lw_each_item (const opened_file, file, opened)
        if (file->device == status.st_dev && file->inode == status.st_ino)
            return file->binary;
    lw_binary *binary = map_binary(path, &status);
    binary->path = path;
    lw_list_add(&opened, LW_NEW(opened_file, status.st_dev, status.st_ino, binary));
    return binary;
}

bool lw_is_sound_library(const lw_binary *binary, const char *architecture) {
    return binary && !binary->damage && binary->is_library && lw_binary_suits(binary, architecture);
}

const char *lw_own_architecture(void) {
    extern const ElfW(Ehdr) __ehdr_start; /* the linker's name for this program's own header */
    return lw_read_elf(&__ehdr_start, sizeof __ehdr_start)->architecture;
}

const char *lw_path_in(const char *folder, const char *name) {
    return lw_phrase("%s%s%s", folder, lw_ends_with(folder, "/") ? "" : "/", name);
}

const char *lw_real_path(const char *path) {
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? lw_phrase("%s", resolved) : path;
}

bool lw_path_exists(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0;
}

bool lw_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

lw_list lw_glob(const char *pattern) {
    lw_list paths = {0};
    glob_t matches;
    if (glob(pattern, 0, NULL, &matches) != 0)
        return paths;
    for (size_t i = 0; i < matches.gl_pathc; i++)
        lw_list_add(&paths, lw_phrase("%s", matches.gl_pathv[i]));
    globfree(&matches);
    return paths;
}

lw_list lw_list_folder(const char *folder) {
    lw_list paths = {0};
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        if (strcmp(entries[i]->d_name, ".") != 0 && strcmp(entries[i]->d_name, "..") != 0)
            lw_list_add(&paths, lw_path_in(folder, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return paths;
}

const char *lw_read_line(const char *path) {
    lw_text contents = {0};
    lw_file_read(path, 1 << 16, &contents);
    return lw_split(lw_pool_text(&contents), "\n").items[0];
}

const char *lw_variable(const char *name) {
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
    return geteuid() == 0 || (folder && access(folder, W_OK) == 0) ? "" : "sudo ";
}
