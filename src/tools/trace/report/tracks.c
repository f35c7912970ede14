/* Puts commands on the timeline: on a track of their queue's, and by the host's clock. */
#include "tools/trace/report/tally.h"

#include <inttypes.h>
#include <stdio.h>

/* Slices on a track must not overlap, so a queue that runs commands side by side gets several. Their numbers lie above
 * those of threads. */
enum { LANES = 16, FIRST_TRACK = 1 << 24 };

typedef struct {
    uint64_t number;
    char device[128];
    bool in_order;
    int64_t clock_offset;
    uint64_t lane_ends[LANES];
} queue_tracks;

void lw_add_queue(lw_tally *tally, lw_traced_process *process, const lw_record *record, const char *device) {
    queue_tracks *queue = lw_map_obtain(&process->queues, record->subject, sizeof *queue);
    if (!queue)
        return;
    *queue = (queue_tracks){.number = ++tally->queue_count, .in_order = record->amount, .clock_offset = INT64_MIN};
    snprintf(queue->device, sizeof queue->device, "%s", device);
}

/* A command was queued during its call, which bounds the offset between the two clocks. The offset moves only as far
 * as it must, so it settles quickly and still follows drift. */
static void adjust_clock(queue_tracks *queue, const lw_record *call, uint64_t queued) {
    int64_t least = (int64_t)(call->begin - queued), most = (int64_t)(call->end - queued);
    queue->clock_offset = LW_MIN(LW_MAX(queue->clock_offset, least), most);
}

void lw_place_command(lw_tally *tally, lw_traced_process *process, const lw_record *call, uint64_t queued,
                      lw_slice *slice) {
    queue_tracks *queue = lw_map_get(&process->queues, call->subject);
    if (!queue)
        return;
    adjust_clock(queue, call, queued && queued <= slice->begin ? queued : slice->begin);
    uint64_t duration = slice->end - slice->begin, begin = slice->begin + queue->clock_offset;
    int lane = 0;
    while (!queue->in_order && lane < LANES - 1 && queue->lane_ends[lane] > begin)
        lane++;
    slice->track = FIRST_TRACK + queue->number * LANES + lane;
    if (!queue->lane_ends[lane]) {
        char name[sizeof queue->device + 40];
        snprintf(name, sizeof name, "queue %" PRIu64 " on %s", queue->number, queue->device);
        lw_timeline_name(tally->timeline, slice->process, slice->track, name);
    }
    slice->begin = LW_MAX(begin, queue->lane_ends[lane]);
    slice->end = queue->lane_ends[lane] = slice->begin + duration;
    lw_timeline_add(tally->timeline, slice);
}
