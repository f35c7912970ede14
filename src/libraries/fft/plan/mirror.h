/* Lets a long line wait in its target, in place of scratch. */
#pragma once

#include "libraries/fft/plan/recipe.h"

bool lw_fft_is_packed_and_whole(const lw_fft_side *side);

/* The target, as a place for a complex line that is not finished yet. */
lw_fft_side lw_fft_waiting_in_target(const lw_fft_pass *pass);

/* `mirrors` has a pass for the source and one for the target. Each takes over its side's layer, if it can. */
void lw_fft_detach_mirrors(const lw_fft_machine *machine, lw_fft_pass *pass, lw_fft_pass *mirrors);
