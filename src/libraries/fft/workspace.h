/* Scratch buffers for one run of a plan. Runs that may overlap need a set each. The owner does the locking. */
#pragma once

#include "libraries/fft/engine.h"

typedef struct {
    cl_mem buffers[LW_FFT_BUFFERS];
    cl_event last_use; /* NULL if there has been none */
} lw_fft_workspace;

typedef struct {
    size_t bytes[LW_FFT_BUFFERS]; /* of each set's buffers; the owner sets them */
    lw_fft_workspace *items;
    size_t count;
} lw_fft_workspaces;

/* A set that a run on this queue, after these events, has to itself. The pointer is good until the next
 * call. */
cl_int lw_fft_take_workspace(lw_fft_workspaces *pool, cl_context context, cl_command_queue queue, lw_fft_waits waits,
                             lw_fft_workspace **workspace);

void lw_fft_note_use(lw_fft_workspace *workspace, cl_event event);
void lw_fft_free_workspaces(lw_fft_workspaces *pool);
size_t lw_fft_scratch_bytes(const lw_fft_recipe *recipe, lw_fft_buffer buffer);
