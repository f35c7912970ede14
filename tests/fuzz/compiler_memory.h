/* The compiler frees nothing. This stands in for its memory, which here must last for only one input. */
#pragma once

#include "compiler/ir/reply.h"
#include "fuzz.h"

enum { MAX_BLOCKS = 1 << 16 };

static void *blocks[MAX_BLOCKS];
static size_t block_count;

static void *keep(void *block) {
    require(block && block_count < MAX_BLOCKS);
    return blocks[block_count++] = block;
}

static void free_blocks(void) {
    while (block_count)
        free(blocks[--block_count]);
}

void *lw_allocate(size_t count, size_t size) {
    return keep(calloc(count, size));
}

char *lw_format(const char *format, ...) {
    lw_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    lw_text_vformat(&text, format, arguments);
    va_end(arguments);
    return keep(text.data);
}

lw_bytes lw_whole_text(lw_text text) {
    return (lw_bytes){text.data ? keep(text.data) : "", text.size};
}

void lw_push(lw_list *list, void *item) {
    if (list->count == list->capacity) {
        void **larger = lw_new(void *, list->capacity = 2 * list->count + 4);
        list->items = list->count ? memcpy(larger, list->items, list->count * sizeof item) : larger;
    }
    list->items[list->count++] = item;
}

void *lw_pop(lw_list *list) {
    return list->count ? list->items[--list->count] : NULL;
}
