/* Adds each record to the sums, and passes it on to the timeline. */
#include "tools/trace/report/tally.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SMALL_TRANSFER = 4096, MANY_GROUPS = 1024 };

static void add_time(lw_sum *sum, const lw_record *record) {
    sum->timed++;
    sum->time += record->end - record->begin;
    sum->longest = LW_MAX(sum->longest, record->end - record->begin);
}

void lw_add_whole(lw_sum *sum, const lw_record *record) {
    sum->count++;
    sum->bytes += record->amount;
    add_time(sum, record);
}

/* Programs find out what a platform or a device has by asking for it. */
static bool is_unanswered_query(const lw_record *call) {
    const char *name = lw_functions[call->function].name;
    if (call->status == CL_DEVICE_NOT_FOUND || call->status == CL_KERNEL_ARG_INFO_NOT_AVAILABLE)
        return true;
    return call->status == CL_INVALID_VALUE && lw_starts_with(name, "clGet") && lw_ends_with(name, "Info");
}

static void add_failure(lw_map *failures, const char *name, int64_t status) {
    lw_failure *failure = lw_map_obtain(failures, lw_key_of_string(name) + status, sizeof *failure);
    if (failure)
        *failure = (lw_failure){name, status, failure->count + 1};
}

static void add_object(lw_traced_process *process, uint64_t handle, const lw_record *record, uint64_t bytes) {
    lw_live_object *object = lw_map_obtain(&process->objects, handle, sizeof *object);
    if (object)
        *object = (lw_live_object){record->function, 1, bytes};
}

/* Objects that we never saw created, such as root devices, are left alone. */
static void count_reference(lw_traced_process *process, uint64_t handle, int change) {
    lw_live_object *object = lw_map_get(&process->objects, handle);
    if (object && (object->references += change) == 0)
        lw_map_delete(&process->objects, handle);
}

static lw_activity *activity_of(lw_map *activities, const char *name, const lw_build *build) {
    lw_activity *activity = lw_map_obtain(activities, lw_key_of_string(name) + (uintptr_t)build, sizeof *activity);
    if (activity && !activity->name)
        *activity = (lw_activity){.name = strdup(name), .build = build};
    return activity && activity->name ? activity : NULL;
}

lw_activity *lw_activity_named(lw_map *activities, const char *name) {
    return activity_of(activities, name, NULL);
}

static bool has_lone_items(const lw_traced_range *range) {
    size_t items = 1, groups = 1;
    for (size_t i = 0; i < range->dimensions; i++) {
        items *= range->local[i];
        groups *= range->global[i];
    }
    return items == 1 && groups >= MANY_GROUPS;
}

static void begin_command(lw_tally *tally, const lw_traced_process *process, const lw_record *call,
                          const lw_traced_launch *launch) {
    const lw_traced_range *range = launch ? &launch->range : NULL;
    lw_activity *activity = &tally->transfers[call->function];
    if (launch)
        activity = activity_of(&tally->kernels, launch->kernel, lw_map_get(&process->programs, launch->program));
    else
        activity->name = lw_functions[call->function].name + strlen("clEnqueue");
    lw_pending_command *command = activity ? lw_map_obtain(&tally->pending, call->command, sizeof *command) : NULL;
    if (!command)
        return;
    *command = (lw_pending_command){*call, activity, range ? *range : (lw_traced_range){0}};
    activity->sum.count++;
    activity->sum.bytes += call->amount;
    activity->lone_launches += range && has_lone_items(range);
}

static void end_command(lw_tally *tally, lw_traced_process *process, const lw_record *record) {
    const lw_pending_command *command = lw_map_get(&tally->pending, record->command);
    if (!command)
        return;
    if (record->status)
        add_failure(&tally->failures, command->activity->name, record->status);
    if (record->end && record->end >= record->begin) {
        const lw_traced_range *range = command->range.dimensions ? &command->range : NULL;
        add_time(&command->activity->sum, record);
        lw_slice slice = {command->activity->name,
                          range ? "kernel" : "transfer",
                          record->process,
                          .begin = record->begin,
                          .end = record->end,
                          .bytes = command->call.amount,
                          .command = record->command,
                          .range = range,
                          .on_device = true};
        lw_place_command(tally, process, &command->call, record->amount, &slice);
    }
    lw_map_delete(&tally->pending, record->command);
}

static bool moves_to_host(lw_function_id id) {
    return id == LW_clEnqueueReadBuffer || id == LW_clEnqueueReadBufferRect || id == LW_clEnqueueReadImage ||
           id == LW_clEnqueueMapBuffer || id == LW_clEnqueueMapImage || id == LW_clEnqueueSVMMap;
}

/* The evidence for advice. */
static void watch_habits(lw_tally *tally, lw_traced_process *process, const lw_record *call, lw_function_role role) {
    process->launches_since_wait += role == LW_ROLE_LAUNCHES;
    if (role == LW_ROLE_TRANSFERS && call->amount && call->amount < SMALL_TRANSFER)
        lw_add_whole(&tally->small_transfers, call);
    if (role != LW_ROLE_WAITS && !(call->blocking && moves_to_host(call->function)))
        return;
    if (process->launches_since_wait == 1)
        lw_add_whole(call->blocking ? &tally->reads_after_one_launch : &tally->waits_after_one_launch, call);
    process->launches_since_wait = 0;
}

static void add_call(lw_tally *tally, lw_traced_process *process, const lw_record *call, const void *extra) {
    const lw_function *function = &lw_functions[call->function];
    tally->calls[call->function].name = function->name;
    lw_add_whole(&tally->calls[call->function].sum, call);
    tally->calls[call->function].compiling += lw_time_while_compiling(process, call);
    lw_timeline_add(tally->timeline, &(lw_slice){function->name, "call", call->process, call->thread, call->begin,
                                                 call->end, call->status, call->amount, call->command, .range = NULL});
    if (call->status == CL_DEVICE_NOT_FOUND)
        tally->absent_types |= call->subject;
    if (call->status) {
        add_failure(is_unanswered_query(call) ? &tally->unanswered : &tally->failures, function->name, call->status);
        return;
    }
    if (call->created)
        add_object(process, call->created, call, function->role == LW_ROLE_CREATES ? call->amount : 0);
    if (function->role == LW_ROLE_RETAINS || function->role == LW_ROLE_RELEASES)
        count_reference(process, call->subject, function->role == LW_ROLE_RETAINS ? 1 : -1);
    if (call->command)
        begin_command(tally, process, call, function->role == LW_ROLE_LAUNCHES ? extra : NULL);
    watch_habits(tally, process, call, function->role);
}

static void add_build(lw_tally *tally, lw_traced_process *process, const lw_record *record, const char *name) {
    const char *options = strchr(name, '\0') + 1, *log = strchr(options, '\0') + 1;
    uint64_t key = lw_key_of_string(name) + 3 * lw_key_of_string(options) + record->status;
    /* All links and binaries have one name. */
    key += record->subject ? 0 : record->command + 5 * lw_key_of_string(log);
    lw_build *build = lw_map_obtain(&tally->builds, key, sizeof *build);
    if (!build || (!build->activity.name && !(build->activity.name = strdup(name))))
        return;
    if (!build->activity.sum.count) {
        lw_text_add(&build->options, options);
        lw_text_add(&build->log, log);
        build->status = record->status;
        build->namesake = lw_count_namesake(&tally->build_names, name);
    }
    lw_map_put(&process->programs, record->created, build);
    lw_add_whole(&build->activity.sum, record);
    bool *was_built = record->subject ? lw_map_obtain(&process->built, record->subject, sizeof *was_built) : NULL;
    if (was_built && *was_built) {
        build->repeats++;
        build->repeat_time += record->end - record->begin;
    }
    if (was_built)
        *was_built = true;
}

static void end_process(lw_tally *tally, lw_traced_process *process) {
    size_t position = 0;
    for (const lw_live_object *object; (object = lw_map_next(&process->objects, &position));) {
        lw_activity *leak = &tally->leaks[object->creator];
        leak->name = lw_functions[object->creator].name;
        leak->sum.count++;
        leak->sum.bytes += object->bytes;
    }
    lw_map_free_with_items(&process->objects);
    lw_map_free(&process->programs);
    lw_map_free_with_items(&process->queues);
    lw_map_free_with_items(&process->built);
    lw_map_free_with_items(&process->compiling_threads);
    lw_text_free(&process->compiling);
}

static void name_process(lw_tally *tally, uint32_t process, const char *name) {
    uint64_t namesake = lw_count_namesake(&tally->process_names, name);
    lw_text label = {0};
    lw_text_add(&label, name);
    if (namesake > 1)
        lw_text_format(&label, " #%" PRIu64, namesake);
    lw_timeline_name(tally->timeline, process, 0, lw_text_string(&label));
    lw_text_free(&label);
}

void lw_tally_add(lw_tally *tally, const lw_record *record, const void *extra) {
    lw_traced_process *process = lw_map_obtain(&tally->processes, record->process, sizeof *process);
    if (!process || record->function >= LW_FUNCTION_COUNT)
        return;
    switch ((lw_record_kind)record->kind) {
    case LW_RECORD_CALL:
        add_call(tally, process, record, extra);
        break;
    case LW_RECORD_COMMAND:
        end_command(tally, process, record);
        break;
    case LW_RECORD_BUILD:
        add_build(tally, process, record, extra);
        break;
    case LW_RECORD_COMPILATION:
        lw_add_compilation(tally, process, record, extra);
        break;
    case LW_RECORD_CREATED:
        add_object(process, record->subject, record, 0);
        break;
    case LW_RECORD_RELEASED:
        count_reference(process, record->subject, -1);
        break;
    case LW_RECORD_QUEUE:
        lw_add_queue(tally, process, record, extra);
        break;
    case LW_RECORD_PROCESS:
        end_process(tally, process); /* the one that had this number before an exec */
        tally->process_count++;
        name_process(tally, record->process, extra);
        break;
    case LW_RECORD_NOTE:
    case LW_RECORD_DIFFERENCE:
        break;
    }
}

void lw_tally_finish(lw_tally *tally) {
    size_t position = 0;
    for (lw_traced_process *process; (process = lw_map_next(&tally->processes, &position));)
        end_process(tally, process);
    lw_tell_namesakes_apart(tally);
}

static void free_activities(lw_map *activities) {
    size_t position = 0;
    for (lw_activity *activity; (activity = lw_map_next(activities, &position));)
        free((char *)activity->name);
    lw_map_free_with_items(activities);
}

void lw_tally_free(lw_tally *tally) {
    free_activities(&tally->kernels);
    free_activities(&tally->compilations);
    size_t position = 0;
    for (lw_build *build; (build = lw_map_next(&tally->builds, &position));) {
        free((char *)build->activity.name);
        lw_text_free(&build->options);
        lw_text_free(&build->log);
    }
    lw_map_free_with_items(&tally->builds);
    lw_map_free_with_items(&tally->failures);
    lw_map_free_with_items(&tally->unanswered);
    lw_map_free_with_items(&tally->build_names);
    lw_map_free_with_items(&tally->process_names);
    lw_map_free_with_items(&tally->pending);
    lw_map_free_with_items(&tally->processes);
}
