/* Reads .icd files as the loaders do, which forgive nothing, and as their authors meant them. */
#include "base/file.h"
#include "base/text_file.h"
#include "tools/doctor/linux/survey.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_FILE = 1 << 16, LONGEST_EXCERPT = 200 };

typedef struct {
    const char *bytes;
    size_t size;
    const char *flaw; /* NULL, or why there are no bytes */
    bool is_closed;
} icd_file;

static icd_file read_file(const char *path) {
    struct stat status;
    char target[PATH_MAX] = "";
    if (stat(path, &status) != 0 && errno != EACCES && readlink(path, target, sizeof target - 1) > 0)
        return (icd_file){"", .flaw = lw_phrase("is a link to %s, which does not exist", target)};
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return (icd_file){"", .flaw = "is not a regular file"};
    lw_text text = {0};
    if (!lw_file_read(path, LARGEST_FILE, &text)) {
        int cause = errno;
        lw_text_free(&text);
        return (icd_file){"", .flaw = lw_phrase("cannot be read: %s", strerror(cause)), .is_closed = cause == EACCES};
    }
    size_t size = text.size;
    return (icd_file){lw_pool_text(&text), .size = size};
}

/* Khronos's loader takes the whole file but for one last line feed; ocl-icd takes the first line. */
static const char *name_as_read(const icd_file *file, const lw_loader_rules *rules) {
    if (!rules->is_khronos)
        return lw_pool_copy(file->bytes, strcspn(file->bytes, "\n"));
    return lw_pool_copy(file->bytes, file->size - (file->size && file->bytes[file->size - 1] == '\n'));
}

/* NULL if the file is not text. */
static const char *decode(const icd_file *file) {
    lw_text text = {0};
    lw_text_append(&text, file->bytes, lw_size_before_nul(file->bytes, file->size));
    if (lw_is_padded_text(file->bytes, file->size) && lw_decode_text(&text))
        return lw_pool_text(&text);
    lw_text_free(&text);
    return NULL;
}

static const char *name_as_meant(const icd_file *file) {
    static const char padding[] = " \t\"'\x1a";
    const char *text = decode(file);
    lw_pool_list lines = lw_split(text ? text : "", "\r\n");
    lw_each_item (const char, line, lines) {
        const char *start = line + strspn(line, padding), *end = line + strlen(line);
        while (end > start && strchr(padding, end[-1]))
            end--;
        if (end > start && *start != '#')
            return lw_pool_copy(start, end - start);
    }
    return "";
}

const char *lw_intended_library(const char *path) {
    icd_file file = read_file(path);
    return name_as_meant(&file);
}

static const char *name_flaw(const icd_file *file, const char *as_read) {
    const char *encoding = lw_marked_encoding(file->bytes, file->size);
    if (encoding)
        return lw_phrase("starts with the byte order mark of %s", encoding);
    if (strchr(as_read, '\r'))
        return "has a carriage return at the end of its line";
    return "has more in it than the library's name";
}

static const char *unusable_flaw(const icd_file *file) {
    if (file->flaw)
        return file->flaw;
    if (!file->size)
        return "is empty";
    return decode(file) ? "names no library" : "is not plain text (UTF-16, perhaps)";
}

static void report_unusable(lw_exam *exam, lw_driver *driver, const icd_file *file) {
    const char *flaw = unusable_flaw(file);
    lw_finding *finding = lw_add_finding(exam->report, LW_CAUSE_BAD_ICD_FILE, "%s %s.", driver->origin, flaw);
    lw_blame(driver, finding);
    if (file->is_closed) {
        lw_advise_text(finding, "Let everyone read it:");
        lw_advise_command(finding, "%schmod a+r %s", lw_sudo_for(lw_folder_of(driver->origin)),
                          lw_quote(driver->origin));
    } else {
        lw_advise_text(finding, "It should hold one line, the name of a driver's library.");
        lw_advise_setting_aside(finding, driver, "Reinstall that driver, or");
    }
}

lw_driver *lw_read_icd_file(lw_exam *exam, const lw_loader_rules *rules, const char *path) {
    icd_file file = read_file(path);
    lw_driver *driver = LW_NEW(lw_driver, .origin = path, .place = lw_file_place(path), .name = name_as_meant(&file));
    const char *as_read = name_as_read(&file, rules);
    if (!*driver->name) {
        report_unusable(exam, driver, &file);
    } else if (strcmp(as_read, driver->name) != 0) {
        lw_finding *finding =
            lw_add_finding(exam->report, LW_CAUSE_BAD_ICD_FILE, "%s %s, so the loader looks for \"%.*s\".", path,
                           name_flaw(&file, as_read), LONGEST_EXCERPT, lw_visible(as_read));
        lw_advise_repair(lw_blame(driver, finding), "Write the name again, alone on its line:",
                         (lw_repair){driver->place, driver->place, driver->name});
    }
    return driver;
}

const lw_icd_place *lw_new_icd_place(const char *folder, const char *stem) {
    const char *path = lw_path_in(folder, lw_phrase("%s.icd", stem));
    for (int number = 2; lw_path_exists(path); number++)
        path = lw_path_in(folder, lw_phrase("%s-%d.icd", stem, number));
    return lw_file_place(path);
}

/* People switch a driver off by renaming its file, and editors and package managers leave copies. */
static bool looks_switched_off(const char *name) {
    static const char *const marks[] = {LW_ASIDE_SUFFIX, "~",     ".bak",   "backup", "disable", ".off",
                                        ".old",          ".orig", ".dpkg-", ".rpm",   ".pac",    ".save"};
    for (size_t i = 0; i < LW_COUNT(marks); i++)
        if (strstr(name, marks[i]))
            return true;
    return *name == '.';
}

bool lw_is_registered(const lw_exam *exam, lw_pool_list drivers, const lw_binary_file *library) {
    lw_each_item (const lw_driver, driver, drivers)
        if (lw_find_driver_library(exam, driver->name) == library)
            return true;
    return false;
}

static void check_stray_file(lw_exam *exam, lw_pool_list *drivers, const char *path) {
    const char *name = lw_intended_library(path), *file_name = lw_file_name(path);
    const lw_binary_file *library = lw_find_driver_library(exam, name);
    if (!lw_is_sound_library(library, exam->architecture) || lw_is_registered(exam, *drivers, library))
        return;
    if (looks_switched_off(file_name)) {
        lw_add_note(exam->report, "%s is switched off: loaders read only files whose name ends in .icd.", path);
        return;
    }
    lw_driver *driver = LW_NEW(lw_driver, .origin = path, .place = lw_file_place(path), .name = name);
    lw_finding *finding =
        lw_add_finding(exam->report, LW_CAUSE_BAD_ICD_FILE,
                       "%s names %s, but loaders read only files whose name ends in .icd.", path, name);
    const lw_icd_place *proper = lw_new_icd_place(lw_folder_of(path), lw_split(file_name, ".").items[0]);
    lw_advise_repair(lw_blame(driver, finding),
                     "Register it under such a name:", (lw_repair){driver->place, proper, name});
    lw_pool_list_add(drivers, driver);
}

lw_pool_list lw_read_icd_folder(lw_exam *exam, const lw_loader_rules *rules, const char *folder) {
    lw_pool_list drivers = {0}, paths = lw_list_folder(folder);
    if (access(folder, R_OK | X_OK) != 0 && errno == EACCES) {
        lw_finding *finding =
            lw_add_finding(exam->report, LW_CAUSE_BAD_ICD_FILE, "The folder %s cannot be read by this user.", folder);
        lw_advise_text(finding, "Let everyone read it:");
        lw_advise_command(finding, "%schmod a+rx %s", lw_sudo_for(NULL),
                          lw_quote(lw_path_exists(folder) ? folder : lw_folder_of(folder)));
        return drivers;
    }
    lw_each_item (const char, path, paths)
        if (lw_ends_with(path, ".icd"))
            lw_pool_list_add(&drivers, lw_read_icd_file(exam, rules, path));
    lw_each_item (const char, path, paths)
        if (!lw_ends_with(path, ".icd"))
            check_stray_file(exam, &drivers, path);
    return drivers;
}
