/* `lanework run`: becomes another program, with Lanework as its only OpenCL driver. */
#include "base/os/process.h"
#include "base/os/program.h"
#include "base/settings.h"
#include "tools/command/cli.h"

#include <errno.h>
#include <string.h>

enum { CANNOT_EXECUTE = 126, NOT_FOUND = 127 }; /* as in a shell */

static bool as_gpu;

/* The driver prints nothing unasked, so this is the place to hear of a mistyped value. */
static void warn_of_bad_settings(void) {
    for (lw_setting_id id = 0; id < LW_SETTING_COUNT; id++) {
        lw_text complaint = {0};
        if (!lw_setting_check(id, &complaint))
            lw_cli_tell("warning: %s", lw_text_string(&complaint));
        lw_text_free(&complaint);
    }
}

static int run(int count, char **operands) {
    (void)count;
    if (as_gpu)
        lw_set_variable(lw_settings[LW_SETTING_AS_GPU].name, "on");
    warn_of_bad_settings();
    if (!lw_cli_use_own_driver())
        return LW_EXIT_FAILED;
    int cause = lw_become_program(operands);
    lw_cli_fail("cannot run '%s': %s", operands[0], strerror(cause));
    return cause == ENOENT ? NOT_FOUND : CANNOT_EXECUTE;
}

const lw_subcommand lw_run_subcommand = {
    .name = "run",
    .operands = "-- PROGRAM [ARGUMENT...]",
    .least_operands = 1,
    .most_operands = LW_ANY_NUMBER,
    .runs_program = true,
    .summary = "run a program on Lanework, with nothing installed",
    .details = "The program and its children see Lanework as their only OpenCL platform. The output and the exit\n"
               "status are the program's own; 127 means that it was not found, and 126 that it could not be started.",
    .options =
        (const lw_option[]){
            {"as-gpu", .help = "the CPU answers as a GPU, for programs that take no other kind", .flag = &as_gpu},
            {0},
        },
    .run = run,
};
