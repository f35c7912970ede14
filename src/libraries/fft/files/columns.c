/* Chooses a table's columns, and makes sure that every row has its cells in them. */
#include "libraries/fft/files/sheet.h"

#include <stdlib.h>
#include <string.h>

static bool is_empty_column(const lw_sheet *page, size_t column) {
    for (size_t row = page->first; row < page->end; row++)
        if (*lw_cell(page, row, column))
            return false;
    return true;
}

static bool counts_rows(const lw_sheet *page) {
    unsigned long expected = strtoul(lw_cell(page, page->first, 0), NULL, 10);
    for (size_t row = page->first; row < page->end; row++) {
        char *end;
        if (lw_width(page, row) && (strtoul(lw_cell(page, row, 0), &end, 10) != expected++ || *end))
            return false;
    }
    return true;
}

/* What pandas and R put in front: no name, and the rows' numbers. */
static bool has_index_column(const lw_sheet *page) {
    return page->header != LW_NO_ROW && !*lw_cell(page, page->header, 0) &&
           lw_width(page, page->header) == lw_width(page, page->first) && counts_rows(page);
}

/* R may also leave out the empty cell above them. */
static bool may_have_index_column(const lw_sheet *page) {
    return page->header != LW_NO_ROW && page->header + 1 == page->first &&
           lw_written_width(page, page->header) + 1 == lw_width(page, page->first) &&
           strcmp(lw_cell(page, page->first, 0), "1") == 0 && counts_rows(page);
}

/* R writes no name above its rows' names, and where blanks part the cells, a name of two words looks like two. */
static bool names_may_be_shifted(const lw_sheet *page, size_t width) {
    if (page->table.delimiter == ' ')
        return lw_width(page, page->header) != width;
    return lw_written_width(page, page->header) + 1 == width && lw_width(page, page->first) == width;
}

static size_t widest_row(const lw_sheet *page) {
    size_t width = 0;
    for (size_t row = page->first; row < page->end; row++)
        width = LW_MAX(width, lw_width(page, row));
    return width;
}

bool lw_find_column(const lw_sheet *page, const char *name, size_t *result) {
    size_t matches = 0, found = 0, width = widest_row(page);
    for (size_t column = 0; page->is_named && column < lw_width(page, page->header); column++) {
        if (strcasecmp(lw_cell(page, page->header, column), name) == 0) {
            found = column;
            matches++;
        }
    }
    char *end;
    size_t number = strtoul(name, &end, 10);
    if (matches > 1)
        return lw_refuse(page->why, "%zu columns are named '%s'; give a number instead", matches, name);
    if (matches && names_may_be_shifted(page, width))
        return lw_refuse(page->why,
                         "line %zu has %zu names for %zu columns, so '%s' is ambiguous; give a number instead",
                         lw_line(page, page->header), lw_width(page, page->header), width, name);
    if (!matches && (*end || number < 1 || number > width))
        return lw_refuse(page->why, "it has no column '%s'; they are numbered from 1 to %zu", name, width);
    *result = matches ? found : number - 1;
    return true;
}

/* In a single row, an empty column is a missing value. */
static bool add_all_columns(lw_sheet *page, size_t width) {
    if (may_have_index_column(page))
        return lw_refuse(page->why, "column 1 could be data or the rows' numbers; choose the columns with --column");
    bool is_one_row = page->first + 1 == page->end;
    for (size_t column = has_index_column(page); column < width; column++)
        if (is_one_row || !is_empty_column(page, column))
            page->columns[page->column_count++] = column;
    return true;
}

static size_t width_of_values(const lw_sheet *page, size_t row) {
    size_t width = lw_width(page, row);
    while (width > 0 && !lw_is_number_cell(lw_cell(page, row, width - 1)))
        width--;
    return width;
}

/* With a cell too few or too many, a row would give the value of another column. Only notes may trail. */
static bool check_widths(const lw_sheet *page) {
    size_t shortest = page->first;
    for (size_t row = page->first; row < page->end; row++)
        if (lw_width(page, row) && lw_written_width(page, row) < lw_written_width(page, shortest))
            shortest = row;
    for (size_t row = page->first; row < page->end; row++)
        if (lw_width(page, row) > lw_written_width(page, shortest) &&
            width_of_values(page, row) > width_of_values(page, shortest))
            return lw_refuse(page->why, "line %zu has %zu cells and line %zu has %zu, so the columns do not line up",
                             lw_line(page, shortest), lw_written_width(page, shortest), lw_line(page, row),
                             lw_width(page, row));
    return true;
}

void lw_note_empty_columns(const lw_sheet *page) {
    if (page->options->column_count || page->header == LW_NO_ROW || page->header + 1 != page->first ||
        lw_width(page, page->header) < page->column_count)
        return;
    for (size_t column = 0; column < lw_width(page, page->header) && !page->why->size; column++)
        if (*lw_cell(page, page->header, column) && is_empty_column(page, column))
            lw_text_format(page->why, "column %zu has a name and no values, and is left out", column + 1);
}

bool lw_choose_columns(lw_sheet *page) {
    const lw_csv_options *options = page->options;
    size_t width = widest_row(page);
    page->columns = calloc(width + options->column_count, sizeof *page->columns);
    if (!page->columns)
        return lw_refuse(page->why, "there is no memory for the table");
    for (size_t i = 0; i < options->column_count; i++)
        if (!lw_find_column(page, options->columns[i], &page->columns[page->column_count++]))
            return false;
    return options->column_count ? check_widths(page) : add_all_columns(page, width);
}
