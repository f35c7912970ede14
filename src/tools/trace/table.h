/* A hash table from 64-bit keys to items of the caller's type, which it owns. Start from {0}. It has no lock. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    struct lw_table_slot *slots;
    size_t count, capacity;
} lw_table;

/* NULL where the key is absent. An item stays where it is until it is removed. */
void *lw_table_find(const lw_table *table, uint64_t key);

/* Finds the item, or adds a zeroed one of `size` bytes. NULL for lack of memory. */
void *lw_table_obtain(lw_table *table, uint64_t key, size_t size);
void lw_table_remove(lw_table *table, uint64_t key);
void lw_table_free(lw_table *table);

/* Visits the items in no order. `position` starts at 0, and NULL marks the end. */
void *lw_table_next(const lw_table *table, size_t *position);

/* A list that ends with NULL, for the caller to free. `compare` is as for qsort, so it gets pointers to pointers. */
void **lw_table_sorted(const lw_table *table, int (*compare)(const void *, const void *));

uint64_t lw_key_of_string(const char *string);
