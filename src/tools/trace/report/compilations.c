/* Sums up the runs of the driver's compiler, and finds the calls that waited for them. */
#include "tools/trace/report/tally.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    uint64_t begin, end;
} span;

static span *last_span(const lw_text *spans) {
    return spans->size ? (span *)(spans->data + spans->size) - 1 : NULL;
}

/* Compilations come nearly in the order of their ends. Those that ran side by side become one span. */
static void add_span(lw_text *spans, span added) {
    for (const span *last; (last = last_span(spans)) && last->end >= added.begin; spans->size -= sizeof *last)
        added = (span){LW_MIN(added.begin, last->begin), LW_MAX(added.end, last->end)};
    lw_text_append(spans, &added, sizeof added);
}

/* A call that has waited for a compilation is recorded after it. */
uint64_t lw_time_while_compiling(const lw_traced_process *process, const lw_record *call) {
    const span *spans = (const span *)process->compiling.data;
    uint64_t time = 0;
    for (size_t i = process->compiling.size / sizeof *spans; i > 0 && spans[i - 1].end > call->begin; i--) {
        uint64_t begin = LW_MAX(spans[i - 1].begin, call->begin), end = LW_MIN(spans[i - 1].end, call->end);
        time += end > begin ? end - begin : 0;
    }
    return time;
}

static const char *result_of(const lw_traced_compilation *compilation) {
    if (*compilation->trial_result)
        return compilation->trial_result;
    if (compilation->has_failed)
        return compilation->is_optional ? "unfinished" : "failed";
    if (!*compilation->kernel)
        return "program";
    return compilation->is_quick ? "quick code" : "best code";
}

static const char *name_of(const lw_traced_compilation *compilation) {
    return *compilation->kernel ? compilation->kernel : "(whole program)";
}

/* A row's name is its first three cells. */
static lw_activity *row_for(lw_tally *tally, const lw_traced_compilation *compilation) {
    lw_text cells = {0};
    if (compilation->is_cached)
        lw_text_add(&cells, "(any)\tfound in the cache\t-");
    else if (*compilation->trial_result)
        lw_text_format(&cells, "%s\ttrial of %s\t%s", name_of(compilation), compilation->reason,
                       result_of(compilation));
    else
        lw_text_format(&cells, "%s\t%s%s\t%s", name_of(compilation), compilation->reason,
                       compilation->is_optional ? ", in the background" : "", result_of(compilation));
    lw_activity *row = lw_activity_named(&tally->compilations, lw_text_string(&cells));
    lw_text_free(&cells);
    return row;
}

static void name_track(lw_tally *tally, lw_traced_process *process, const lw_record *record) {
    bool *is_named = lw_map_obtain(&process->compiling_threads, record->thread, sizeof *is_named);
    if (!is_named || *is_named)
        return;
    *is_named = true;
    lw_timeline_name(tally->timeline, record->process, record->thread, "the driver's compiler");
}

void lw_add_compilation(lw_tally *tally, lw_traced_process *process, const lw_record *record,
                        const lw_traced_compilation *compilation) {
    lw_activity *row = row_for(tally, compilation);
    if (row)
        lw_add_whole(&row->sum, record);
    if (!compilation->is_cached && !compilation->is_optional)
        add_span(&process->compiling, (span){record->begin, record->end});
    if (compilation->is_background)
        name_track(tally, process, record);
    lw_text name = {0};
    lw_text_format(&name, "%s %s", *compilation->trial_result ? "measure" : "compile", name_of(compilation));
    lw_timeline_add(tally->timeline, &(lw_slice){lw_text_string(&name), "compile", record->process, record->thread,
                                                 record->begin, record->end, .reason = compilation->reason,
                                                 .result = compilation->is_cached ? "cached" : result_of(compilation)});
    lw_text_free(&name);
}
