/* From a transform to frequencies, magnitudes and phases. */
#include "libraries/fft/files/spectrum.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char lw_taper_names[] = "none, hann, hamming, blackman or flattop";

static const lw_taper tapers[] = {
    {"none", {1}},
    {"hann", {0.5, -0.5}},
    {"hamming", {0.54, -0.46}},
    {"blackman", {0.42, -0.5, 0.08}},
    {"flattop", {0.21557895, -0.41663158, 0.277263158, -0.083578947, 0.006947368}},
};

const lw_taper *lw_find_taper(const char *name) {
    for (size_t i = 0; i < LW_COUNT(tapers); i++)
        if (strcmp(name, tapers[i].name) == 0)
            return &tapers[i];
    return NULL;
}

double lw_taper_weight(const lw_taper *taper, size_t index, size_t length) {
    if (length == 1)
        return 1;
    double weight = 0, mean = 0;
    for (size_t term = 0; term < LW_COUNT(taper->terms) && taper->terms[term]; term++) {
        weight += taper->terms[term] * cos(2 * M_PI * (double)(term * index) / (double)length);
        mean += term % length ? 0 : taper->terms[term]; /* the other cosines cancel over their periods */
    }
    return weight / mean / (double)length;
}

void lw_apply_taper(const lw_taper *taper, lw_array *signal) {
    size_t length = signal->shape[0], row_size = lw_array_reals(signal) / length;
    for (size_t row = 0; row < length; row++) {
        double weight = lw_taper_weight(taper, row, length);
        for (size_t i = 0; i < row_size; i++)
            signal->values[row * row_size + i] *= weight;
    }
}

bool lw_tabulate_spectrum(lw_array *spectrum, size_t length, bool of_real_signal, lw_text *why) {
    size_t rows = spectrum->shape[0], channels = lw_array_points(spectrum) / rows;
    size_t negative_rows = of_real_signal ? 0 : length / 2;
    lw_array table = {.rank = 2, .shape = {rows, 1 + 2 * channels}};
    if (!lw_array_allocate(&table, why))
        return false;
    double *cell = table.values;
    for (size_t row = 0; row < rows; row++) {
        size_t bin = (row + length - negative_rows) % length;
        bool has_mirror = of_real_signal && bin != 0 && 2 * bin != length; /* which holds half of the amplitude */
        *cell++ = ((double)row - (double)negative_rows) * spectrum->rate / (double)length;
        for (size_t channel = 0; channel < channels; channel++) {
            const double *value = spectrum->values + 2 * (bin * channels + channel);
            *cell++ = hypot(value[0], value[1]) * (has_mirror ? 2 : 1);
            *cell++ = atan2(value[1] + 0.0, value[0] + 0.0); /* the sums turn -0 into 0 */
        }
    }
    free(spectrum->values);
    *spectrum = table;
    return true;
}

void lw_format_spectrum_header(const lw_array *table, lw_text *csv) {
    size_t channels = table->shape[1] / 2;
    lw_text_add(csv, channels == 1 ? "frequency,magnitude,phase" : "frequency");
    for (size_t channel = 1; channels > 1 && channel <= channels; channel++)
        lw_text_format(csv, ",magnitude_%zu,phase_%zu", channel, channel);
    lw_text_add(csv, "\n");
}
