/* The dependency graph. One lock guards it, and is held only to link and unlink: commands that become ready are
 * gathered in a list, and submitted or finished in a loop afterwards. */
#include "driver/runtime/event.h"

#include "base/os/clock.h"
#include "base/os/wait.h"
#include "driver/runtime/callback.h"
#include "driver/runtime/copies.h"
#include "driver/runtime/error.h"
#include "driver/runtime/fork.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    cl_event first, last;
} ready_list;

lw_lock lw_graph_lock;

static void stamp(cl_event command, lw_time time) {
    if (command->profiled && !command->times[time])
        command->times[time] = lw_nanoseconds();
}

static bool orders_commands(cl_event command) {
    return command->queue && command->queue->device->operations->orders_commands;
}

static bool device_keeps_order(cl_event before, cl_event after) {
    return before->submitted && before->queue->device == after->queue->device;
}

static void remove_obstacle(cl_event command, ready_list *ready) {
    if (--command->obstacles)
        return;
    if (ready->first)
        ready->last->next_ready = command;
    else
        ready->first = command;
    ready->last = command;
}

static void pass_if_first(cl_event command, ready_list *ready) {
    if (!command || !command->behind_all)
        return;
    if (command->previous && !(command->previous->submitted && lw_queue_is_in_order(command->queue)))
        return;
    command->behind_all = false;
    remove_obstacle(command, ready);
}

static void add_busy_queue(cl_command_queue queue) {
    queue->previous_busy = NULL;
    queue->next_busy = queue->context->busy_queues;
    if (queue->next_busy)
        queue->next_busy->previous_busy = queue;
    queue->context->busy_queues = queue;
}

static void remove_busy_queue(cl_command_queue queue) {
    if (queue->previous_busy)
        queue->previous_busy->next_busy = queue->next_busy;
    else
        queue->context->busy_queues = queue->next_busy;
    if (queue->next_busy)
        queue->next_busy->previous_busy = queue->previous_busy;
}

static void leave_queue(cl_event command, ready_list *ready) {
    cl_command_queue queue = command->queue;
    if (command->previous)
        command->previous->next = command->next;
    else
        queue->first = command->next;
    if (command->next)
        command->next->previous = command->previous;
    else
        queue->last = command->previous;
    if (!queue->last)
        remove_busy_queue(queue);
    if (queue->barrier == command)
        queue->barrier = NULL;
    pass_if_first(command->next, ready);
    command->previous = command->next = NULL;
}

/* Callbacks are counted before the status shows, so that whoever sees it knows of them. */
static void publish_status(cl_event event, cl_int status, lw_notices due, ready_list *ready) {
    lw_lock_acquire(&lw_graph_lock);
    if (event->callbacks)
        lw_event_collect_callbacks(event, status, &due);
    event->status = status;
    if (event->queue)
        leave_queue(event, ready);
    for (lw_edge *edge = event->followers; edge; edge = edge->next) {
        if (status < 0 && edge->passes_failure)
            edge->after->failure = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
        remove_obstacle(edge->after, ready);
    }
    event->followers = NULL;
    lw_lock_release(&lw_graph_lock);
    if (event->has_sleepers)
        lw_wake(&event->status, INT_MAX);
    lw_notices_post(due);
}

/* A reader that has found the work has the lock until it is done with it. */
static lw_work *take_work(cl_event event) {
    lw_work *work = atomic_exchange(&event->work, NULL);
    if (event->context->work_readers) {
        lw_lock_acquire(&lw_graph_lock);
        lw_lock_release(&lw_graph_lock);
    }
    return work;
}

/* The application will learn of its status, by its enqueue or by its event. */
static bool is_watched(cl_event command) {
    return command->is_blocking || lw_reference_count(command);
}

/* What the command used is let go first, so that it is gone by the time that a wait returns. `is_told` if its enqueue
 * is about to return the status. */
static void settle(cl_event event, cl_int status, bool is_told, ready_list *ready) {
    stamp(event, LW_TIME_STARTED);
    stamp(event, LW_TIME_ENDED);
    lw_notices due = {0};
    lw_work *work = take_work(event);
    if (status == CL_COMPLETE && work && work->notice) {
        work->notice->held = lw_hold(event->queue);
        lw_notices_add(&due, work->notice);
        work->notice = NULL;
    }
    lw_work_free(work);
    for (unsigned i = 0; i < event->edge_count; i++)
        lw_drop(event->edges[i].before);
    bool is_own_failure = status < 0 && status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    if (is_own_failure && event->queue && !is_told && !is_watched(event))
        event->queue->unseen_failure = status;
    publish_status(event, status, due, ready);
}

static void release_followers_on_device(cl_event command, ready_list *ready) {
    lw_lock_acquire(&lw_graph_lock);
    command->submitted = true;
    pass_if_first(command->next, ready);
    for (lw_edge **link = &command->followers; *link;) {
        lw_edge *edge = *link;
        if (device_keeps_order(command, edge->after)) {
            *link = edge->next;
            edge->before = lw_hold(command);
            remove_obstacle(edge->after, ready);
        } else {
            link = &edge->next;
        }
    }
    lw_lock_release(&lw_graph_lock);
}

static cl_int submit(cl_event command, ready_list *ready) {
    const lw_device_operations *operations = command->queue->device->operations;
    atomic_store_explicit(&command->status, CL_SUBMITTED, memory_order_relaxed);
    lw_event_post_callbacks(command);
    if (!operations->orders_commands)
        return operations->submit(command);
    lw_hold(command);
    cl_int error = operations->submit(command);
    if (!error)
        release_followers_on_device(command, ready);
    lw_drop(command);
    return error == LW_SUBMIT_HELD ? CL_SUCCESS : error;
}

/* Returns the device's error, if it refuses the command. */
static cl_int dispatch_first(ready_list *ready, bool is_told) {
    cl_event command = ready->first;
    ready->first = command->next_ready;
    stamp(command, LW_TIME_SUBMITTED);
    bool needs_device = command->work->kind != LW_NOTHING || orders_commands(command);
    cl_int refusal = CL_SUCCESS;
    if (needs_device && !command->failure) {
        refusal = submit(command, ready);
        if (!refusal)
            return CL_SUCCESS;
    }
    settle(command, refusal ? refusal : command->failure, is_told, ready);
    lw_drop(command);
    return refusal;
}

static void dispatch(ready_list *ready) {
    while (ready->first)
        dispatch_first(ready, false);
}

void lw_command_start(cl_event command) {
    stamp(command, LW_TIME_STARTED);
    command->status = CL_RUNNING;
    lw_event_post_callbacks(command);
}

void lw_command_finish(cl_event command, cl_int status) {
    ready_list ready = {0};
    settle(command, status, false, &ready);
    dispatch(&ready);
    lw_drop(command);
}

static void follow(cl_event command, cl_event before, bool passes_failure) {
    if (before->status < 0 && passes_failure)
        command->failure = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    if (lw_event_is_finished(before))
        return;
    lw_edge *edge = &command->edges[command->edge_count++];
    *edge = (lw_edge){.after = command, .passes_failure = passes_failure};
    if (device_keeps_order(before, command)) {
        edge->before = lw_hold(before);
        return;
    }
    edge->next = before->followers;
    before->followers = edge;
    command->obstacles++;
}

static void link_command(cl_event command, lw_waits waits, ready_list *ready) {
    cl_command_queue queue = command->queue;
    bool in_order = lw_queue_is_in_order(queue);
    bool gathers = (command->type == CL_COMMAND_MARKER || command->type == CL_COMMAND_BARRIER) && !waits.count;
    command->behind_all = in_order || gathers;
    command->obstacles = 1 + command->behind_all;

    lw_lock_acquire(&lw_graph_lock);
    for (cl_uint i = 0; i < waits.count; i++)
        follow(command, waits.events[i], true);
    if (command->work->awaited)
        follow(command, command->work->awaited, false);
    if (queue->barrier)
        follow(command, queue->barrier, false);
    if (command->type == CL_COMMAND_BARRIER && !in_order)
        queue->barrier = command;
    command->sequence = queue->context->enqueued + 1;
    atomic_store_explicit(&queue->context->enqueued, command->sequence, memory_order_relaxed);
    command->previous = queue->last;
    if (queue->last) {
        queue->last->next = command;
    } else {
        queue->first = command;
        add_busy_queue(queue);
    }
    queue->last = command;
    pass_if_first(command, ready);
    remove_obstacle(command, ready);
    lw_lock_release(&lw_graph_lock);
}

static void finalize(void *object) {
    cl_event event = object;
    lw_event_forget_callbacks(event);
    lw_drop(event->queue ? (void *)event->queue : event->context);
}

/* The graph holds a command until it has finished. */
static cl_event new_command(cl_command_queue queue, cl_command_type type, lw_work *work, size_t most_edges,
                            bool visible) {
    cl_event command = malloc(sizeof *command + most_edges * sizeof(lw_edge));
    if (!command)
        return NULL;
    memset(command, 0, sizeof *command);
    lw_object_init(&command->object, LW_EVENT, finalize);
    if (visible)
        lw_hold(command);
    else
        lw_object_hide(&command->object);
    command->context = queue->context;
    command->queue = lw_hold(queue);
    command->type = type;
    atomic_init(&command->work, work);
    command->profiled = visible && queue->flags & CL_QUEUE_PROFILING_ENABLE;
    atomic_init(&command->status, CL_QUEUED);
    stamp(command, LW_TIME_QUEUED);
    return command;
}

static cl_int admit(cl_command_queue queue, const lw_work *work) {
    cl_device_id device = queue->device;
    cl_int error = lw_device_check(device, queue->context);
    if (!error && queue->context->has_allocated_in_store)
        error = lw_work_check_homes(device, work);
    if (!error && device->store)
        error = lw_work_reserve(device->store, work);
    if (!error && device->operations->admit)
        error = device->operations->admit(queue, work);
    return error;
}

cl_int lw_enqueue(cl_command_queue queue, cl_command_type type, lw_work *work, lw_waits waits, bool blocking,
                  cl_event *event) {
    lw_context_check_fork(queue->context);
    if (!work)
        return lw_no_host_memory(queue->context);
    cl_int error = admit(queue, work);
    size_t most_edges = (size_t)waits.count + (work->awaited != NULL) + 1; /* one more for the queue's barrier */
    cl_event command = error ? NULL : new_command(queue, type, work, most_edges, event);
    if (!command) {
        lw_work_free(work);
        return error ? error : lw_no_host_memory(queue->context);
    }
    command->is_blocking = blocking;
    if (blocking)
        lw_hold(command);
    ready_list ready = {0};
    link_command(command, waits, &ready);
    cl_int status = ready.first ? dispatch_first(&ready, true) : CL_SUCCESS;
    dispatch(&ready);
    if (blocking) {
        status = lw_event_wait(command);
        lw_queue_await_callbacks(queue);
    }
    if (blocking && !status)
        status = lw_queue_take_failure(queue);
    if (event && status)
        lw_release(command);
    else if (event)
        *event = command;
    if (blocking)
        lw_drop(command);
    return status ? lw_fail(queue->context, status, "the command, or one before it, failed") : CL_SUCCESS;
}

void lw_event_sleep(cl_event event) {
    event->has_sleepers = true;
    for (cl_int status; (status = event->status) > CL_COMPLETE;)
        lw_sleep_on(&event->status, status, 0);
}

cl_int lw_event_wait(cl_event event) {
    lw_context_check_fork(event->context);
    if (lw_event_is_finished(event))
        return event->status;
    if (event->queue)
        event->queue->device->operations->wait(event);
    else
        lw_event_sleep(event);
    return event->status;
}

/* The last command goes first, since its wait is nearly always the only one. */
void lw_queue_finish(cl_command_queue queue) {
    lw_context_check_fork(queue->context);
    lw_lock_acquire(&lw_graph_lock);
    cl_event command = queue->last;
    uint64_t limit = command ? command->sequence : 0;
    while (command && command->sequence <= limit) {
        bool is_only = queue->first == queue->last;
        lw_hold(command);
        lw_lock_release(&lw_graph_lock);
        lw_event_wait(command);
        lw_drop(command);
        if (is_only)
            return;
        lw_lock_acquire(&lw_graph_lock);
        command = queue->first;
    }
    lw_lock_release(&lw_graph_lock);
}

cl_event lw_user_event_create(cl_context context) {
    cl_event event = lw_object_new(LW_EVENT, sizeof *event, finalize);
    if (!event)
        return NULL;
    event->context = lw_hold(context);
    event->type = CL_COMMAND_USER;
    event->status = CL_SUBMITTED;
    event->obstacles = 1;
    return event;
}

bool lw_user_event_set(cl_event event, cl_int status) {
    lw_context_check_fork(event->context);
    lw_lock_acquire(&lw_graph_lock);
    bool is_first = event->obstacles;
    event->obstacles = 0;
    lw_lock_release(&lw_graph_lock);
    if (!is_first)
        return false;
    lw_hold(event); /* a callback may release it */
    lw_command_finish(lw_hold(event), status);
    lw_event_await_callbacks(event);
    lw_drop(event);
    return true;
}
