/* What the planner knows about a device, at one precision. */
#pragma once

#include "lanework/fft.h"

#include <stdbool.h>

/* Compared as bytes, so it has no padding. */
typedef struct {
    size_t real_size;
    /* Above 1, a work-item runs this many lines in vector lanes (a CPU). At 1, a group shares a tile (a GPU). */
    size_t width;
    size_t units, max_items, local_bytes, max_buffer;
    size_t scratch_limit; /* a batch that would need more scratch memory runs in parts */

    size_t easy_radix;      /* the largest butterfly that fits the registers with ease */
    size_t item_points;     /* the points that a work-item of a group should hold */
    size_t group_items;     /* the size that a group should reach */
    size_t column_bytes;    /* the width that a tile of columns should have */
    size_t column_tile;     /* the bytes that it may hold */
    size_t exchange_bytes;  /* past this, real and imaginary parts cross local memory one after the other */
    size_t twiddle_bytes;   /* a stage with a larger table derives most of its twiddles from a few */
    size_t long_line_bytes; /* on a CPU, a line so long does not fit the cache together with scratch */
} lw_fft_machine;

cl_int lw_fft_inspect(cl_device_id device, lw_fft_precision precision, lw_fft_machine *machine);

/* A typical GPU without limits on its memory. */
lw_fft_machine lw_fft_any_gpu(lw_fft_precision precision);
