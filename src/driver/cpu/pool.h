/* The threads that run the CPU device's commands. The last three functions are its lw_device_operations. */
#pragma once

#include "driver/runtime/opencl.h"

/* Starts no thread: each starts when it is first needed. */
void lw_pool_open(unsigned thread_count);

cl_int lw_pool_submit(cl_event command);
void lw_pool_flush(cl_command_queue queue);
void lw_pool_wait(cl_event command);
