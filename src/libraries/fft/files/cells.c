/* Splits delimited text with any delimiter, quoting and line ends. */
#include "libraries/fft/files/cells.h"

#include "libraries/fft/files/files.h"

#include <ctype.h>
#include <string.h>

/* Titles hold anything, so only lines that end like a number get a say; or failing those, any with a digit. */
static char find_delimiter(const char *start, bool any_digit) {
    const char *text = start;
    static const char candidates[] = "\t;|, ";
    size_t votes[sizeof candidates] = {0}, lines = 0;
    for (size_t size; *text; text += size + (text[size] != '\0')) {
        size = strcspn(text, "\r\n");
        const char *first = text + strspn(text, " "), *end = text + size;
        while (end > first && strchr(" \t;|,\"')%ij", end[-1]))
            end--;
        if (end <= first || *first == '#' ||
            (any_digit ? text + strcspn(text, "0123456789\r\n") >= end : end[-1] < '0' || end[-1] > '9'))
            continue;
        bool seen[sizeof candidates] = {0}, quoted = false;
        for (const char *next = first; next < text + size; next++) {
            const char *candidate = strchr(candidates, *next);
            quoted ^= *next == '"';
            if (candidate && !quoted && (next < end || *next == ';'))
                seen[candidate - candidates] = true;
        }
        for (size_t i = 0; i < sizeof candidates; i++)
            votes[i] += seen[i];
        lines++;
    }
    for (size_t i = 0; candidates[i]; i++)
        if (2 * votes[i] > lines)
            return candidates[i];
    return lines || any_digit ? ',' : find_delimiter(start, true);
}

typedef struct {
    char *next;
    size_t line;
    char delimiter;
    bool is_in_comment; /* the latest line was one */
} scanner;

/* Python's csv module ends lines with the first of these on Windows, unless it is told otherwise. */
static size_t line_end_size(const char *text) {
    return lw_starts_with(text, "\r\r\n") ? 3 : lw_starts_with(text, "\r\n") ? 2 : *text != '\0';
}

static bool is_blank(const scanner *input, char letter) {
    return letter == ' ' || (letter == '\t' && input->delimiter != '\t');
}

/* Moves past the cell and what ends it, which it gives in `ending`. NULL if a quote is never closed. */
static const char *scan_cell(scanner *input, char *ending) {
    while (is_blank(input, *input->next))
        input->next++;
    input->next += lw_starts_with(input->next, "=\"");
    char *cell = input->next, *to = cell;
    bool quoted = *input->next == '"';
    for (input->next += quoted; *input->next; input->next++) {
        char letter = *input->next;
        if (!quoted && (letter == input->delimiter || letter == '\r' || letter == '\n'))
            break;
        input->line += letter == '\n';
        if (quoted && letter == '"' && input->next[1] != '"') {
            quoted = false;
            continue;
        }
        *to++ = letter;
        input->next += quoted && letter == '"';
    }
    *ending = *input->next;
    input->next += line_end_size(input->next);
    while (to > cell && is_blank(input, to[-1]))
        to--;
    *to = '\0';
    return quoted ? NULL : cell;
}

/* As #N/A, #DIV/0! and #NAME? are, in any language. */
static bool is_spreadsheet_error(const char *cell, size_t size) {
    for (size_t i = 1; i < size; i++)
        if (islower((unsigned char)cell[i]) || cell[i] == ' ')
            return false;
    return size > 2 && (strchr("!?", cell[size - 1]) || (cell[1] == 'N' && size <= strlen("#N/A")));
}

/* A spreadsheet fills a cell with # when its number does not fit. Beside a comment, such a line is only a rule. */
static bool is_comment(const scanner *input) {
    const char *line = input->next;
    if (*line != '#')
        return false;
    size_t size = strcspn(line, (char[]){input->delimiter, '\r', '\n', '\0'});
    if (size < 3 || strspn(line, "#") < size)
        return !is_spreadsheet_error(line, size);
    const char *rest = line + size + line_end_size(line + size);
    if (line[size] == ' ')
        return !isdigit((unsigned char)rest[strspn(rest, " +-")]);
    bool precedes_comment = *rest == '#' && rest[strspn(rest, "#")] == ' ';
    return line[size] != input->delimiter && (input->is_in_comment || precedes_comment);
}

static bool scan_row(scanner *input, lw_cells *table, lw_text *why) {
    lw_row row = {.line = input->line, .first = table->cells.size / sizeof(char *)};
    input->is_in_comment = is_comment(input);
    if (input->is_in_comment) {
        input->next += strcspn(input->next, "\r\n");
        input->next += line_end_size(input->next);
        input->line++;
        return true;
    }
    /* A lone pair of quotes is how writers tell an empty cell from an empty line. */
    row.count = lw_starts_with(input->next, "\"\"") && strchr("\r\n", input->next[2]);
    char ending = input->delimiter;
    for (size_t count = 1; ending == input->delimiter; count++) {
        const char *cell = scan_cell(input, &ending);
        if (!cell)
            return lw_refuse(why, "line %zu opens a quote that is never closed; is the file truncated?", row.line);
        lw_text_append(&table->cells, &cell, sizeof cell);
        row.count = *cell ? count : row.count;
        row.written_count = count;
    }
    if (input->delimiter == ' ')
        row.written_count = row.count;
    input->line++;
    lw_text_append(&table->rows, &row, sizeof row);
    return true;
}

bool lw_split_cells(char *text, char delimiter, lw_cells *table, lw_text *why) {
    char *mark = strchr(text, '\x1a'); /* DOS's end of file; with more behind it, it stays to be refused */
    if (mark && !mark[strspn(mark, "\x1a \r\n")])
        *mark = '\0';
    *table = (lw_cells){.delimiter = delimiter, .was_declared = lw_starts_with(text, "sep=") && text[4]};
    if (table->was_declared) {
        table->delimiter = text[4];
        text += strcspn(text, "\r\n");
    }
    table->delimiter = table->delimiter ? table->delimiter : find_delimiter(text, false);
    scanner input = {text, 1, table->delimiter, false};
    while (*input.next)
        if (!scan_row(&input, table, why))
            return false;
    return !(table->cells.failed || table->rows.failed) || lw_refuse(why, "there is no memory for the table");
}

void lw_free_cells(lw_cells *table) {
    lw_text_free(&table->cells);
    lw_text_free(&table->rows);
}
