/* The classic experiment: one function over arrays, first in one host thread and then on every OpenCL device.
 * Drivers and the user's code run only in child processes, so call this from one thread, before any OpenCL call. */
#pragma once

#include "libraries/client/device.h"

#include <stdint.h>

enum { LW_BENCH_MAX_ARITY = 4, LW_BENCH_MAX_FUNCTIONS = 2, LW_BENCH_GROUP_SIZE = 256 };

typedef struct {
    const char *file, *function; /* the user's; NULL for the classic pair, and for the last in the file */
    const char *path;            /* where that file is read, which for standard input is not its name */
    const char *device;          /* a selector; NULL for all */
    long long size, seconds;     /* of the arrays; that one device may take */
    double from, to;             /* the range of the inputs */
    double flops;                /* of one call of the user's function; 0 if unknown */
} lw_bench_options;

typedef struct {
    char name[128];
    int arity;
    bool is_double;
    double flops;         /* of one call; 0 if unknown */
    double tolerated_ulp; /* a device that errs by more has failed; 0 where we cannot know what is right */
    void (*host_loop)(void *const *inputs, void *output, size_t count);
    double host_seconds;
    void *expected;    /* the host's results */
    size_t not_finite; /* how many of them are NaN or infinite */
} lw_bench_function;

typedef enum { LW_WITHOUT_COPIES, LW_WITH_COPIES, LW_OVERLAPPED, LW_BENCH_MODES } lw_bench_mode;
typedef enum { LW_LIMIT_ARITHMETIC, LW_LIMIT_MEMORY, LW_LIMIT_COPIES, LW_LIMIT_LAUNCH, LW_BENCH_LIMITS } lw_bench_limit;

/* Differences from the host's results, where both are finite. */
typedef struct {
    double mean, largest, mean_ulp, largest_ulp;
    size_t mismatches; /* results that are NaN or infinite on one side only */
} lw_bench_errors;

/* One function on one device. */
typedef struct {
    double seconds[LW_BENCH_MODES];
    double seconds_alone[LW_BENCH_LIMITS]; /* what each part of the work takes without the others */
    lw_bench_errors errors;                /* the worst of the three modes */
} lw_bench_result;

typedef struct {
    int number;             /* as in `lanework devices`; -1 where a broken driver made us list them one by one */
    lw_client_device found; /* its handles are valid only in the child that set them */
    char error[4096];       /* empty if it was measured */
    double peak_flops;      /* a second, in the functions' precision */
    lw_bench_result results[LW_BENCH_MAX_FUNCTIONS];
} lw_bench_device;

typedef struct {
    lw_bench_options options;
    lw_text folder;   /* temporary: what the host's compiler and the kernels include */
    uint32_t guard;   /* a process that removes it if we are killed, or 0 */
    uint64_t edition; /* a hash of the math */
    lw_text error;    /* why a call returned false */
    void *inputs[LW_BENCH_MAX_ARITY];
    lw_bench_function functions[LW_BENCH_MAX_FUNCTIONS]; /* all of one signature */
    lw_bench_device *devices;
    size_t function_count, device_count;
} lw_bench;

/* Start from {.options = ...}. This makes the functions and the inputs, and times the host. */
bool lw_bench_prepare(lw_bench *bench);

/* Measures the chosen devices, and calls `finished` after each. False if there is none to try. */
bool lw_bench_measure(lw_bench *bench, void (*finished)(const lw_bench *, const lw_bench_device *));

void lw_bench_free(lw_bench *bench);
