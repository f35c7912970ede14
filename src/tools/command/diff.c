/* `lanework diff`: runs each launch of a program on a second device too, and names the first difference. */
#include "tools/command/traced.h"

#include <math.h>
#include <string.h>

static const char *device, *other_device, *kernel;
static double tolerance = NAN;

static int conclude(lw_plan *plan) {
    unsigned long launches = plan->diff.launches, compared = plan->diff.compared, differing = plan->diff.differing;
    if (differing)
        return lw_cli_fail("kernels that differ: %lu; launches compared: %lu", differing, compared);
    if (!launches && kernel)
        return lw_cli_fail("nothing was compared: %s was never launched", kernel);
    if (!compared)
        return lw_cli_fail(launches ? "no launch could be compared" : "nothing was compared: no kernel was launched");
    if (compared < launches)
        return lw_cli_fail("only %lu of %lu launches could be compared, and those agree", compared, launches);
    lw_cli_tell("the devices agree; launches compared: %lu", compared);
    return LW_EXIT_FINE;
}

static int run(int count, char **operands) {
    (void)count;
    if (tolerance < 0)
        return lw_cli_usage_error("--tolerance cannot be negative");
    lw_program program;
    int status = lw_cli_prepare_program(&program, device);
    if (status != LW_EXIT_FINE)
        return status;
    lw_plan *plan = &program.session->plan;
    lw_text why = {0};
    plan->diff.enabled = true;
    plan->diff.tolerance = tolerance;
    if (kernel)
        lw_shorten_name(kernel, strlen(kernel), plan->diff.kernel);
    if (!lw_plan_string(plan->diff.device, sizeof plan->diff.device, other_device, &why))
        return lw_cli_explain(LW_EXIT_USAGE, &why);
    status = lw_cli_run_program(&program, operands, NULL, NULL);
    if (status != LW_EXIT_FINE)
        return status;
    int verdict = conclude(plan);
    status = lw_program_exit_status(&program);
    return status == LW_EXIT_FINE ? verdict : status;
}

const lw_subcommand lw_diff_subcommand = {
    .name = "diff",
    LW_PROGRAM_OPERANDS,
    .summary = "find the first kernel whose results differ between two devices",
    .details = "The program runs on its own device. Each launch runs on the second one too, with the same inputs.\n"
               "The exit status is the program's if that is not 0. Otherwise it is 1 if a kernel differs or could\n"
               "not be compared.",
    .options =
        (const lw_option[]){
            {"against", 0, "DEVICE", "the second device; by default the first other one", .string = &other_device},
            {"device", 0, "DEVICE", "run the program itself on this device", .string = &device},
            {"kernel", 'k', "NAME", "compare only this kernel", .string = &kernel},
            {"tolerance", 0, "X", "relative, for reals; 1e-4 for float, 1e-10 for double", .real = &tolerance},
            {0},
        },
    .run = run,
};
