/* The summary's two forms: aligned text, and JSON for the web page. */
#include "base/json.h"
#include "tools/trace/report/summary.h"

#include <string.h>

enum { MAX_COLUMNS = 8, MAX_ROWS = 25, MAX_LINES = 40 };

static const char *after_line(const char *line) {
    line = strchrnul(line, '\n');
    return line + (*line == '\n');
}

static void measure_row(const char *cell, int widths[MAX_COLUMNS]) {
    for (int column = 0; column < MAX_COLUMNS; column++) {
        int length = (int)strcspn(cell, "\t\n");
        widths[column] = LW_MAX(widths[column], length);
        if (cell[length] != '\t')
            return;
        cell += length + 1;
    }
}

static void add_row(lw_text *text, const char *cell, const int widths[MAX_COLUMNS]) {
    for (int column = 0; column < MAX_COLUMNS; column++) {
        int length = (int)strcspn(cell, "\t\n");
        lw_text_format(text, "  %*.*s", column ? widths[column] : -widths[column], length, cell);
        if (cell[length] != '\t')
            return;
        cell += length + 1;
    }
}

static void add_section(lw_text *text, const lw_section *section) {
    size_t limit = section->is_table ? MAX_ROWS + 1 : MAX_LINES, count = 0;
    int widths[MAX_COLUMNS] = {0};
    for (const char *line = section->lines.data; *line; line = after_line(line))
        if (count++ < limit && section->is_table)
            measure_row(line, widths);
    lw_text_format(text, "\n%s\n", section->title);
    const char *line = section->lines.data;
    for (size_t i = 0; i < LW_MIN(count, limit); i++, line = after_line(line)) {
        if (section->is_table)
            add_row(text, line, widths);
        else
            lw_text_format(text, "  %.*s", (int)strcspn(line, "\n"), line);
        lw_text_add(text, "\n");
    }
    if (count > limit)
        lw_text_format(text, "  and %zu more lines, which --html shows\n", count - limit);
}

void lw_summary_as_text(const lw_summary *summary, lw_text *text) {
    lw_text_format(text, "%s\n", lw_text_string(&summary->headline));
    for (size_t i = 0; i < summary->section_count; i++)
        if (summary->sections[i].lines.size)
            add_section(text, &summary->sections[i]);
}

lw_text lw_summary_as_json(const lw_summary *summary) {
    lw_json json = {.compact = true};
    lw_json_begin_object(&json, NULL);
    lw_json_string(&json, "headline", lw_text_string(&summary->headline));
    lw_json_begin_array(&json, "sections");
    for (const lw_section *section = summary->sections; section < summary->sections + summary->section_count;
         section++) {
        lw_json_begin_object(&json, NULL);
        lw_json_string(&json, "title", section->title);
        lw_json_bool(&json, "isTable", section->is_table);
        lw_json_string(&json, "lines", lw_text_string(&section->lines));
        lw_json_end_object(&json);
    }
    lw_json_end_array(&json);
    lw_json_end_object(&json);
    return json.text;
}
