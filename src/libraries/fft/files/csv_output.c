/* Writes an array as CSV. */
#include "libraries/fft/files/files.h"

#include <string.h>

/* With a point in every number, so that reading it back is never ambiguous. */
static void add_real(lw_text *text, const char *sign, double value, bool is_single) {
    size_t start = text->size;
    lw_text_format(text, "%s%.*g", __builtin_signbit(value) ? "" : sign, is_single ? 9 : 17, value);
    if (!text->failed && !strpbrk(text->data + start, ".en"))
        lw_text_add(text, ".0");
}

void lw_format_csv(const lw_array *array, lw_text *text) {
    size_t columns = array->rank == 2 ? array->shape[1] : 1;
    for (size_t i = 0, points = lw_array_points(array); i < points; i++) {
        add_real(text, "", array->values[array->is_complex ? 2 * i : i], array->is_single);
        if (array->is_complex)
            add_real(text, "+", array->values[2 * i + 1], array->is_single);
        lw_text_format(text, "%s%c", array->is_complex ? "j" : "", (i + 1) % columns ? ',' : '\n');
    }
}
