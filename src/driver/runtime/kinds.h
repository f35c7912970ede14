/* The kinds of device. Each has a folder of its own, and src/driver/kinds.c alone lists them. */
#pragma once

#include "base/os/mutex.h"
#include "driver/runtime/device.h"

enum { LW_MOST_OF_A_KIND = 16 };

typedef struct {
    cl_device_type type;
    bool answers_as_gpu; /* though it is none: see LANEWORK_AS_GPU. It is set before `open` runs. */
    /* Fills in `devices`. It runs once, at the first search for this type, so nobody else pays for a slow start. */
    void (*open)(void);
    lw_once once;
    cl_device_id devices[LW_MOST_OF_A_KIND];
    cl_uint device_count;
} lw_device_kind;

/* NULL ends it. Devices are listed in this order, but for those that only answer as GPUs, which come last.
 * The first kind has the default device. */
extern lw_device_kind *const lw_device_kinds[];
