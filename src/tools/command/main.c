/* The `lanework` command: picks the subcommand, parses its options and runs it. */
#include "tools/command/options.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const lw_subcommand *const commands[] = {
#define COMMAND(name) &lw_##name##_subcommand,
#include "tools/command/commands.def"
#undef COMMAND
};

static char invocation[64] = "lanework";

LW_PRINTF(1, 0) static void complain(const char *format, va_list arguments) {
    fflush(stdout);
    fprintf(stderr, "%s: ", invocation);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

int lw_cli_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    return LW_EXIT_FAILED;
}

int lw_cli_usage_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    fprintf(stderr, "Try `%s --help`.\n", invocation);
    return LW_EXIT_USAGE;
}

void lw_cli_tell(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
}

int lw_cli_print(lw_text *text) {
    bool failed = text->failed;
    if (!failed)
        fwrite(lw_text_string(text), 1, text->size, stdout);
    lw_text_free(text);
    return failed ? lw_cli_fail("out of memory") : LW_EXIT_FINE;
}

static void print_overview(FILE *stream) {
    fputs("Lanework: OpenCL that is fast, right and explains itself\n\n"
          "Usage: lanework COMMAND [OPTION...] [ARGUMENT...]\n"
          "       lanework --help | --version | --manual\n\nCommands:\n",
          stream);
    for (size_t i = 0; i < LW_COUNT(commands); i++)
        fprintf(stream, "  %-12s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n`lanework COMMAND --help` describes one command; `lanework --manual | man -l -` shows it all.\n", stream);
}

static int run_command(const lw_subcommand *command, char **words) {
    snprintf(invocation, sizeof invocation, "lanework %s", command->name);
    int count = 0;
    lw_parse_result result = lw_parse_options(command, words, &count);
    if (result == LW_PARSED) {
        int status = lw_check_outputs(command, words);
        return status == LW_EXIT_FINE ? command->run(count, words) : status;
    }
    if (result == LW_PARSE_FAILED)
        return LW_EXIT_USAGE;
    lw_print_help(command);
    return LW_EXIT_FINE;
}

static int dispatch(char **words) {
    if (strcmp(words[0], "--version") == 0) {
        puts("lanework " LW_VERSION);
        return LW_EXIT_FINE;
    }
    if (strcmp(words[0], "--manual") == 0) {
        lw_print_manual(commands, LW_COUNT(commands));
        return LW_EXIT_FINE;
    }
    if (strcmp(words[0], "help") == 0 && words[1])
        return dispatch((char *[]){words[1], "--help", NULL});
    if (strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0 || strcmp(words[0], "help") == 0) {
        print_overview(stdout);
        return LW_EXIT_FINE;
    }
    for (size_t i = 0; i < LW_COUNT(commands); i++)
        if (strcmp(words[0], commands[i]->name) == 0)
            return run_command(commands[i], words + 1);
    return lw_cli_usage_error("unknown %s '%s'", words[0][0] == '-' ? "option" : "command", words[0]);
}

int main(int count, char **words) {
    if (count < 2) {
        print_overview(stderr);
        return LW_EXIT_USAGE;
    }
    int status = dispatch(words + 1);
    if (fflush(stdout) != 0 || ferror(stdout))
        return lw_cli_fail("cannot write the output: %s", strerror(errno));
    return status;
}
