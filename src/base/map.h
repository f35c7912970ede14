/* The hash map, from 64-bit keys to pointers. Start from {0}. It has no lock.
 * A value is never NULL: that is the answer for a key that is absent. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    struct lw_map_entry *entries;
    size_t count, capacity;
} lw_map;

void *lw_map_get(const lw_map *map, uint64_t key);

/* Adds or replaces a value, which stays the caller's. NULL removes the key. Returns false for lack of memory. */
bool lw_map_put(lw_map *map, uint64_t key, void *value);
void lw_map_free(lw_map *map);

/* The same for a map that lives in an arena and is never freed. `allocate` is like calloc, but does not fail. */
void lw_map_put_in_arena(lw_map *map, uint64_t key, void *value, void *(*allocate)(size_t count, size_t size));

/* For a map that owns its values, called items. An item stays at its address until it is deleted.
 * lw_map_obtain finds the item, or adds a zeroed one of `size` bytes. It returns NULL for lack of memory. */
void *lw_map_obtain(lw_map *map, uint64_t key, size_t size);
void lw_map_delete(lw_map *map, uint64_t key);
void lw_map_free_with_items(lw_map *map);

/* Visits the values in no order. `position` starts at 0, and NULL marks the end. */
void *lw_map_next(const lw_map *map, size_t *position);

/* A list that ends with NULL, for the caller to free. `compare` is as for qsort, so it gets pointers to pointers. */
void **lw_map_sorted(const lw_map *map, int (*compare)(const void *, const void *));

uint64_t lw_key_of_string(const char *string);
