/* Turns the tally into the sections of the report. */
#include "tools/trace/report/summary.h"

#include "base/status.h"
#include "tools/trace/units.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef enum { SHOW_TIME = 1, SHOW_BYTES = 2, SHOW_COMPILING = 4 } columns;

const char lw_advice_title[] = "Advice", lw_unused_requests_title[] = "Requests that had no effect";

lw_text *lw_add_section(lw_summary *summary, const char *title, bool is_table) {
    lw_section *section = &summary->sections[summary->section_count++];
    *section = (lw_section){.title = title, .is_table = is_table};
    return &section->lines;
}

int lw_by_weight(const void *first, const void *second) {
    const lw_activity *a = *(lw_activity *const *)first, *b = *(lw_activity *const *)second;
    if (a->sum.time != b->sum.time)
        return a->sum.time < b->sum.time ? 1 : -1;
    if (a->sum.count != b->sum.count)
        return a->sum.count < b->sum.count ? 1 : -1;
    return strcmp(a->name, b->name);
}

static void add_time_cell(lw_text *lines, const lw_sum *sum, uint64_t time) {
    lw_text_add(lines, sum->timed ? "\t" : "\t-");
    if (sum->timed)
        lw_format_time(lines, (double)time);
}

static void add_row(lw_text *lines, const lw_activity *activity, columns shown) {
    const lw_sum *sum = &activity->sum;
    lw_text_format(lines, "%s\t%" PRIu64, activity->name, sum->count);
    if (shown & SHOW_TIME) {
        add_time_cell(lines, sum, sum->time);
        add_time_cell(lines, sum, sum->time / LW_MAX(sum->timed, 1));
        add_time_cell(lines, sum, sum->longest);
    }
    if (shown & SHOW_COMPILING) {
        lw_text_add(lines, activity->compiling ? "\t" : "\t-");
        if (activity->compiling)
            lw_format_time(lines, (double)activity->compiling);
    }
    if (shown & SHOW_BYTES) {
        lw_text_add(lines, sum->bytes ? "\t" : "\t-");
        if (sum->bytes)
            lw_format_size(lines, (double)sum->bytes);
    }
    if (shown == (SHOW_TIME | SHOW_BYTES)) {
        bool has_rate = sum->bytes && sum->time && !strstr(activity->name, "Map");
        lw_text_format(lines, has_rate ? "\t%.2f GB/s" : "\t-", (double)sum->bytes / (double)sum->time);
    }
    lw_text_add(lines, "\n");
}

/* `rows` ends with NULL. */
static void add_table(lw_summary *summary, const char *title, const char *heading, void *const *rows, columns shown) {
    if (!rows || !*rows)
        return;
    lw_text *lines = lw_add_section(summary, title, true);
    lw_text_format(lines, "%s%s%s%s%s\n", heading, shown & SHOW_TIME ? "\ttotal\tmean\tlongest" : "",
                   shown & SHOW_COMPILING ? "\twhile compiling" : "", shown & SHOW_BYTES ? "\tbytes" : "",
                   shown == (SHOW_TIME | SHOW_BYTES) ? "\trate" : "");
    for (; *rows; rows++)
        add_row(lines, *rows, shown);
}

static void add_by_function(lw_summary *summary, const char *title, const char *heading, const lw_activity *activities,
                            columns shown) {
    const void *rows[LW_FUNCTION_COUNT + 1] = {0};
    size_t count = 0;
    for (int id = 0; id < LW_FUNCTION_COUNT; id++)
        if (activities[id].sum.count)
            rows[count++] = &activities[id];
    qsort(rows, count, sizeof *rows, lw_by_weight);
    add_table(summary, title, heading, (void *const *)rows, shown);
}

/* Some drivers log their progress even when all is well, so the logs of failures come first. */
static void add_logs(lw_summary *summary, void *const *builds) {
    lw_text *lines = NULL;
    for (int failed = 1; failed >= 0; failed--) {
        for (void *const *row = builds; row && *row; row++) {
            const lw_build *build = *row;
            const char *log = lw_text_string(&build->log);
            log += strspn(log, " \t\r\n");
            if ((build->status != 0) != failed || (!failed && !*log))
                continue;
            lines = lines ? lines : lw_add_section(summary, "Build logs", false);
            lw_text_format(lines, "%s, with options '%s': %s\n", build->activity.name, lw_text_string(&build->options),
                           lw_status_name((int)build->status));
            for (size_t length; *log; log += length + strspn(log + length, "\r\n")) {
                length = strcspn(log, "\r\n");
                lw_text_format(lines, "    %.*s\n", (int)length, log);
            }
        }
    }
}

int lw_by_frequency(const void *first, const void *second) {
    const lw_failure *a = *(lw_failure *const *)first, *b = *(lw_failure *const *)second;
    return a->count != b->count ? (a->count < b->count ? 1 : -1) : strcmp(a->name, b->name);
}

static void add_failures(lw_summary *summary, const char *title, const lw_map *all) {
    void **failures = all->count ? lw_map_sorted(all, lw_by_frequency) : NULL;
    if (!failures)
        return;
    lw_text *lines = lw_add_section(summary, title, true);
    lw_text_add(lines, "call or command\terror\tcount\n");
    for (void **row = failures; *row; row++) {
        const lw_failure *failure = *row;
        lw_text_format(lines, "%s\t%s (%" PRId64 ")\t%" PRIu64 "\n", failure->name,
                       lw_status_name((int)failure->status), failure->status, failure->count);
    }
    free(failures);
}

static int by_command(const void *first, const void *second) {
    uint64_t a = (*(lw_pending_command *const *)first)->call.command;
    uint64_t b = (*(lw_pending_command *const *)second)->call.command;
    return (a > b) - (a < b);
}

static void note_unfinished_kernel(lw_summary *summary, lw_map *noted, const char *name) {
    size_t count_before = noted->count;
    lw_map_obtain(noted, lw_key_of_string(name), 1);
    if (noted->count > count_before)
        lw_text_format(&summary->unfinished_kernels, "%s\n", name);
}

static void add_unfinished(lw_summary *summary, const lw_tally *tally, const lw_session *session, uint64_t end) {
    lw_text *lines = lw_add_section(summary, "Unfinished at the end", false);
    lw_map noted = {0};
    for (const lw_seat *seat = session->seats; seat < session->seats + LW_SEAT_COUNT; seat++) {
        if (seat->begin && seat->begin <= end && seat->function < LW_FUNCTION_COUNT) {
            const char *name = lw_functions[seat->function].name;
            lw_text_format(lines, "thread %" PRIu32 " was in %s", seat->thread, name);
            if (lw_functions[seat->function].role == LW_ROLE_LAUNCHES && memchr(seat->kernel, 0, sizeof seat->kernel)) {
                lw_text_format(lines, ", for kernel %s", seat->kernel);
                note_unfinished_kernel(summary, &noted, seat->kernel);
            }
            lw_text_add(lines, "\n");
            lw_timeline_add(tally->timeline, &(lw_slice){name, "unfinished", seat->process, seat->thread,
                                                         .begin = seat->begin, .end = end});
        }
    }
    void **commands = lw_map_sorted(&tally->pending, by_command);
    for (void **row = commands; row && *row; row++) {
        const lw_pending_command *command = *row;
        lw_text_format(lines, "%s %s was not seen to end\n", command->range.dimensions ? "kernel" : "transfer",
                       command->activity->name);
        if (command->range.dimensions)
            note_unfinished_kernel(summary, &noted, command->activity->name);
    }
    free(commands);
    lw_map_free_with_items(&noted);
}

static void name_suspects(lw_summary *summary, int signal) {
    enum { MOST_NAMED = 5 };
    const char *name = lw_text_string(&summary->unfinished_kernels);
    if (!signal || !*name)
        return;
    bool is_one = !strchr(name, '\n')[1];
    lw_text_format(&summary->headline, ".\nSignal %d (%s) came before the end of kernel%s", signal,
                   lw_describe_signal(signal), is_one ? "" : "s");
    for (int count = 0; *name && count < MOST_NAMED; count++, name = strchr(name, '\n') + 1)
        lw_text_format(&summary->headline, "%s %.*s", count ? "," : "", (int)strcspn(name, "\n"), name);
    if (!is_one)
        lw_text_format(&summary->headline, "%s; --finish tells which was running", *name ? " and others" : "");
}

/* Programs of one name and source differ in these. */
static void add_options(lw_summary *summary, void *const *builds) {
    lw_text *lines = lw_add_section(summary, "Options of the programs that share a name", false);
    for (void *const *row = builds; row && *row; row++) {
        const lw_build *build = *row;
        if (build->shares_name && build->options.size)
            lw_text_format(lines, "%s: %s\n", build->activity.name, build->options.data);
    }
}

static void write_headline(lw_text *headline, const lw_tally *tally, lw_ending ending, const char *name,
                           uint64_t time) {
    lw_sum all = {0};
    for (int id = 0; id < LW_FUNCTION_COUNT; id++) {
        all.count += tally->calls[id].sum.count;
        all.time += tally->calls[id].sum.time;
    }
    if (ending.signal)
        lw_text_format(headline, "%s was killed by signal %d (%s) after ", name, ending.signal,
                       lw_describe_signal(ending.signal));
    else
        lw_text_format(headline, "%s exited with status %d after ", name, ending.exit_code);
    lw_format_time(headline, (double)time);
    if (!all.count) {
        lw_text_add(headline, ", and no OpenCL call reached a driver; if it looked for one, run `lanework doctor`");
        return;
    }
    lw_text_format(headline, "; %" PRIu64 " OpenCL call%s", all.count, all.count == 1 ? "" : "s");
    if (tally->process_count > 1)
        lw_text_format(headline, " in %" PRIu64 " processes", tally->process_count);
    lw_text_add(headline, " took ");
    lw_format_time(headline, (double)all.time);
}

static bool has_waited_for_compiler(const lw_tally *tally) {
    for (int id = 0; id < LW_FUNCTION_COUNT; id++)
        if (tally->calls[id].compiling)
            return true;
    return false;
}

void lw_summarize(lw_summary *summary, const lw_tally *tally, const lw_program *program, const char *name,
                  uint64_t end) {
    uint64_t run_time = summary->run_time = end - tally->timeline->start;
    write_headline(&summary->headline, tally, program->ending, name, run_time);
    void **kernels = lw_map_sorted(&tally->kernels, lw_by_weight),
         **builds = lw_map_sorted(&tally->builds, lw_by_weight);
    add_table(summary, "Kernels, on the device", "kernel\tlaunches", kernels, SHOW_TIME);
    add_by_function(summary, "Transfers, on the device", "command\tcount", tally->transfers, SHOW_TIME | SHOW_BYTES);
    add_by_function(summary, "Calls, on the host", "function\tcalls", tally->calls,
                    has_waited_for_compiler(tally) ? SHOW_TIME | SHOW_COMPILING : SHOW_TIME);
    void **compilations = lw_map_sorted(&tally->compilations, lw_by_weight);
    add_table(summary, "Compiling, in the driver", "kernel\treason\tresult\ttimes", compilations, SHOW_TIME);
    add_table(summary, "Builds", "program\tbuilds", builds, SHOW_TIME);
    add_options(summary, builds);
    add_logs(summary, builds);
    add_failures(summary, "Failures", &tally->failures);
    add_failures(summary, "Queries that had no answer, which is usually harmless", &tally->unanswered);
    if (!program->ending.signal)
        add_by_function(summary, "Leaked objects", "made by\tobjects", tally->leaks, SHOW_BYTES);
    add_unfinished(summary, tally, program->session, end);
    name_suspects(summary, program->ending.signal);
    lw_advise(tally, run_time, lw_add_section(summary, lw_advice_title, false));
    free(kernels);
    free(builds);
    free(compilations);
}

void lw_summary_free(lw_summary *summary) {
    lw_text_free(&summary->headline);
    lw_text_free(&summary->unfinished_kernels);
    while (summary->section_count > 0)
        lw_text_free(&summary->sections[--summary->section_count].lines);
}
