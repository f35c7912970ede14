/* One context that holds the CPU and the GPUs. */
#pragma once

#include "driver/api/fixture.h"

typedef struct {
    lw_test_cl cl;                           /* its device and queue are the first GPU's */
    cl_command_queue cpu_queue, other_queue; /* the last is on the second GPU, or else on the first */
    cl_kernel add, fault;
    cl_kernel add_through; /* adds to the integers whose address it finds in its first argument */
} rig;

/* Skips the tests where there is no GPU. */
rig open_rig(void);
/* Its context holds the first GPU alone, which has all three queues. */
rig open_one_card_rig(void);
void close_rig(rig *self);

/* The latest reason, whichever thread heard it. */
const char *latest_reason(void);

/* Adds `amount` to the first `count` integers of the buffer. `wait` and `event` may be NULL. */
void enqueue_add(const rig *self, cl_command_queue queue, cl_mem buffer, size_t count, int amount, cl_event wait,
                 cl_event *event);
/* Likewise for shared memory, with either kernel that adds. */
cl_int launch_on_pointer(cl_command_queue queue, cl_kernel kernel, const void *pointer, size_t count, int amount);
cl_mem zeroed_buffer(const rig *self, size_t count);
/* How many of its first `count` integers have that value. */
size_t count_equal(cl_command_queue queue, cl_mem buffer, size_t count, int value);
size_t count_in(const int *values, size_t count, int value);

#define FIND(self, name) name##_fn name = clGetExtensionFunctionAddressForPlatform((self).cl.platform, #name)

/* Copies so much that the driver stages large copies from then on. */
void earn_porters(const rig *self);
