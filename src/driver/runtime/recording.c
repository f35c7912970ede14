/* A step can only wait for earlier ones, so running the steps in turn keeps every order that was asked for. */
#include "driver/runtime/recording.h"

#include "driver/runtime/error.h"

#include <stdlib.h>

static void finalize(void *object) {
    lw_recording *recording = object;
    if (recording->state)
        recording->free_state(recording->state);
    for (size_t i = 0; i < recording->count; i++)
        lw_work_free(recording->steps[i]);
    free(recording->steps);
    lw_mutex_destroy(&recording->lock);
    lw_drop(recording->queue);
}

lw_recording *lw_recording_create(cl_command_queue queue) {
    lw_recording *recording = lw_object_new(LW_COMMAND_BUFFER, sizeof *recording, finalize);
    if (!recording)
        return NULL;
    recording->queue = lw_hold(queue);
    lw_mutex_init(&recording->lock, LW_MUTEX_PLAIN);
    return recording;
}

static bool append(lw_recording *recording, lw_work *work) {
    if (recording->count == recording->capacity) {
        size_t capacity = 2 * recording->capacity + 8;
        lw_work **steps = realloc(recording->steps, capacity * sizeof *steps);
        if (!steps)
            return false;
        recording->steps = steps;
        recording->capacity = capacity;
    }
    recording->steps[recording->count++] = work;
    return true;
}

cl_int lw_recording_add(lw_recording *recording, lw_work *work, cl_uint *position) {
    lw_mutex_lock(&recording->lock);
    bool is_closed = recording->is_closed;
    bool recorded = work && !is_closed && append(recording, work);
    if (recorded && position)
        *position = recording->count;
    lw_mutex_unlock(&recording->lock);
    if (recorded)
        return CL_SUCCESS;
    lw_work_free(work);
    cl_context context = recording->queue->context;
    return is_closed ? lw_fail(context, CL_INVALID_OPERATION, "the command buffer has been finalized")
                     : lw_no_host_memory(context);
}

bool lw_recording_close(lw_recording *recording) {
    lw_mutex_lock(&recording->lock);
    bool was_closed = atomic_exchange(&recording->is_closed, true);
    lw_mutex_unlock(&recording->lock);
    return !was_closed;
}

size_t lw_recording_count(lw_recording *recording) {
    lw_mutex_lock(&recording->lock);
    size_t count = recording->count;
    lw_mutex_unlock(&recording->lock);
    return count;
}

lw_work *lw_replay_work(lw_recording *recording) {
    lw_work *work = lw_work_new(recording->count ? LW_REPLAY : LW_NOTHING, 0, 0);
    if (work && recording->count)
        work->replay = (lw_recorded_steps){lw_hold(recording), recording->steps, recording->count};
    return work;
}
