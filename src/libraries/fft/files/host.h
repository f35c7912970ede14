/* Transforms of data that is on the host, for the commands. */
#pragma once

#include "base/text.h"
#include "lanework/fft.h"

typedef struct {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    bool has_double;
} lw_fft_host;

/* The loader must be open. `selector` is as for lw_find_device. */
bool lw_open_fft_host(const char *selector, lw_fft_host *host, lw_text *why);
void lw_close_fft_host(lw_fft_host *host);

/* The arrays are packed, and of the description's precision. */
bool lw_transform_on_host(const lw_fft_host *host, const lw_fft_description *description, const void *input,
                          size_t input_bytes, void *output, size_t output_bytes, lw_text *why);
