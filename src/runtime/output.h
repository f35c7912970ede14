/* What kernels print. Any thread may call. */
#pragma once

#include "abi/printf.h"

/* Writes to standard output what a finished launch left in its buffer of `size` bytes. */
void lw_print_output(const char *kernel, const lw_printf_buffer *buffer, size_t size);
