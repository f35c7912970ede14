/* What the layer tells the command. Both come from one build, so this is no stored format. */
#pragma once

#include "tools/trace/plan.h"
#include "tools/trace/range.h"

typedef enum {
    LW_RECORD_CALL,    /* a launch is followed by lw_traced_launch, up to the end of its name */
    LW_RECORD_COMMAND, /* a command has ended; its times are by the device's clock, and 0 where unknown */
    LW_RECORD_BUILD,   /* followed by the program's name, the options and the log; `subject` hashes a source's build,
                          `command` a binary's or a link's, and `created` is the program */
    LW_RECORD_COMPILATION, /* followed by lw_traced_compilation */
    LW_RECORD_CREATED,     /* an object that a call returned in an array */
    LW_RECORD_RELEASED,    /* an allocation that a call freed */
    LW_RECORD_QUEUE,       /* a new queue, followed by its device's name; `amount` is whether it keeps order */
    LW_RECORD_PROCESS,     /* a process's first record, followed by its name */
    LW_RECORD_NOTE,        /* followed by a message for the user */
    LW_RECORD_DIFFERENCE,  /* followed by lw_traced_difference */
} lw_record_kind;

typedef struct {
    uint32_t extra_size; /* of what follows; strings there each end with a NUL */
    uint8_t kind;        /* lw_record_kind */
    uint8_t blocking;
    uint16_t function; /* lw_function_id */
    uint32_t process, thread;
    int64_t status;
    uint64_t begin, end; /* nanoseconds of CLOCK_MONOTONIC */
    uint64_t subject;    /* the call's first argument; for a search that found no device, the type */
    uint64_t created;    /* the object or event that the program was given */
    uint64_t amount;     /* bytes; for a command that has ended, when it was queued */
    uint64_t command;    /* ties a call to the end of its command; 0 for none */
} lw_record;

typedef struct {
    lw_traced_range range;
    uint64_t program;
    char kernel[LW_NAME_SIZE];
} lw_traced_launch;

/* How two runs of a launch differ. */
typedef struct {
    uint64_t values, nans; /* that disagree; of those, the ones that are NaN on one side */
    double largest;        /* absolute difference among the others */
} lw_deviation;

typedef struct {
    char kernel[LW_NAME_SIZE];
    uint64_t launch; /* of that kernel, from 1 */
    lw_deviation deviation;
    char report[8192];
} lw_traced_difference;

/* See base/compile_listener.h. */
typedef struct {
    bool is_background, is_optional, is_cached, is_quick, has_failed;
    char reason[80];
    char trial_result[48];     /* empty unless it is the timing of other code, which the reason describes */
    char kernel[LW_NAME_SIZE]; /* empty for a whole program */
} lw_traced_compilation;

enum { LW_MAX_EXTRA_SIZE = 256 * 1024 };
