/* Memory and containers for the compiler process. Nothing is freed: the process serves one request and exits. */
#pragma once

#include "base/macros.h"
#include "base/map.h"

#include <stdbool.h>
#include <stddef.h>

/* Zeroed, and never NULL. */
void *lw_allocate(size_t count, size_t size);
#define lw_new(type, count) ((type *)lw_allocate(count, sizeof(type)))
char *lw_format(const char *format, ...) LW_PRINTF(1, 2);

/* A growing array of pointers. Start from {0}. */
typedef struct {
    void **items;
    size_t count, capacity;
} lw_list;

void lw_push(lw_list *list, void *item);
void *lw_pop(lw_list *list);
bool lw_contains(const lw_list *list, const void *item);

/* Visits each item, those pushed meanwhile too. `break` and `continue` work as in any loop. */
#define lw_each(type, item, list)                                                                       \
    for (size_t item##_at = 0, item##_open = 0; !item##_open && item##_at < (list)->count; item##_at++) \
        for (type item = (item##_open = 1, (type)(list)->items[item##_at]); item##_open; item##_open = 0)

/* A map from pointers to pointers, in the arena. Never visit one with lw_map_next: its order follows addresses. */
static inline void lw_put(lw_map *map, const void *key, void *value) {
    lw_map_put_in_arena(map, (uintptr_t)key, value, lw_allocate);
}

/* NULL where the key is absent. */
static inline void *lw_get(const lw_map *map, const void *key) {
    return lw_map_get(map, (uintptr_t)key);
}
