/* A command queue. */
#pragma once

#include "driver/runtime/context.h"

enum { LW_QUEUE_FLAGS = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE };

struct _cl_command_queue {
    lw_object object;
    cl_context context;  /* held */
    cl_device_id device; /* held */
    _Atomic cl_command_queue_properties flags;
    cl_queue_properties *properties; /* as given, with the closing zero; or NULL */
    size_t properties_size;
    void *state;               /* the device's own */
    atomic_int unseen_failure; /* of a command whose event the application did not hold, or that got no code */
    atomic_int backlog;        /* of its commands' callbacks; see messenger.h */

    /* The graph's lock guards these; see event.c. */
    cl_event first, last; /* of its unfinished commands, which are linked in the order of their enqueueing */
    cl_event barrier;     /* the latest unfinished one */
    cl_command_queue previous_busy, next_busy; /* of its context's queues that have unfinished commands */
};

cl_int lw_queue_create(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                       cl_command_queue *made);

/* Returns the unseen failure once, for the application to hear of. */
static inline cl_int lw_queue_take_failure(cl_command_queue queue) {
    return queue->unseen_failure ? atomic_exchange(&queue->unseen_failure, CL_SUCCESS) : CL_SUCCESS;
}

static inline bool lw_queue_is_in_order(cl_command_queue queue) {
    return !(queue->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}
