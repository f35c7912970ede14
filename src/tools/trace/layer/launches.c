/* Stops at chosen launches, to save one to a file or to run each again on a second device. That device gets the first
 * one's inputs every time, so differences do not add up, and the kernel that is named is the one at fault. */
#include "base/why.h"
#include "tools/trace/capture/replay.h"
#include "tools/trace/layer/layer.h"
#include "tools/trace/layer/snapshot.h"

#include <stdio.h>
#include <string.h>

static cl_icd_dispatch next;
static lw_map launch_counts; /* by the kernel's name */
static lw_mutex player_lock;

static bool find_other_device(cl_device_id first, lw_client_device *other, lw_text *why) {
    const char *selector = *lw_layer_plan->diff.device ? lw_layer_plan->diff.device : NULL;
    lw_client_device *devices = calloc(LW_MAX_DEVICES, sizeof *devices);
    size_t count = devices ? lw_list_devices(devices) : 0;
    *other = (lw_client_device){0};
    /* The program's own device will do if it was asked for: running twice on it shows races. */
    for (size_t i = 0; i < count && (!other->id || other->id == first); i++)
        if (lw_device_matches(&devices[i], i, selector) && (selector || devices[i].id != first))
            *other = devices[i];
    free(devices);
    if (!other->id && selector)
        return lw_explain_no_device(selector, why);
    return other->id || lw_refuse(why, "there is no second device");
}

static lw_verdict replay_elsewhere(lw_snapshot *snapshot, lw_deviation *deviation, lw_text *report) {
    static lw_player player;
    lw_client_device other;
    if (!player.queue &&
        !(find_other_device(snapshot->device, &other, report) && lw_player_open(&player, &other, report)))
        return LW_NOT_COMPARED;
    lw_capture *capture = &snapshot->capture;
    lw_text first = {0}, second = {0};
    lw_text_format(&first, "on %s: %s", lw_text_string(&capture->platform), lw_text_string(&capture->device));
    lw_text_format(&second, "on %s: %s", player.device.platform_name, player.device.name);
    lw_comparison comparison = {lw_layer_plan->diff.tolerance, lw_text_string(&first),
                                .actual_on = lw_text_string(&second)};
    lw_replay replay;
    uint64_t time;
    lw_verdict verdict = LW_NOT_COMPARED;
    if (lw_replay_open(&replay, &player, capture, report) &&
        lw_replay_run(&replay, capture->range.local, &time, report))
        verdict = lw_replay_compare(&replay, &comparison, report);
    *deviation = comparison.found;
    lw_replay_close(&replay);
    lw_text_free(&first);
    lw_text_free(&second);
    return verdict;
}

static bool compare(lw_snapshot *snapshot, const char *name, unsigned long ordinal, lw_text *why) {
    lw_traced_difference difference = {.launch = ordinal};
    lw_mutex_lock(&player_lock);
    lw_verdict verdict = replay_elsewhere(snapshot, &difference.deviation, why);
    lw_mutex_unlock(&player_lock);
    if (verdict == LW_NOT_COMPARED)
        return false;
    lw_layer_plan->diff.compared++;
    if (verdict == LW_DIFFERENT) {
        snprintf(difference.kernel, sizeof difference.kernel, "%s", name);
        snprintf(difference.report, sizeof difference.report, "%s", lw_text_string(why));
        lw_send(&(lw_record){.kind = LW_RECORD_DIFFERENCE}, &difference, sizeof difference);
    }
    return true;
}

/* Which of that kernel's launches this is, from 1; or 0 if it is not to be compared. */
static unsigned long count_for_comparison(const char *name) {
    const char *wanted = lw_layer_plan->diff.kernel;
    if (!lw_layer_plan->diff.enabled || (*wanted && strcmp(wanted, name) != 0))
        return 0;
    lw_lock_layer();
    unsigned long *count = lw_map_obtain(&launch_counts, lw_key_of_string(name), sizeof *count);
    unsigned long ordinal = count ? ++*count : 0;
    lw_unlock_layer();
    return ordinal;
}

static bool wait_for_inputs(cl_command_queue queue, cl_uint wait_count, const cl_event *waits, lw_text *why) {
    if (!lw_may_wait())
        return lw_refuse(why, "it may be waiting for a user event that is not set");
    return (!wait_count || lw_succeeded(clWaitForEvents(wait_count, waits), "wait for its inputs", why)) &&
           lw_succeeded(lw_finish_unasked(queue), "wait for its inputs", why);
}

/* A launch that is saved, compared or neither. */
typedef struct {
    char name[LW_NAME_SIZE];
    bool saves;
    unsigned long ordinal; /* 0 unless it is compared */
    lw_snapshot snapshot;
    lw_text why; /* of its failure, or the difference */
} stop;

static bool stops_at(cl_kernel kernel, stop *stop) {
    lw_kernel_name(kernel, stop->name);
    if (!*stop->name)
        return false;
    stop->ordinal = count_for_comparison(stop->name);
    stop->saves = strcmp(stop->name, lw_layer_plan->capture.kernel) == 0 &&
                  ++lw_layer_plan->capture.launches == lw_layer_plan->capture.ordinal;
    return stop->saves || stop->ordinal;
}

static bool save(stop *stop) {
    return lw_capture_save(&stop->snapshot.capture, lw_layer_plan->capture.path, &stop->why);
}

/* The file is written before the launch too, for this may be the launch that crashes. */
static bool before_launch(stop *stop, cl_command_queue queue, cl_kernel kernel) {
    if (!lw_take_snapshot(&stop->snapshot, queue, kernel, &stop->why) || (stop->saves && !save(stop)))
        return false;
    if (stop->saves)
        lw_note("saving %s to %s", stop->name, lw_layer_plan->capture.path);
    if (stop->snapshot.variables_size)
        lw_note("a replay of %s may differ: its program has variables, whose values cannot be read", stop->name);
    return true;
}

static bool after_launch(stop *stop, cl_command_queue queue) {
    cl_int status = lw_finish_unasked(queue);
    if (status == CL_SUCCESS)
        status = lw_fetch_results(&stop->snapshot.capture, queue, stop->snapshot.handles);
    if (!lw_succeeded(status, "read its results", &stop->why) || (stop->saves && !save(stop)))
        return false;
    bool is_faithful = lw_is_faithful(&stop->snapshot, &stop->why);
    if (stop->saves && !is_faithful)
        lw_note("a replay of %s may differ: %s", stop->name, lw_text_string(&stop->why));
    return stop->saves || (is_faithful && compare(&stop->snapshot, stop->name, stop->ordinal, &stop->why));
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                     const size_t *global, const size_t *local, cl_uint wait_count, const cl_event *waits,
                     cl_event *event) {
    stop stop = {0};
    if (!global || dimensions < 1 || dimensions > 3 || !stops_at(kernel, &stop))
        return next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, wait_count, waits, event);
    stop.snapshot.capture.range = lw_make_range(dimensions, global, local);
    if (offset)
        memcpy(stop.snapshot.capture.offset, offset, dimensions * sizeof *offset);
    bool ready = wait_for_inputs(queue, wait_count, waits, &stop.why) && before_launch(&stop, queue, kernel);
    cl_int status =
        next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, wait_count, waits, event);
    lw_layer_plan->diff.launches += status == CL_SUCCESS;
    if (!ready || (status == CL_SUCCESS && !after_launch(&stop, queue)))
        lw_note("%s was not %s: %s", stop.name, stop.saves ? "captured" : "compared", lw_text_string(&stop.why));
    lw_free_snapshot(&stop.snapshot);
    lw_text_free(&stop.why);
    return status;
}

static cl_int launch_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count, const cl_event *waits,
                          cl_event *event) {
    return launch(queue, kernel, 1, NULL, &(size_t){1}, &(size_t){1}, wait_count, waits, event);
}

void lw_install_launches(cl_icd_dispatch *table) {
    if (!*lw_layer_plan->capture.kernel && !lw_layer_plan->diff.enabled)
        return;
    next = *table;
    table->clEnqueueNDRangeKernel = launch;
    table->clEnqueueTask = launch_task;
}
