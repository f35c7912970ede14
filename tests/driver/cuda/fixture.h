/* One context that holds the CPU and the GPUs. */
#pragma once

#include "driver/api/fixture.h"

typedef struct {
    lw_test_cl cl;                           /* its device and queue are the first GPU's */
    cl_command_queue cpu_queue, other_queue; /* the last is on the second GPU, or else on the first */
    cl_kernel add, fault;
} rig;

/* Skips the tests where there is no GPU. */
rig open_rig(void);
void close_rig(rig *self);

/* The latest reason, whichever thread heard it. */
const char *latest_reason(void);

/* Adds `amount` to the first `count` integers of the buffer. `wait` and `event` may be NULL. */
void enqueue_add(const rig *self, cl_command_queue queue, cl_mem buffer, size_t count, int amount, cl_event wait,
                 cl_event *event);
cl_mem zeroed_buffer(const rig *self, size_t count);
/* How many of its first `count` integers have that value. */
size_t count_equal(cl_command_queue queue, cl_mem buffer, size_t count, int value);

/* Copies so much that the driver stages large copies from then on. */
void earn_porters(const rig *self);
