/* A capture that is set up on a player, ready to run any number of times. It borrows both. */
#pragma once

#include "tools/trace/capture/player.h"
#include "tools/trace/record.h"

typedef struct {
    lw_player *player;
    lw_capture *capture;
    cl_kernel kernel;
    void **memories;  /* a cl_mem or an SVM pointer for each saved memory */
    void **arguments; /* the sub-buffer or sampler that was made for an argument, if any */
} lw_replay;

/* Whether or not this succeeds, the caller closes the replay. */
bool lw_replay_open(lw_replay *replay, lw_player *player, lw_capture *capture, lw_text *why);
void lw_replay_close(lw_replay *replay);

/* Restores the inputs, launches with groups of this size (zeros for the driver's choice), and waits. */
bool lw_replay_run(lw_replay *replay, const size_t local[3], uint64_t *nanoseconds, lw_text *why);

typedef struct {
    uint64_t best, median;
} lw_timing;

/* Runs it `runs` times. For 0, it runs for about `seconds`. */
bool lw_replay_time(lw_replay *replay, const size_t local[3], size_t runs, double seconds, lw_timing *timing,
                    lw_text *why);

typedef enum { LW_IDENTICAL, LW_WITHIN_TOLERANCE, LW_DIFFERENT, LW_NOT_COMPARED } lw_verdict;

typedef struct {
    double tolerance;                    /* relative; NaN stands for the default of each type */
    const char *expected_on, *actual_on; /* as the report calls the two sides: "in the capture", "on NAME" */
    lw_deviation found;                  /* gets the sums over all arguments */
} lw_comparison;

/* Compares the last run's results with the capture's. `report` gets the differences, or why none can be told. */
lw_verdict lw_replay_compare(lw_replay *replay, lw_comparison *comparison, lw_text *report);

/* Appends "argument 2 (float* out)", with as much as the driver tells. */
void lw_describe_argument(const lw_replay *replay, uint32_t index, lw_text *text);
