/* The child process's side of a trial: it loads a driver or the loader, and uses it as a program would.
 *
 * It reports on standard output, which it shares with whatever the driver prints. A record is a line that starts with
 * LW_RECORD_MARK and an lw_probe_record, and goes on with its text. */
#pragma once

#include "tools/doctor/pool.h"

typedef struct {
    const char *library;
    bool is_loader;
    bool runs_kernels;
    bool as_khronos;       /* takes a driver on the terms of Khronos's loader, not of ocl-icd */
    lw_pool_list preloads; /* paths of libraries that the program would have loaded already */
} lw_probe_request;

enum { LW_RECORD_MARK = 0x1e };

typedef enum {
    LW_RECORD_STEP = 's',         /* what comes next: "listing its devices" */
    LW_RECORD_UNLOADABLE = 'u',   /* the system's reason */
    LW_RECORD_NOT_A_DRIVER = 'n', /* what it lacks */
    LW_RECORD_PLATFORM = 'p',     /* name, tab, version */
    LW_RECORD_DEVICE = 'd',       /* type, tab, vendor's id, tab, name; it belongs to the last platform */
    LW_RECORD_FAILED_CALL = 'f',  /* it belongs to the last device, if a kernel was being tried on it */
    LW_RECORD_WRONG = 'w',
    LW_RECORD_RIGHT = 'r',
    LW_RECORD_END = 'e',
} lw_probe_record;

void lw_probe_library(const lw_probe_request *request);
