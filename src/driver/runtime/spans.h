/* Which memories hold the current bytes of each part of an object. The owner of a list does the locking. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    size_t end;       /* it starts where the one before it ends */
    uint64_t holders; /* a bit for each memory, and never none */
} lw_span;

typedef struct {
    lw_span *items;
    size_t count, capacity;
} lw_spans;

/* The first two return false if memory ran out. */
bool lw_spans_init(lw_spans *spans, size_t size, uint64_t holders);
/* Makes a span start at `offset`, and gives its index: the count, for the object's end. */
bool lw_spans_cut(lw_spans *spans, size_t offset, size_t *index);
/* Joins neighbours that have the same holders. */
void lw_spans_join(lw_spans *spans);
void lw_spans_free(lw_spans *spans);

static inline size_t lw_span_start(const lw_spans *spans, size_t index) {
    return index ? spans->items[index - 1].end : 0;
}
