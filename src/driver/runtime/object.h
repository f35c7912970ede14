/* The header of every OpenCL object. Any thread may call these functions.
 *
 * The application's references and the driver's own holds are counted apart, so that the counts which the application
 * reads are its own, and so that releasing too often cannot free what a running command uses. */
#pragma once

#include "driver/runtime/opencl.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    LW_DESTROYED,
    LW_PLATFORM = 0x4c570001, /* unlikely in another vendor's object */
    LW_DEVICE,
    LW_CONTEXT,
    LW_QUEUE,
    LW_MEMORY,
    LW_SAMPLER,
    LW_PROGRAM,
    LW_KERNEL,
    LW_EVENT,
    LW_COMMAND_BUFFER,
} lw_type;

/* Frees what the object owns, but not the object's own block. */
typedef void lw_finalizer(void *object);

typedef struct {
    const void *dispatch; /* first, where loaders look for it */
    lw_type type;
    bool hidden;             /* the application never had its handle */
    _Atomic uint64_t counts; /* references in the low half, holds in the high */
    lw_finalizer *finalize;
    struct lw_destructor *_Atomic destructors;
} lw_object;

/* The table that loaders call through; src/driver/api sets it before the first object is made. */
extern const void *lw_dispatch;

/* A zeroed block that starts with an lw_object, with one reference for the application. NULL if memory ran out. */
void *lw_object_new(lw_type type, size_t size, lw_finalizer *finalize);

/* For an object that is never destroyed, or one in a block from malloc that the caller fills itself. */
void lw_object_init(lw_object *object, lw_type type, lw_finalizer *finalize);

/* Turns a new object's one reference into a hold. */
void lw_object_hide(lw_object *object);

static inline bool lw_is(const void *handle, lw_type type) {
    const lw_object *object = handle;
    return object && object->dispatch == lw_dispatch && object->type == type;
}

/* The application's references. lw_release returns false, and does nothing, if it has none left. */
void lw_retain(void *object);
bool lw_release(void *object);
cl_uint lw_reference_count(const void *object);

/* The driver's holds. Both accept NULL, and lw_hold returns its argument. */
void *lw_hold(void *object);
void lw_drop(void *object);
/* For an object that is found in a list which does not hold it. False if it is on its way to its finalizer. */
bool lw_hold_if_alive(void *object);

typedef void(CL_CALLBACK *lw_destructor_function)(void *object, void *user_data);

/* An object that has such a callback is destroyed on a messenger. An error is reported to `context`. */
cl_int lw_add_destructor(void *object, cl_context context, lw_destructor_function function, void *user_data);
/* For its finalizer. The latest runs first. */
void lw_run_destructors(void *object);

/* Of the objects that wait for a messenger to destroy them; see messenger.h. */
extern atomic_int lw_destructor_backlog;
