/* Runs a child process to its end, whatever the host has done with its signals and descriptors. Any thread may call. */
#pragma once

#include "base/os/ending.h"

#include <stddef.h>
#include <stdint.h>

/* Takes some of what the child wrote to a stream, and returns whether it can take more. */
typedef bool lw_listener(void *context, const char *bytes, size_t size);

/* For a child that works in the background. All zeros for any other. */
typedef struct {
    bool takes_idle_time; /* it has the lowest priority, and only its use of the CPU counts against its limit */
    /* Asked several times a second, with the nanoseconds of CPU that the child has used. If not, it is killed. */
    bool (*goes_on)(void *context, uint64_t used);
    void *context;
} lw_overseer;

typedef struct {
    const char *const *arguments; /* ends with NULL; the first is a path */
    const char *input;
    size_t input_size;
    unsigned seconds;  /* the child is killed after so long, less any time that we are stopped; 0 for no limit */
    bool shares_group; /* so that it is killed with us; otherwise the terminal's signals do not reach it */
    lw_overseer overseer;
} lw_child;

/* Returns 0, or the errno for which the child did not start. It inherits the environment, less what that preloads.
 * `output` and `errors` are the listener's contexts for the two streams. */
int lw_run_child(const lw_child *child, lw_listener *listen, void *output, void *errors, lw_ending *ending);
