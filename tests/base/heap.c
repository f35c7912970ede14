/* The compiler's malloc, which this program has in place of libc's. */
#include "support/check.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    unsigned char *bytes;
    size_t size;
} block;

static uint32_t next_random(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return state >> 33;
}

/* Near a power of two, where the classes change, up to twice the size that gets a mapping of its own. */
static size_t random_size(void) {
    unsigned bits = next_random() % 100 ? next_random() % 14 : next_random() % 24;
    size_t base = ((size_t)1 << bits) * (4 + next_random() % 4) / 4;
    size_t above = base + next_random() % 48;
    return LW_MAX(above, (size_t)25) - 24;
}

static bool is_filled_with(const unsigned char *bytes, size_t size, unsigned char filling) {
    return !size || (bytes[0] == filling && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static unsigned char *replace(block old, size_t size, unsigned char filling) {
    size_t alignment = (size_t)1 << next_random() % 14;
    unsigned char *bytes;
    switch (next_random() % 3) {
    case 0:
        bytes = realloc(old.bytes, size);
        REQUIRE(bytes && is_filled_with(bytes, LW_MIN(old.size, size), filling));
        return bytes;
    case 1:
        bytes = calloc(size, 1);
        REQUIRE(bytes && is_filled_with(bytes, size, 0));
        break;
    default:
        bytes = aligned_alloc(alignment, size);
        REQUIRE(bytes && (uintptr_t)bytes % alignment == 0);
    }
    free(old.bytes);
    return bytes;
}

TEST(blocks_are_aligned_and_keep_their_contents) {
    static block blocks[255];
    for (int round = 0; round < 40000; round++) {
        unsigned index = next_random() % LW_COUNT(blocks);
        block *chosen = &blocks[index];
        REQUIRE(is_filled_with(chosen->bytes, chosen->size, index + 1));
        size_t size = random_size();
        *chosen = (block){replace(*chosen, size, index + 1), size};
        REQUIRE((uintptr_t)chosen->bytes % 16 == 0);
        memset(chosen->bytes, (int)index + 1, size);
    }
}

TEST(a_freed_block_is_used_again) {
    for (size_t size = 1; size < 4 << 20; size += size / 8 + 1) {
        void *first = malloc(size);
        uintptr_t address = (uintptr_t)first;
        free(first);
        void *second = malloc(size);
        CHECK((uintptr_t)second == address);
        free(second);
    }
}

TEST(too_much_is_refused) {
    volatile size_t most = SIZE_MAX;
    void *blocks[] = {malloc(most), malloc(most / 4), calloc(most / 2 + 2, 2), aligned_alloc(64, most - 63)};
    for (size_t i = 0; i < LW_COUNT(blocks); i++) {
        CHECK(!blocks[i]);
        free(blocks[i]);
    }
}
