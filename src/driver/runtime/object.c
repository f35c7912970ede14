/* Counting references, and destroying objects. */
#include "driver/runtime/object.h"

#include "driver/runtime/messenger.h"

#include <stdlib.h>

#define ONE_HOLD (UINT64_C(1) << 32)

enum { GRAVES = 64, TYPES = LW_COMMAND_BUFFER - LW_PLATFORM + 1 };

struct lw_destructor {
    lw_notice notice; /* the latest one's stands for them all */
    lw_object *object;
    lw_type type;
    struct lw_destructor *next;
    lw_destructor_function function;
    void *user_data;
};

const void *lw_dispatch;
atomic_int lw_destructor_backlog;
static atomic_uint posted_count;

/* The blocks of the latest destroyed objects stay allocated, so that a stale handle gets an error, not a crash. */
static struct {
    atomic_uint next;
    lw_object *_Atomic graves[GRAVES];
} graveyards[TYPES];

void lw_object_init(lw_object *object, lw_type type, lw_finalizer *finalize) {
    object->dispatch = lw_dispatch;
    object->type = type;
    object->hidden = false;
    object->finalize = finalize;
    atomic_init(&object->counts, 1);
    atomic_init(&object->destructors, NULL);
}

void lw_object_hide(lw_object *object) {
    object->hidden = true;
    atomic_init(&object->counts, ONE_HOLD);
}

void *lw_object_new(lw_type type, size_t size, lw_finalizer *finalize) {
    lw_object *object = calloc(1, size);
    if (object)
        lw_object_init(object, type, finalize);
    return object;
}

static void destroy_now(lw_object *object) {
    unsigned yard = object->type - LW_PLATFORM;
    object->finalize(object);
    object->type = LW_DESTROYED;
    if (object->hidden) {
        free(object);
        return;
    }
    unsigned grave = graveyards[yard].next++ % GRAVES;
    lw_object *oldest = atomic_exchange(&graveyards[yard].graves[grave], object);
    free(oldest);
}

/* The callbacks may still ask the object about itself. */
static void destroy_on_messenger(lw_notice *notice) {
    const struct lw_destructor *latest = (struct lw_destructor *)notice;
    latest->object->type = latest->type;
    destroy_now(latest->object);
}

static void destroy(lw_object *object) {
    struct lw_destructor *latest = object->destructors;
    if (!latest) {
        destroy_now(object);
        return;
    }
    object->type = LW_DESTROYED;
    posted_count++;
    lw_notice_post(&latest->notice);
}

void lw_retain(void *object) {
    atomic_fetch_add_explicit(&((lw_object *)object)->counts, 1, memory_order_relaxed);
}

bool lw_release(void *object) {
    lw_object *header = object;
    uint64_t counts = atomic_load_explicit(&header->counts, memory_order_relaxed);
    do {
        if (counts % ONE_HOLD == 0)
            return false;
    } while (!atomic_compare_exchange_weak(&header->counts, &counts, counts - 1));
    if (counts > 1)
        return true;
    /* Its parent or its context may be the one that has callbacks. */
    unsigned posted_before = posted_count;
    destroy(header);
    if (posted_count != posted_before)
        lw_backlog_await(&lw_destructor_backlog, LW_AFTER_CALL);
    return true;
}

cl_uint lw_reference_count(const void *object) {
    return atomic_load(&((const lw_object *)object)->counts) % ONE_HOLD;
}

void *lw_hold(void *object) {
    if (object)
        atomic_fetch_add_explicit(&((lw_object *)object)->counts, ONE_HOLD, memory_order_relaxed);
    return object;
}

bool lw_hold_if_alive(void *object) {
    lw_object *header = object;
    for (uint64_t counts = header->counts; counts;)
        if (atomic_compare_exchange_weak(&header->counts, &counts, counts + ONE_HOLD))
            return true;
    return false;
}

void lw_drop(void *object) {
    if (object && atomic_fetch_sub(&((lw_object *)object)->counts, ONE_HOLD) == ONE_HOLD)
        destroy(object);
}

cl_int lw_add_destructor(void *object, cl_context context, lw_destructor_function function, void *user_data) {
    lw_object *header = object;
    cl_int error;
    struct lw_destructor *destructor = lw_notice_new(context, sizeof *destructor, &error);
    if (!destructor)
        return error;
    *destructor = (struct lw_destructor){
        .notice = {.deliver = destroy_on_messenger, .backlog = &lw_destructor_backlog},
        .object = header,
        .type = header->type,
        .function = function,
        .user_data = user_data,
    };
    while (!atomic_compare_exchange_weak(&header->destructors, &destructor->next, destructor))
        continue;
    return CL_SUCCESS;
}

void lw_run_destructors(void *object) {
    struct lw_destructor *latest = ((lw_object *)object)->destructors;
    for (struct lw_destructor *destructor = latest, *next; destructor; destructor = next) {
        next = destructor->next;
        destructor->function(object, destructor->user_data);
        if (destructor != latest) /* which the messenger frees */
            free(destructor);
    }
}
