/* An event keeps a list of callbacks for each status. The graph's lock guards them. */
#include "driver/runtime/callback.h"

#include "driver/runtime/error.h"
#include "driver/runtime/fork.h"

#include <stdlib.h>

typedef struct {
    lw_notice notice;
    cl_int status;
    lw_event_callback function;
    void *user_data;
} callback;

typedef struct {
    lw_notice *first, *last; /* not yet posted */
    size_t unreturned;       /* posted */
} stage;

struct lw_callbacks {
    stage stages[CL_SUBMITTED + 1]; /* by status */
    atomic_int backlog;             /* of a user event; a command's callbacks count in its queue's */
};

static atomic_int *backlog_of(cl_event event) {
    struct lw_callbacks *callbacks = event->callbacks;
    return event->queue ? &event->queue->backlog : &callbacks->backlog;
}

void lw_event_collect_callbacks(cl_event event, cl_int status, lw_notices *due) {
    struct lw_callbacks *callbacks = event->callbacks;
    for (cl_int reached = CL_SUBMITTED; reached >= LW_MAX(status, CL_COMPLETE); reached--) {
        stage *own = &callbacks->stages[reached];
        while (own->first) {
            lw_notice *notice = own->first;
            own->first = notice->next;
            own->unreturned++;
            notice->held = lw_hold(event);
            lw_notices_add(due, notice);
        }
        if (own->unreturned)
            return;
    }
}

static void unlock_and_post(cl_event event) {
    lw_notices due = {0};
    lw_event_collect_callbacks(event, event->status, &due);
    lw_lock_release(&lw_graph_lock);
    lw_notices_post(due);
}

void lw_event_post_callbacks(cl_event event) {
    if (!event->callbacks)
        return;
    lw_lock_acquire(&lw_graph_lock);
    unlock_and_post(event);
}

static void deliver(lw_notice *notice) {
    const callback *own = (callback *)notice;
    cl_event event = notice->held;
    struct lw_callbacks *callbacks = event->callbacks;
    cl_int status = event->status;
    own->function(event, status < 0 ? status : own->status, own->user_data);
    lw_lock_acquire(&lw_graph_lock);
    callbacks->stages[own->status].unreturned--;
    unlock_and_post(event);
}

static struct lw_callbacks *obtain_callbacks(cl_event event) {
    struct lw_callbacks *found = event->callbacks;
    if (found)
        return found;
    struct lw_callbacks *made = calloc(1, sizeof *made);
    if (!made || atomic_compare_exchange_strong(&event->callbacks, &found, made))
        return made;
    free(made);
    return found;
}

cl_int lw_event_add_callback(cl_event event, cl_int status, lw_event_callback function, void *user_data) {
    lw_context_check_fork(event->context);
    struct lw_callbacks *callbacks = obtain_callbacks(event);
    if (!callbacks)
        return lw_no_host_memory(event->context);
    cl_int error;
    callback *added = lw_notice_new(event->context, sizeof *added, &error);
    if (!added)
        return error;
    *added = (callback){{.deliver = deliver, .backlog = backlog_of(event)}, status, function, user_data};
    lw_lock_acquire(&lw_graph_lock);
    stage *own = &callbacks->stages[status];
    if (own->first)
        own->last->next = &added->notice;
    else
        own->first = &added->notice;
    own->last = &added->notice;
    unlock_and_post(event);
    return CL_SUCCESS;
}

void lw_event_forget_callbacks(cl_event event) {
    struct lw_callbacks *callbacks = event->callbacks;
    if (!callbacks)
        return;
    for (size_t i = 0; i < LW_COUNT(callbacks->stages); i++) {
        for (lw_notice *notice = callbacks->stages[i].first, *next; notice; notice = next) {
            next = notice->next;
            free(notice);
        }
    }
    free(callbacks);
}

void lw_queue_await_callbacks(cl_command_queue queue) {
    lw_backlog_await(&queue->backlog, LW_AFTER_WAIT);
    lw_backlog_await(&lw_destructor_backlog, LW_AFTER_WAIT);
}

void lw_event_await_callbacks(cl_event event) {
    if (event->queue)
        lw_queue_await_callbacks(event->queue);
    else if (event->callbacks)
        lw_backlog_await(backlog_of(event), LW_AFTER_WAIT);
}
