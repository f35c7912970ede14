/* A spectrogram as a PNG file. */
#pragma once

#include "base/text.h"

/* Mean power, 1 for a sine of full scale: `bins` values from 0 Hz to half the rate for each of `columns` moments. */
typedef struct {
    const double *power;
    size_t columns, bins;
    double column_seconds, seconds, top_hertz;
} lw_spectrogram;

/* `width` and `height` are those of the plot, around which come the axes and a key for `range` decibels. */
bool lw_draw_spectrogram(const lw_spectrogram *data, int width, int height, double range, lw_text *png, lw_text *why);
