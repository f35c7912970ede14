/* The hash table: open addressing with linear probing, at most half full. */
#include "tools/trace/table.h"

#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

struct lw_table_slot {
    uint64_t key;
    void *item;
};

static size_t home_of(const lw_table *table, uint64_t key) {
    return (key * UINT64_C(0x9e3779b97f4a7c15) >> 32) & (table->capacity - 1);
}

/* The key's slot, or the empty one where it belongs. */
static struct lw_table_slot *slot_of(const lw_table *table, uint64_t key) {
    size_t at = home_of(table, key);
    while (table->slots[at].item && table->slots[at].key != key)
        at = (at + 1) & (table->capacity - 1);
    return &table->slots[at];
}

static bool grow(lw_table *table) {
    lw_table larger = {.count = table->count, .capacity = table->capacity ? 2 * table->capacity : 16};
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < table->capacity; i++)
        if (table->slots[i].item)
            *slot_of(&larger, table->slots[i].key) = table->slots[i];
    free(table->slots);
    *table = larger;
    return true;
}

void *lw_table_find(const lw_table *table, uint64_t key) {
    return table->capacity ? slot_of(table, key)->item : NULL;
}

void *lw_table_obtain(lw_table *table, uint64_t key, size_t size) {
    if (2 * table->count >= table->capacity && !grow(table))
        return NULL;
    struct lw_table_slot *slot = slot_of(table, key);
    if (!slot->item) {
        *slot = (struct lw_table_slot){key, calloc(1, size)};
        table->count += slot->item != NULL;
    }
    return slot->item;
}

void lw_table_remove(lw_table *table, uint64_t key) {
    if (!lw_table_find(table, key))
        return;
    size_t mask = table->capacity - 1, hole = slot_of(table, key) - table->slots;
    free(table->slots[hole].item);
    table->count--;
    /* Whatever was pushed past the hole moves back into it, so that no search stops early. */
    for (size_t at = (hole + 1) & mask; table->slots[at].item; at = (at + 1) & mask) {
        if (((at - home_of(table, table->slots[at].key)) & mask) >= ((at - hole) & mask)) {
            table->slots[hole] = table->slots[at];
            hole = at;
        }
    }
    table->slots[hole].item = NULL;
}

void lw_table_free(lw_table *table) {
    for (size_t i = 0; i < table->capacity; i++)
        free(table->slots[i].item);
    free(table->slots);
    *table = (lw_table){0};
}

void *lw_table_next(const lw_table *table, size_t *position) {
    while (*position < table->capacity) {
        void *item = table->slots[(*position)++].item;
        if (item)
            return item;
    }
    return NULL;
}

void **lw_table_sorted(const lw_table *table, int (*compare)(const void *, const void *)) {
    void **items = calloc(table->count + 1, sizeof *items);
    if (!items)
        return NULL;
    for (size_t i = 0, position = 0; i < table->count; i++)
        items[i] = lw_table_next(table, &position);
    qsort(items, table->count, sizeof *items, compare);
    return items;
}

uint64_t lw_key_of_string(const char *string) {
    return lw_hash_of(string, strlen(string)).low;
}
