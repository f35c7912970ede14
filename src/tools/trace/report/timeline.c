/* Writes the events. A program can make millions a second and waits when we fall behind, so nothing here uses printf
 * for each of them. */
#include "tools/trace/report/timeline.h"

#include "base/escape.h"
#include "base/file.h"
#include "base/os/assembly.h"
#include "base/os/clock.h"
#include "base/status.h"
#include "base/why.h"
#include "tools/trace/session.h"

#include <errno.h>
#include <string.h>

enum { FORMAT_VERSION = 1, LONGEST_EVENT = 1024, BATCH_SIZE = 1 << 18, MAX_PAGE_SIZE = 32 << 20 };

LW_EMBED_TEXT(lw_page, LW_PAGE);
extern const char lw_page[] __attribute__((visibility("hidden")));
static const char page_gap[] = "/* the trace goes here */";

/* A file is opened late, so that an earlier trace survives a mistyped program. */
static void put(lw_timeline_output *output, const char *bytes, size_t size) {
    if (!output->path || output->error)
        return;
    if (!output->is_open)
        output->descriptor = lw_open_file(output->path, LW_OPEN_WRITE | LW_OPEN_CREATE | LW_OPEN_EMPTIED, 0666);
    output->is_open = output->descriptor >= 0;
    if (!output->is_open || !lw_write_all(output->descriptor, bytes, size))
        output->error = errno;
}

static void flush(lw_timeline *timeline, bool is_last) {
    lw_text *events = &timeline->events;
    put(&timeline->trace, events->data, events->size);
    if (!timeline->page.is_open)
        put(&timeline->page, lw_page, strstr(lw_page, page_gap) - lw_page);
    if (!timeline->page_is_full)
        put(&timeline->page, events->data, events->size);
    timeline->page_size += events->size;
    timeline->page_is_full |= !is_last && timeline->page_size > MAX_PAGE_SIZE;
    events->size = 0;
}

void lw_timeline_begin(lw_timeline *timeline) {
    timeline->start = lw_nanoseconds();
    lw_text_format(&timeline->events,
                   "{\"otherData\":{\"writer\":\"lanework " LW_VERSION "\",\"version\":%d},\"displayTimeUnit\":\"ns\","
                   "\"traceEvents\":[",
                   FORMAT_VERSION);
}

/* With three decimals, nanoseconds become the format's microseconds. */
static inline char *put_number(char *at, const char *prefix, uint64_t value, int decimals) {
    char digits[24], *first = digits + sizeof digits;
    for (int place = 0; value || place <= decimals; place++, value /= 10) {
        if (decimals && place == decimals)
            *--first = '.';
        *--first = (char)('0' + value % 10);
    }
    return mempcpy(stpcpy(at, prefix), first, digits + sizeof digits - first);
}

static char *put_extent(char *at, const char *prefix, size_t dimensions, const size_t *extent) {
    for (size_t i = 0; i < dimensions; i++)
        at = put_number(at, i ? "," : prefix, extent[i], 0);
    return stpcpy(at, "]");
}

static char *put_details(char *at, const lw_slice *slice) {
    const lw_traced_range *range = slice->range;
    if (slice->status)
        return stpcpy(stpcpy(stpcpy(at, ",\"args\":{\"error\":\""), lw_status_name((int)slice->status)), "\"}");
    if (slice->bytes)
        return stpcpy(put_number(at, ",\"args\":{\"bytes\":", slice->bytes, 0), "}");
    if (!range)
        return at;
    at = put_extent(at, ",\"args\":{\"global\":[", range->dimensions, range->global);
    return stpcpy(range->local[0] ? put_extent(at, ",\"local\":[", range->dimensions, range->local) : at, "}");
}

static void add_reason(lw_text *events, const lw_slice *slice) {
    lw_text_add(events, ",\"args\":{\"reason\":");
    lw_escape_json(events, slice->reason, strlen(slice->reason));
    lw_text_format(events, ",\"result\":\"%s\"}", slice->result);
}

/* Returns false if nothing is being written. */
static bool make_room(lw_timeline *timeline) {
    if (timeline->events.size >= BATCH_SIZE)
        flush(timeline, false);
    return timeline->trace.path || (timeline->page.path && !timeline->page_is_full);
}

void lw_timeline_add(lw_timeline *timeline, const lw_slice *slice) {
    if (!make_room(timeline))
        return;
    char event[LONGEST_EVENT], *at = stpcpy(event, timeline->event_count++ ? ",\n" : "\n");
    at = put_number(at, "{\"ph\":\"X\",\"pid\":", slice->process, 0);
    at = put_number(at, ",\"tid\":", slice->track, 0);
    at = put_number(at, ",\"ts\":", LW_MAX(slice->begin, timeline->start) - timeline->start, 3);
    at = put_number(at, ",\"dur\":", slice->end - slice->begin, 3);
    if (slice->command)
        at = put_number(at, slice->on_device ? ",\"flow_in\":true,\"bind_id\":" : ",\"flow_out\":true,\"bind_id\":",
                        slice->command, 0);
    at = stpcpy(stpcpy(put_details(at, slice), ",\"cat\":\""), slice->category);
    at = stpcpy(at, "\",\"name\":");
    /* Only a kernel's name comes from the user. */
    bool names_kernel = slice->range || slice->reason;
    if (!names_kernel)
        at = stpcpy(stpcpy(stpcpy(at, "\""), slice->name), "\"}");
    lw_text_append(&timeline->events, event, at - event);
    if (!names_kernel)
        return;
    lw_escape_json(&timeline->events, slice->name, strlen(slice->name));
    if (slice->reason)
        add_reason(&timeline->events, slice);
    lw_text_add(&timeline->events, "}");
}

void lw_timeline_name(lw_timeline *timeline, uint32_t process, uint32_t track, const char *name) {
    if (!make_room(timeline))
        return;
    lw_text *text = &timeline->events;
    lw_text_format(text, "%s\n{\"ph\":\"M\",\"pid\":%u,\"tid\":%u,\"name\":\"%s_name\",\"args\":{\"name\":",
                   timeline->event_count++ ? "," : "", process, track, track ? "thread" : "process");
    lw_escape_json(text, name, strlen(name));
    lw_text_add(text, "}}");
}

static bool close_output(lw_timeline_output *output, lw_text *why) {
    if (output->is_open && !lw_close_file(output->descriptor) && !output->error)
        output->error = errno;
    return !output->error || lw_refuse(why, "cannot write %s: %s", output->path, strerror(output->error));
}

bool lw_timeline_close(lw_timeline *timeline, const char *summary, lw_text *why) {
    static const char ending[] = "\n]}\n";
    flush(timeline, true);
    put(&timeline->trace, ending, strlen(ending));
    lw_text *rest = &timeline->events;
    lw_text_format(rest, "\n],\"cut\":%s,\"summary\":%s}%s", timeline->page_is_full ? "true" : "false", summary,
                   strstr(lw_page, page_gap) + strlen(page_gap));
    put(&timeline->page, rest->data, rest->size);
    lw_text_free(rest);
    return close_output(&timeline->trace, why) && close_output(&timeline->page, why);
}
