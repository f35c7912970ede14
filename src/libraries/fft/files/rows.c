/* Finds where a table's data begin. It takes a row that is surely data, and goes up from there to the header. All that
 * is below the header is data, but for its units: a row that is wrong is then an error, and is never skipped. */
#include "libraries/fft/files/sheet.h"

#include <stdio.h>
#include <string.h>

bool lw_counts_columns(const lw_sheet *page, size_t row, size_t first_column) {
    for (size_t column = first_column; column < lw_width(page, row); column++) {
        char name[24];
        snprintf(name, sizeof name, "%zu", column - first_column);
        if (strcmp(lw_cell(page, row, column), name) != 0)
            return false;
    }
    return lw_width(page, row) > 1;
}

/* What pandas writes above an index and columns that have no names: ",0,1,2". */
static bool is_numbered_header(const lw_sheet *page, size_t row) {
    return !*lw_cell(page, row, 0) && lw_counts_columns(page, row, 1) && row + 1 < lw_row_count(&page->table) &&
           strcmp(lw_cell(page, row + 1, 0), "0") == 0;
}

bool lw_has_number(const lw_sheet *page, size_t row) {
    for (size_t column = 0; column < lw_width(page, row); column++)
        if (lw_is_number_cell(lw_cell(page, row, column)))
            return !is_numbered_header(page, row);
    return false;
}

static bool holds_values(const lw_sheet *page, size_t column) {
    return lw_is_number_cell(lw_cell(page, page->model, column));
}

/* Of a row without numbers. It is one if it has a date as the data have, or only gaps where they have values. */
bool lw_is_failed_sample(const lw_sheet *page, size_t row) {
    const char *label = lw_label(page, row);
    if (lw_has_dates(page) && *label && !lw_is_failed_reading(label))
        return lw_is_stamp(label) && lw_written_width(page, row) > page->lead + 1;
    bool has_gap = false;
    for (size_t column = 0; column < lw_written_width(page, row); column++) {
        const char *cell = lw_cell(page, row, column);
        if (holds_values(page, column) && *cell && !lw_is_failed_reading(cell))
            return lw_has_dates(page) && lw_is_stamp(label);
        has_gap |= holds_values(page, column);
    }
    return has_gap && lw_width(page, row) && !is_numbered_header(page, row);
}

static bool holds_units(const lw_sheet *page, size_t row) {
    if (!lw_width(page, row) || lw_has_number(page, row) || lw_is_failed_sample(page, row))
        return false;
    for (size_t column = 0; column < lw_width(page, row); column++)
        if (holds_values(page, column) && lw_is_unit(lw_cell(page, row, column)))
            return true;
    return lw_has_dates(page) && !lw_is_stamp(lw_label(page, row));
}

static void find_lead(lw_sheet *page) {
    page->lead = SIZE_MAX;
    for (size_t row = page->first; row < page->end && page->lead; row++) {
        size_t column = 0;
        while (column < lw_width(page, row) && !*lw_cell(page, row, column))
            column++;
        if (column < page->lead && lw_has_number(page, row))
            page->lead = column;
    }
}

/* A setting such as "Rate,8000" has a number too, so where the rows have words for labels, only the last is sure. */
static void find_model(lw_sheet *page) {
    page->model = LW_NO_ROW;
    for (size_t row = page->first; row < page->end; row++) {
        if (!lw_has_number(page, row))
            continue;
        page->model = row;
        if (lw_is_stamp(lw_label(page, row)) || lw_is_failed_reading(lw_label(page, row)))
            return;
    }
}

static bool is_chosen_name(const lw_csv_options *options, const char *cell) {
    for (size_t i = 0; i < options->column_count; i++)
        if (strcasecmp(cell, options->columns[i]) == 0)
            return true;
    return options->time_column && strcasecmp(cell, options->time_column) == 0;
}

static bool has_chosen_name(const lw_sheet *page, size_t row) {
    for (size_t column = 0; column < lw_width(page, row); column++)
        if (is_chosen_name(page->options, lw_cell(page, row, column)))
            return !lw_has_number(page, row) && !is_numbered_header(page, row);
    return false;
}

static bool are_equal(const lw_sheet *page, size_t row, size_t other) {
    for (size_t column = 0; column < lw_width(page, row); column++)
        if (strcmp(lw_cell(page, row, column), lw_cell(page, other, column)) != 0)
            return false;
    return lw_width(page, row) == lw_width(page, other);
}

/* Of a header that is repeated, the first. */
static size_t find_named_header(const lw_sheet *page, size_t below) {
    size_t found = LW_NO_ROW;
    for (size_t row = below; row-- > 0;)
        if (found == LW_NO_ROW ? has_chosen_name(page, row) : are_equal(page, row, found))
            found = row;
    return found;
}

static bool may_end_the_titles(const lw_sheet *page, size_t row) {
    if (lw_has_number(page, row))
        return lw_is_stamp(lw_label(page, page->model)) && !lw_width(page, row + 1);
    return lw_width(page, row) && !lw_is_failed_sample(page, row);
}

static size_t guess_header(const lw_sheet *page, size_t below) {
    for (size_t row = below; row-- > 0;) {
        if (!may_end_the_titles(page, row))
            continue;
        bool has_names_above = row > 0 && !lw_has_number(page, row - 1) && may_end_the_titles(page, row - 1) &&
                               lw_width(page, row - 1) >= lw_width(page, row);
        bool is_by_date_alone = lw_has_dates(page) && !lw_is_unit(lw_cell(page, row, lw_width(page, row) - 1));
        return has_names_above && holds_units(page, row) && !is_by_date_alone ? row - 1 : row;
    }
    return LW_NO_ROW;
}

static void keep_chosen_lines(lw_sheet *page) {
    const lw_csv_options *options = page->options;
    page->first = 0;
    page->end = lw_row_count(&page->table);
    while (page->first < page->end && lw_line(page, page->first) < options->first_line)
        page->first++;
    while (page->end > page->first && options->last_line && lw_line(page, page->end - 1) > options->last_line)
        page->end--;
}

bool lw_find_rows(lw_sheet *page) {
    bool is_given = page->options->first_line;
    keep_chosen_lines(page);
    find_lead(page);
    find_model(page);
    if (page->model == LW_NO_ROW)
        return lw_refuse(page->why, "it holds no numbers%s", is_given ? " in those lines" : "");

    size_t below = is_given ? page->first : page->model;
    page->header = find_named_header(page, below);
    page->is_named = page->header != LW_NO_ROW;
    if (!page->is_named)
        page->header = guess_header(page, below);

    if (!is_given && page->header != LW_NO_ROW) {
        page->first = page->header + 1;
        while (holds_units(page, page->first))
            page->first++;
    }
    while (!lw_width(page, page->first))
        page->first++;
    while (!lw_width(page, page->end - 1))
        page->end--;
    return true;
}
