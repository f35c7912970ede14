/* Finds out when each command ran on its device. Queues are given profiling, which is hidden from a program that did
 * not ask for it. Events are polled where the program has just waited, since callbacks slow some drivers down. */
#include "base/map.h"
#include "tools/trace/layer/layer.h"

#include <string.h>

enum { MAX_PROPERTIES = 32, COLLECT_EVERY = 1024 };

typedef struct pending {
    cl_event event;
    uint64_t command;
    bool failed_in_sight; /* while the program held its event */
    struct pending *next;
} pending;

/* It outlives its queue, and serves the next one that gets the same address. */
typedef struct queue_state {
    cl_command_queue handle;
    bool timed, hides_profiling, is_on_lanework;
    cl_queue_properties properties[MAX_PROPERTIES]; /* as the program gave them */
    size_t properties_size;
    pending *first, *last;
    unsigned followed;
    bool busy; /* in the list below, or being collected */
    struct queue_state *next_busy;
} queue_state;

static cl_icd_dispatch next;
static lw_map queues;
static queue_state *_Atomic busy_queues;
static atomic_bool uses_lanework;
/* Held while the commands of one of Lanework's queues are out of their list, so that a thread which looks there for a
 * failure finds it. Lanework runs no callback from the queries that are made meanwhile. */
static lw_mutex examining;

static uint64_t time_of(cl_event event, cl_profiling_info moment) {
    cl_ulong time = 0;
    return clGetEventProfilingInfo(event, moment, sizeof time, &time, NULL) == CL_SUCCESS ? time : 0;
}

/* Lanework tells of a failure through the queue if nobody holds the event, and takes our reference for the program's.
 * The specification asks that of no driver, so others' failures stay in their events. */
static void make_up_for_reference(const queue_state *queue, const pending *command, cl_int status) {
    cl_uint references = 0;
    if (queue->is_on_lanework && status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST && !command->failed_in_sight &&
        !LW_ASK(clGetEventInfo, command->event, CL_EVENT_REFERENCE_COUNT, references) && references == 1)
        lw_owe_failure(queue->handle, status);
}

static cl_int release_event(cl_event event) {
    cl_int status = CL_COMPLETE;
    cl_command_queue handle = NULL;
    if (uses_lanework && !LW_ASK(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, status) && status < 0) {
        LW_ASK(clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE, handle);
        lw_mutex_lock(&examining);
        lw_lock_layer();
        const queue_state *queue = handle ? lw_map_get(&queues, (uintptr_t)handle) : NULL;
        for (pending *command = queue ? queue->first : NULL; command; command = command->next)
            command->failed_in_sight |= command->event == event;
        lw_unlock_layer();
        lw_mutex_unlock(&examining);
    }
    return next.clReleaseEvent(event);
}

static bool report_if_ended(const queue_state *queue, const pending *command, bool timed) {
    cl_int status = CL_INVALID_EVENT;
    clGetEventInfo(command->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    if (status > CL_COMPLETE)
        return false;
    if (status < 0)
        make_up_for_reference(queue, command, status);
    lw_record record = {.kind = LW_RECORD_COMMAND, .status = status, .command = command->command};
    if (timed && status == CL_COMPLETE) {
        record.amount = time_of(command->event, CL_PROFILING_COMMAND_QUEUED);
        record.begin = time_of(command->event, CL_PROFILING_COMMAND_START);
        record.end = time_of(command->event, CL_PROFILING_COMMAND_END);
    }
    lw_send(&record, NULL, 0);
    return true;
}

static void mark_busy(queue_state *queue) {
    queue->busy = true;
    queue->next_busy = busy_queues;
    atomic_store_explicit(&busy_queues, queue, memory_order_release);
}

/* Takes the queue's commands away, so that the driver is called without the layer's lock, and puts back those that run
 * on. Returns those that have ended. */
static pending *take_ended(queue_state *queue) {
    lw_lock_layer();
    pending *first = queue->first, *last = queue->last, *ended = NULL;
    queue->first = NULL;
    bool timed = queue->timed;
    lw_unlock_layer();
    while (first && report_if_ended(queue, first, timed)) {
        pending *command = first;
        first = command->next;
        command->next = ended;
        ended = command;
    }
    lw_lock_layer();
    if (first) {
        last->next = queue->first;
        queue->last = queue->first ? queue->last : last;
        queue->first = first;
    }
    if (queue->first && !queue->busy)
        mark_busy(queue);
    lw_unlock_layer();
    return ended;
}

static void collect_from(queue_state *queue, bool releases) {
    bool is_on_lanework = queue->is_on_lanework;
    if (is_on_lanework)
        lw_mutex_lock(&examining);
    pending *ended = take_ended(queue);
    if (is_on_lanework)
        lw_mutex_unlock(&examining);
    for (pending *following; ended; ended = following) {
        following = ended->next;
        if (releases)
            clReleaseEvent(ended->event);
        free(ended);
    }
}

void lw_look_for_failures(cl_command_queue handle) {
    if (!uses_lanework)
        return;
    lw_lock_layer();
    queue_state *queue = lw_map_get(&queues, (uintptr_t)handle);
    lw_unlock_layer();
    if (queue && queue->is_on_lanework)
        collect_from(queue, true);
}

static void collect(bool releases) {
    if (!busy_queues)
        return;
    lw_lock_layer();
    queue_state *queue = atomic_exchange(&busy_queues, NULL);
    lw_unlock_layer();
    while (queue) {
        queue_state *following = queue->next_busy;
        collect_from(queue, releases);
        lw_lock_layer();
        queue->busy = false;
        if (queue->first)
            mark_busy(queue);
        lw_unlock_layer();
        queue = following;
    }
}

void lw_collect_commands(void) {
    collect(true);
}

/* Releasing could free a context while its driver is shutting down. */
static void collect_at_exit(void) {
    collect(false);
}

/* The commands of a parent mean nothing in the child of a fork. */
void lw_forget_commands(void) {
    busy_queues = NULL;
    lw_mutex_init(&examining, LW_MUTEX_PLAIN);
    size_t position = 0;
    for (queue_state *queue; (queue = lw_map_next(&queues, &position));) {
        queue->first = NULL;
        queue->busy = false;
    }
}

/* Registered as late as this, the handler runs before those of the driver. */
static void register_exit_handler(void) {
    atexit(collect_at_exit);
}

void lw_follow_command(cl_command_queue handle, cl_event event, uint64_t command) {
    static lw_once once;
    lw_run_once(&once, register_exit_handler);
    pending *added = malloc(sizeof *added);
    lw_lock_layer();
    queue_state *queue = added ? lw_map_obtain(&queues, (uintptr_t)handle, sizeof *queue) : NULL;
    if (!queue) {
        lw_unlock_layer();
        free(added);
        clReleaseEvent(event);
        return;
    }
    *added = (pending){.event = event, .command = command};
    *(queue->first ? &queue->last->next : &queue->first) = added;
    queue->last = added;
    if (!queue->busy)
        mark_busy(queue);
    bool is_due = ++queue->followed % COLLECT_EVERY == 0;
    lw_unlock_layer();
    if (is_due)
        lw_collect_commands();
}

static bool is_laneworks(cl_device_id device) {
    cl_platform_id platform = NULL;
    char name[64] = "";
    if (!LW_ASK(clGetDeviceInfo, device, CL_DEVICE_PLATFORM, platform))
        LW_ASK(clGetPlatformInfo, platform, CL_PLATFORM_NAME, name);
    return strcmp(name, "Lanework") == 0;
}

static cl_command_queue adopt(cl_command_queue handle, cl_device_id device, cl_bitfield asked,
                              const cl_queue_properties *properties, size_t count) {
    if (!handle)
        return NULL;
    bool is_on_lanework = is_laneworks(device);
    if (is_on_lanework)
        uses_lanework = true;
    lw_lock_layer();
    queue_state *queue = lw_map_obtain(&queues, (uintptr_t)handle, sizeof *queue);
    if (queue) {
        queue->handle = handle;
        queue->is_on_lanework = is_on_lanework;
        queue->timed = true;
        queue->hides_profiling = !(asked & CL_QUEUE_PROFILING_ENABLE);
        queue->properties_size = count * sizeof *properties;
        if (count)
            memcpy(queue->properties, properties, queue->properties_size);
    }
    lw_unlock_layer();
    lw_text name = {0};
    lw_device_string(device, CL_DEVICE_NAME, &name);
    bool in_order = !(asked & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    lw_send(&(lw_record){.kind = LW_RECORD_QUEUE, .subject = (uintptr_t)handle, .amount = in_order},
            lw_text_string(&name), name.size + 1);
    lw_text_free(&name);
    return handle;
}

static cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                     cl_int *errcode_ret) {
    cl_command_queue_properties changed = properties | CL_QUEUE_PROFILING_ENABLE;
    return adopt(next.clCreateCommandQueue(context, device, changed, errcode_ret), device, properties, NULL, 0);
}

static cl_command_queue create_queue_with_properties(cl_context context, cl_device_id device,
                                                     const cl_queue_properties *properties, cl_int *errcode_ret) {
    cl_queue_properties changed[MAX_PROPERTIES + 2] = {0};
    size_t count = 0, bits = SIZE_MAX;
    for (; properties && properties[count]; count += 2) {
        if (count + 2 >= MAX_PROPERTIES)
            return next.clCreateCommandQueueWithProperties(context, device, properties, errcode_ret);
        memcpy(&changed[count], &properties[count], 2 * sizeof *changed);
        bits = properties[count] == CL_QUEUE_PROPERTIES ? count : bits;
    }
    bits = LW_MIN(bits, count);
    cl_bitfield asked = changed[bits + 1];
    changed[bits] = CL_QUEUE_PROPERTIES;
    changed[bits + 1] |= CL_QUEUE_PROFILING_ENABLE;
    cl_command_queue queue = next.clCreateCommandQueueWithProperties(context, device, changed, errcode_ret);
    return adopt(queue, device, asked, properties, properties ? count + 1 : 0);
}

/* NULL if there is nothing to hide. */
static const queue_state *disguised(cl_command_queue handle) {
    lw_lock_layer();
    const queue_state *queue = lw_map_get(&queues, (uintptr_t)handle);
    lw_unlock_layer();
    return queue && queue->hides_profiling ? queue : NULL;
}

static cl_int get_queue_info(cl_command_queue handle, cl_command_queue_info query, size_t capacity, void *value,
                             size_t *size) {
    const queue_state *queue = disguised(handle);
    if (queue && query == CL_QUEUE_PROPERTIES_ARRAY &&
        !next.clGetCommandQueueInfo(handle, query, 0, NULL, &(size_t){0}))
        return lw_give_answer(queue->properties, queue->properties_size, capacity, value, size);
    cl_int status = next.clGetCommandQueueInfo(handle, query, capacity, value, size);
    if (queue && query == CL_QUEUE_PROPERTIES && value && status == CL_SUCCESS)
        *(cl_command_queue_properties *)value &= ~(cl_bitfield)CL_QUEUE_PROFILING_ENABLE;
    return status;
}

static cl_int get_profiling_info(cl_event event, cl_profiling_info query, size_t capacity, void *value, size_t *size) {
    cl_command_queue queue = NULL;
    if (clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL) == CL_SUCCESS && disguised(queue))
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    return next.clGetEventProfilingInfo(event, query, capacity, value, size);
}

void lw_install_commands(cl_icd_dispatch *table) {
    if (!lw_layer_plan->record)
        return;
    next = *table;
    table->clCreateCommandQueue = create_queue;
    table->clCreateCommandQueueWithProperties = create_queue_with_properties;
    table->clGetCommandQueueInfo = get_queue_info;
    table->clGetEventProfilingInfo = get_profiling_info;
    table->clReleaseEvent = release_event;
}
