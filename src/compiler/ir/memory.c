/* The compiler's arena and lists. */
#include "compiler/ir/memory.h"

#include "base/text.h"
#include "compiler/ir/reply.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { ARENA_CHUNK = 1 << 18, ARENA_ALIGNMENT = 16 };

void *lw_allocate(size_t count, size_t size) {
    static char *next;
    static size_t left;
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        lw_out_of_memory();
    bytes = LW_ROUND_UP(LW_MAX(bytes, 1), ARENA_ALIGNMENT);
    if (bytes > left) {
        left = LW_MAX(bytes, ARENA_CHUNK);
        next = calloc(1, left);
        if (!next)
            lw_out_of_memory();
    }
    left -= bytes;
    next += bytes;
    return next - bytes;
}

char *lw_format(const char *format, ...) {
    lw_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    lw_text_vformat(&text, format, arguments);
    va_end(arguments);
    if (text.failed)
        lw_out_of_memory();
    return text.data;
}

void lw_push(lw_list *list, void *item) {
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 4;
        void **items = lw_new(void *, list->capacity);
        if (list->count)
            memcpy(items, list->items, list->count * sizeof *items);
        list->items = items;
    }
    list->items[list->count++] = item;
}

void *lw_pop(lw_list *list) {
    return list->count ? list->items[--list->count] : NULL;
}

bool lw_contains(const lw_list *list, const void *item) {
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == item)
            return true;
    return false;
}
