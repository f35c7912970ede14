/* Streams events in Chrome's trace format, to a file of that format, into a web page, or both. */
#pragma once

#include "tools/trace/record.h"

typedef struct {
    const char *path; /* NULL where this output is not wanted */
    int descriptor, error;
    bool is_open;
} lw_timeline_output;

typedef struct {
    lw_timeline_output trace, page;
    uint64_t start; /* time 0 */
    lw_text events; /* not yet written */
    uint64_t event_count, page_size;
    bool page_is_full;
} lw_timeline;

/* A host call, a compilation, or a command on a device. */
typedef struct {
    const char *name, *category;
    uint32_t process, track;
    uint64_t begin, end;
    int64_t status;
    uint64_t bytes, command;      /* or 0 */
    const lw_traced_range *range; /* or NULL */
    bool on_device;
    const char *reason, *result; /* of a compilation, or NULL */
} lw_slice;

/* The caller sets the paths first. */
void lw_timeline_begin(lw_timeline *timeline);
void lw_timeline_add(lw_timeline *timeline, const lw_slice *slice);
/* Names a track, or for track 0 the process. */
void lw_timeline_name(lw_timeline *timeline, uint32_t process, uint32_t track, const char *name);
/* `summary` is the JSON from which the page makes its tables. */
bool lw_timeline_close(lw_timeline *timeline, const char *summary, lw_text *why);
