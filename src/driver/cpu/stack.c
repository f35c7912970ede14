/* Each thread's bounds are asked for once, since those of a process's first thread come from /proc. */
#include "driver/cpu/stack.h"

#include <pthread.h>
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

static pthread_key_t key;
static bool has_key;

static void make_key(void) {
    has_key = !pthread_key_create(&key, free);
}

static const bounds *own_bounds(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    if (!has_key)
        return NULL;
    bounds *own = pthread_getspecific(key);
    if (own)
        return own;
    own = calloc(1, sizeof *own);
    if (!own || pthread_setspecific(key, own)) {
        free(own);
        return NULL;
    }
    pthread_attr_t attributes;
    if (!pthread_getattr_np(pthread_self(), &attributes)) {
        pthread_attr_getstack(&attributes, &own->start, &own->size);
        pthread_attr_destroy(&attributes);
    }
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
