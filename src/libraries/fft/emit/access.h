/* How a CPU's tile reaches memory. */
#pragma once

#include "libraries/fft/emit/emit.h"

typedef enum {
    LW_FFT_DIRECT, /* whole vectors of neighbouring lines, straight to or from the butterflies */
    LW_FFT_ROWS,   /* packed lines, transposed through local memory */
    LW_FFT_POINTS, /* anything else, a point at a time through local memory */
} lw_fft_access;

/* The points of a line that pass through local memory. */
typedef struct {
    size_t begin, end;
} lw_fft_range;

lw_fft_range lw_fft_staged_points(const lw_fft_pass *pass, int which);
lw_fft_access lw_fft_access_of(const lw_fft_pass *pass, int which);

/* The prefetches of butterfly j of this stage. */
void lw_fft_emit_lookahead(const lw_fft_emitter *emitter, int stage);
