/* What `trace`, `diff` and `check` share: each runs a program under the layer. */
#pragma once

#include "tools/command/cli.h"
#include "tools/trace/report/program.h"

#define LW_PROGRAM_OPERANDS \
    .operands = "-- PROGRAM [ARGUMENT...]", .least_operands = 1, .most_operands = LW_ANY_NUMBER, .runs_program = true

/* Both return an exit status, and say what went wrong. Notes from the layer are printed as they come; `handle`, which
 * may be NULL, gets the other records. */
int lw_cli_prepare_program(lw_program *program, const char *device);
int lw_cli_run_program(lw_program *program, char **words, lw_record_handler *handle, void *context);

#define LW_JSON_OF_PROGRAM(wanted) \
    {"json", .help = "report as JSON; the program's output then goes to standard error", .flag = (wanted)}

/* For a report in JSON. The first keeps standard output from the program, and so comes before that is run. The second
 * adds how the program ended, prints the report, frees it, and returns an exit status. */
void lw_cli_begin_json(lw_json *json, const char *program_name);
int lw_cli_end_json(lw_json *json, const lw_program *program);

/* Prints the reason and frees it. Returns `status`. */
int lw_cli_explain(int status, lw_text *why);
