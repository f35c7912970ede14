/* How a tool in the application's process hears of the driver's compilations. It finds the function by
 * clGetExtensionFunctionAddressForPlatform. Tool and driver come from one release, so this is no public interface. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define LW_SET_COMPILE_LISTENER_NAME "clSetCompileListenerLANEWORK"

/* One request to the compiler, or to the cache in front of it. */
typedef struct {
    const char *kernel;  /* NULL where it is about a whole program */
    const char *reason;  /* such as "build", "first launch", "new group size 16 x 16" or "hot" */
    uint64_t start, end; /* by lw_nanoseconds */
    bool is_background;  /* it ran on a thread of the driver's, outside any call of the application's */
    bool is_optional;    /* no launch waited for it: it was to replace code that works */
    bool is_cached;      /* no compiler ran */
    bool is_quick;       /* it gave code that is quick to make, and better code exists */
    bool has_failed;     /* or was stopped, as one in the background may be */
    /* Unless this is NULL, it is no request but the timing of other code, which the reason describes. */
    const char *trial_result;
} lw_compilation;

/* Called at the end of each, on the thread that waited for the compiler, and so on several threads at once and even
 * while the process exits. The strings last until it returns. It must call no OpenCL function. */
typedef void lw_compile_listener(const lw_compilation *compilation);

/* There is one listener for the process; NULL for none. */
typedef void lw_compile_listener_setter(lw_compile_listener *listener);
