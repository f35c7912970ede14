/* Finds the numbers in a spreadsheet's table: below its titles, and between its empty rows and columns. Where the file
 * could mean two things, it says so instead of picking one. */
#include "fft/files/cells.h"
#include "fft/files/files.h"

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NO_ROW SIZE_MAX

typedef struct {
    lw_cells table;
    const lw_csv_options *options;
    size_t rows, header, first_data;
    size_t *columns, column_count;
    char decimal_mark;
    lw_text *why;
} sheet;

static const char *cell_at(const sheet *page, size_t row, size_t column) {
    return lw_cell_at(&page->table, row, column);
}

static size_t width_of(const sheet *page, size_t row) {
    return lw_row_at(&page->table, row)->count;
}

static size_t line_of(const sheet *page, size_t row) {
    return lw_row_at(&page->table, row)->line;
}

static bool is_number(const char *cell) {
    lw_number number;
    return lw_parse_number(cell, '.', &number) || lw_parse_number(cell, ',', &number);
}

/* What pandas writes above columns that have no names: ",0,1,2". */
static bool counts_columns(const sheet *page, size_t row, size_t first) {
    for (size_t column = first; column < width_of(page, row); column++) {
        char name[24];
        snprintf(name, sizeof name, "%zu", column - first);
        if (strcmp(cell_at(page, row, column), name) != 0)
            return false;
    }
    return width_of(page, row) > 1 && (first == 0 || !*cell_at(page, row, 0));
}

static bool has_number(const sheet *page, size_t row) {
    if (row == 0 && page->rows > 1 && counts_columns(page, 0, 1) && strcmp(cell_at(page, 1, 0), "0") == 0)
        return false;
    for (size_t column = 0; column < width_of(page, row); column++)
        if (is_number(cell_at(page, row, column)))
            return true;
    return false;
}

static bool starts_with_word(const sheet *page, size_t row) {
    return *cell_at(page, row, 0) && !is_number(cell_at(page, row, 0));
}

/* Or a time. No title's label begins with a digit. */
static bool starts_with_date(const sheet *page, size_t row) {
    return starts_with_word(page, row) && isdigit((unsigned char)*cell_at(page, row, 0));
}

static bool marks_gap(const char *cell) {
    static const char *const marks[] = {"?", "n/a", "na", "null", "none"};
    for (size_t i = 0; i < LW_COUNT(marks); i++)
        if (strcasecmp(cell, marks[i]) == 0)
            return true;
    return cell[0] == '#' && (strcmp(cell, "#N/A") == 0 || strpbrk(cell, "!?")); /* a spreadsheet's error */
}

/* Above a single column, this is more likely a first value gone wrong than the column's name. */
static bool is_failed_value(const char *cell) {
    if (!*cell || marks_gap(cell))
        return true;
    lw_number number;
    const char *last_word = strrchr(cell, ' ');
    return last_word ? strchr(last_word, '.') && lw_parse_number(last_word, '.', &number)
                     : cell[1] && strchr("#+-.0123456789", *cell);
}

/* Whether a row has only gaps where `sample` has numbers, and whether any is marked as one. */
static bool lacks_its_values(const sheet *page, size_t row, size_t sample, bool *is_marked) {
    *is_marked = false;
    for (size_t column = 0; column < width_of(page, sample); column++) {
        const char *cell = cell_at(page, row, column);
        if (!*cell || !is_number(cell_at(page, sample, column)))
            continue;
        if (!marks_gap(cell))
            return false;
        *is_marked = true;
    }
    return width_of(page, row) > 0;
}

/* First rows whose values are all missing must not pass for titles, or the signal would silently start later. With only
 * empty cells they look like titles, so those count as data only right below a header. */
static void reclaim_first_rows(sheet *page) {
    size_t sample = page->first_data, row = sample;
    for (bool is_marked; row > 0 && lacks_its_values(page, row - 1, sample, &is_marked); row--)
        page->first_data = is_marked ? row - 1 : page->first_data;
    if (row > 0 && width_of(page, row - 1) == width_of(page, sample))
        page->first_data = row;
    if (page->first_data < sample)
        page->header = page->first_data - 1;
    if (page->header + 1 == page->first_data && page->header != NO_ROW && width_of(page, page->header) == 1 &&
        is_failed_value(cell_at(page, page->header, 0)))
        page->first_data = page->header;
}

/* Whether a row after a gap goes on with the labelled rows before it. */
static bool resumes_data(const sheet *page, size_t row) {
    if (page->first_data == NO_ROW)
        return false;
    return page->header != NO_ROW ? starts_with_word(page, row)
                                  : starts_with_date(page, page->first_data) && starts_with_date(page, row);
}

static bool has_header_above_date(const sheet *page, size_t row) {
    return row > 0 && starts_with_date(page, row) && width_of(page, row - 1) == width_of(page, row) &&
           !starts_with_date(page, row - 1) && !has_number(page, row - 1);
}

/* A logger writes its settings, then a header, then dated rows. Returns that header, or 0. */
static size_t skip_settings(const sheet *page) {
    size_t row = 0;
    while (row < page->rows &&
           (!has_number(page, row) || (starts_with_word(page, row) && !starts_with_date(page, row))))
        row++;
    return row < page->rows && has_header_above_date(page, row) ? row - 1 : 0;
}

/* Rows without numbers are titles, and the last of them is the header. So are labelled values ("Rate,44100") that a
 * header or an empty row parts from the data; without that, such a row could be data with a slip in it. */
static bool find_data(sheet *page) {
    page->header = page->first_data = NO_ROW;
    for (size_t row = skip_settings(page); row < page->rows; row++) {
        if (!has_number(page, row)) {
            size_t later = row;
            while (later < page->rows && page->first_data != NO_ROW && !has_number(page, later))
                later++;
            if (later == page->rows || resumes_data(page, later))
                break;
            page->header = width_of(page, row) ? row : page->header;
            page->first_data = NO_ROW;
            continue;
        }
        page->first_data = LW_MIN(page->first_data, row);
        if (!starts_with_word(page, row))
            break;
    }
    if (page->first_data == NO_ROW)
        return lw_refuse(page->why, "it holds no numbers");
    reclaim_first_rows(page);
    return true;
}

static bool is_empty_column(const sheet *page, size_t column) {
    for (size_t row = page->first_data; row < page->rows; row++)
        if (*cell_at(page, row, column))
            return false;
    return true;
}

static bool counts_rows(const sheet *page) {
    unsigned long expected = strtoul(cell_at(page, page->first_data, 0), NULL, 10);
    for (size_t row = page->first_data; row < page->rows; row++) {
        char *end;
        if (width_of(page, row) && (strtoul(cell_at(page, row, 0), &end, 10) != expected++ || *end))
            return false;
    }
    return true;
}

/* What pandas and R put in front: no name, and the rows' numbers. */
static bool is_index_column(const sheet *page) {
    return page->header != NO_ROW && !*cell_at(page, page->header, 0) &&
           width_of(page, page->header) == width_of(page, page->first_data) && counts_rows(page);
}

/* R writes no name above its rows' names, and where blanks part the cells, a name of two words looks like two. */
static bool may_be_shifted(const sheet *page, size_t names, size_t width) {
    return page->table.delimiter == ' '
               ? width_of(page, names) != width
               : lw_written_cells(&page->table, names) + 1 == width && width_of(page, page->first_data) == width;
}

static bool find_column(sheet *page, const char *name, size_t width) {
    size_t matches = 0, found = 0, names = NO_ROW;
    /* A row of units may lie between the names and the data. */
    for (size_t row = page->header; row != NO_ROW && !matches && width_of(page, row) && !has_number(page, row); row--) {
        for (size_t column = 0; column < width; column++) {
            if (strcasecmp(cell_at(page, row, column), name) == 0) {
                found = column;
                names = row;
                matches++;
            }
        }
    }
    char *end;
    size_t number = strtoul(name, &end, 10);
    if (matches > 1)
        return lw_refuse(page->why, "%zu columns are named '%s'; give a number instead", matches, name);
    if (matches && may_be_shifted(page, names, width))
        return lw_refuse(page->why,
                         "line %zu has %zu names for %zu columns, so '%s' is ambiguous; give a number instead",
                         line_of(page, names), width_of(page, names), width, name);
    if (!matches && (*end || number < 1 || number > width))
        return lw_refuse(page->why, "it has no column '%s'; they are numbered from 1 to %zu", name, width);
    page->columns[page->column_count++] = matches ? found : number - 1;
    return true;
}

static bool choose_columns(sheet *page) {
    size_t width = 0;
    for (size_t row = page->first_data; row < page->rows; row++)
        width = LW_MAX(width, width_of(page, row));
    page->columns = calloc(width + page->options->column_count + 1, sizeof *page->columns);
    if (!page->columns)
        return lw_refuse(page->why, "there is no memory for the table");
    for (size_t i = 0; i < page->options->column_count; i++)
        if (!find_column(page, page->options->columns[i], width))
            return false;
    for (size_t column = is_index_column(page); column < width && !page->options->column_count; column++)
        if (!is_empty_column(page, column))
            page->columns[page->column_count++] = column;
    return true;
}

/* Any number that only one mark explains settles it. In a file with commas between its cells, or with one column, a
 * point is the custom; elsewhere 1.234 may be a thousand. */
static bool choose_decimal_mark(sheet *page) {
    const char *doubtful = NULL;
    size_t doubtful_line = 0;
    page->decimal_mark = page->options->decimal_mark;
    for (size_t row = page->first_data; row < page->rows && !page->decimal_mark; row++) {
        for (size_t i = 0; i < page->column_count && !page->decimal_mark; i++) {
            const char *cell = cell_at(page, row, page->columns[i]);
            lw_number by_point, by_comma;
            bool point = lw_parse_number(cell, '.', &by_point), comma = lw_parse_number(cell, ',', &by_comma);
            if (point != comma)
                page->decimal_mark = point ? '.' : ',';
            if (point && comma && !doubtful && strpbrk(cell, page->table.delimiter == ';' ? ".," : ",")) {
                doubtful = cell;
                doubtful_line = line_of(page, row);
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

static bool read_cell(const sheet *page, size_t row, size_t column, lw_number *number) {
    const char *cell = cell_at(page, row, column);
    if (!*cell)
        return lw_refuse(page->why, "line %zu has no value in column %zu%s", line_of(page, row), column + 1,
                         row == page->rows - 1 ? "; is the file truncated?" : "");
    return lw_parse_number(cell, page->decimal_mark, number) ||
           lw_refuse(page->why, "line %zu, column %zu: '%.60s' is not a number; --column picks the columns to use",
                     line_of(page, row), column + 1, cell);
}

/* In a single column, an empty line may as well be an empty cell. */
static void warn_of_gaps(const sheet *page) {
    for (size_t row = page->first_data + 1; row + 1 < page->rows && page->column_count == 1; row++) {
        if (width_of(page, row) == 0 && width_of(page, row + 1) == 1) {
            lw_text_format(page->why, "line %zu is empty, and was not taken for a missing value", line_of(page, row));
            return;
        }
    }
}

/* The last of the titles that has a label and numbers, just as the data have. */
static size_t find_title_like_data(const sheet *page) {
    if (page->first_data > 1 && has_header_above_date(page, page->first_data) && !width_of(page, page->first_data - 2))
        return NO_ROW;
    for (size_t row = page->first_data; row-- > 0 && starts_with_word(page, page->first_data);)
        if (starts_with_word(page, row) && has_number(page, row) &&
            width_of(page, row) == width_of(page, page->first_data))
            return row;
    return NO_ROW;
}

static bool has_unnamed_row_numbers(const sheet *page) {
    return page->header != NO_ROW && width_of(page, page->header) + 1 == width_of(page, page->first_data) &&
           !page->options->column_count && counts_rows(page) && strcmp(cell_at(page, page->first_data, 0), "1") == 0;
}

/* The last row, if it says that it is a total, or has a word where the rows above have numbers or dates. */
static size_t find_total(const sheet *page) {
    size_t last = page->rows - 1, first = page->first_data;
    while (last > first && width_of(page, last) == 0)
        last--;
    bool breaks_order = (starts_with_date(page, first) || is_number(cell_at(page, first, 0))) &&
                        !starts_with_date(page, last) && !is_number(cell_at(page, last, 0));
    return breaks_order || strcasestr(cell_at(page, last, 0), "total") ? last : NO_ROW;
}

static void warn_of_doubts(const sheet *page) {
    size_t first = page->first_data, title = find_title_like_data(page), total = find_total(page);
    if (title != NO_ROW)
        lw_text_format(page->why, "line %zu and all above it were taken for titles; if they are data, add a header",
                       line_of(page, title));
    else if (starts_with_word(page, first) && first + 1 < page->rows && is_number(cell_at(page, first + 1, 0)))
        lw_text_format(page->why, "line %zu was taken for data; if it is a title or a header, put # in front of it",
                       line_of(page, first));
    else if (total != NO_ROW)
        lw_text_format(page->why, "line %zu was taken for data; if it sums up the others, put # in front of it",
                       line_of(page, total));
    else if (has_unnamed_row_numbers(page))
        lw_text_add(page->why, "column 1 was taken for data; if it only numbers the rows, leave it out with --column");
    else if (page->first_data == 0 && page->rows > 1 && counts_columns(page, 0, 0) && strchr(cell_at(page, 1, 0), '.'))
        lw_text_add(page->why, "line 1 was taken for data; if it only numbers the columns, put # in front of it");
    else
        warn_of_gaps(page);
}

static bool read_cells(const sheet *page, lw_array *array) {
    size_t rows = 0, count = 0;
    for (size_t row = page->first_data; row < page->rows; row++)
        rows += width_of(page, row) > 0;
    bool is_line = rows == 1 || page->column_count == 1, is_complex = false;
    *array = (lw_array){
        is_line ? 1 : 2, {is_line ? rows * page->column_count : rows, page->column_count}, .is_complex = true};
    if (!lw_array_allocate(array, page->why))
        return false;
    for (size_t row = page->first_data; row < page->rows; row++) {
        for (size_t i = 0; i < page->column_count && width_of(page, row); i++, count++) {
            lw_number number = {0};
            if (!read_cell(page, row, page->columns[i], &number))
                return false;
            array->values[2 * count] = number.re;
            array->values[2 * count + 1] = number.im;
            is_complex |= number.is_complex;
        }
    }
    warn_of_doubts(page);
    array->is_complex = is_complex;
    for (size_t i = 0; i < count && !is_complex; i++)
        array->values[i] = array->values[2 * i];
    return true;
}

/* Whether the row is one number that has been split at its decimal comma. */
static bool joins_as_number(const sheet *page, size_t row) {
    char joined[512]; /* more than any number */
    lw_number number;
    snprintf(joined, sizeof joined, "%s,%s", cell_at(page, row, 0), cell_at(page, row, 1));
    return width_of(page, row) == 2 && lw_parse_number(joined, ',', &number);
}

/* The first row that could be one number with a decimal comma as well as two, if all rows could. */
static size_t find_split_decimal(const sheet *page) {
    size_t found = NO_ROW;
    if (page->table.delimiter != ',' || page->table.was_declared)
        return NO_ROW;
    for (size_t row = page->first_data; row < page->rows; row++) {
        const char *whole = cell_at(page, row, 0), *fraction = cell_at(page, row, 1);
        if (width_of(page, row) > 2 || (*fraction && (*fraction < '0' || *fraction > '9' || !*whole)) ||
            strpbrk(whole, ",ij") || strchr(fraction, '.') || (strchr(whole, '.') && strlen(strrchr(whole, '.')) != 4))
            return NO_ROW;
        if (*fraction && starts_with_word(page, row) && !joins_as_number(page, row))
            return NO_ROW;
        found = *fraction ? LW_MIN(found, row) : found;
    }
    return found;
}

static bool split(sheet *page, char *text, char delimiter) {
    lw_free_cells(&page->table);
    if (!lw_split_cells(text, delimiter, &page->table, page->why))
        return false;
    page->rows = lw_row_count(&page->table);
    return find_data(page);
}

/* Splitting spoils the text, and one column with decimal commas needs a second go: hence the copy. */
static bool split_columns(sheet *page, char *text, char *copy) {
    if (!split(page, copy, 0))
        return false;
    bool has_names = page->header != NO_ROW && !joins_as_number(page, page->header); /* as (1,5) does */
    size_t row = find_split_decimal(page), names = has_names ? width_of(page, page->header) : 0;
    if (row == NO_ROW || page->options->decimal_mark == '.' || (!page->options->decimal_mark && names > 1))
        return true;
    if (page->options->decimal_mark == ',' || names == 1)
        return split(page, text, ';');
    return lw_refuse(page->why,
                     "line %zu: '%s,%s' is ambiguous, as it may be one number or two; give --decimal , for one or "
                     "--decimal . for two",
                     line_of(page, row), cell_at(page, row, 0), cell_at(page, row, 1));
}

bool lw_parse_csv(lw_text *text, const lw_csv_options *options, lw_array *array, lw_text *why) {
    if (strlen(text->data) != text->size)
        return lw_refuse(why, "it has a zero byte at offset %zu; is it damaged?", strlen(text->data));
    sheet page = {.options = options, .why = why};
    char *copy = strdup(text->data);
    bool fine = (copy || lw_refuse(why, "there is no memory for the table")) &&
                split_columns(&page, text->data, copy) && choose_columns(&page) && choose_decimal_mark(&page) &&
                read_cells(&page, array);
    lw_free_cells(&page.table);
    free(page.columns);
    free(copy);
    return fine;
}

/* With a point in every number, so that reading it back is never ambiguous. */
static void add_real(lw_text *text, const char *sign, double value, bool is_single) {
    size_t start = text->size;
    lw_text_format(text, "%s%.*g", __builtin_signbit(value) ? "" : sign, is_single ? 9 : 17, value);
    if (!text->failed && !strpbrk(text->data + start, ".en"))
        lw_text_add(text, ".0");
}

void lw_format_csv(const lw_array *array, lw_text *text) {
    size_t columns = array->rank == 2 ? array->shape[1] : 1;
    for (size_t i = 0, points = lw_array_points(array); i < points; i++) {
        add_real(text, "", array->values[array->is_complex ? 2 * i : i], array->is_single);
        if (array->is_complex)
            add_real(text, "+", array->values[2 * i + 1], array->is_single);
        lw_text_format(text, "%s%c", array->is_complex ? "j" : "", (i + 1) % columns ? ',' : '\n');
    }
}
