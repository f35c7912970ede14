/* Says why OpenCL does not work, and mends what is safe to mend. The rules in this folder hold on every system;
 * system.h lists what linux/ and windows/ add to them. The process must have one thread and no driver loaded. */
#pragma once

#include <stdbool.h>

enum { LW_DOCTOR_DEFAULT_SECONDS = 15, LW_DOCTOR_MOST_SECONDS = 3600 };

typedef struct {
    const char *program; /* NULL for the machine as a whole */
    bool fix, yes, undo, json;
    long long seconds; /* that a driver may spend on one step */
} lw_doctor_options;

/* Prints the report. Returns 0 when nothing is wrong, 1 when something is, and 2 for a request that makes no sense. */
int lw_doctor(const lw_doctor_options *options);
