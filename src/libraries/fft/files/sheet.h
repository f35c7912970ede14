/* A spreadsheet's table while it is read. Each step fills in more of it, and returns false with the cause in `why`. */
#pragma once

#include "libraries/fft/files/cells.h"
#include "libraries/fft/files/files.h"

#include <stdint.h>

#define LW_NO_ROW SIZE_MAX
#define LW_NO_COLUMN SIZE_MAX

typedef struct {
    const lw_csv_options *options;
    lw_text *why;
    lw_cells table;

    size_t first, end; /* the rows of data, of which the first and the last are not empty */
    size_t header;     /* the names above them, or else the last title, or LW_NO_ROW */
    bool is_named;     /* --column names a cell of the header */
    size_t model;      /* a row that is surely data, and shows what the others are like */
    size_t lead;       /* the first column that is in use, where rows have their labels or times */

    size_t *columns, column_count; /* the chosen ones; owned */
    char decimal_mark;
    size_t time_column; /* or LW_NO_COLUMN */
} lw_sheet;

bool lw_find_rows(lw_sheet *page);
/* Refuses a table where a line could be a sample and also something else. */
bool lw_check_rows(const lw_sheet *page);
bool lw_choose_columns(lw_sheet *page);
/* By its name, or its number from 1. */
bool lw_find_column(const lw_sheet *page, const char *name, size_t *column);
/* Finds the column of times, and takes it from the chosen ones unless times are data. */
bool lw_find_times(lw_sheet *page);
bool lw_measure_rate(const lw_sheet *page, double *rate);
/* For after a success: it may leave a warning. */
void lw_note_times(const lw_sheet *page);
/* For after a success: it may leave a warning. */
void lw_note_empty_columns(const lw_sheet *page);
/* Whether the commas that the table was split at are decimal marks within one column. */
bool lw_has_split_decimals(const lw_sheet *page, bool *is_split);
bool lw_choose_decimal_mark(lw_sheet *page);

/* `list` has a blank before and after each word. */
bool lw_is_listed(const char *list, const char *word, size_t size, bool ignores_case);

/* What a cell is. A stamp is a number, a date or a time. */
bool lw_is_number_cell(const char *cell);
bool lw_is_stamp(const char *cell);
bool lw_is_failed_reading(const char *cell);
bool lw_is_unit(const char *cell);
bool lw_names_a_total(const char *cell);

/* In seconds, and in two parts, since a date leaves a double too few digits for the fraction. */
typedef struct {
    double whole, fraction;
    double period; /* after which such times start again, or 0 */
} lw_moment;
/* `is_day_first` says how to read 01/02/2024. */
bool lw_parse_stamp(const char *cell, bool is_day_first, lw_moment *moment);

/* What a row is. */
bool lw_has_number(const lw_sheet *page, size_t row);
bool lw_counts_columns(const lw_sheet *page, size_t row, size_t first_column);
bool lw_is_failed_sample(const lw_sheet *page, size_t row);

static inline const char *lw_cell(const lw_sheet *page, size_t row, size_t column) {
    return lw_cell_at(&page->table, row, column);
}

static inline const char *lw_label(const lw_sheet *page, size_t row) {
    return lw_cell(page, row, page->lead);
}

static inline bool lw_has_dates(const lw_sheet *page) {
    const char *label = lw_label(page, page->model);
    return lw_is_stamp(label) && !lw_is_number_cell(label);
}

static inline bool lw_gives_rate(const lw_sheet *page) {
    return page->time_column != LW_NO_COLUMN && page->options->use_of_times == LW_TIMES_GIVE_RATE;
}

/* 0 for an empty row. */
static inline size_t lw_width(const lw_sheet *page, size_t row) {
    return lw_row_at(&page->table, row)->count;
}

static inline size_t lw_written_width(const lw_sheet *page, size_t row) {
    return lw_row_at(&page->table, row)->written_count;
}

static inline size_t lw_line(const lw_sheet *page, size_t row) {
    return lw_row_at(&page->table, row)->line;
}
