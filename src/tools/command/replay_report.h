/* What `lanework replay` says, gathered as text and as JSON at once. Start from {0}. */
#pragma once

#include "base/json.h"
#include "tools/trace/capture/tune.h"

typedef struct {
    lw_text text;
    lw_json json;
    size_t dimensions;
} lw_replay_report;

void lw_report_launch(lw_replay_report *report, const lw_capture *capture, const size_t local[3]);
void lw_report_replay(lw_replay_report *report, const lw_client_device *device, lw_timing timing, lw_verdict verdict,
                      const char *difference);
/* Sorts the trials, the fastest first. */
void lw_report_tuning(lw_replay_report *report, lw_tuning *tuning);

/* The caller frees the result. `error` is NULL if all went well. */
lw_text lw_finish_replay_report(lw_replay_report *report, bool as_json, const char *error);
