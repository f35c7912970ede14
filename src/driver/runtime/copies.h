/* Where the bytes of memory objects are. The host has room for every object. A store gets room for one when a command
 * for its device first names it, and keeps that. Bytes move when a command is about to run, and only those that it
 * needs and that its device lacks.
 *
 * Kernels may reach some objects through pointers that no command names. Such an object has a *home*, a store that its
 * bytes leave only while they are mapped, and whose device alone may use it.
 *
 * A store of NULL means the host's memory. Any thread may call, with no lock held. */
#pragma once

#include "driver/runtime/memory.h"
#include "driver/runtime/store.h"

/* At enqueue: these two find room in the store, and report their own errors. A launch's objects got theirs when its
 * arguments were bound. */
cl_int lw_memory_reserve(lw_store *store, cl_mem memory);
cl_int lw_work_reserve(lw_store *store, const lw_work *work);

/* For a new, reserved object with a home: moves its first bytes there. It reports its own errors. */
cl_int lw_memory_send_home(cl_mem memory);

/* At enqueue: these two refuse a home that is another device's. */
cl_int lw_check_home(cl_context context, cl_device_id device, const lw_store *home);
cl_int lw_work_check_homes(cl_device_id device, const lw_work *work);

/* Of a reserved object: where the store's device finds its bytes, and what a kernel there is given for it. */
uint64_t lw_memory_address(const lw_store *store, cl_mem memory);
uint64_t lw_memory_argument(const lw_store *store, cl_mem memory);
/* Likewise: a place for the device's own use, at first NULL; and how many claims have written the object or its root.
 */
void *_Atomic *lw_image_device_state(const lw_store *store, cl_mem image);
uint64_t lw_memory_count_writes(cl_mem memory);

/* Why bytes did not move. {0} if they did. */
typedef struct {
    int code;        /* of that store's device */
    lw_store *store; /* NULL if the host ran out of memory */
} lw_move_error;

/* Just before a work runs on the store's device: brings it the bytes that it reads, and makes every other copy of those
 * that it writes stale. */
lw_move_error lw_work_claim(lw_store *store, const lw_work *work);
/* A copy or a fill may be given mapped memory as the host's. If it writes any that has a home, the host needs the new
 * bytes: once such a work is done, the second function brings them. */
bool lw_work_writes_mapped_bytes(const lw_work *work);
lw_move_error lw_work_refresh_maps(const lw_work *work);

/* Returns the OpenCL error. The device to blame need not be the work's own. */
cl_int lw_report_move_error(cl_context context, lw_move_error error);

/* For the object's finalizer. */
void lw_memory_free_copies(cl_mem memory);
