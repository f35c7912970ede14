/* A command buffer: works that are recorded once and then replayed as one command. Any thread may call. */
#pragma once

#include "base/os/mutex.h"
#include "driver/runtime/event.h"

typedef struct lw_recording {
    lw_object object;
    cl_command_queue queue;      /* held */
    cl_properties properties[3]; /* as given, with the closing zero */
    size_t properties_size;

    lw_mutex lock; /* guards what follows until the recording is closed; after that it is constant */
    atomic_bool is_closed;
    lw_work **steps;
    size_t count, capacity;

    /* A device may keep its own form of a closed recording here, and guard it with the lock. */
    void *state;
    void (*free_state)(void *state);
} lw_recording;

/* These two return NULL if memory ran out. */
lw_recording *lw_recording_create(cl_command_queue queue);
lw_work *lw_replay_work(lw_recording *recording);

/* Takes `work`, where NULL means that memory ran out. Reports its own errors. `position` counts from 1, and may be
 * NULL. */
cl_int lw_recording_add(lw_recording *recording, lw_work *work, cl_uint *position);
/* False if it was closed before. */
bool lw_recording_close(lw_recording *recording);
size_t lw_recording_count(lw_recording *recording);
