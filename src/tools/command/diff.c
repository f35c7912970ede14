/* `lanework diff`: runs each launch of a program on a second device too, and says where the results differ. */
#include "base/map.h"
#include "tools/command/traced.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *device, *other_device, *kernel;
static double tolerance = NAN;
static bool wants_json;

typedef struct {
    size_t order; /* in which the kernels were seen to differ */
    uint64_t launches;
    lw_traced_difference first, worst, first_with_nan;
} differing_kernel;

static lw_map differing_kernels;

static void tell_difference(const char *title, const lw_traced_difference *difference) {
    lw_cli_tell("%s: kernel %s, launch %" PRIu64 "\n  %s", title, difference->kernel, difference->launch,
                difference->report);
}

static void add_difference(void *unused, const lw_record *record, const void *extra) {
    (void)unused;
    if (record->kind != LW_RECORD_DIFFERENCE)
        return;
    const lw_traced_difference *difference = extra;
    differing_kernel *known = lw_map_obtain(&differing_kernels, lw_key_of_string(difference->kernel), sizeof *known);
    if (!known)
        return;
    bool is_first = known->launches++ == 0;
    if (is_first) {
        known->order = differing_kernels.count;
        known->first = *difference;
        tell_difference(known->order == 1 ? "first difference" : "also differs", difference);
    }
    if (difference->deviation.nans && !known->first_with_nan.launch) {
        known->first_with_nan = *difference;
        if (!is_first)
            tell_difference("NaN", difference);
    }
    if (is_first || difference->deviation.largest > known->worst.deviation.largest)
        known->worst = *difference;
}

static int by_order(const void *first, const void *second) {
    size_t a = (*(differing_kernel *const *)first)->order, b = (*(differing_kernel *const *)second)->order;
    return (a > b) - (a < b);
}

static void write_difference(lw_json *json, const char *key, const lw_traced_difference *difference) {
    if (!difference->launch) {
        lw_json_null(json, key);
        return;
    }
    lw_json_begin_object(json, key);
    lw_json_unsigned(json, "launch", difference->launch);
    lw_json_unsigned(json, "differing_values", difference->deviation.values);
    lw_json_unsigned(json, "nans", difference->deviation.nans);
    lw_json_number(json, "largest_difference", difference->deviation.largest);
    lw_json_string(json, "report", difference->report);
    lw_json_end_object(json);
}

static void report_kernels(lw_json *json) {
    void **sorted = lw_map_sorted(&differing_kernels, by_order);
    lw_json_begin_array(json, "kernels");
    for (void **row = sorted; row && *row; row++) {
        const differing_kernel *each = *row;
        if (each->worst.launch != each->first.launch && each->worst.launch != each->first_with_nan.launch)
            tell_difference("worst difference", &each->worst);
        lw_json_begin_object(json, NULL);
        lw_json_string(json, "name", each->first.kernel);
        lw_json_unsigned(json, "differing_launches", each->launches);
        write_difference(json, "first", &each->first);
        write_difference(json, "worst", &each->worst);
        write_difference(json, "first_with_nan", &each->first_with_nan);
        lw_json_end_object(json);
    }
    lw_json_end_array(json);
    free(sorted);
}

static int conclude(lw_plan *plan) {
    unsigned long launches = plan->diff.launches, compared = plan->diff.compared, differing = differing_kernels.count;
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
    lw_json json = {0};
    if (wants_json)
        lw_cli_begin_json(&json, operands[0]);
    status = lw_cli_run_program(&program, operands, add_difference, NULL);
    if (status != LW_EXIT_FINE)
        return status;
    report_kernels(&json);
    int verdict = conclude(plan);
    lw_json_unsigned(&json, "launches", plan->diff.launches);
    lw_json_unsigned(&json, "compared", plan->diff.compared);
    lw_json_bool(&json, "agree", verdict == LW_EXIT_FINE);
    if (wants_json && lw_cli_end_json(&json, &program) != LW_EXIT_FINE)
        verdict = LW_EXIT_FAILED;
    lw_text_free(&json.text);
    lw_map_free_with_items(&differing_kernels);
    status = lw_program_exit_status(&program);
    return status == LW_EXIT_FINE ? verdict : status;
}

const lw_subcommand lw_diff_subcommand = {
    .name = "diff",
    LW_PROGRAM_OPERANDS,
    .summary = "find the kernels whose results differ between two devices",
    .details = "The program runs on its own device. Each launch runs on the second one too, with the same inputs.\n"
               "The exit status is the program's if that is not 0. Otherwise it is 1 if a kernel differs or could\n"
               "not be compared.",
    .options =
        (const lw_option[]){
            {"against", 0, "DEVICE", "the second device; by default the first other one", .string = &other_device},
            {"device", 0, "DEVICE", "run the program itself on this device", .string = &device},
            {"kernel", 'k', "NAME", "compare only this kernel", .string = &kernel},
            {"tolerance", 0, "X", "relative, for reals; 1e-4 for float, 1e-10 for double", .real = &tolerance},
            LW_JSON_OF_PROGRAM(&wants_json),
            {0},
        },
    .run = run,
};
