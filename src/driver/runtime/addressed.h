/* A context's *addressed* buffers: those of cl_ext_buffer_device_address, which kernels may reach through the address
 * that they have on each device. Any thread may call. */
#pragma once

#include "base/os/mutex.h"
#include "base/text.h"
#include "driver/runtime/opencl.h"

/* Start from {0}. */
typedef struct {
    lw_mutex lock;
    lw_text ranges;
} lw_addressed_buffers;

void lw_addressed_free(lw_addressed_buffers *buffers);

/* For a new buffer that has its first bytes: gives it room on every device. It reports its own errors. */
cl_int lw_addressed_add(cl_mem buffer);
/* For its finalizer. */
void lw_addressed_remove(cl_mem buffer);
/* The buffer that has that address on some device, held; or NULL. */
cl_mem lw_addressed_find(cl_context context, uint64_t address);
