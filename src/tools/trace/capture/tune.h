/* The search for a launch's best group size. */
#pragma once

#include "tools/trace/capture/replay.h"

typedef enum {
    LW_TRIAL_UNTRIED,
    LW_TRIAL_TIMED,
    LW_TRIAL_DIFFERS,
    LW_TRIAL_REFUSED,
    LW_TRIAL_CRASHED
} lw_size_trial_result;

typedef struct {
    size_t local[3];
    lw_size_trial_result result;
    lw_timing timing;
} lw_size_trial;

enum { LW_MAX_TRIALS = 512 };

typedef struct {
    size_t count;
    lw_size_trial trials[LW_MAX_TRIALS]; /* the first has the captured size, and its results are the standard */
    char device[400], failure[8192];
} lw_tuning;

/* Sets the capture up on a device. It is called in a child process, which never returns to the caller's code. */
typedef bool lw_replay_opener(lw_replay *replay, lw_text *why);

/* A kernel may count on the size of its group, and crash with another. So the trials run in child processes, and the
 * caller must not have used OpenCL yet. On failure, `failure` says why. */
bool lw_tune(lw_replay_opener *open_replay, size_t runs, double tolerance, lw_tuning *tuning);
