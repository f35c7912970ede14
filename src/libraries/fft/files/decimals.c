/* Tells whether a table's commas and points part decimals, thousands or cells. */
#include "libraries/fft/files/sheet.h"

#include <stdio.h>
#include <string.h>

/* Any number that only one mark explains settles it. In a file with commas between its cells, or with one column, a
 * point is the custom; elsewhere 1.234 may be a thousand. */
bool lw_choose_decimal_mark(lw_sheet *page) {
    const char *doubtful = NULL;
    size_t doubtful_line = 0;
    bool reads_times = lw_gives_rate(page);
    page->decimal_mark = page->options->decimal_mark;
    for (size_t row = page->first; row < page->end && !page->decimal_mark; row++) {
        for (size_t i = 0; i < page->column_count + reads_times && !page->decimal_mark; i++) {
            const char *cell = lw_cell(page, row, i < page->column_count ? page->columns[i] : page->time_column);
            lw_number by_point, by_comma;
            bool point = lw_parse_number(cell, '.', &by_point), comma = lw_parse_number(cell, ',', &by_comma);
            if (point != comma)
                page->decimal_mark = point ? '.' : ',';
            if (point && comma && !doubtful && strpbrk(cell, page->table.delimiter == ';' ? ".," : ",")) {
                doubtful = cell;
                doubtful_line = lw_line(page, row);
            }
        }
    }
    if (!page->decimal_mark && doubtful)
        return lw_refuse(page->why,
                         "line %zu: '%s' is ambiguous, as its mark may part thousands or decimals; give --decimal . "
                         "or --decimal ,",
                         doubtful_line, doubtful);
    page->decimal_mark = page->decimal_mark ? page->decimal_mark : '.';
    return true;
}

/* Whether the row is one number that has been split at its decimal comma. */
static bool joins_as_number(const lw_sheet *page, size_t row) {
    char joined[512]; /* more than any number */
    lw_number number;
    snprintf(joined, sizeof joined, "%s,%s", lw_cell(page, row, 0), lw_cell(page, row, 1));
    return lw_width(page, row) == 2 && lw_parse_number(joined, ',', &number);
}

/* The first row that could be one number with a decimal comma as well as two, if all rows could. */
static size_t find_split_decimal(const lw_sheet *page) {
    size_t found = LW_NO_ROW;
    if (page->table.delimiter != ',' || page->table.was_declared)
        return LW_NO_ROW;
    for (size_t row = page->first; row < page->end; row++) {
        const char *whole = lw_cell(page, row, 0), *fraction = lw_cell(page, row, 1);
        if (lw_width(page, row) > 2 || (*fraction && (*fraction < '0' || *fraction > '9' || !*whole)) ||
            strpbrk(whole, ",ij") || strchr(fraction, '.') || (strchr(whole, '.') && strlen(strrchr(whole, '.')) != 4))
            return LW_NO_ROW;
        if (*fraction && !lw_is_number_cell(whole) && !joins_as_number(page, row))
            return LW_NO_ROW;
        found = *fraction ? LW_MIN(found, row) : found;
    }
    return found;
}

bool lw_has_split_decimals(const lw_sheet *page, bool *is_split) {
    bool has_names = page->header != LW_NO_ROW && !joins_as_number(page, page->header); /* as (1,5) does */
    size_t row = find_split_decimal(page), names = has_names ? lw_width(page, page->header) : 0;
    char given = page->options->decimal_mark;
    *is_split = row != LW_NO_ROW && (given ? given == ',' : names == 1);
    if (row == LW_NO_ROW || given || names)
        return true;
    return lw_refuse(page->why,
                     "line %zu: '%s,%s' is ambiguous, as it may be one number or two; give --decimal , for one or "
                     "--decimal . for two",
                     lw_line(page, row), lw_cell(page, row, 0), lw_cell(page, row, 1));
}
