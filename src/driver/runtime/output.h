/* What kernels print. Any thread may call. */
#pragma once

#include "abi/printf.h"
#include "driver/runtime/opencl.h"

/* Writes to standard output what a finished launch left in its buffer of `size` bytes. The context of `queue`,
 * which may be NULL, hears if some did not fit. */
void lw_print_output(cl_command_queue queue, const char *kernel, const lw_printf_buffer *buffer, size_t size);
