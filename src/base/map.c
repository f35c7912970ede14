/* The hash map: open addressing with linear probing, at most half full. */
#include "base/map.h"

#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

/* A large step of growth, since the compiler spends its time filling maps and an arena keeps every old array. */
enum { FIRST_CAPACITY = 16, GROWTH = 4 };

typedef struct lw_map_entry {
    uint64_t key;
    void *value; /* NULL where the entry is empty */
} entry;

/* Where the search for a key begins. The factor, 2^64 over the golden ratio, scatters keys with a common stride. */
static size_t home_of(const lw_map *map, uint64_t key) {
    return (key * UINT64_C(0x9e3779b97f4a7c15) >> 32) & (map->capacity - 1);
}

static size_t after(const lw_map *map, size_t at) {
    return (at + 1) & (map->capacity - 1);
}

static size_t distance(const lw_map *map, size_t from, size_t to) {
    return (to - from) & (map->capacity - 1);
}

/* The key's entry, or the empty one where it belongs. */
static entry *entry_of(const lw_map *map, uint64_t key) {
    size_t at = home_of(map, key);
    while (map->entries[at].key != key && map->entries[at].value)
        at = after(map, at);
    return &map->entries[at];
}

void *lw_map_get(const lw_map *map, uint64_t key) {
    return map->count ? entry_of(map, key)->value : NULL;
}

static bool is_full(const lw_map *map) {
    return 2 * map->count >= map->capacity;
}

/* The old entries are left for the caller to free. */
static bool grow(lw_map *map, void *(*allocate)(size_t count, size_t size)) {
    lw_map larger = {.count = map->count, .capacity = map->capacity ? GROWTH * map->capacity : FIRST_CAPACITY};
    larger.entries = allocate(larger.capacity, sizeof *larger.entries);
    if (!larger.entries)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].value)
            *entry_of(&larger, map->entries[i].key) = map->entries[i];
    *map = larger;
    return true;
}

static void remove_key(lw_map *map, uint64_t key) {
    if (!lw_map_get(map, key))
        return;
    size_t hole = entry_of(map, key) - map->entries;
    /* Whatever was pushed past the hole moves back into it, so that no search stops early. */
    for (size_t at = after(map, hole); map->entries[at].value; at = after(map, at)) {
        size_t home = home_of(map, map->entries[at].key);
        if (distance(map, home, at) >= distance(map, hole, at)) {
            map->entries[hole] = map->entries[at];
            hole = at;
        }
    }
    map->entries[hole] = (entry){0};
    map->count--;
}

/* A map that is given a value must have room for it. */
static void store(lw_map *map, uint64_t key, void *value) {
    if (!value) {
        remove_key(map, key);
        return;
    }
    entry *place = entry_of(map, key);
    map->count += !place->value;
    *place = (entry){key, value};
}

bool lw_map_put(lw_map *map, uint64_t key, void *value) {
    if (value && is_full(map)) {
        entry *old = map->entries;
        if (!grow(map, calloc))
            return false;
        free(old);
    }
    store(map, key, value);
    return true;
}

void lw_map_put_in_arena(lw_map *map, uint64_t key, void *value, void *(*allocate)(size_t count, size_t size)) {
    if (!is_full(map) || grow(map, allocate))
        store(map, key, value);
}

void lw_map_free(lw_map *map) {
    free(map->entries);
    *map = (lw_map){0};
}

void *lw_map_obtain(lw_map *map, uint64_t key, size_t size) {
    void *item = lw_map_get(map, key);
    if (item)
        return item;
    item = calloc(1, size);
    if (item && lw_map_put(map, key, item))
        return item;
    free(item);
    return NULL;
}

void lw_map_delete(lw_map *map, uint64_t key) {
    void *item = lw_map_get(map, key);
    remove_key(map, key);
    free(item);
}

void lw_map_free_with_items(lw_map *map) {
    for (size_t i = 0; i < map->capacity; i++)
        free(map->entries[i].value);
    lw_map_free(map);
}

void *lw_map_next(const lw_map *map, size_t *position) {
    while (*position < map->capacity) {
        void *value = map->entries[(*position)++].value;
        if (value)
            return value;
    }
    return NULL;
}

void **lw_map_sorted(const lw_map *map, int (*compare)(const void *, const void *)) {
    void **values = calloc(map->count + 1, sizeof *values);
    if (!values)
        return NULL;
    for (size_t i = 0, position = 0; i < map->count; i++)
        values[i] = lw_map_next(map, &position);
    qsort(values, map->count, sizeof *values, compare);
    return values;
}

uint64_t lw_key_of_string(const char *string) {
    return lw_hash_of(string, strlen(string)).low;
}
