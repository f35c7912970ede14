/* The hash map, against an array. */
#include "base/map.h"
#include "support/check.h"

#include <stdlib.h>

enum { KEYS = 300, STEPS = 20000, STRIDE = 64 };

static uint64_t random_below(uint64_t limit) {
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return (state >> 8) % limit;
}

TEST(items_come_and_go) {
    lw_map map = {0};
    uint64_t *items[KEYS] = {0};
    for (int step = 0; step < STEPS; step++) {
        uint64_t key = random_below(KEYS);
        REQUIRE(lw_map_get(&map, key * STRIDE) == items[key]);
        if (items[key]) {
            REQUIRE(lw_map_obtain(&map, key * STRIDE, sizeof key) == items[key] && *items[key] == key);
            lw_map_delete(&map, key * STRIDE);
            items[key] = NULL;
        } else {
            items[key] = lw_map_obtain(&map, key * STRIDE, sizeof key);
            REQUIRE(items[key] && *items[key] == 0);
            *items[key] = key;
        }
    }
    lw_map_free_with_items(&map);
}

static void *from_arena(size_t count, size_t size) {
    static uint64_t arena[1 << 15];
    static size_t used;
    uint64_t *block = arena + used;
    used += count * size / sizeof *arena;
    REQUIRE(used <= sizeof arena / sizeof *arena);
    return block;
}

TEST(a_value_is_replaced_and_null_removes_it) {
    static char targets[2];
    void *const choices[] = {NULL, &targets[0], &targets[1]};
    void *values[KEYS] = {0};
    lw_map on_heap = {0}, in_arena = {0};
    size_t count = 0;
    for (int step = 0; step < STEPS; step++) {
        uint64_t key = random_below(KEYS);
        REQUIRE(lw_map_get(&on_heap, key) == values[key] && lw_map_get(&in_arena, key) == values[key]);
        count -= values[key] != NULL;
        values[key] = choices[random_below(3)];
        count += values[key] != NULL;
        REQUIRE(lw_map_put(&on_heap, key, values[key]));
        lw_map_put_in_arena(&in_arena, key, values[key], from_arena);
        REQUIRE(on_heap.count == count && in_arena.count == count);
    }
    lw_map_free(&on_heap);
}

static int by_number(const void *a, const void *b) {
    return **(int *const *)a - **(int *const *)b;
}

TEST(sorting_gives_every_value_once) {
    int numbers[KEYS];
    lw_map map = {0};
    for (int i = 0; i < KEYS; i++) {
        numbers[i] = i;
        REQUIRE(lw_map_put(&map, UINT64_MAX - i, &numbers[i]));
    }
    void **sorted = lw_map_sorted(&map, by_number);
    for (int i = 0; i < KEYS; i++)
        CHECK(sorted[i] == &numbers[i]);
    CHECK(!sorted[KEYS]);
    free(sorted);
    lw_map_free(&map);
}
