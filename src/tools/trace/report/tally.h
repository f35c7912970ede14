/* What the records add up to. Its size follows the number of kernels, builds and live objects, and not of calls.
 * Start from {0}, with `timeline` set. */
#pragma once

#include "base/map.h"
#include "tools/trace/functions.h"
#include "tools/trace/report/timeline.h"

typedef struct {
    uint64_t count, bytes;
    uint64_t timed, time, longest; /* a command that fails or never ends is counted but not timed */
} lw_sum;

/* A kernel, a kind of transfer or a function. */
typedef struct {
    lw_sum sum;
    const char *name;
    const struct lw_build *build; /* of a kernel, if that was seen */
    uint64_t lone_launches;       /* of a kernel: of many groups with one work-item each */
    uint64_t compiling; /* of a function: how much of its time passed while the program waited for the compiler */
} lw_activity;

/* The builds of one source with the same options, whatever the process. */
typedef struct lw_build {
    lw_activity activity;
    uint64_t namesake; /* its place, from 1, among the builds of its name */
    bool shares_name;  /* once lw_tally_finish has run */
    lw_text options, log;
    int64_t status;
    uint64_t repeats, repeat_time; /* of what the same process had built before */
} lw_build;

typedef struct {
    const char *name;
    int64_t status;
    uint64_t count;
} lw_failure;

typedef struct {
    lw_function_id creator;
    uint64_t references, bytes;
} lw_live_object;

typedef struct {
    lw_record call;
    lw_activity *activity;
    lw_traced_range range;
} lw_pending_command;

typedef struct {
    lw_map objects;  /* of lw_live_object */
    lw_map programs; /* to their lw_build */
    lw_map queues, built, compiling_threads;
    lw_text compiling; /* the spans of time in which a compilation ran that something had to wait for */
    uint64_t launches_since_wait;
} lw_traced_process;

typedef struct {
    lw_timeline *timeline;
    lw_activity calls[LW_FUNCTION_COUNT], transfers[LW_FUNCTION_COUNT];
    lw_map kernels;                       /* of lw_activity */
    lw_map builds;                        /* of lw_build */
    lw_map compilations;                  /* of lw_activity */
    lw_map failures, unanswered;          /* of lw_failure */
    lw_map build_names, process_names;    /* of how many have that name */
    lw_map pending;                       /* of lw_pending_command */
    lw_map processes;                     /* of lw_traced_process */
    lw_activity leaks[LW_FUNCTION_COUNT]; /* by creator, once lw_tally_finish has run */
    uint64_t process_count, queue_count;
    cl_device_type absent_types; /* that were searched for in vain */
    lw_sum reads_after_one_launch, waits_after_one_launch, small_transfers;
} lw_tally;

void lw_tally_add(lw_tally *tally, const lw_record *record, const void *extra);
void lw_tally_finish(lw_tally *tally);
void lw_tally_free(lw_tally *tally);

void lw_add_whole(lw_sum *sum, const lw_record *record);
/* Finds or adds it. NULL if memory ran out. */
lw_activity *lw_activity_named(lw_map *activities, const char *name);

/* namesakes.c */
/* Counts one more of that name, and returns how many there are now. */
uint64_t lw_count_namesake(lw_map *names, const char *name);
/* Gives the builds that share a name a number each, and the kernels that do their program's name. */
void lw_tell_namesakes_apart(lw_tally *tally);

/* compilations.c */
void lw_add_compilation(lw_tally *tally, lw_traced_process *process, const lw_record *record,
                        const lw_traced_compilation *compilation);
uint64_t lw_time_while_compiling(const lw_traced_process *process, const lw_record *call);

/* tracks.c: where and when a command that has ended is drawn. */
void lw_add_queue(lw_tally *tally, lw_traced_process *process, const lw_record *record, const char *device);
void lw_place_command(lw_tally *tally, lw_traced_process *process, const lw_record *call, uint64_t queued,
                      lw_slice *slice);
