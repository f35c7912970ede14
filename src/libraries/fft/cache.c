/* The most recent engines, so that making the same plan again costs nothing. An engine holds on to its context, so no
 * other context can take the address in its key. Those that no plan uses may keep only a little memory. */
#include "base/os/mutex.h"
#include "base/os/process.h"
#include "libraries/fft/engine.h"

enum { MAX_ENGINES = 32, MAX_IDLE_TABLE_BYTES = 16 << 20 };

static lw_mutex lock;
static lw_fft_engine *engines[MAX_ENGINES + 1]; /* newest first */
static size_t count;

static void take_lock(void) {
    lw_mutex_lock(&lock);
}

static void give_lock(void) {
    lw_mutex_unlock(&lock);
}

/* A thread that is gone may have held an engine's own lock, so the child makes new ones. */
static void abandon_engines(void) {
    count = 0;
    give_lock();
}

__attribute__((constructor)) static void watch_forks(void) {
    lw_watch_forks(take_lock, give_lock, abandon_engines);
}

static void put_first(lw_fft_engine *engine, size_t old_place) {
    memmove(engines + 1, engines, old_place * sizeof *engines);
    engines[0] = engine;
}

lw_fft_engine *lw_fft_find_engine(const lw_fft_engine_key *key) {
    lw_fft_engine *found = NULL;
    lw_mutex_lock(&lock);
    for (size_t i = 0; i < count && !found; i++) {
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): equal scales with different bits only miss */
        if (memcmp(lw_fft_key_of(engines[i]), key, sizeof *key) == 0) {
            found = engines[i];
            lw_fft_retain_engine(found);
            put_first(found, i);
        }
    }
    lw_mutex_unlock(&lock);
    return found;
}

/* Called with the lock, which it gives up before the driver gets to run anyone's callbacks. */
static void keep_only(size_t kept) {
    lw_fft_engine *dropped[LW_COUNT(engines)];
    size_t dropped_count = count - kept;
    memcpy(dropped, engines + kept, dropped_count * sizeof *engines);
    count = kept;
    lw_mutex_unlock(&lock);
    for (size_t i = 0; i < dropped_count; i++)
        lw_fft_release_engine(dropped[i]);
}

void lw_fft_remember_engine(lw_fft_engine *engine) {
    lw_fft_retain_engine(engine);
    lw_mutex_lock(&lock);
    put_first(engine, count++);
    keep_only(LW_MIN(count, MAX_ENGINES));
}

void lw_fft_trim_cache(void) {
    lw_mutex_lock(&lock);
    size_t kept = 0, idle_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        lw_fft_engine *engine = engines[i];
        size_t bytes = lw_fft_engine_is_shared(engine) ? 0 : lw_fft_engine_table_bytes(engine);
        if (idle_bytes + bytes > MAX_IDLE_TABLE_BYTES)
            continue;
        idle_bytes += bytes;
        engines[i] = engines[kept];
        engines[kept++] = engine;
    }
    keep_only(kept);
}

void lw_fft_clear_cache(void) {
    lw_mutex_lock(&lock);
    keep_only(0);
}
