/* Reads the numbers in a spreadsheet's table. Where the file could mean two things, it says so instead of picking one.
 */
#include "libraries/fft/files/sheet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool read_cell(const lw_sheet *page, size_t row, size_t column, lw_number *number) {
    const char *cell = lw_cell(page, row, column);
    if (!*cell)
        return lw_refuse(page->why, "line %zu has no value in column %zu%s", lw_line(page, row), column + 1,
                         row == page->end - 1 ? "; is the file truncated?" : "");
    const char *remedy = column == page->time_column
                             ? "that column holds times, so give --spectrum, or name the others with --column"
                             : "--column and --lines pick what to use";
    return lw_parse_number(cell, page->decimal_mark, number) ||
           lw_refuse(page->why, "line %zu, column %zu: '%.60s' is not a number; %s", lw_line(page, row), column + 1,
                     cell, remedy);
}

static bool read_cells(const lw_sheet *page, lw_array *array) {
    size_t rows = 0, count = 0;
    for (size_t row = page->first; row < page->end; row++)
        rows += lw_width(page, row) > 0;
    bool is_line = rows == 1 || page->column_count == 1, is_complex = false;
    *array = (lw_array){
        is_line ? 1 : 2, {is_line ? rows * page->column_count : rows, page->column_count}, .is_complex = true};
    if (!lw_array_allocate(array, page->why))
        return false;
    for (size_t row = page->first; row < page->end; row++) {
        for (size_t i = 0; i < page->column_count && lw_width(page, row); i++, count++) {
            lw_number number = {0};
            if (!read_cell(page, row, page->columns[i], &number))
                return false;
            array->values[2 * count] = number.re;
            array->values[2 * count + 1] = number.im;
            is_complex |= number.is_complex;
            if (!array->line_of_gap && !(isfinite(number.re) && isfinite(number.im)))
                array->line_of_gap = lw_line(page, row);
        }
    }
    array->is_complex = is_complex;
    for (size_t i = 0; i < count && !is_complex; i++)
        array->values[i] = array->values[2 * i];
    return true;
}

static bool split(lw_sheet *page, char *text, char delimiter) {
    lw_free_cells(&page->table);
    return lw_split_cells(text, delimiter, &page->table, page->why) && lw_find_rows(page);
}

/* Splitting spoils the text, and one column with decimal commas needs a second go: hence the copy. */
static bool split_columns(lw_sheet *page, char *text, char *copy) {
    bool is_split;
    return split(page, copy, 0) && lw_has_split_decimals(page, &is_split) && (!is_split || split(page, text, ';'));
}

bool lw_parse_csv(lw_text *text, const lw_csv_options *options, lw_array *array, lw_text *why) {
    if (strlen(text->data) != text->size)
        return lw_refuse(why, "it has a zero byte at offset %zu; is it damaged?", strlen(text->data));
    lw_sheet page = {.options = options, .why = why};
    char *copy = strdup(text->data);
    bool fine = (copy || lw_refuse(why, "there is no memory for the table")) &&
                split_columns(&page, text->data, copy) && lw_choose_columns(&page) && lw_find_times(&page) &&
                lw_choose_decimal_mark(&page) && read_cells(&page, array) && lw_check_rows(&page) &&
                (!lw_gives_rate(&page) || lw_measure_rate(&page, &array->rate));
    if (fine) {
        lw_note_empty_columns(&page);
        lw_note_times(&page);
    }
    lw_free_cells(&page.table);
    free(page.columns);
    free(copy);
    return fine;
}
