/* A command queue as a CUDA stream. See lw_device_operations. */
#pragma once

#include "driver/runtime/event.h"

cl_int lw_stream_open(cl_command_queue queue);
void lw_stream_close(cl_command_queue queue);
cl_int lw_stream_submit(cl_event command);
void lw_stream_flush(cl_command_queue queue);
void lw_stream_wait(cl_event command);
