/* Memory for one examination: strings and lists that live until lw_pool_release, so that rules need no clean-up.
 * Running out of memory ends the process with a message. One thread only. */
#pragma once

#include "base/text.h"

typedef struct {
    void **items; /* NULL, or followed by a NULL */
    size_t count;
} lw_pool_list;

/* Items are never NULL. The body must not add to the list. */
#define lw_each_item(type, item, list)               \
    /* NOLINTNEXTLINE(bugprone-macro-parentheses) */ \
    for (type **item##_at = (type **)(list).items, *item; item##_at && (item = *item##_at); item##_at++)

#define LW_NEW(type, ...) ((type *)lw_pool_copy(&(type){__VA_ARGS__}, sizeof(type)))

/* The copy is followed by a NUL, so a part of a string becomes a string. */
void *lw_pool_copy(const void *bytes, size_t size);
void lw_pool_release(void);

void lw_pool_list_add(lw_pool_list *list, const void *item);
void lw_pool_list_add_once(lw_pool_list *list, const void *item);
void lw_pool_list_extend(lw_pool_list *list, lw_pool_list more);
bool lw_pool_list_has_string(lw_pool_list list, const char *string);

char *lw_phrase(const char *format, ...) LW_PRINTF(1, 2);
char *lw_vphrase(const char *format, va_list arguments) LW_PRINTF(1, 0);
/* Moves the text into the pool. */
char *lw_pool_text(lw_text *text);
/* Empty parts are kept; NULL has no parts. */
lw_pool_list lw_split(const char *string, const char *separators);
char *lw_join(lw_pool_list strings, const char *separator);
/* Spells control characters and a byte order mark as C escapes. */
char *lw_visible(const char *string);

const char *lw_path_in(const char *folder, const char *name);
const char *lw_file_name(const char *path);
const char *lw_folder_of(const char *path);
