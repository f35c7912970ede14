/* The option parser and the help that every subcommand shares. */
#pragma once

#include "tools/command/cli.h"

typedef enum { LW_PARSED, LW_PARSED_HELP, LW_PARSE_FAILED } lw_parse_result;

/* Stores the options, and moves the operands to the front of `words`, which ends with NULL. Reports what is wrong. */
lw_parse_result lw_parse_options(const lw_subcommand *command, char **words, int *operand_count);

/* Returns an exit status, and reports what is wrong. */
int lw_check_outputs(const lw_subcommand *command, char **operands);

void lw_print_help(const lw_subcommand *command);
void lw_print_manual(const lw_subcommand *const *commands, size_t count);
