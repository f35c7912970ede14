/* Changing .icd files, by --fix or by hand, and keeping the journal. */
#include "base/file.h"
#include "tools/doctor/linux/survey.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *outcome(bool succeeded) {
    if (succeeded)
        return NULL;
    return lw_phrase("%s%s", strerror(errno), errno == EACCES && geteuid() ? "; run this with sudo" : "");
}

const char *lw_describe_place(const lw_icd_place *place) {
    return place->name;
}

/* The journal must still be right in another working directory. */
const lw_icd_place *lw_file_place(const char *path) {
    return LW_NEW(lw_icd_place, .name = *path == '/' ? path : lw_path_in(lw_real_path("."), path));
}

bool lw_place_exists(const lw_icd_place *place) {
    return lw_path_exists(place->name);
}

lw_icd_place lw_place_aside(const lw_icd_place *place) {
    lw_icd_place aside = {.name = lw_phrase("%s" LW_ASIDE_SUFFIX, place->name)};
    for (int number = 2; lw_place_exists(&aside); number++)
        aside.name = lw_phrase("%s.%d" LW_ASIDE_SUFFIX, place->name, number);
    return aside;
}

const char *lw_move_place(const lw_icd_place *from, const lw_icd_place *to) {
    if (lw_place_exists(to))
        return strerror(EEXIST);
    return outcome(rename(from->name, to->name) == 0);
}

/* Every user's programs must be able to read a registration, whatever the umask. */
const char *lw_create_place(const lw_icd_place *place, const char *library) {
    if (!*library)
        return outcome(mkdir(place->name, 0755) == 0 && chmod(place->name, 0755) == 0);
    int file = open(place->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    if (file < 0)
        return outcome(false);
    const char *line = lw_phrase("%s\n", library);
    const char *failure = outcome(lw_write_all(file, line, strlen(line)) && fchmod(file, 0644) == 0);
    close(file);
    if (failure)
        unlink(place->name);
    return failure;
}

lw_pool_list lw_missing_folders(const lw_icd_place *place) {
    const lw_icd_place *folder = LW_NEW(lw_icd_place, .name = lw_folder_of(place->name));
    if (lw_place_exists(folder))
        return (lw_pool_list){0};
    lw_pool_list folders = lw_missing_folders(folder);
    lw_pool_list_add(&folders, folder);
    return folders;
}

bool lw_place_is_as_created(const lw_icd_place *place, const char *library) {
    if (!*library)
        return lw_is_folder(place->name) && !lw_list_folder(place->name).count;
    struct stat status;
    return lstat(place->name, &status) == 0 && S_ISREG(status.st_mode) &&
           (size_t)status.st_size == strlen(library) + 1 && strcmp(lw_read_line(place->name), library) == 0;
}

const char *lw_remove_place(const lw_icd_place *place) {
    return outcome(remove(place->name) == 0);
}

lw_pool_list lw_repair_commands(const lw_repair *repair) {
    lw_pool_list commands = {0};
    if (repair->set_aside) {
        const char *path = repair->set_aside->name;
        lw_pool_list_add(&commands, lw_phrase("%smv %s %s", lw_sudo_for(lw_folder_of(path)), lw_quote(path),
                                              lw_quote(lw_place_aside(repair->set_aside).name)));
    }
    if (repair->create) {
        const char *path = repair->create->name, *folder = lw_folder_of(path), *sudo = lw_sudo_for(folder);
        if (!lw_path_exists(folder))
            lw_pool_list_add(&commands, lw_phrase("%smkdir -p %s", sudo, lw_quote(folder)));
        lw_pool_list_add(&commands, lw_phrase("echo %s | %stee %s", lw_quote(repair->library), sudo, lw_quote(path)));
    }
    return commands;
}

const char *lw_journal_path(void) {
    const char *state = lw_nonempty_variable("XDG_STATE_HOME"), *home = lw_nonempty_variable("HOME");
    if (!state || *state != '/')
        state = home ? lw_path_in(home, ".local/state") : "/var/lib";
    return lw_path_in(state, "lanework/doctor-undo");
}

/* Under a sudo that keeps HOME, root must not move files at the word of a journal that a user could have written. */
const char *lw_load_journal(const char **contents) {
    const char *path = lw_journal_path();
    struct stat status;
    if (stat(path, &status) != 0 && (errno == ENOENT || errno == ENOTDIR))
        return NULL;
    lw_text text = {0};
    const char *failure = outcome(lw_file_read(path, 1 << 24, &text));
    *contents = lw_pool_text(&text);
    if (!failure && status.st_uid != geteuid())
        failure = "it belongs to another user";
    return failure ? lw_phrase("cannot use %s: %s", path, failure) : NULL;
}

const char *lw_store_journal(const char *contents) {
    const char *path = lw_journal_path();
    return outcome(lw_make_folders(lw_folder_of(path), 0700) && lw_file_write(path, contents, strlen(contents), 0600));
}
