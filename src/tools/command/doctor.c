/* `lanework doctor`: why OpenCL does not work, and how to mend it. */
#include "tools/doctor/doctor.h"
#include "tools/command/cli.h"

static lw_doctor_options options = {.seconds = LW_DOCTOR_DEFAULT_SECONDS};

static int run(int count, char **operands) {
    options.program = count ? operands[0] : NULL;
    return lw_doctor(&options);
}

const lw_subcommand lw_doctor_subcommand = {
    .name = "doctor",
    .operands = "[PROGRAM]",
    .most_operands = 1,
    .summary = "say why OpenCL does not work, and how to mend it",
    .details = "Checks the loader, the registrations and each driver, and runs a small kernel on each device.\n"
               "With a PROGRAM or a library, says what that one would get, without running it.\n"
               "The exit status is 0 when nothing is wrong and 1 when something is.",
    .options =
        (const lw_option[]){
            {"fix", .help = "make the safe repairs, asking before each", .flag = &options.fix},
            {"yes", .help = "do not ask", .flag = &options.yes},
            {"undo", .help = "take back every repair", .flag = &options.undo},
            {"json", .help = "report as JSON", .flag = &options.json},
            {"timeout", .value_name = "SECONDS", .help = "how long a driver may take over one step (15)",
             .integer = &options.seconds, .least = 1, .most = LW_DOCTOR_MOST_SECONDS},
            {0},
        },
    .run = run,
};
