/* Runs a description on random data and checks all that a caller may expect of it. */
#pragma once

#include "lanework/fft.h"
#include "support/opencl.h"

#include <stdint.h>

/* What the planner is told about the device, so that one device tests the plans of all. */
typedef enum {
    AS_ITSELF,
    AS_GPU,
    AS_SMALL_GPU, /* short lines already take several passes, and batches run in parts */
    AS_SMALL_CPU,
    AS_NARROW_CPU, /* with vectors of 16 bytes */
    AS_WIDE_CPU,   /* of 64 */
    POSES,
} pose;

/* The context that all tests of a program share. */
const lw_test_cl *shared_cl(void);

/* The error must be within twice FFTW's own at the same precision, or 4 epsilon. The input, and whatever lies between
 * the output's elements, must stay as it was. Returns the error as a share of its limit. */
double verify(const lw_fft_description *description, pose machine);

lw_fft_description describe(lw_fft_kind kind, size_t batch, size_t first, size_t second, size_t third);

/* Any kind, rank, precision, scaling and layout, of at most about `points` points. */
lw_fft_description random_description(uint64_t seed, size_t points);

uint64_t next_random(uint64_t *state);
