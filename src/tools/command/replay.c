/* `lanework replay`: runs a captured launch alone. */
#include "base/file.h"
#include "base/os/ending.h"
#include "base/why.h"
#include "libraries/client/warm_up.h"
#include "tools/command/replay_report.h"
#include "tools/command/traced.h"
#include "tools/trace/capture/source.h"
#include "tools/trace/plan.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double seconds_of_timing = 0.25;

static const char *selector, *source_path, *dump_path, *build_options, *group_size;
static long long runs;
static double tolerance = NAN;
static bool tunes, wants_json;

static lw_capture capture;
static lw_player player;

/* Without a selector: the device of the capture, if this machine has it. */
static bool choose_device(lw_client_device *device, lw_text *why) {
    lw_text captured = {0};
    lw_text_format(&captured, "%s: %s", lw_text_string(&capture.platform), lw_text_string(&capture.device));
    bool found = !selector && lw_find_device(lw_text_string(&captured), device);
    lw_text_free(&captured);
    return found || lw_find_device(selector, device) || lw_explain_no_device(selector, why);
}

static bool open_replay(lw_replay *replay, lw_text *why) {
    lw_client_device device;
    *replay = (lw_replay){0};
    lw_cli_wait_for_best_code(!tunes); /* to tune each group size would take minutes */
    return lw_cli_open_loader() && choose_device(&device, why) && lw_player_open(&player, &device, why) &&
           lw_replay_open(replay, &player, &capture, why);
}

static bool edit_capture(lw_text *why) {
    lw_saved_unit *unit = lw_kernel_unit(&capture);
    if (source_path) {
        unit->kind = LW_UNIT_SOURCE;
        lw_text_free(&unit->code);
        if (!lw_read_source(source_path, &unit->code, why))
            return false;
    }
    for (uint32_t i = 0; build_options && i < capture.unit_count; i++)
        lw_text_format(&capture.units[i].options, " %s", build_options);
    return true;
}

static bool dump_source(lw_text *why) {
    const lw_saved_unit *unit = lw_kernel_unit(&capture);
    if (unit->kind != LW_UNIT_SOURCE)
        return lw_refuse(why, "the kernel came from %s, so there is no source",
                         unit->kind == LW_UNIT_IL ? "SPIR-V" : "a binary");
    return lw_file_write(dump_path, unit->code.data, unit->code.size, 0666) ||
           lw_refuse(why, "cannot write %s: %s", dump_path, strerror(errno));
}

typedef struct {
    lw_replay *replay;
    const size_t *local;
} rehearsal;

/* The timed run reports a failure. */
static void rehearse(const void *argument) {
    const rehearsal *self = argument;
    lw_text ignored = {0};
    lw_replay_run(self->replay, self->local, &(uint64_t){0}, &ignored);
    lw_text_free(&ignored);
}

static bool time_and_compare(lw_replay *replay, const size_t local[3], lw_replay_report *report, bool *differs,
                             lw_text *why) {
    lw_timing timing;
    lw_warm_up(&player.device, rehearse, &(rehearsal){replay, local});
    if (!lw_replay_time(replay, local, runs, seconds_of_timing, &timing, why))
        return false;
    lw_text difference = {0};
    lw_verdict verdict =
        lw_replay_compare(replay, &(lw_comparison){tolerance, "in the capture", .actual_on = "here"}, &difference);
    lw_report_replay(report, &player.device, timing, verdict, lw_text_string(&difference));
    lw_text_free(&difference);
    *differs = verdict == LW_DIFFERENT;
    return true;
}

static bool replay(const size_t local[3], lw_replay_report *report, bool *differs, lw_text *why) {
    lw_replay replay;
    bool ran = open_replay(&replay, why) && time_and_compare(&replay, local, report, differs, why);
    lw_replay_close(&replay);
    lw_player_close(&player);
    return ran;
}

static bool tune(lw_replay_report *report, lw_text *why) {
    static lw_tuning tuning;
    if (!lw_tune(open_replay, runs, tolerance, &tuning))
        return lw_refuse(why, "%s", tuning.failure);
    lw_report_tuning(report, &tuning);
    return tuning.trials[0].result == LW_TRIAL_TIMED || lw_refuse(why, "no group size gives the captured results here");
}

/* The launch runs in this process, so that a debugger sees it. The texts last until the end. */
static void prepare_for_crash(const size_t local[3]) {
    for (const int *number = lw_crash_signals; *number; number++) {
        lw_text error = {0}, complaint = {0};
        lw_text_format(&error, "the replay of kernel %s crashed with signal %d (%s)", lw_text_string(&capture.kernel),
                       *number, lw_describe_signal(*number));
        lw_text_format(&complaint, "lanework replay: %s\n", lw_text_string(&error));
        lw_replay_report report = {0};
        lw_report_launch(&report, &capture, local);
        lw_text output = lw_finish_replay_report(&report, wants_json, lw_text_string(&error));
        lw_leave_last_words(*number, lw_text_string(&output), lw_text_string(&complaint));
        lw_text_free(&error);
    }
}

static int run_capture(lw_text *why) {
    size_t local[3];
    memcpy(local, capture.range.local, sizeof local);
    if (group_size && !lw_parse_group_size(group_size, local, why))
        return lw_cli_explain(LW_EXIT_USAGE, why);
    if (!lw_cli_check_opencl())
        return LW_EXIT_FAILED;
    if (!tunes)
        prepare_for_crash(local);
    lw_replay_report report = {0};
    bool differs = false;
    lw_report_launch(&report, &capture, local);
    bool ran = edit_capture(why) && (tunes ? tune(&report, why) : replay(local, &report, &differs, why));
    lw_text text = lw_finish_replay_report(&report, wants_json, ran ? NULL : lw_text_string(why));
    int status = lw_cli_print(&text);
    if (!ran)
        return lw_cli_explain(LW_EXIT_FAILED, why);
    return differs ? LW_EXIT_FAILED : status;
}

static int run(int count, char **operands) {
    (void)count;
    if (tolerance < 0)
        return lw_cli_usage_error("--tolerance cannot be negative");
    if (tunes && group_size)
        return lw_cli_usage_error("--tune chooses the group size, so it does not go with --group-size");
    if (dump_path && (source_path || tunes || wants_json))
        return lw_cli_usage_error("--dump-source runs nothing, so it goes with neither --source, --tune nor --json");
    lw_text why = {0};
    int status = LW_EXIT_FINE;
    if (!lw_capture_load(&capture, operands[0], &why) || (dump_path && !dump_source(&why)))
        status = lw_cli_explain(LW_EXIT_FAILED, &why);
    else if (!dump_path)
        status = run_capture(&why);
    lw_capture_free(&capture);
    return status;
}

const lw_subcommand lw_replay_subcommand = {
    .name = "replay",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "run a captured launch alone: timed, edited, or on another device",
    .details = "`lanework trace --capture KERNEL` makes the file. The exit status is 1 if the results differ from\n"
               "the captured ones.",
    .options =
        (const lw_option[]){
            {"device", 0, "DEVICE", "by default the captured one, if it is here", .string = &selector},
            {"dump-source", 0, "FILE", "write the kernel's source, and run nothing", .string = &dump_path,
             .writes = LW_WRITES_FILE},
            {"source", 0, "FILE", "build this source instead", .string = &source_path},
            {"build-options", 0, "OPTIONS", "add these to the build", .string = &build_options},
            {"group-size", 0, "SIZE", "launch in groups of 64, 16x16, auto, ...", .string = &group_size},
            {"tune", .help = "search for the fastest group size that keeps the results", .flag = &tunes},
            {"runs", 'n', "N", "time so many launches", .integer = &runs, .least = 1, .most = 1000000},
            {"tolerance", 0, "X", "relative, for reals; 1e-4 for float, 1e-10 for double", .real = &tolerance},
            {"json", .help = "report as JSON", .flag = &wants_json},
            {0},
        },
    .run = run,
};
