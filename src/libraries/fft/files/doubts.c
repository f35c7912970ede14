/* The lines that could be a sample and also a title, a total or a gap. A wrong guess would shift all the other samples,
 * so each is an error. */
#include "libraries/fft/files/sheet.h"

#include <string.h>

static bool doubt(const lw_sheet *page, size_t row, const char *other_meaning) {
    return lw_refuse(page->why,
                     "line %zu could be data or %s; put # in front of a line that is no data, or give the data's "
                     "lines with --lines",
                     lw_line(page, row), other_meaning);
}

static bool has_stamps(const lw_sheet *page) {
    return lw_is_stamp(lw_label(page, page->model));
}

static bool is_as_wide_as_data(const lw_sheet *page, size_t row) {
    return lw_width(page, row) == lw_width(page, page->model);
}

/* A row with a label and numbers is a setting, such as "Rate,8000", if the data are plainly of another kind. */
static bool looks_like_data(const lw_sheet *page, size_t row) {
    if (lw_has_number(page, row)) {
        bool is_apart = !lw_width(page, page->header - 1);
        bool data_differ = lw_has_dates(page) ? is_apart : has_stamps(page);
        return is_as_wide_as_data(page, row) && !data_differ && !page->is_named;
    }
    if (!lw_is_failed_sample(page, row))
        return false;
    return is_as_wide_as_data(page, row) || (lw_has_dates(page) && !strchr(lw_label(page, row), ' '));
}

static bool looks_like_names(const lw_sheet *page, size_t row) {
    size_t values = 0, names = 0;
    for (size_t column = 0; column < lw_width(page, page->model); column++) {
        if (!lw_is_number_cell(lw_cell(page, page->model, column)))
            continue;
        const char *cell = lw_cell(page, row, column);
        values++;
        names += *cell && !lw_is_stamp(cell);
    }
    bool is_index_unnamed = !*lw_label(page, row) && names + 1 == values;
    return names > 0 && (names == values || is_index_unnamed);
}

/* If the header is really a reading that failed, such as "HIGH", the true one is above it. An empty line shows that it
 * is not, unless the rows have words for labels, and so does the lack of a date. */
static bool has_rival_header(const lw_sheet *page) {
    if (page->is_named || lw_has_dates(page))
        return false;
    for (size_t row = page->header; row-- > 0;) {
        if (!lw_width(page, row) && has_stamps(page))
            return false;
        if (looks_like_names(page, row))
            return true;
    }
    return false;
}

static bool check_titles(const lw_sheet *page) {
    if (page->header == LW_NO_ROW) {
        bool numbers_columns = lw_counts_columns(page, page->first, 0) && page->first + 1 < page->end &&
                               strchr(lw_cell(page, page->first + 1, 0), '.');
        return !numbers_columns || doubt(page, page->first, "the columns' numbers");
    }
    if (has_rival_header(page))
        return doubt(page, page->header, "a header");
    for (size_t row = 0; row < page->header; row++)
        if (looks_like_data(page, row))
            return doubt(page, row, "a title");
    return true;
}

/* Without a header or dates, nothing else tells a block of settings from the first rows. */
static bool check_blocks(const lw_sheet *page) {
    if (has_stamps(page) || (page->header != LW_NO_ROW && looks_like_names(page, page->header)))
        return true;
    for (size_t row = page->first; row < page->end; row++)
        if (!lw_width(page, row))
            return doubt(page, row - 1, "a title");
    return true;
}

static bool check_labels(const lw_sheet *page) {
    bool expects_stamps = has_stamps(page);
    for (size_t row = page->first; row < page->end; row++) {
        const char *label = lw_label(page, row);
        bool is_odd = *label && (expects_stamps ? !lw_is_stamp(label) : lw_names_a_total(label));
        bool ends_without_label = row == page->end - 1 && !*label && *lw_label(page, page->first);
        if (is_odd || ends_without_label)
            return doubt(page, row, row < page->model && expects_stamps ? "a title" : "a total");
    }
    return true;
}

static bool is_one_column(const lw_sheet *page) {
    for (size_t row = page->first; row < page->end; row++)
        if (lw_width(page, row) > page->lead + 1)
            return false;
    return true;
}

/* Among several columns, a row of empty cells is how a spreadsheet saves a space between rows. */
static bool check_empty_rows(const lw_sheet *page) {
    bool is_column = is_one_column(page);
    bool starts_at_header = is_column && page->header != LW_NO_ROW && !page->options->first_line;
    for (size_t row = starts_at_header ? page->header + 1 : page->first; row < page->end; row++) {
        if (lw_width(page, row))
            continue;
        if (is_column)
            return lw_refuse(page->why, "line %zu is empty, so a value may be missing; fill it in or remove the line",
                             lw_line(page, row));
        if (lw_written_width(page, row) > 1 && !page->why->size)
            lw_text_format(page->why, "line %zu has only empty cells, and such rows are left out", lw_line(page, row));
    }
    return true;
}

bool lw_check_rows(const lw_sheet *page) {
    bool is_guessed = !page->options->first_line;
    if (is_guessed && !(check_titles(page) && check_blocks(page) && check_labels(page)))
        return false;
    return check_empty_rows(page);
}
