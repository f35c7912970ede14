/* Makes a capture of a launch that the program is about to enqueue. */
#pragma once

#include "tools/trace/layer/place.h"

typedef struct {
    lw_capture capture;
    void **handles;            /* the program's own object for each saved memory */
    lw_argument_place *places; /* one for each argument */
    cl_command_queue queue;
    cl_device_id device;
    size_t variables_size; /* of those at program scope, which no call can read */
} lw_snapshot;

/* Fills in all but the range and the results. The queue must be idle. The caller frees the snapshot in any case. */
bool lw_take_snapshot(lw_snapshot *snapshot, cl_command_queue queue, cl_kernel kernel, lw_text *why);
/* Once it has its results: whether its memory would behave the same in a replay. */
bool lw_is_faithful(const lw_snapshot *snapshot, lw_text *why);
void lw_free_snapshot(lw_snapshot *snapshot);
