/* Writes the manual page from the same tables that give --help, so that it cannot fall behind. */
#include "base/settings.h"
#include "tools/command/options.h"

#include <ctype.h>
#include <stdio.h>

/* Roff reads backslashes, hyphens, quotes, and dots at the start of a line. */
static void print_escaped(const char *words) {
    fputs("\\&", stdout);
    for (; *words; words++) {
        if (words[0] == '\n' && words[1] == '\n')
            fputs("\n.PP", stdout);
        else if (*words == '\n')
            fputs("\n\\&", stdout);
        else if (*words == '\\' || *words == '-')
            fputs(*words == '-' ? "\\-" : "\\e", stdout);
        else if (*words == '`' || *words == '\'')
            fputs(*words == '`' ? "\\(ga" : "\\(aq", stdout);
        else
            putchar(*words);
    }
}

static void print_line(const char *before, const char *words) {
    fputs(before, stdout);
    print_escaped(words);
    putchar('\n');
}

static void print_option(const lw_option *option) {
    fputs(".TP\n\\fB", stdout);
    if (option->letter)
        printf("\\-%c, ", option->letter);
    fputs("\\-\\-", stdout);
    print_escaped(option->name);
    print_line("\\fI ", option->flag ? "" : option->value_name);
    fputs("\\fR", stdout);
    if (option->help_start)
        print_escaped(option->help_start);
    print_line("", option->help);
}

static void print_command(const lw_subcommand *command) {
    printf(".SS lanework %s%s", command->name, command->options ? " [OPTION...]" : "");
    print_line(" ", command->operands ? command->operands : "");
    putchar(toupper(command->summary[0]));
    print_escaped(command->summary + 1);
    puts(".");
    if (command->details)
        print_line(".PP\n", command->details);
    for (const lw_option *option = command->options; option && option->name; option++)
        print_option(option);
}

static void print_setting(const lw_setting *setting) {
    const char *const values[] = {[LW_SETTING_IS_TEXT] = "PATH",
                                  [LW_SETTING_IS_NUMBER] = "N",
                                  [LW_SETTING_IS_SWITCH] = "on|off",
                                  [LW_SETTING_IS_CHOICE] = setting->choices};
    printf(".TP\n\\fB%s\\fR=\\fI%s\\fR\n", setting->name, values[setting->kind]);
    print_line("", setting->help);
    if (setting->fallback)
        printf("(default: %s)\n", setting->fallback);
}

void lw_print_manual(const lw_subcommand *const *commands, size_t count) {
    puts(".TH LANEWORK 1 \"\" \"Lanework " LW_VERSION "\"\n"
         ".SH NAME\n"
         "lanework \\- run, measure, trace and diagnose OpenCL programs\n"
         ".SH SYNOPSIS\n"
         "\\fBlanework\\fI COMMAND\\fR [\\fIOPTION\\fR...] [\\fIARGUMENT\\fR...]\n"
         ".br\n"
         "\\fBlanework \\-\\-help\\fR | \\fB\\-\\-version\\fR | \\fB\\-\\-manual\\fR\n"
         ".SH DESCRIPTION\n"
         "Lanework is an OpenCL driver with its own vectorizing compiler, and a set of tools that also work on other\n"
         "vendors' drivers.\n"
         ".SH COMMANDS");
    for (size_t i = 0; i < count; i++)
        print_command(commands[i]);
    puts(".SH ENVIRONMENT");
    for (size_t i = 0; i < LW_SETTING_COUNT; i++)
        print_setting(&lw_settings[i]);
    puts(".SH EXIT STATUS\n"
         "0 if all went well, 1 if the work failed, and 2 for a mistake in the command line.\n"
         "A command that runs a program passes on that program's status; where that is 0, check and diff\n"
         "give 1 for a finding.\n"
         ".SH SEE ALSO\n"
         ".BR clinfo (1),\n"
         ".BR libOpenCL (7)");
}
