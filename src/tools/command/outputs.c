/* Checks the files that a subcommand is to write, before it spends time or overwrites anything. */
#include "base/os/file.h"
#include "tools/command/options.h"

#include <errno.h>
#include <string.h>

static bool leads_to(const char *path, const lw_file_facts *file) {
    lw_file_facts found;
    return file->kind == LW_FILE_REGULAR && lw_inspect_path(path, &found) && lw_is_same_file(&found, file);
}

static bool is_same_file(const char *path, const char *other) {
    lw_file_facts file;
    return lw_inspect_path(other, &file) && leads_to(path, &file);
}

static bool is_standard_input(const char *path) {
    lw_file_facts input;
    return lw_inspect_file(LW_INPUT_DESCRIPTOR, &input) && leads_to(path, &input);
}

/* Returns 0, or why it cannot be written. */
static int find_obstacle(const char *path) {
    lw_file_facts facts;
    if (lw_inspect_path(path, &facts)) {
        if (facts.kind == LW_FILE_FOLDER)
            return EISDIR;
        return lw_may_access(path, LW_MAY_WRITE) ? 0 : errno;
    }
    if (errno != ENOENT || !*path || lw_ends_with(path, "/"))
        return errno;
    char folder[LW_PATH_SIZE];
    lw_parent_folder(path, folder);
    return lw_may_access(folder, LW_MAY_WRITE | LW_MAY_RUN) ? 0 : errno;
}

static int check_output(const lw_subcommand *command, const lw_option *option, char **operands) {
    const char *path = *option->string;
    if (strcmp(path, "-") == 0)
        return option->writes == LW_WRITES_FILE_OR_STREAM
                   ? LW_EXIT_FINE
                   : lw_cli_usage_error("--%s takes a file's name, and not - for standard output", option->name);
    for (char **operand = operands; *operand; operand++) {
        if (is_same_file(path, *operand))
            return lw_cli_usage_error("--%s would overwrite %s, which is also given as an argument", option->name,
                                      *operand);
        if (strcmp(*operand, "-") == 0 && is_standard_input(path))
            return lw_cli_usage_error("--%s would overwrite %s, which is also standard input", option->name, path);
    }
    for (const lw_option *other = command->options; other < option; other++)
        if (other->writes && *other->string &&
            (strcmp(path, *other->string) == 0 || is_same_file(path, *other->string)))
            return lw_cli_usage_error("--%s and --%s name the same file", other->name, option->name);
    int obstacle = find_obstacle(path);
    return obstacle ? lw_cli_fail("cannot write %s: %s", path, strerror(obstacle)) : LW_EXIT_FINE;
}

int lw_check_outputs(const lw_subcommand *command, char **operands) {
    int status = LW_EXIT_FINE;
    for (const lw_option *option = command->options; option && option->name && status == LW_EXIT_FINE; option++)
        if (option->writes && *option->string)
            status = check_output(command, option, operands);
    return status;
}
