/* The option parser and the help that every subcommand shares. */
#include "tools/command/options.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Finds the option that a word names, and the value attached to it, if any. */
static const lw_option *find_option(const lw_subcommand *command, const char *word, const char **value) {
    for (const lw_option *option = command->options; option && option->name; option++) {
        if (word[1] == option->letter && !(option->flag && word[2])) {
            *value = word[2] ? word + 2 : NULL;
            return option;
        }
        if (word[1] != '-' || !lw_starts_with(word + 2, option->name))
            continue;
        const char *rest = word + 2 + strlen(option->name);
        if (*rest == '\0' || *rest == '=') {
            *value = *rest ? rest + 1 : NULL;
            return option;
        }
    }
    return NULL;
}

static int store_integer(const lw_option *option, const char *value) {
    char *end;
    errno = 0;
    long long number = strtoll(value, &end, 10), most = option->most ? option->most : LLONG_MAX;
    if (end == value || *end || errno || number < option->least || number > most) {
        if (option->most)
            return lw_cli_usage_error("--%s needs a whole number from %lld to %lld, not '%s'", option->name,
                                      option->least, most, value);
        return lw_cli_usage_error("--%s needs a whole number from %lld up, not '%s'", option->name, option->least,
                                  value);
    }
    *option->integer = number;
    return LW_EXIT_FINE;
}

static int store_real(const lw_option *option, const char *value) {
    char *end;
    *option->real = strtod(value, &end);
    if (end == value || *end || !isfinite(*option->real))
        return lw_cli_usage_error("--%s needs a number, not '%s'", option->name, value);
    return LW_EXIT_FINE;
}

static int store_item(lw_option_list *list, const char *value) {
    const char **items = realloc(list->items, (list->count + 1) * sizeof *items);
    if (!items)
        return lw_cli_fail("out of memory");
    items[list->count++] = value;
    list->items = items;
    return LW_EXIT_FINE;
}

static int store(const lw_option *option, const char *value) {
    if (option->flag && value)
        return lw_cli_usage_error("--%s takes no value", option->name);
    if (!option->flag && !value)
        return lw_cli_usage_error("--%s needs a value: %s", option->name, option->value_name);
    if (option->integer)
        return store_integer(option, value);
    if (option->real)
        return store_real(option, value);
    if (option->list)
        return store_item(option->list, value);
    if (option->flag)
        *option->flag = true;
    else
        *option->string = value;
    return LW_EXIT_FINE;
}

/* Takes the option at *next, and its value. */
static int take_option(const lw_subcommand *command, char ***next) {
    const char *word = *(*next)++, *value = NULL;
    const lw_option *option = find_option(command, word, &value);
    if (!option)
        return lw_cli_usage_error("unknown option '%s'", word);
    if (!option->flag && !value && **next)
        value = *(*next)++;
    return store(option, value);
}

static int check_operands(const lw_subcommand *command, char **operands, int count) {
    if (count < command->least_operands)
        return lw_cli_usage_error("expected %s", command->operands);
    if (command->most_operands != LW_ANY_NUMBER && count > command->most_operands)
        return lw_cli_usage_error("unexpected argument '%s'", operands[command->most_operands]);
    return LW_EXIT_FINE;
}

lw_parse_result lw_parse_options(const lw_subcommand *command, char **words, int *operand_count) {
    int count = 0;
    bool options_ended = false;
    for (char **next = words; *next;) {
        if (options_ended || (*next)[0] != '-' || (*next)[1] == '\0') {
            words[count++] = *next++;
            options_ended |= command->runs_program;
        } else if (strcmp(*next, "--") == 0) {
            options_ended = true;
            next++;
        } else if (strcmp(*next, "--help") == 0 || strcmp(*next, "-h") == 0) {
            return LW_PARSED_HELP;
        } else if (take_option(command, &next) != LW_EXIT_FINE) {
            return LW_PARSE_FAILED;
        }
    }
    words[count] = NULL;
    *operand_count = count;
    return check_operands(command, words, count) == LW_EXIT_FINE ? LW_PARSED : LW_PARSE_FAILED;
}

static void print_option(const lw_option *option) {
    enum { HELP_COLUMN = 30 };
    int width = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
    width += printf("--%s", option->name);
    if (!option->flag)
        width += printf(" %s", option->value_name);
    const char *start = option->help_start ? option->help_start : "";
    printf("%*s%s%s\n", LW_MAX(HELP_COLUMN - width, 2), "", start, option->help);
}

void lw_print_help(const lw_subcommand *command) {
    printf("lanework %s: %s\n\n", command->name, command->summary);
    printf("Usage: lanework %s%s%s%s\n\n", command->name, command->options ? " [OPTION...]" : "",
           command->operands ? " " : "", command->operands ? command->operands : "");
    if (command->details)
        printf("%s\n\n", command->details);
    puts("Options:");
    for (const lw_option *option = command->options; option && option->name; option++)
        print_option(option);
    print_option(&(lw_option){"help", 'h', .help = "show this help", .flag = &(bool){false}});
}
