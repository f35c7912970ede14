/* A sorted array, which nearly always has one item. */
#include "driver/runtime/spans.h"

#include <stdlib.h>
#include <string.h>

static bool make_room(lw_spans *spans) {
    if (spans->count < spans->capacity)
        return true;
    size_t capacity = 2 * spans->capacity + 4;
    lw_span *items = realloc(spans->items, capacity * sizeof *items);
    if (!items)
        return false;
    spans->items = items;
    spans->capacity = capacity;
    return true;
}

bool lw_spans_init(lw_spans *spans, size_t size, uint64_t holders) {
    *spans = (lw_spans){0};
    if (!make_room(spans))
        return false;
    spans->items[spans->count++] = (lw_span){size, holders};
    return true;
}

bool lw_spans_cut(lw_spans *spans, size_t offset, size_t *index) {
    size_t i = 0;
    while (i < spans->count && spans->items[i].end <= offset)
        i++;
    if (lw_span_start(spans, i) != offset) {
        if (!make_room(spans))
            return false;
        memmove(&spans->items[i + 1], &spans->items[i], (spans->count - i) * sizeof(lw_span));
        spans->count++;
        spans->items[i].end = offset;
        i++;
    }
    *index = i;
    return true;
}

void lw_spans_join(lw_spans *spans) {
    size_t last = 0;
    for (size_t i = 1; i < spans->count; i++) {
        last += spans->items[i].holders != spans->items[last].holders;
        spans->items[last] = spans->items[i];
    }
    spans->count = last + 1;
}

void lw_spans_free(lw_spans *spans) {
    free(spans->items);
}
