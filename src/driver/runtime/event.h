/* Commands and their events, which are one object, and the graph that orders them. Any thread may call. */
#pragma once

#include "driver/runtime/lock.h"
#include "driver/runtime/queue.h"
#include "driver/runtime/work.h"

typedef enum { LW_TIME_QUEUED, LW_TIME_SUBMITTED, LW_TIME_STARTED, LW_TIME_ENDED, LW_TIME_COUNT } lw_time;

/* `after` may not start until `before` has finished. */
typedef struct lw_edge {
    cl_event before; /* held, and set only where a device that orders commands must keep this order itself */
    cl_event after;
    struct lw_edge *next; /* of the edges that leave the same event */
    bool passes_failure;  /* `before` is in the wait list, and not merely the queue's barrier */
} lw_edge;

struct _cl_event {
    lw_object object;
    cl_context context;     /* held through the queue, if there is one */
    cl_command_queue queue; /* held; NULL for a user event */
    cl_command_type type;
    atomic_int status;
    atomic_bool has_sleepers;
    bool profiled;
    bool is_blocking;              /* the thread that enqueued it waits for it */
    cl_ulong times[LW_TIME_COUNT]; /* a device with a clock of its own may set the last two before finishing */
    lw_work *_Atomic work;         /* until it finishes */
    uint64_t sequence;             /* rises with each enqueue in its context */
    void *state;                   /* the device's own */
    struct lw_callbacks *_Atomic callbacks;

    /* The graph's lock guards these. */
    lw_edge *followers;
    cl_event previous, next; /* among its queue's unfinished commands */
    cl_event next_ready;
    unsigned obstacles; /* what it still waits for */
    bool behind_all;    /* one obstacle is every earlier command of its queue */
    bool submitted;     /* to a device that orders commands */
    cl_int failure;     /* it will finish with this status, and not run */

    unsigned edge_count;
    lw_edge edges[];
};

typedef struct {
    const cl_event *events;
    cl_uint count;
} lw_waits;

extern lw_lock lw_graph_lock;

/* Takes `work`, also on failure. `event` may be NULL. It returns the reason if the command has failed
 * at once, and a blocking one also if it fails later, or if the queue has an unseen failure. */
cl_int lw_enqueue(cl_command_queue queue, cl_command_type type, lw_work *work, lw_waits waits, bool blocking,
                  cl_event *event);

/* Returns the final status. */
cl_int lw_event_wait(cl_event event);
void lw_queue_finish(cl_command_queue queue);

/* NULL if memory ran out. */
cl_event lw_user_event_create(cl_context context);
/* False if its status was set before. */
bool lw_user_event_set(cl_event event, cl_int status);

static inline bool lw_event_is_finished(cl_event event) {
    return event->status <= CL_COMPLETE;
}

/* For devices. After the second the command may be gone. */
void lw_command_start(cl_event command);
void lw_command_finish(cl_event command, cl_int status);
/* Waits without using the CPU. */
void lw_event_sleep(cl_event event);
