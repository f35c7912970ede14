/* A pool's *sweeper*, a thread that lives only while the pool has spares, gives back those that nobody has taken after
 * a moment. To give back may take long, so it is never done under the lock, which all pools share. */
#include "driver/runtime/spares.h"

#include "base/os/clock.h"
#include "base/os/thread.h"
#include "driver/runtime/lock.h"

#include <limits.h>
#include <string.h>

enum {
    LIFE_NS = 200 * 1000 * 1000,
    BUSY_PAUSE_NS = 50 * 1000 * 1000,
    WASTED_SHARE = 8, /* a spare serves a request that it exceeds by at most this share */
};

/* Spares that have left their pool, and are yet to be given back. */
typedef struct {
    lw_room rooms[LW_MOST_SPARES];
    int count;
} leavers;

static void reset_in_child(void);

static lw_lock lock = {.reset_in_child = reset_in_child};
static lw_spares *pools; /* all that have ever had a sweeper */

static void reset_in_child(void) {
    for (lw_spares *pool = pools; pool; pool = pool->next) {
        for (size_t i = 0; pool->is_inherited && i < pool->count; i++)
            pool->give_back(pool, pool->items[i].room);
        pool->count = pool->bytes = 0;
        pool->leaving = 0;
        pool->has_sweeper = false;
    }
}

static size_t bytes_of(lw_room room) {
    return room.lead + room.size;
}

static lw_room remove_spare(lw_spares *pool, size_t index) {
    lw_room room = pool->items[index].room;
    pool->count--;
    pool->bytes -= bytes_of(room);
    memmove(&pool->items[index], &pool->items[index + 1], (pool->count - index) * sizeof *pool->items);
    return room;
}

static void evict_oldest(lw_spares *pool, leavers *evicted) {
    evicted->rooms[evicted->count++] = remove_spare(pool, 0);
    pool->leaving++;
}

static void unlock_and_give_back(lw_spares *pool, const leavers *evicted) {
    lw_lock_release(&lock);
    if (!evicted->count)
        return;
    for (int i = 0; i < evicted->count; i++)
        pool->give_back(pool, evicted->rooms[i]);
    pool->leaving -= evicted->count;
    lw_wake(&pool->leaving, INT_MAX);
}

/* Returns how long to sleep before the next sweep, or 0 if none is needed. */
static uint64_t sweep(lw_spares *pool) {
    leavers expired = {.count = 0};
    lw_lock_acquire(&lock);
    uint64_t now = lw_nanoseconds();
    bool is_busy = pool->is_busy && pool->is_busy(pool);
    while (!is_busy && pool->count && pool->items[0].expiry <= now)
        evict_oldest(pool, &expired);
    uint64_t pause = 0;
    if (pool->count)
        pause = is_busy ? BUSY_PAUSE_NS : pool->items[0].expiry - now;
    pool->has_sweeper = pause > 0;
    unlock_and_give_back(pool, &expired);
    if (pool->after_sweep)
        pool->after_sweep();
    return pause;
}

static void *run_sweeper(void *pool) {
    static atomic_int never_rung;
    for (uint64_t pause = LIFE_NS; pause; pause = sweep(pool))
        lw_sleep_on(&never_rung, 0, pause);
    return NULL;
}

static bool ensure_sweeper(lw_spares *pool) {
    if (!pool->is_listed) {
        pool->is_listed = true;
        pool->next = pools;
        pools = pool;
    }
    if (!pool->has_sweeper)
        pool->has_sweeper = lw_start_thread(run_sweeper, pool);
    return pool->has_sweeper;
}

void lw_spares_plan_sweep(lw_spares *pool) {
    lw_lock_acquire(&lock);
    ensure_sweeper(pool);
    lw_lock_release(&lock);
}

static bool serves(lw_room room, size_t size, size_t alignment) {
    return room.size >= size && room.size - size <= size / WASTED_SHARE && room.address % alignment == 0;
}

bool lw_spares_take(lw_spares *pool, size_t size, size_t alignment, lw_room *room) {
    lw_lock_acquire(&lock);
    size_t end = pool->count;
    while (end && !serves(pool->items[end - 1].room, size, alignment))
        end--;
    if (end)
        *room = remove_spare(pool, end - 1);
    lw_lock_release(&lock);
    return end > 0;
}

void lw_spares_put(lw_spares *pool, lw_room room, size_t limit) {
    leavers evicted = {.count = 0};
    lw_lock_acquire(&lock);
    bool keeps = bytes_of(room) <= limit && ensure_sweeper(pool);
    if (keeps) {
        while (pool->count == LW_MOST_SPARES || pool->bytes + bytes_of(room) > limit)
            evict_oldest(pool, &evicted);
        pool->items[pool->count++] = (lw_spare){room, lw_nanoseconds() + LIFE_NS};
        pool->bytes += bytes_of(room);
    }
    unlock_and_give_back(pool, &evicted);
    if (!keeps)
        pool->give_back(pool, room);
}

void lw_spares_empty(lw_spares *pool) {
    leavers all = {.count = 0};
    lw_lock_acquire(&lock);
    while (pool->count)
        evict_oldest(pool, &all);
    unlock_and_give_back(pool, &all);
    for (int leaving; (leaving = pool->leaving) > 0;)
        lw_sleep_on(&pool->leaving, leaving, 0);
}
