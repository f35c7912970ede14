/* A spectrogram as a PNG file, or as a table. */
#pragma once

#include "libraries/fft/files/files.h"

/* Mean power, 1 for a sine of full scale: `bins` values from 0 Hz to half the rate for each of `columns` moments. */
typedef struct {
    const double *power;
    size_t columns, bins;
    double column_seconds, seconds, top_hertz;
} lw_spectrogram;

/* The plot, around which come the axes and a key for `range` decibels. */
typedef struct {
    int width, height;
    double range;
    double lowest, highest; /* in hertz */
    bool is_logarithmic;
} lw_plot;

bool lw_draw_spectrogram(const lw_spectrogram *data, const lw_plot *plot, lw_text *png, lw_text *why);

/* The same in numbers: a row for each moment, with its time and then its decibels, below a row of the frequencies. */
bool lw_tabulate_spectrogram(const lw_spectrogram *data, const lw_plot *plot, lw_array *table, lw_text *why);
