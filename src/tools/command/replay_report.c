/* The report of `lanework replay`. */
#include "tools/command/replay_report.h"

#include "tools/trace/units.h"

#include <stdlib.h>

enum { SHOWN_TRIALS = 12 };

static const struct {
    const char *id, *words;
} verdicts[] =
    {
        [LW_IDENTICAL] = {"identical", "the same as captured, bit for bit"},
        [LW_WITHIN_TOLERANCE] = {"within-tolerance", "the same as captured, within the tolerance"},
        [LW_DIFFERENT] = {"different", "different: "},
        [LW_NOT_COMPARED] = {"not-compared", ""},
},
  outcomes[] = {
      [LW_TRIAL_UNTRIED] = {"untried", NULL},
      [LW_TRIAL_TIMED] = {"timed", NULL},
      [LW_TRIAL_DIFFERS] = {"different", "results change with "},
      [LW_TRIAL_REFUSED] = {"refused", "the driver refuses "},
      [LW_TRIAL_CRASHED] = {"crashed", "it crashes or hangs with "},
};

/* Empty where the driver chooses. */
static void write_extent(lw_replay_report *report, const char *key, const size_t *extent) {
    lw_json_begin_array(&report->json, key);
    for (size_t i = 0; extent[0] && i < report->dimensions; i++)
        lw_json_unsigned(&report->json, NULL, extent[i]);
    lw_json_end_array(&report->json);
}

static void write_timing(lw_json *json, lw_timing timing) {
    lw_json_number(json, "best_seconds", (double)timing.best / 1e9);
    lw_json_number(json, "median_seconds", (double)timing.median / 1e9);
}

static void describe_timing(lw_text *text, lw_timing timing) {
    lw_format_time(text, (double)timing.best);
    lw_text_add(text, " at best, median ");
    lw_format_time(text, (double)timing.median);
}

static void add_device(lw_replay_report *report, const char *title, const char *key, const char *platform,
                       const char *device) {
    lw_text name = {0};
    lw_text_format(&name, "%s: %s", platform, device);
    lw_text_format(&report->text, "%-9s on %s\n", title, lw_text_string(&name));
    lw_json_string(&report->json, key, lw_text_string(&name));
    lw_text_free(&name);
}

void lw_report_launch(lw_replay_report *report, const lw_capture *capture, const size_t local[3]) {
    report->dimensions = capture->range.dimensions;
    lw_text_format(&report->text, "kernel    %s, global size ", lw_text_string(&capture->kernel));
    lw_format_extent(&report->text, report->dimensions, capture->range.global);
    lw_text_add(&report->text, ", group size ");
    lw_format_extent(&report->text, report->dimensions, local);
    lw_text_add(&report->text, "\n");
    lw_json_begin_object(&report->json, NULL);
    lw_json_string(&report->json, "kernel", lw_text_string(&capture->kernel));
    write_extent(report, "global_size", capture->range.global);
    write_extent(report, "group_size", local);
    add_device(report, "captured", "captured_on", lw_text_string(&capture->platform), lw_text_string(&capture->device));
}

void lw_report_replay(lw_replay_report *report, const lw_client_device *device, lw_timing timing, lw_verdict verdict,
                      const char *difference) {
    add_device(report, "replayed", "replayed_on", device->platform_name, device->name);
    lw_text_add(&report->text, "time      ");
    describe_timing(&report->text, timing);
    lw_text_format(&report->text, "\nresults   %s%s\n", verdicts[verdict].words, difference);
    write_timing(&report->json, timing);
    lw_json_string(&report->json, "results", verdicts[verdict].id);
    lw_json_string(&report->json, "difference", *difference ? difference : NULL);
}

static int by_speed(const void *first, const void *second) {
    const lw_size_trial *a = first, *b = second;
    if (a->result != b->result)
        return (int)a->result - (int)b->result;
    return (a->timing.best > b->timing.best) - (a->timing.best < b->timing.best);
}

static void describe_fastest(lw_replay_report *report, const lw_tuning *tuning, const lw_size_trial *standard) {
    lw_text *text = &report->text;
    for (size_t i = 0; i < LW_MIN(tuning->count, SHOWN_TRIALS) && tuning->trials[i].result == LW_TRIAL_TIMED; i++) {
        const lw_size_trial *trial = &tuning->trials[i];
        lw_text_add(text, i ? "          " : "best      ");
        lw_format_extent(text, report->dimensions, trial->local);
        lw_text_add(text, ": ");
        describe_timing(text, trial->timing);
        if (standard->result == LW_TRIAL_TIMED && trial->timing.best)
            lw_text_format(text, ", %.2fx the captured size's speed",
                           (double)standard->timing.best / (double)trial->timing.best);
        lw_text_add(text, "\n");
    }
}

static void describe_rejected(lw_replay_report *report, const lw_tuning *tuning, lw_size_trial_result result) {
    bool any = false;
    for (const lw_size_trial *trial = tuning->trials; trial < tuning->trials + tuning->count; trial++) {
        if (trial->result == result) {
            lw_text_add(&report->text, any ? ", " : outcomes[result].words);
            lw_format_extent(&report->text, report->dimensions, trial->local);
            any = true;
        }
    }
    lw_text_add(&report->text, any ? "\n" : "");
}

static void write_trials(lw_replay_report *report, const lw_tuning *tuning) {
    lw_json_string(&report->json, "replayed_on", tuning->device);
    lw_json_begin_array(&report->json, "trials");
    for (const lw_size_trial *trial = tuning->trials; trial < tuning->trials + tuning->count; trial++) {
        lw_json_begin_object(&report->json, NULL);
        write_extent(report, "group_size", trial->local);
        lw_json_string(&report->json, "outcome", outcomes[trial->result].id);
        if (trial->result == LW_TRIAL_TIMED)
            write_timing(&report->json, trial->timing);
        lw_json_end_object(&report->json);
    }
    lw_json_end_array(&report->json);
}

void lw_report_tuning(lw_replay_report *report, lw_tuning *tuning) {
    lw_size_trial standard = tuning->trials[0];
    qsort(tuning->trials, tuning->count, sizeof *tuning->trials, by_speed);
    lw_text_format(&report->text, "tuned     on %s; sizes tried: %zu\n", tuning->device, tuning->count);
    describe_fastest(report, tuning, &standard);
    for (lw_size_trial_result result = LW_TRIAL_DIFFERS; result <= LW_TRIAL_CRASHED; result++)
        describe_rejected(report, tuning, result);
    write_trials(report, tuning);
}

lw_text lw_finish_replay_report(lw_replay_report *report, bool as_json, const char *error) {
    lw_json_string(&report->json, "error", error);
    lw_json_end_object(&report->json);
    lw_text_free(as_json ? &report->text : &report->json.text);
    return as_json ? report->json.text : report->text;
}
