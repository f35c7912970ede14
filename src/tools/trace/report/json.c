/* The report for scripts. Its fields are described in docs/tools.md. */
#include "base/status.h"
#include "tools/trace/report/summary.h"

#include <stdlib.h>
#include <string.h>

static double seconds(uint64_t nanoseconds) {
    return (double)nanoseconds / 1e9;
}

/* Leaves its object open. */
static void begin_activity(lw_json *json, const lw_activity *activity) {
    lw_json_begin_object(json, NULL);
    lw_json_string(json, "name", activity->name);
    lw_json_unsigned(json, "count", activity->sum.count);
    lw_json_number(json, "seconds", seconds(activity->sum.time));
    lw_json_number(json, "longest_seconds", seconds(activity->sum.longest));
}

static void write_by_function(lw_json *json, const char *key, const lw_activity *activities) {
    lw_json_begin_array(json, key);
    for (const lw_activity *each = activities; each < activities + LW_FUNCTION_COUNT; each++) {
        if (!each->sum.count)
            continue;
        begin_activity(json, each);
        lw_json_unsigned(json, "bytes", each->sum.bytes);
        lw_json_end_object(json);
    }
    lw_json_end_array(json);
}

static void begin_kernel(lw_json *json, const void *item) {
    const lw_activity *kernel = item;
    begin_activity(json, kernel);
    lw_json_string(json, "program", kernel->build ? kernel->build->activity.name : NULL);
}

static void begin_build(lw_json *json, const void *item) {
    const lw_build *build = item;
    begin_activity(json, &build->activity);
    lw_json_string(json, "options", lw_text_string(&build->options));
    lw_json_string(json, "result", lw_status_name((int)build->status));
    lw_json_string(json, "log", lw_text_string(&build->log));
}

static void begin_failure(lw_json *json, const void *item) {
    const lw_failure *failure = item;
    lw_json_begin_object(json, NULL);
    lw_json_string(json, "name", failure->name);
    lw_json_string(json, "error", lw_status_name((int)failure->status));
    lw_json_unsigned(json, "count", failure->count);
}

static void write_map(lw_json *json, const char *key, const lw_map *map, int (*order)(const void *, const void *),
                      void (*begin_item)(lw_json *, const void *)) {
    void **items = lw_map_sorted(map, order);
    lw_json_begin_array(json, key);
    for (void **item = items; item && *item; item++) {
        begin_item(json, *item);
        lw_json_end_object(json);
    }
    lw_json_end_array(json);
    free(items);
}

static void write_lines(lw_json *json, const char *key, const char *lines) {
    lw_json_begin_array(json, key);
    for (size_t length; *lines; lines += length + (lines[length] != '\0')) {
        length = strcspn(lines, "\n");
        lw_text line = {0};
        lw_text_append(&line, lines, length);
        lw_json_string(json, NULL, lw_text_string(&line));
        lw_text_free(&line);
    }
    lw_json_end_array(json);
}

static const char *lines_under(const lw_summary *summary, const char *title) {
    for (size_t i = 0; i < summary->section_count; i++)
        if (summary->sections[i].title == title)
            return lw_text_string(&summary->sections[i].lines);
    return "";
}

void lw_write_tally(lw_json *json, const lw_tally *tally, const lw_summary *summary) {
    lw_json_number(json, "seconds", seconds(summary->run_time));
    write_map(json, "kernels", &tally->kernels, lw_by_weight, begin_kernel);
    write_by_function(json, "transfers", tally->transfers);
    write_by_function(json, "calls", tally->calls);
    write_map(json, "builds", &tally->builds, lw_by_weight, begin_build);
    write_map(json, "failures", &tally->failures, lw_by_frequency, begin_failure);
    write_map(json, "unanswered_queries", &tally->unanswered, lw_by_frequency, begin_failure);
    write_by_function(json, "leaks", tally->leaks);
    write_lines(json, "unfinished_kernels", lw_text_string(&summary->unfinished_kernels));
    write_lines(json, "advice", lines_under(summary, lw_advice_title));
    write_lines(json, "unused_requests", lines_under(summary, lw_unused_requests_title));
}
