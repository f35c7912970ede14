/* Spectra as people read them: tapered, scaled to amplitudes, and beside their frequencies. */
#pragma once

#include "libraries/fft/files/files.h"

/* A window that is a sum of cosines. */
typedef struct {
    const char *name;
    double terms[5];
} lw_taper;

/* NULL if there is none of that name. */
const lw_taper *lw_find_taper(const char *name);
extern const char lw_taper_names[];

/* The weight of a sample. The weights add up to 1, so a constant keeps its value. */
double lw_taper_weight(const lw_taper *taper, size_t index, size_t length);

/* Of an array of samples by channels, or of samples alone. */
void lw_apply_taper(const lw_taper *taper, lw_array *signal);

/* Replaces the transform of `length` tapered samples by rows of a frequency, and a magnitude and a phase for each
 * channel. That of a real signal has only the frequencies from 0 on. */
bool lw_tabulate_spectrum(lw_array *spectrum, size_t length, bool of_real_signal, lw_text *why);
void lw_format_spectrum_header(const lw_array *table, lw_text *csv);
