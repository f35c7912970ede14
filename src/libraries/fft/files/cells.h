/* Delimited text, split into cells. */
#pragma once

#include "base/text.h"

typedef struct {
    size_t line;          /* from 1 */
    size_t first;         /* in `cells` */
    size_t count;         /* without the empty cells at its end */
    size_t written_count; /* with them */
} lw_row;

typedef struct {
    char delimiter; /* a space stands for any run of blanks */
    bool was_declared;
    lw_text cells, rows; /* arrays of const char * and lw_row */
} lw_cells;

/* Splits in place, so the cells point into `text`. A delimiter of 0 is told from the text. Comments are dropped. */
bool lw_split_cells(char *text, char delimiter, lw_cells *table, lw_text *why);
void lw_free_cells(lw_cells *table);

static inline size_t lw_row_count(const lw_cells *table) {
    return table->rows.size / sizeof(lw_row);
}

static inline const lw_row *lw_row_at(const lw_cells *table, size_t row) {
    return (const lw_row *)table->rows.data + row;
}

static inline const char *lw_cell_at(const lw_cells *table, size_t row, size_t column) {
    const lw_row *found = lw_row_at(table, row);
    return column < found->count ? ((const char *const *)table->cells.data)[found->first + column] : "";
}
