/* Checks that entry points of several chapters share. Each reports its own error. */
#pragma once

#include "driver/api/query.h"
#include "driver/runtime/error.h"
#include "driver/runtime/event.h"

/* The whole of a clRetain* or clRelease* function. `invalid` is the code for a bad handle. */
cl_int lw_retain_handle(void *handle, lw_type type, cl_int invalid);
cl_int lw_release_handle(void *handle, lw_type type, cl_int invalid);

/* The size in bytes of a list of names and values, with its closing zero; 0 for NULL. Fails with `invalid` if a name
 * comes twice. */
cl_int lw_measure_properties(cl_context context, const cl_properties *properties, cl_int invalid, size_t *size);
/* NULL for an empty list, and if memory ran out. */
void *lw_copy_properties(const void *properties, size_t size);

static inline bool lw_has_several_bits(cl_bitfield bits) {
    return bits & (bits - 1);
}

/* What every clEnqueue* function is told besides the command itself. */
typedef struct {
    cl_command_queue queue;
    lw_waits waits;
    cl_event *event;
    bool blocking;
    struct lw_recording *recording; /* if set, the command goes there and not to the queue */
    cl_uint *sync_point;            /* gets its position there; may be NULL */
} lw_order;

/* The order of the surrounding clEnqueue* function, whose parameters have the specification's names. */
#define LW_ORDER(blocks) \
    (&(lw_order){command_queue, {event_wait_list, num_events_in_wait_list}, event, .blocking = (blocks)})

cl_int lw_check_order(const lw_order *order);
/* Takes `work`, where NULL means that memory ran out. */
cl_int lw_submit(const lw_order *order, cl_command_type type, lw_work *work);
