/* The report on a run, as sections that a terminal and the web page both show. Start from {0}. */
#pragma once

#include "base/json.h"
#include "tools/trace/report/program.h"
#include "tools/trace/report/tally.h"

typedef struct {
    const char *title;
    bool is_table; /* then the first line is the heading, and tabs part the cells */
    lw_text lines;
} lw_section;

enum { LW_MAX_SECTIONS = 16 };

typedef struct {
    lw_text headline;
    lw_section sections[LW_MAX_SECTIONS];
    size_t section_count;
    uint64_t run_time;
    lw_text unfinished_kernels; /* their names, a line each, and each once */
} lw_summary;

/* For a program that ended at the time `end`. */
void lw_summarize(lw_summary *summary, const lw_tally *tally, const lw_program *program, const char *name,
                  uint64_t end);
void lw_summary_free(lw_summary *summary);

/* Returns its lines, to be filled. A section without any is not shown. */
lw_text *lw_add_section(lw_summary *summary, const char *title, bool is_table);

/* Appends a line for each habit that plainly costs the program time. */
void lw_advise(const lw_tally *tally, uint64_t run_time, lw_text *lines);

/* The text leaves out the tail of a long section. */
void lw_summary_as_text(const lw_summary *summary, lw_text *text);
lw_text lw_summary_as_json(const lw_summary *summary);

/* The report for scripts, as fields of the object that is open. */
void lw_write_tally(lw_json *json, const lw_tally *tally, const lw_summary *summary);

extern const char lw_advice_title[], lw_unused_requests_title[];

/* Orders for lw_map_sorted: of lw_activity, the longest first, and of lw_failure, the most frequent first. */
int lw_by_weight(const void *first, const void *second);
int lw_by_frequency(const void *first, const void *second);
