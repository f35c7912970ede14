/* The doctor's side of a trial: what a probe, run in a child process, found out before it ended. */
#pragma once

#include "tools/doctor/probe.h"

typedef enum { LW_DEVICE_UNTRIED, LW_DEVICE_WORKS, LW_DEVICE_FAILS, LW_DEVICE_WRONG } lw_device_state;

typedef struct {
    const char *name, *type;
    unsigned vendor;
    lw_device_state state;
    const char *trouble; /* the call that failed, or the wrong answer */
    const char *output;  /* what the driver printed meanwhile, with the build log */
} lw_tried_device;

typedef struct {
    const char *name, *version;
    lw_pool_list devices;
    const char *failed_call; /* while listing them, or NULL */
} lw_tried_platform;

typedef struct {
    lw_pool_list platforms;
    const char *unloadable, *not_a_driver, *failed_call; /* each NULL, or the reason */
    const char *step;                                    /* the last one that it began */
    lw_tried_device *device;                             /* the one in hand at that step, or NULL */
    bool finished, timed_out;
    const char *death;   /* how a child ended that did not finish: "was killed by SIGSEGV" */
    lw_pool_list output; /* the last lines that the driver printed */
    lw_text line;
} lw_trial;

/* `seconds` is the limit for each step. */
lw_trial *lw_try(const lw_probe_request *request, unsigned seconds);

/* Takes in what the child wrote. Returns whether that shows progress. */
bool lw_trial_hear(lw_trial *trial, const char *bytes, size_t size);

/* "was killed by SIGSEGV while listing devices." and then the output, for a trial that did not finish. */
const char *lw_describe_death(const lw_trial *trial);
/* Nothing, or a line break and the lines that the driver printed. */
const char *lw_quote_output(const lw_trial *trial);

lw_pool_list lw_trial_devices(const lw_trial *trial);
bool lw_trial_has_working_device(const lw_trial *trial);
