/* Plans, below the public interface. The clFFT drop-in needs planar data and any scale, Python needs any strides, and
 * tests pose as other machines. */
#pragma once

#include "libraries/fft/engine.h"

cl_int lw_fft_create_plan(const lw_fft_engine_key *key, lw_fft_plan **result);

/* `operands` are the input, the output and the filter, with offsets of 0. */
cl_int lw_fft_enqueue_plan(lw_fft_plan *plan, cl_command_queue queue, const lw_fft_operand *operands,
                           lw_fft_waits waits, cl_event *event);

bool lw_fft_plan_convolves(const lw_fft_plan *plan);

/* Frees the scratch memory, which the next run makes anew. */
void lw_fft_trim_plan(lw_fft_plan *plan);
