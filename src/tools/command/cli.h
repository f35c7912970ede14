/* What a subcommand of `lanework` is made of. Its description gives the parsing, --help (which the shell's
 * completion reads) and the manual page. To add one, copy devices.c and add a row to commands.def. */
#pragma once

#include "base/json.h"

enum { LW_EXIT_FINE, LW_EXIT_FAILED, LW_EXIT_USAGE };

/* The values of an option that may be repeated, in order. */
typedef struct {
    const char **items;
    size_t count;
} lw_option_list;

/* For an option that names an output, which is then checked before the subcommand runs. The stream is "-". */
typedef enum { LW_WRITES_NOTHING, LW_WRITES_FILE, LW_WRITES_FILE_OR_STREAM } lw_option_output;

/* Written --name, --name VALUE, --name=VALUE, -x VALUE or -xVALUE. Exactly one of the five targets is set. */
typedef struct {
    const char *name; /* without the dashes */
    char letter;      /* optional */
    const char *value_name, *help;
    const char *help_start; /* optional: words before `help` that another layer supplies */
    bool *flag;
    const char **string;
    lw_option_list *list;
    double *real;
    long long *integer;
    long long least, most; /* an integer's range; 0 for `most` means no bound */
    lw_option_output writes;
} lw_option;

enum { LW_ANY_NUMBER = -1 };

typedef struct {
    const char *name;
    const char *operands; /* as the usage line shows them: "[FILE]" */
    int least_operands, most_operands;
    bool runs_program;                      /* options end at the first operand, for the rest are that program's */
    const char *summary;                    /* one line, in lower case and without a full stop */
    const char *details;                    /* optional paragraphs for --help, wrapped by hand at 100 columns */
    const lw_option *options;               /* optional; ends with {0} */
    int (*run)(int count, char **operands); /* the operands end with NULL; returns the exit status */
} lw_subcommand;

#define COMMAND(name) extern const lw_subcommand lw_##name##_subcommand;
#include "tools/command/commands.def"
#undef COMMAND

/* These print "lanework NAME: message" on standard error, and return LW_EXIT_FAILED and LW_EXIT_USAGE. */
int lw_cli_fail(const char *format, ...) LW_PRINTF(1, 2);
int lw_cli_usage_error(const char *format, ...) LW_PRINTF(1, 2);

/* The same for news that is no failure. */
void lw_cli_tell(const char *format, ...) LW_PRINTF(1, 2);

/* The file to read for an operand, which may be "-" for standard input. Call it once. If standard input cannot be read,
 * now or later, the command says so and ends. */
const char *lw_cli_input_path(const char *operand);

/* Prints a text on standard output and frees it. Returns the exit status. */
int lw_cli_print(lw_text *text);

/* Opens the OpenCL loader, or says why it cannot. Unless the user has chosen drivers with OCL_ICD_VENDORS, the loader
 * then lists our own driver, registered or not, beside the system's. */
bool lw_cli_open_loader(void);

/* The same, but lists no drivers yet, so that the process may still fork. */
bool lw_cli_check_opencl(void);

/* On a machine with no loader those two make do with our own driver. This one does not. */
bool lw_cli_check_loader(void);

/* For a subcommand that times kernels: our driver runs none on quick code, and tunes them at once or not at all.
 * The user's own settings win. */
void lw_cli_wait_for_best_code(bool is_tuned);

/* Sets the environment so that the programs we start find our driver and no other, or says why it cannot. */
bool lw_cli_use_own_driver(void);
