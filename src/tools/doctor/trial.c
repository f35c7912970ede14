/* Turns a probe's records into a trial. */
#include "tools/doctor/trial.h"
#include "base/os/clock.h"
#include "tools/doctor/system.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_LINE = 2000, LINES_KEPT = 6 };

static lw_tried_platform *last_platform(const lw_trial *trial) {
    return trial->platforms.count ? trial->platforms.items[trial->platforms.count - 1] : NULL;
}

static void add_platform(lw_trial *trial, const char *text) {
    lw_pool_list fields = lw_split(text, "\t");
    trial->device = NULL;
    if (fields.count == 2)
        lw_pool_list_add(&trial->platforms,
                         LW_NEW(lw_tried_platform, .name = fields.items[0], .version = fields.items[1]));
}

static void add_device(lw_trial *trial, const char *text) {
    lw_pool_list fields = lw_split(text, "\t");
    if (fields.count != 3 || !last_platform(trial))
        return;
    trial->device = LW_NEW(lw_tried_device, .type = fields.items[0], .vendor = strtoul(fields.items[1], NULL, 10),
                           .name = fields.items[2]);
    lw_pool_list_add(&last_platform(trial)->devices, trial->device);
}

static void judge_device(lw_trial *trial, lw_device_state state, const char *trouble) {
    if (!trial->device)
        return;
    trial->device->state = state;
    trial->device->trouble = trouble;
    trial->device->output = lw_quote_output(trial);
    trial->output = (lw_pool_list){0};
}

static void add_failed_call(lw_trial *trial, const char *call) {
    if (trial->device)
        judge_device(trial, LW_DEVICE_FAILS, call);
    else if (last_platform(trial))
        last_platform(trial)->failed_call = call;
    else
        trial->failed_call = call;
}

static void hear_record(lw_trial *trial, lw_probe_record record, const char *text) {
    switch (record) {
    case LW_RECORD_STEP:
        trial->step = text;
        break;
    case LW_RECORD_UNLOADABLE:
        trial->unloadable = text;
        break;
    case LW_RECORD_NOT_A_DRIVER:
        trial->not_a_driver = text;
        break;
    case LW_RECORD_PLATFORM:
        add_platform(trial, text);
        break;
    case LW_RECORD_DEVICE:
        add_device(trial, text);
        break;
    case LW_RECORD_FAILED_CALL:
        add_failed_call(trial, text);
        break;
    case LW_RECORD_WRONG:
        judge_device(trial, LW_DEVICE_WRONG, text);
        break;
    case LW_RECORD_RIGHT:
        judge_device(trial, LW_DEVICE_WORKS, NULL);
        break;
    case LW_RECORD_END:
        trial->finished = true;
        break;
    }
}

/* The lines are reused, for a driver may print without end. */
static void hear_output(lw_trial *trial, const char *line) {
    static const char blank[LONGEST_LINE];
    lw_pool_list *output = &trial->output;
    if (output->count < LINES_KEPT) {
        lw_pool_list_add(output, lw_pool_copy(blank, sizeof blank));
    } else {
        void *oldest = output->items[0];
        memmove(output->items, output->items + 1, (LINES_KEPT - 1) * sizeof oldest);
        output->items[LINES_KEPT - 1] = oldest;
    }
    memcpy(output->items[output->count - 1], line, strlen(line) + 1);
}

static bool hear_line(lw_trial *trial) {
    const char *line = lw_text_string(&trial->line);
    bool is_record = line[0] == LW_RECORD_MARK && line[1];
    if (is_record)
        hear_record(trial, line[1], lw_phrase("%s", line + 2));
    else if (*line)
        hear_output(trial, line);
    lw_text_free(&trial->line);
    return is_record;
}

bool lw_trial_hear(lw_trial *trial, const char *bytes, size_t size) {
    bool progress = false;
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '\n' || bytes[i] == '\r')
            progress |= hear_line(trial);
        else if (trial->line.size < LONGEST_LINE)
            lw_text_append(&trial->line, bytes + i, 1);
    }
    return progress;
}

/* The time limit starts again at each step. */
static void listen_to(lw_watched_child *child, unsigned seconds, lw_trial *trial) {
    double deadline = lw_seconds() + seconds;
    while (!trial->finished && lw_seconds() < deadline) {
        char bytes[4096];
        ptrdiff_t size = lw_hear_child(child, bytes, sizeof bytes);
        if (size < 0)
            break;
        if (lw_trial_hear(trial, bytes, size))
            deadline = lw_seconds() + seconds;
    }
    if (child->has_ended)
        trial->death = lw_describe_ending(child->ending);
    trial->timed_out = !trial->finished && !child->has_ended;
}

/* Returns NULL, or why there is no child. */
static const char *run_probe(const lw_probe_request *request, unsigned seconds, lw_trial *trial) {
    lw_watched_child child;
    const char *failure = lw_start_probe(request, &child);
    if (failure)
        return failure;
    listen_to(&child, seconds, trial);
    lw_put_down_child(&child);
    return NULL;
}

lw_trial *lw_try(const lw_probe_request *request, unsigned seconds) {
    lw_trial *trial = LW_NEW(lw_trial, .step = "starting");
    const char *failure = run_probe(request, seconds, trial);
    if (failure) {
        fprintf(stderr, "%s: cannot start a process to try %s in: %s\n", lw_doctor_command, request->library, failure);
        exit(2);
    }
    hear_line(trial);
    if (!trial->finished && trial->device && trial->device->state == LW_DEVICE_UNTRIED)
        trial->device->state = LW_DEVICE_FAILS;
    if (trial->timed_out)
        trial->death = lw_phrase("made no progress for %u second%s", seconds, seconds == 1 ? "" : "s");
    return trial;
}

const char *lw_quote_output(const lw_trial *trial) {
    const char *quoted = trial->output.count ? "\nIt printed:" : "";
    lw_each_item (const char, line, trial->output)
        quoted = lw_phrase("%s\n| %s", quoted, lw_visible(line));
    return quoted;
}

const char *lw_describe_death(const lw_trial *trial) {
    const char *device = trial->device ? lw_phrase(" on %s", trial->device->name) : "";
    return lw_phrase("%s while %s%s.%s", trial->death, trial->step, device, lw_quote_output(trial));
}

lw_pool_list lw_trial_devices(const lw_trial *trial) {
    lw_pool_list devices = {0};
    if (trial)
        lw_each_item (const lw_tried_platform, platform, trial->platforms)
            lw_pool_list_extend(&devices, platform->devices);
    return devices;
}

bool lw_trial_has_working_device(const lw_trial *trial) {
    lw_pool_list devices = lw_trial_devices(trial);
    lw_each_item (const lw_tried_device, device, devices)
        if (device->state == LW_DEVICE_WORKS)
            return true;
    return false;
}
