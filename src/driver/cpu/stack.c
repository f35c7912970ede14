/* Each thread's bounds are asked for once, since that may be slow. */
#include "driver/cpu/stack.h"

#include "base/os/mutex.h"
#include "base/os/thread.h"

#include <stdint.h>
#include <stdlib.h>

enum {
    ANY_CALL = 8 << 10, /* what any library's function may take unasked */
    RESERVE = 32 << 10, /* for libm, and for the application's signal handlers */
};

typedef struct {
    void *start;
    size_t size; /* 0 if unknown */
} bounds;

static lw_thread_key key;
static bool has_key;

static void make_key(void) {
    has_key = lw_make_thread_key(&key, free);
}

static const bounds *own_bounds(void) {
    static lw_once once;
    lw_run_once(&once, make_key);
    if (!has_key)
        return NULL;
    bounds *own = lw_thread_value(key);
    if (own)
        return own;
    own = calloc(1, sizeof *own);
    if (!own || !lw_set_thread_value(key, own)) {
        free(own);
        return NULL;
    }
    lw_find_thread_stack(&own->start, &own->size);
    return own;
}

bool lw_can_borrow_stack(size_t size) {
    if (size <= ANY_CALL)
        return true;
    const bounds *own = size <= LW_MOST_BORROWED_STACK ? own_bounds() : NULL;
    if (!own)
        return false;
    size_t room = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)own->start;
    bool is_on_own_stack = room < own->size; /* and not on a coroutine's, of which nothing is known */
    return is_on_own_stack && room >= size + RESERVE;
}
