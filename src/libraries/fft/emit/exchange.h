/* How the points of a tile cross local memory between two stages of a group. */
#pragma once

#include "libraries/fft/plan/recipe.h"

/* The writer's butterflies fill blocks of `block` points. Point p of a line lies at
 * lane * lane_pitch + (p + p / block * padding) * point_pitch. */
typedef struct {
    size_t block, padding, lane_pitch, point_pitch;
    bool splits;   /* real parts cross first, then imaginary parts */
    size_t inputs; /* each round serves this many inputs of every reading butterfly */
    size_t bytes;
} lw_fft_exchange;

/* The layout after `stage` that fits, in the fewest rounds and with the fewest bank conflicts. */
lw_fft_exchange lw_fft_plan_exchange(const lw_fft_machine *machine, const lw_fft_pass *pass, int stage);
