/* The pool is a chain of blocks from malloc. */
#include "tools/doctor/pool.h"

#include "base/os/names.h"
#include "base/utf8.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct block {
    struct block *next;
    max_align_t data[];
} block;

static block *blocks;

static _Noreturn void run_out_of_memory(void) {
    fputs("lanework doctor: out of memory\n", stderr);
    exit(2);
}

static void *allocate(size_t size) {
    block *added = calloc(1, sizeof *added + size);
    if (!added)
        run_out_of_memory();
    added->next = blocks;
    blocks = added;
    return added->data;
}

void *lw_pool_copy(const void *bytes, size_t size) {
    return memcpy(allocate(size + 1), bytes, size);
}

void lw_pool_release(void) {
    while (blocks) {
        block *next = blocks->next;
        free(blocks);
        blocks = next;
    }
}

void lw_pool_list_add(lw_pool_list *list, const void *item) {
    bool full = (list->count & (list->count + 1)) == 0; /* with its NULL, a full list has a power of two of slots */
    if (full) {
        void **items = allocate(2 * (list->count + 1) * sizeof *items);
        if (list->count)
            memcpy(items, list->items, list->count * sizeof *items);
        list->items = items;
    }
    list->items[list->count++] = (void *)item;
}

void lw_pool_list_add_once(lw_pool_list *list, const void *item) {
    lw_each_item (const void, earlier, *list)
        if (earlier == item)
            return;
    lw_pool_list_add(list, item);
}

void lw_pool_list_extend(lw_pool_list *list, lw_pool_list more) {
    lw_each_item (void, item, more)
        lw_pool_list_add(list, item);
}

bool lw_pool_list_has_string(lw_pool_list list, const char *string) {
    lw_each_item (const char, item, list)
        if (strcmp(item, string) == 0)
            return true;
    return false;
}

char *lw_pool_text(lw_text *text) {
    if (text->failed)
        run_out_of_memory();
    char *copy = lw_pool_copy(lw_text_string(text), text->size);
    lw_text_free(text);
    return copy;
}

char *lw_vphrase(const char *format, va_list arguments) {
    lw_text text = {0};
    lw_text_vformat(&text, format, arguments);
    return lw_pool_text(&text);
}

char *lw_phrase(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *phrase = lw_vphrase(format, arguments);
    va_end(arguments);
    return phrase;
}

lw_pool_list lw_split(const char *string, const char *separators) {
    lw_pool_list parts = {0};
    while (string) {
        size_t length = strcspn(string, separators);
        lw_pool_list_add(&parts, lw_pool_copy(string, length));
        string = string[length] ? string + length + 1 : NULL;
    }
    return parts;
}

char *lw_join(lw_pool_list strings, const char *separator) {
    lw_text text = {0};
    for (size_t i = 0; i < strings.count; i++)
        lw_text_format(&text, "%s%s", i ? separator : "", (const char *)strings.items[i]);
    return lw_pool_text(&text);
}

char *lw_visible(const char *string) {
    lw_text text = {0};
    for (; *string; string++) {
        unsigned char byte = *string;
        if (lw_starts_with(string, LW_UTF8_MARK)) {
            lw_text_add(&text, "\\ufeff");
            string += strlen(LW_UTF8_MARK) - 1;
        } else if (strchr("\n\r\t", byte)) {
            lw_text_add(&text, byte == '\n' ? "\\n" : byte == '\r' ? "\\r" : "\\t");
        } else if (byte < ' ' || byte == 0x7f || byte >= 0xfe) {
            lw_text_format(&text, "\\x%02x", byte);
        } else {
            lw_text_append(&text, string, 1);
        }
    }
    return lw_pool_text(&text);
}

const char *lw_path_in(const char *folder, const char *name) {
    const char separator[] = {lw_folder_separators[0], '\0'};
    return lw_phrase("%s%s%s", folder, lw_ends_with(folder, separator) ? "" : separator, name);
}

const char *lw_file_name(const char *path) {
    const char *name = path + strlen(path);
    while (name > path && !strchr(lw_folder_separators, name[-1]))
        name--;
    return name;
}

const char *lw_folder_of(const char *path) {
    size_t length = lw_file_name(path) - path;
    return length ? lw_pool_copy(path, LW_MAX(length - 1, 1)) : ".";
}
