/* Checks the files that a subcommand is to write, before it spends time or overwrites anything. */
#include "tools/command/options.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_same_file(const char *path, const char *other) {
    struct stat first, second;
    return stat(path, &first) == 0 && stat(other, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

/* Returns 0, or why it cannot be written. */
static int find_obstacle(const char *path) {
    struct stat status;
    if (stat(path, &status) == 0)
        return S_ISDIR(status.st_mode) ? EISDIR : access(path, W_OK) == 0 ? 0 : errno;
    if (errno != ENOENT || !*path || lw_ends_with(path, "/"))
        return errno;
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    return access(dirname(copy), W_OK | X_OK) == 0 ? 0 : errno;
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
        if (strcmp(*operand, "-") == 0 && is_same_file(path, LW_STANDARD_INPUT))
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
