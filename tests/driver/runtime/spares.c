/* The pool of spares, with made-up addresses. */
#include "driver/runtime/spares.h"
#include "base/os/clock.h"
#include "support/check.h"

enum { LIMIT = 10000, MILLISECOND = LW_SECOND / 1000 };

static atomic_size_t returned_bytes;
static atomic_bool is_busy_now;
static atomic_int busy_sweeps;

static void give_back(lw_spares *pool, lw_room room) {
    (void)pool;
    returned_bytes += room.size;
}

static bool is_busy(lw_spares *pool) {
    (void)pool;
    bool answer = is_busy_now;
    busy_sweeps += answer;
    return answer;
}

static lw_spares pool = {.give_back = give_back, .is_busy = is_busy};

static void begin(void) {
    is_busy_now = true;
    lw_spares_empty(&pool);
    returned_bytes = 0;
}

TEST(a_spare_serves_a_request_that_is_nearly_as_large_and_aligned) {
    begin();
    lw_spares_put(&pool, (lw_room){.address = 256, .size = 900}, LIMIT);
    lw_room room;
    CHECK(!lw_spares_take(&pool, 901, 1, &room));
    CHECK(!lw_spares_take(&pool, 799, 1, &room));
    CHECK(!lw_spares_take(&pool, 900, 512, &room));
    CHECK(lw_spares_take(&pool, 800, 256, &room) && room.address == 256);
    CHECK(!lw_spares_take(&pool, 800, 256, &room));
}

TEST(the_oldest_spares_make_way) {
    begin();
    for (size_t size = 1; size <= LW_MOST_SPARES + 2; size++)
        lw_spares_put(&pool, (lw_room){.size = size}, LIMIT);
    CHECK_EQUAL(returned_bytes, 1 + 2);
    lw_spares_put(&pool, (lw_room){.size = LIMIT + 1}, LIMIT);
    CHECK_EQUAL(returned_bytes, 1 + 2 + LIMIT + 1);
    lw_spares_put(&pool, (lw_room){.size = LIMIT}, LIMIT);
    CHECK(!lw_spares_take(&pool, LW_MOST_SPARES + 2, 1, &(lw_room){0}));
}

TEST(spares_go_back_by_themselves_but_not_while_the_device_is_busy) {
    begin();
    lw_spares_put(&pool, (lw_room){.size = 100}, LIMIT);
    busy_sweeps = 0;
    for (int i = 0; i < 10000 && busy_sweeps < 6; i++)
        lw_sleep_for(MILLISECOND);
    CHECK_EQUAL(returned_bytes, 0);
    is_busy_now = false;
    for (int i = 0; i < 10000 && !returned_bytes; i++)
        lw_sleep_for(MILLISECOND);
    CHECK_EQUAL(returned_bytes, 100);
}
