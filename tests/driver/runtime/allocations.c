/* Finding shared allocations by address. */
#include "driver/runtime/allocation.h"
#include "support/check.h"

TEST(every_byte_finds_its_allocation_until_that_is_removed) {
    enum { COUNT = 3000, SIZE = 100 };
    static char *starts[COUNT];
    lw_allocations allocations = {0};
    for (size_t i = 0; i < COUNT; i++)
        starts[i] = lw_allocations_add(&allocations, (lw_allocation){.size = SIZE}, 0);
    for (size_t i = 0; i < COUNT; i += 3) {
        CHECK(!lw_allocations_remove(&allocations, starts[i] + 1));
        CHECK(lw_allocations_remove(&allocations, starts[i]));
    }
    for (size_t i = 0; i < COUNT; i++) {
        lw_allocation found = {0};
        CHECK_EQUAL(lw_find_allocation(&allocations, starts[i] + i % SIZE, &found), i % 3 != 0);
        CHECK(found.block.data == (i % 3 ? starts[i] : NULL));
        CHECK(!lw_find_allocation(&allocations, starts[i] + SIZE, &found));
    }
    lw_allocations_free(&allocations);
}
