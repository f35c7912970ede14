/* Fills printf's records. A cursor points to the next word, and is NULL where the record found no room. */
#include "abi/printf_layout.h"

LW_RARE static global ulong *claim(global lw_printf_buffer *buffer, ulong size) {
    ulong start = atomic_fetch_add_explicit((global atomic_ulong *)&buffer->claimed, size, memory_order_relaxed);
    if (start + size <= buffer->capacity)
        return buffer->words + start;
    if (start < buffer->capacity)
        buffer->words[start] = LW_PRINTF_END;
    return NULL;
}

global ulong *__lw_printf_start(ulong size) {
    return claim(__lw_printf_buffer(), size);
}

LW_RARE global ulong *__lw_printf_word(global ulong *cursor, ulong word) {
    if (cursor)
        *cursor++ = word;
    return cursor;
}

static ulong length_of(const char *text) {
    ulong size = 0;
    while (text && text[size])
        size++;
    return size;
}

LW_RARE ulong __lw_printf_text_words(const char *text) {
    return (length_of(text) + 7) / 8;
}

LW_RARE global ulong *__lw_printf_text(global ulong *cursor, lw_printf_kind kind, const char *text) {
    if (!cursor)
        return NULL;
    ulong size = length_of(text);
    *cursor++ = lw_printf_header(kind, size);
#pragma nounroll
    for (ulong i = 0; i < size; i++)
        ((global char *)cursor)[i] = text[i];
    return cursor + (size + 7) / 8;
}
