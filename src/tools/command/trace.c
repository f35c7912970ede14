/* `lanework trace`: where a program's time in OpenCL goes, and changes to its calls. */
#include "base/file.h"
#include "base/os/clock.h"
#include "base/why.h"
#include "tools/command/traced.h"
#include "tools/trace/report/summary.h"

#include <errno.h>
#include <string.h>

static lw_timeline timeline;
static bool logs, finishes, wants_json;
static lw_json json;
static const char *device, *dump_folder, *replace_folder, *build_options, *capture, *capture_path;
static lw_option_list group_sizes, device_infos, failures;

static bool plan_each(lw_plan *plan, const char *option, const lw_option_list *requests,
                      bool (*add)(lw_plan *, const char *, lw_text *), lw_text *why) {
    why->size = 0;
    lw_text_format(why, "--%s: ", option);
    for (size_t i = 0; i < requests->count; i++)
        if (!add(plan, requests->items[i], why))
            return false;
    lw_text_free(why);
    return true;
}

static bool plan_capture(lw_plan *plan, lw_text *why) {
    if (!capture)
        return !capture_path || lw_refuse(why, "--capture-to needs --capture");
    if (!plan_each(plan, "capture", &(lw_option_list){&capture, 1}, lw_plan_capture, why))
        return false;
    lw_text path = {0};
    lw_text_format(&path, "%s.launch", plan->capture.kernel);
    bool planned = lw_plan_path(plan->capture.path, capture_path ? capture_path : lw_text_string(&path), why);
    lw_text_free(&path);
    return planned;
}

static bool make_plan(lw_plan *plan, lw_text *why) {
    plan->record = true;
    plan->log = logs;
    plan->finish = finishes;
    return lw_plan_path(plan->dump_folder, dump_folder, why) &&
           lw_plan_path(plan->replace_folder, replace_folder, why) &&
           lw_plan_string(plan->build_options, sizeof plan->build_options, build_options, why) &&
           plan_each(plan, "group-size", &group_sizes, lw_plan_group_size, why) &&
           plan_each(plan, "device-info", &device_infos, lw_plan_device_info, why) &&
           plan_each(plan, "fail", &failures, lw_plan_failure, why) && plan_capture(plan, why);
}

static bool check_folders(lw_text *why) {
    if (dump_folder && !lw_make_folders(dump_folder, 0777))
        return lw_refuse(why, "cannot make the folder %s: %s", dump_folder, strerror(errno));
    if (replace_folder && !lw_may_access(replace_folder, LW_MAY_RUN))
        return lw_refuse(why, "cannot open the folder %s: %s", replace_folder, strerror(errno));
    return true;
}

static void add_record(void *tally, const lw_record *record, const void *extra) {
    lw_tally_add(tally, record, extra);
}

static void report(lw_tally *tally, lw_program *program, const char *name, lw_text *page_summary) {
    lw_summary summary = {0};
    lw_text text = {0};
    lw_tally_finish(tally);
    lw_summarize(&summary, tally, program, name, lw_nanoseconds());
    lw_plan_report_unused(&program->session->plan, lw_add_section(&summary, lw_unused_requests_title, false));
    lw_text_add(&text, "\nlanework trace: ");
    lw_summary_as_text(&summary, &text);
    if (wants_json)
        lw_write_tally(&json, tally, &summary);
    else
        lw_write_all(LW_ERROR_DESCRIPTOR, lw_text_string(&text), text.size);
    *page_summary = lw_summary_as_json(&summary);
    lw_text_free(&text);
    lw_summary_free(&summary);
}

static int run(int count, char **operands) {
    (void)count;
    static lw_tally tally = {.timeline = &timeline};
    lw_program program;
    lw_text why = {0}, page_summary = {0};
    lw_describe_functions();
    int status = lw_cli_prepare_program(&program, device);
    if (status != LW_EXIT_FINE)
        return status;
    if (!make_plan(&program.session->plan, &why))
        return lw_cli_explain(LW_EXIT_USAGE, &why);
    if (!check_folders(&why))
        return lw_cli_explain(LW_EXIT_FAILED, &why);
    lw_timeline_begin(&timeline);
    if (wants_json)
        lw_cli_begin_json(&json, operands[0]);
    status = lw_cli_run_program(&program, operands, add_record, &tally);
    if (status != LW_EXIT_FINE)
        return status;
    report(&tally, &program, operands[0], &page_summary);
    bool written = lw_timeline_close(&timeline, page_summary.size ? page_summary.data : "null", &why);
    if (!written)
        lw_cli_explain(LW_EXIT_FAILED, &why);
    if (wants_json && lw_cli_end_json(&json, &program) != LW_EXIT_FINE)
        written = false;
    lw_text_free(&page_summary);
    lw_tally_free(&tally);
    status = lw_program_exit_status(&program);
    return status == LW_EXIT_FINE && !written ? LW_EXIT_FAILED : status;
}

const lw_subcommand lw_trace_subcommand = {
    .name = "trace",
    LW_PROGRAM_OPERANDS,
    .summary = "show where a program's time in OpenCL goes, and change its calls",
    .details = "It works on any vendor's driver, and follows the program's children. The summary goes to standard\n"
               "error when the program ends. The program's output and exit status are its own.",
    .options =
        (const lw_option[]){
            {"output", 'o', "FILE", "write a timeline for Perfetto or Chrome", .string = &timeline.trace.path,
             .writes = LW_WRITES_FILE},
            {"html", 0, "FILE", "write a web page with the summary and a timeline", .string = &timeline.page.path,
             .writes = LW_WRITES_FILE},
            LW_JSON_OF_PROGRAM(&wants_json),
            {"log", .help = "print each call with its arguments", .flag = &logs},
            {"dump-sources", 0, "FOLDER", "save each program's source there", .string = &dump_folder},
            {"replace-sources", 0, "FOLDER", "build the edited files of such a folder instead",
             .string = &replace_folder},
            {"build-options", 0, "OPTIONS", "add these to every build", .string = &build_options},
            {"group-size", 0, "[KERNEL=]SIZE", "launch in groups of 64, 16x16, auto, ...", .list = &group_sizes},
            {"device", 0, "DEVICE", "show the program only this device", .string = &device},
            {"device-info", 0, "QUERY=VALUE", "answer a query so: CL_DEVICE_NAME=Mine", .list = &device_infos},
            {"finish", .help = "wait for each command as it is enqueued", .flag = &finishes},
            {"fail", 0, "FUNCTION[:N][=ERROR]", "make its Nth call fail, or every call", .list = &failures},
            {"capture", 0, "KERNEL[:N]", "save its Nth launch for `lanework replay`", .string = &capture},
            {"capture-to", 0, "FILE", "in this file, and not in KERNEL.launch", .string = &capture_path,
             .writes = LW_WRITES_FILE},
            {0},
        },
    .run = run,
};
