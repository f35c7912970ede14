/* A spectrogram as a table. */
#include "libraries/fft/files/picture.h"

#include <math.h>

bool lw_tabulate_spectrogram(const lw_spectrogram *data, const lw_plot *plot, lw_array *table, lw_text *why) {
    const double silence = 1e-30, slack = 1e-9;
    double bin_hertz = data->top_hertz / (double)(data->bins - 1);
    size_t first = (size_t)ceil(plot->lowest / bin_hertz - slack);
    size_t end = LW_MIN((size_t)(plot->highest / bin_hertz + slack) + 1, data->bins);
    if (first >= end)
        return lw_refuse(why, "its frequencies lie %g Hz apart, and none is in that range; give a larger --window",
                         bin_hertz);
    *table = (lw_array){.rank = 2, .shape = {1 + data->columns, 1 + end - first}};
    if (!lw_array_allocate(table, why))
        return false;
    double *cell = table->values;
    *cell++ = NAN;
    for (size_t bin = first; bin < end; bin++)
        *cell++ = (double)bin * bin_hertz;
    for (size_t column = 0; column < data->columns; column++) {
        *cell++ = ((double)column + 0.5) * data->column_seconds;
        for (size_t bin = first; bin < end; bin++)
            *cell++ = 10 * log10(fmax(data->power[column * data->bins + bin], silence));
    }
    return true;
}
