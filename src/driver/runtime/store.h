/* A *store* is the memory of a device that does not work in the host's. The device says how to allocate and to copy.
 * The runtime decides when, as copies.h tells. Any thread may call. */
#pragma once

#include "driver/runtime/opencl.h"
#include "driver/runtime/spares.h"

enum { LW_MOST_STORES = 63 };

/* An operation that returns int gives 0, or else an error code of the device's own. It reports nothing, since a lock
 * may be held. */
typedef struct {
    int (*allocate)(cl_device_id device, size_t size, uint64_t *address);
    int no_room_code; /* what `allocate` returns when the store is full */
    void (*free)(cl_device_id device, uint64_t address);
    size_t (*count_free_bytes)(cl_device_id device);
    /* These two return once the bytes have arrived. */
    int (*upload)(cl_device_id device, uint64_t to, const void *from, size_t size);
    int (*download)(cl_device_id device, void *to, uint64_t from, size_t size);
    /* With no lock held: reports that `action`, such as "a copy", failed with that code. Returns the OpenCL error. */
    cl_int (*report)(cl_device_id device, cl_context context, int code, const char *action);

    /* The rest may be NULL. */
    /* Whether `free` would have to wait for commands now. */
    bool (*is_busy)(cl_device_id device);
    /* Readies whole pages of the host's for fast copies. False if it did not. */
    bool (*pin)(cl_device_id device, void *pages, size_t size);
    void (*unpin)(cl_device_id device, void *pages);
    /* Frees what the device has put at lw_image_device_state. */
    void (*free_image_state)(cl_device_id device, void *state);
} lw_store_operations;

typedef struct lw_store {
    lw_spares spares; /* first, so that the pool's callbacks find the store */
    const lw_store_operations *operations;
    cl_device_id device;
    unsigned index;      /* in lw_stores */
    bool allows_mirrors; /* its addresses are reserved in the host too, and have no pages there; see mirror.h */
    atomic_uint queue_count;
} lw_store;

extern lw_store *lw_stores[LW_MOST_STORES];

/* Gives the device the store, which is zeroed and has static storage. False if there are too many. */
bool lw_store_open(lw_store *store, const lw_store_operations *operations, cl_device_id device);

/* Returns the device's code. */
int lw_store_allocate(lw_store *store, size_t size, lw_room *room);
/* Likewise, for room that holds a copy of these bytes. */
int lw_store_put(lw_store *store, const void *bytes, size_t size, lw_room *room);
/* No unfinished command may use the room. Accepts {0}, and leaves that. */
void lw_store_free(lw_store *store, lw_room *room);

/* A store keeps spares only while its device has queues. */
void lw_store_add_queue(lw_store *store);
void lw_store_remove_queue(lw_store *store);
