/* Commands go onto the stream as they are submitted, and each leaves a ticket in a list. Whoever waits asks CUDA how
 * far the stream has come, and finishes the commands up to there. A thread of the queue's own does so when nobody
 * waits.
 *
 * A CUDA event costs nearly as much as a launch, so a ticket has one only where something may wait for that very
 * command. A command that needs the host is held: only its ticket is queued, and whoever reaches that carries it out.
 *
 * A command may go onto a stream before those in its wait list have finished, because they can no longer fail alone:
 * CUDA refuses a command at once, or else a fault stops all the streams. Only a gathered launch is refused later, and
 * it has no event that a wait list could name.
 */
#include "driver/cuda/stream.h"

#include "base/os/clock.h"
#include "base/os/thread.h"
#include "base/os/wait.h"
#include "driver/cuda/work.h"
#include "driver/runtime/copies.h"
#include "driver/runtime/error.h"
#include "driver/runtime/heat.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    /* So that a stream which is never idle still shows its progress. */
    MOST_UNMARKED = 256,
    TICK_NS = 1000 * 1000,
    SHORTEST_TICK_NS = 10 * 1000,
    /* The watcher stays awake this long after the last command, so that a busy program never has to wake it. */
    IDLE_TICKS = 20,
};

typedef struct ticket {
    struct ticket *next;
    cl_event command;
    bool is_held, is_timed;
    uint64_t provisional_since;    /* when it was submitted, for a launch of provisional code; or else 0 */
    lw_cu_result refusal;          /* of a launch that was gathered */
    lw_cu_event mark;              /* `plain` or `end` if one of them follows the command, or else NULL */
    lw_cu_event plain, start, end; /* made at first need, and reused with the ticket */
} ticket;

typedef struct {
    lw_card *card;
    lw_cu_stream handle;
    lw_burst burst;
    atomic_int bell;

    lw_mutex lock; /* guards what follows, and the `state` of the commands */
    ticket *first, *last, *spare;
    unsigned unmarked;
    bool was_used, is_watcher_parked, is_closed;

    lw_mutex retiring;    /* its holder alone removes tickets; recursive, since a callback may wait */
    ticket *reached;      /* the stream is known to have passed this one */
    lw_cu_result outcome; /* of the commands up to it */
    cl_ulong latest_end;
} stream;

static void ring(stream *self) {
    self->bell++;
    lw_wake(&self->bell, 1);
}

/* `move` is set where the result only says that the command's bytes did not come. */
static cl_int report(stream *self, cl_event command, lw_cu_result result, lw_move_error move) {
    bool is_others_fault = move.code && move.store != &self->card->store;
    if (is_others_fault)
        return lw_report_move_error(command->context, move);
    char action[160] = "a command";
    if (command->work->kind == LW_LAUNCH)
        snprintf(action, sizeof action, "kernel '%s'", command->work->launch.kernel->name);
    return lw_card_fail(self->card, command->context, result, action);
}

static ticket *take_ticket(stream *self) {
    lw_mutex_lock(&self->lock);
    ticket *taken = self->spare;
    if (taken)
        self->spare = taken->next;
    lw_mutex_unlock(&self->lock);
    return taken ? taken : calloc(1, sizeof *taken);
}

static void return_ticket(stream *self, ticket *done) {
    done->next = self->spare;
    self->spare = done;
}

static lw_cu_result record(stream *self, lw_cu_event *event, unsigned flags) {
    lw_cu_result result = *event ? 0 : lw_cu.EventCreate(event, flags);
    return result ? result : lw_cu.EventRecord(*event, self->handle);
}

static lw_cu_result follow(stream *self, cl_event before) {
    stream *other = before ? before->queue->state : self;
    if (other == self)
        return 0;
    lw_mutex_lock(&other->lock);
    const ticket *pending = before->state;
    lw_cu_result result = pending ? lw_cu.StreamWaitEvent(self->handle, pending->mark, 0) : 0;
    lw_mutex_unlock(&other->lock);
    return result;
}

static bool is_anonymous(cl_event command) {
    return command->object.hidden && !command->edge_count;
}

/* Both events are made first, so that making the second is not timed. */
static lw_cu_result start_clock(stream *self, ticket *own) {
    if (!own->is_timed)
        return 0;
    lw_cu_result result = own->end ? 0 : lw_cu.EventCreate(&own->end, 0);
    return result ? result : record(self, &own->start, 0);
}

/* The bytes that a command lacks come before its start, unless it is there to bring them. */
static lw_cu_result claim_and_start(stream *self, ticket *own, lw_move_error *move) {
    const lw_work *work = own->command->work;
    bool is_migration = work->kind == LW_TO_DEVICE;
    lw_cu_result result = is_migration ? start_clock(self, own) : 0;
    if (result)
        return result;
    *move = lw_work_claim(&self->card->store, work);
    return move->code || is_migration ? move->code : start_clock(self, own);
}

static lw_cu_result issue(stream *self, ticket *own, lw_move_error *move) {
    cl_event command = own->command;
    bool may_gather = command->work->kind == LW_LAUNCH && is_anonymous(command) && !own->is_timed && !own->is_held;
    if (!may_gather)
        lw_burst_release(&self->burst);
    lw_cu_result result = 0;
    for (unsigned i = 0; i < command->edge_count && !result; i++)
        result = follow(self, command->edges[i].before);
    if (result || own->is_held)
        return result;
    result = claim_and_start(self, own, move);
    return result ? result : lw_cuda_issue(self->card, command->work, &self->burst, may_gather ? &own->refusal : NULL);
}

static lw_cu_result mark(stream *self, ticket *own) {
    own->mark = NULL;
    if (is_anonymous(own->command) && ++self->unmarked < MOST_UNMARKED)
        return 0;
    lw_burst_release(&self->burst);
    self->unmarked = 0;
    lw_cu_event *event = own->is_timed ? &own->end : &own->plain;
    lw_cu_result result = record(self, event, own->is_timed ? 0 : LW_CU_EVENT_WITHOUT_TIME);
    own->mark = *event;
    return result;
}

/* After a success the command may finish at any moment. */
static lw_cu_result queue_ticket(stream *self, ticket *own, lw_move_error *move) {
    cl_event command = own->command;
    bool is_urgent = own->is_held && (!command->is_blocking || command->has_sleepers);
    lw_cu_result result = issue(self, own, move);
    lw_mutex_lock(&self->lock);
    if (!result)
        result = mark(self, own);
    if (result) {
        return_ticket(self, own);
    } else {
        own->next = NULL;
        if (self->first)
            self->last->next = own;
        else
            self->first = own;
        command->state = self->last = own;
        self->card->unfinished_count++;
    }
    is_urgent |= self->is_watcher_parked;
    self->was_used = true;
    self->is_watcher_parked = false;
    lw_mutex_unlock(&self->lock);
    if (is_urgent)
        ring(self);
    return result;
}

static bool brings_failure(const lw_edge *edge) {
    return edge->before && edge->before->status < 0 && edge->passes_failure;
}

static bool follows_failure(cl_event command) {
    for (unsigned i = 0; i < command->edge_count; i++)
        if (brings_failure(&command->edges[i]))
            return true;
    return false;
}

static bool is_provisional(const lw_work *work) {
    return work->kind == LW_LAUNCH && work->launch.variant;
}

cl_int lw_stream_submit(cl_event command) {
    stream *self = command->queue->state;
    lw_cu_result result = lw_card_enter(self->card);
    lw_move_error move = {0};
    if (result)
        return report(self, command, result, move);
    bool is_held = lw_cuda_needs_host(command->work) || follows_failure(command);
    ticket *own = take_ticket(self);
    if (own) {
        own->command = command;
        own->is_held = is_held;
        own->refusal = 0;
        own->provisional_since = is_provisional(command->work) ? lw_nanoseconds() : 0;
        own->is_timed = command->profiled && !is_held;
    }
    result = own ? queue_ticket(self, own, &move) : LW_CU_OUT_OF_MEMORY;
    lw_card_leave();
    if (result)
        return report(self, command, result, move);
    return is_held ? LW_SUBMIT_HELD : CL_SUCCESS;
}

/* Asks about the first ticket that has a mark, or else about the whole stream. */
static bool advance(stream *self) {
    lw_mutex_lock(&self->lock);
    ticket *goal = self->first;
    while (goal && !goal->mark && goal->next)
        goal = goal->next;
    lw_mutex_unlock(&self->lock);
    if (!goal)
        return false;
    self->outcome = lw_card_enter(self->card);
    if (!self->outcome) {
        if (!goal->mark)
            lw_burst_release(&self->burst);
        self->outcome = goal->mark ? lw_cu.EventQuery(goal->mark) : lw_cu.StreamQuery(self->handle);
        lw_card_leave();
    }
    self->reached = self->outcome == LW_CU_NOT_READY ? NULL : goal;
    return self->reached;
}

/* The card's clock is tied to the host's only to a few microseconds, which must not upset the order of times.
 * The command has run, so it does not fail for want of them: it then gets the host's. */
static void take_times(stream *self, const ticket *own, cl_ulong earliest) {
    cl_ulong *times = own->command->times, started, ended;
    if (lw_card_enter(self->card))
        return;
    lw_cu_result result = lw_card_times(self->card, own->start, own->end, &started, &ended);
    lw_card_leave();
    if (result)
        return;
    earliest = LW_MAX(earliest, LW_MAX(self->latest_end, times[LW_TIME_SUBMITTED]));
    times[LW_TIME_STARTED] = LW_MAX(started, earliest);
    self->latest_end = times[LW_TIME_ENDED] = times[LW_TIME_STARTED] + (ended - started);
}

static lw_cu_result perform(stream *self, cl_event command, cl_ulong earliest, lw_move_error *move) {
    cl_ulong now = lw_nanoseconds();
    cl_ulong started = LW_MAX(now, LW_MAX(earliest, self->latest_end));
    command->times[LW_TIME_STARTED] = started;
    lw_command_start(command);
    lw_cu_result result = lw_card_enter(self->card);
    if (result)
        return result;
    *move = lw_work_claim(&self->card->store, command->work);
    result = move->code ? move->code : lw_cuda_perform(self->card, command->work);
    if (!result) {
        *move = lw_work_refresh_maps(command->work);
        result = move->code;
    }
    lw_card_leave();
    self->latest_end = command->times[LW_TIME_ENDED] = started + (lw_nanoseconds() - now);
    return result;
}

/* The card has done what the command followed, but those on other queues must be seen to finish first. Returns the
 * status that it inherits. */
static cl_int await_edges(stream *self, cl_event command, cl_ulong *latest_end) {
    cl_int inherited = CL_COMPLETE;
    for (const lw_edge *edge = command->edges; edge < command->edges + command->edge_count; edge++) {
        cl_event before = edge->before;
        if (before && before->queue->state != self && lw_event_wait(before) == CL_COMPLETE)
            *latest_end = LW_MAX(*latest_end, before->times[LW_TIME_ENDED]);
        if (brings_failure(edge))
            inherited = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    }
    return inherited;
}

/* To time a launch would slow it, so all the time for which it was unfinished counts. The host has cores to spare. */
static void add_heat(cl_event command, uint64_t since) {
    lw_variant *variant = command->work->launch.variant;
    lw_heat_add(variant, since, lw_nanoseconds());
    lw_heat_save(variant);
}

static void retire_first(stream *self) {
    ticket *own = self->first;
    cl_event command = own->command;
    bool is_held = own->is_held;
    uint64_t provisional_since = own->provisional_since;
    cl_ulong earliest = 0;
    cl_int inherited = await_edges(self, command, &earliest);
    lw_cu_result result = self->outcome ? self->outcome : own->refusal;
    if (!result && own->is_timed)
        take_times(self, own, earliest);
    if (own == self->reached)
        self->reached = NULL;
    lw_mutex_lock(&self->lock);
    self->first = own->next;
    command->state = NULL;
    return_ticket(self, own);
    lw_mutex_unlock(&self->lock);
    lw_move_error move = {0};
    if (!result && !inherited && is_held)
        result = perform(self, command, earliest, &move);
    if (provisional_since)
        add_heat(command, provisional_since);
    self->card->unfinished_count--;
    lw_command_finish(command, result ? report(self, command, result, move) : inherited);
}

/* Finishes what can be finished, but nothing after `awaited`, which may be NULL. Returns whether there was any. */
static bool retire(stream *self, cl_event awaited) {
    if (!lw_mutex_try_lock(&self->retiring))
        return false;
    bool any = false;
    while (!awaited || !lw_event_is_finished(awaited)) {
        if (!self->reached && !advance(self))
            break;
        retire_first(self);
        any = true;
    }
    lw_mutex_unlock(&self->retiring);
    return any;
}

static bool is_empty(stream *self) {
    lw_mutex_lock(&self->lock);
    bool empty = !self->first;
    lw_mutex_unlock(&self->lock);
    return empty;
}

void lw_stream_wait(cl_event command) {
    stream *self = command->queue->state;
    for (uint64_t start = lw_nanoseconds();;) {
        retire(self, command);
        cl_int status = command->status;
        if (status <= CL_COMPLETE)
            return;
        bool is_behind_others = status == CL_QUEUED && is_empty(self);
        uint64_t pause = is_behind_others ? TICK_NS : lw_card_pause(start);
        if (pause) {
            command->has_sleepers = true;
            lw_sleep_on(&command->status, status, pause);
        }
    }
}

void lw_stream_flush(cl_command_queue queue) {
    if (!is_empty(queue->state))
        ring(queue->state);
}

static void free_stream(stream *self) {
    lw_mutex_destroy(&self->lock);
    lw_mutex_destroy(&self->retiring);
    free(self);
}

/* The watcher looks often after it was rung, then once a tick, and not at all while the queue is idle. */
static void *watch(void *argument) {
    stream *self = argument;
    unsigned idle_ticks = IDLE_TICKS;
    for (uint64_t pause = TICK_NS;;) {
        int bell = self->bell;
        retire(self, NULL);
        lw_mutex_lock(&self->lock);
        idle_ticks = self->first || self->was_used ? 0 : idle_ticks + 1;
        bool is_closed = self->is_closed, parks = idle_ticks >= IDLE_TICKS;
        self->is_watcher_parked = parks;
        pause = self->first ? LW_MIN(pause + pause / 2, (uint64_t)TICK_NS) : TICK_NS;
        self->was_used = false;
        lw_mutex_unlock(&self->lock);
        if (is_closed)
            break;
        lw_sleep_on(&self->bell, bell, parks ? 0 : pause);
        if (self->bell != bell)
            pause = SHORTEST_TICK_NS;
    }
    free_stream(self);
    return NULL;
}

static stream *new_stream(lw_card *card) {
    stream *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->card = card;
    lw_mutex_init(&self->lock, LW_MUTEX_SPINNING);
    lw_mutex_init(&self->retiring, LW_MUTEX_RECURSIVE);
    return self;
}

cl_int lw_stream_open(cl_command_queue queue) {
    lw_card *card = queue->device->state;
    stream *self = new_stream(card);
    if (!self)
        return lw_no_host_memory(queue->context);
    lw_cu_result result = lw_card_enter(card);
    if (!result) {
        result = lw_cu.StreamCreate(&self->handle, LW_CU_STREAM_NON_BLOCKING);
        lw_burst_open(&self->burst, self->handle);
        if (!result && !lw_start_thread(watch, self)) {
            lw_cu.StreamDestroy(self->handle);
            result = LW_CU_OUT_OF_MEMORY;
        }
        lw_card_leave();
    }
    if (result) {
        free_stream(self);
        return lw_card_fail(card, queue->context, result, "making a queue");
    }
    queue->state = self;
    return CL_SUCCESS;
}

/* Every command has finished. The watcher makes no more calls to CUDA, which may be shutting down, and frees the rest.
 */
void lw_stream_close(cl_command_queue queue) {
    stream *self = queue->state;
    bool is_entered = !lw_card_enter(self->card);
    for (ticket *spare = self->spare, *next; spare; spare = next) {
        const lw_cu_event events[] = {spare->plain, spare->start, spare->end};
        for (size_t i = 0; is_entered && i < LW_COUNT(events); i++)
            if (events[i])
                lw_cu.EventDestroy(events[i]);
        next = spare->next;
        free(spare);
    }
    lw_burst_close(&self->burst, is_entered);
    if (is_entered) {
        lw_cu.StreamDestroy(self->handle);
        lw_card_leave();
    }
    lw_mutex_lock(&self->lock);
    self->is_closed = true;
    ring(self);
    lw_mutex_unlock(&self->lock);
}
